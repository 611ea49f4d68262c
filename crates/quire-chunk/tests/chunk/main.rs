//! Chunks, their addresses and their quality, from documents that are built by hand.

mod addresses;
mod cutting;
mod printed;
mod support;
