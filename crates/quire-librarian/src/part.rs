//! The files that every edition has.

#[derive(Clone, Copy, Debug)]
pub enum Part {
    ParsedForm,
    Text,
    Pages,
    Chunks,
    Triples,
}

impl Part {
    pub(crate) const ALL: [Self; 5] =
        [Self::ParsedForm, Self::Text, Self::Pages, Self::Chunks, Self::Triples];

    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::ParsedForm => "document.pb",
            Self::Text => "text.md",
            Self::Pages => "pages.jsonl",
            Self::Chunks => "chunks.jsonl",
            Self::Triples => "triples.ttl",
        }
    }
}
