//! The forms in which a conversion is written out.

use std::io::{self, Write};

use crate::{Conversion, DocumentJson, Wanted};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Markdown,
    Pages,
    Chunks,
    Json,
    Triples,
}

impl Form {
    pub const ALL: &[Self] =
        &[Self::Markdown, Self::Pages, Self::Chunks, Self::Json, Self::Triples];

    pub fn name(self) -> &'static str {
        match self {
            Self::Markdown => "markdown",
            Self::Pages => "pages",
            Self::Chunks => "chunks",
            Self::Json => "json",
            Self::Triples => "triples",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|form| form.name() == name)
    }

    /// What it holds, in a line of help.
    pub fn description(self) -> &'static str {
        match self {
            Self::Markdown => "The canonical text",
            Self::Pages => "One JSON record for each page",
            Self::Chunks => "One JSON record for each chunk",
            Self::Json => "The blocks, with their boxes and warnings",
            Self::Triples => "Provenance as Turtle; with chunks in hybrid mode",
        }
    }

    /// What the name of its file ends with.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Markdown => ".md",
            Self::Pages => ".pages.jsonl",
            Self::Chunks => ".chunks.jsonl",
            Self::Json => ".json",
            Self::Triples => ".ttl",
        }
    }

    /// What a conversion must make for this form. Triples describe what the chunking mode makes.
    pub fn wanted(self, by_mode: Wanted) -> Wanted {
        let none = Wanted::default();
        match self {
            Self::Markdown => none,
            Self::Pages => Wanted { pages: true, ..none },
            Self::Chunks => Wanted { pages: true, chunks: true, ..none },
            Self::Json => Wanted { parsed_form: true, ..none },
            Self::Triples => Wanted { parsed_form: false, ..by_mode },
        }
    }

    /// Writes a conversion that was made with [`wanted`](Self::wanted). The writes are many and
    /// small, so `out` should buffer them.
    pub fn write(self, conversion: &Conversion, mut out: impl Write) -> io::Result<()> {
        match self {
            Self::Markdown => out.write_all(conversion.text().as_bytes()),
            Self::Pages => conversion.write_pages(out, None),
            Self::Chunks => conversion.write_chunks(out, None),
            Self::Triples => conversion.write_turtle(out, None),
            Self::Json => {
                let document = conversion.document().map_err(io::Error::other)?;
                let json = DocumentJson::new(document, &conversion.warnings);
                serde_json::to_writer(&mut out, &json)?;
                out.write_all(b"\n")
            }
        }
    }
}
