//! A fixed number of long-lived workers, lent first come, first served.

mod grants;
mod lease;
mod process;
mod settings;
mod slots;
mod stderr_tail;
mod watchdog;

pub(crate) use lease::{Answer, Lease, out_of_turn};
pub(crate) use settings::WORKER_ARGUMENT;
pub use settings::WorkerSettings;
pub(crate) use slots::Pool;
