//! The `quire` command as its users meet it, with the real PDFium and tokenizer.

mod attachments;
mod cases;
mod chunks;
mod commands;
mod damage;
mod formats;
mod hosting;
mod ingest;
mod inspect;
mod laws;
mod layout;
mod libraries;
mod memory;
mod outline;
mod output_version;
mod outputs;
mod page_range;
mod password;
mod pdf_builder;
mod provenance;
mod scans;
mod schemas;
mod store;
mod support;
mod tokenizer;
