pub mod convert;
pub mod doctor;
pub mod ingest;
pub mod inspect;
pub mod replay;
pub mod run;
pub mod setup;
pub mod submit;
