//! What only serves programs that were written against the first release.

mod engine;
mod outputs;
pub(crate) mod prose;

pub use engine::Settings;
pub use outputs::{Entity, Outputs};
