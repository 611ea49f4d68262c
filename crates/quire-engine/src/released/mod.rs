//! What only serves programs that were written against the first release.

mod outputs;

pub use outputs::{Entity, Outputs};
