//! Values that one worker makes and another uses, as bytes that the parent need not understand.

use bytes::Bytes;
use quire_document::{Cause, Error};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn pack(value: &impl Serialize) -> Result<Bytes, Error> {
    postcard::to_stdvec(value).map(Bytes::from).map_err(crash)
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(crash)
}

fn crash(error: postcard::Error) -> Error {
    Error::new(Cause::Crash, error.to_string())
}
