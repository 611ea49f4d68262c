pub mod convert;
pub mod doctor;
pub mod ingest;
pub mod setup;
