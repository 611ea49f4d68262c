//! What a file is. The released [`Format`] cannot grow, so the later formats stand beside it.

use serde::{Deserialize, Serialize};

use crate::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    Format(Format),
    Msg,
    Tnef,
    Mbox,
    Zip,
    Tar,
    Gzip,
    Xml,
    Json,
    /// XML Spreadsheet 2003.
    XmlSheet,
    Bmp,
    Gif,
    Jpeg2000,
}

impl Kind {
    /// The released format that is most like it.
    pub fn format(self) -> Format {
        match self {
            Self::Format(format) => format,
            Self::Msg | Self::Tnef | Self::Mbox => Format::Eml,
            Self::Zip | Self::Tar | Self::Gzip | Self::Xml | Self::Json => Format::Text,
            Self::XmlSheet => Format::Xls,
            Self::Bmp | Self::Gif | Self::Jpeg2000 => Format::Png,
        }
    }

    /// The short name, which is also the usual file extension.
    pub fn name(self) -> &'static str {
        self.later().map_or(self.format().name(), |(_, name, _)| name)
    }

    pub fn mime(self) -> &'static str {
        self.later().map_or(self.format().mime(), |(_, _, mime)| mime)
    }

    /// The kind that an extension or a bare mime type names, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |(_, short, mime): &&(Self, &str, &str)| {
            short.eq_ignore_ascii_case(name) || mime.eq_ignore_ascii_case(name)
        };
        LATER
            .iter()
            .find(is_named)
            .map(|(kind, ..)| *kind)
            .or(Format::named(name).map(Self::Format))
    }

    /// `None` if its format says it all.
    pub fn beside_format(self) -> Option<Self> {
        self.later().map(|_| self)
    }

    fn later(self) -> Option<(Self, &'static str, &'static str)> {
        LATER.into_iter().find(|(kind, ..)| *kind == self)
    }
}

/// Each with its name and mime type. A second entry gives other names that it goes by.
const LATER: [(Kind, &str, &str); 14] = [
    (Kind::Msg, "msg", "application/vnd.ms-outlook"),
    (Kind::Tnef, "tnef", "application/ms-tnef"),
    (Kind::Mbox, "mbox", "application/mbox"),
    (Kind::Zip, "zip", "application/zip"),
    (Kind::Tar, "tar", "application/x-tar"),
    (Kind::Gzip, "gz", "application/gzip"),
    (Kind::Xml, "xml", "application/xml"),
    (Kind::Xml, "xml", "text/xml"),
    (Kind::Json, "json", "application/json"),
    (Kind::Json, "jsonl", "application/jsonl"),
    (Kind::Json, "ndjson", "application/x-ndjson"),
    (Kind::Bmp, "bmp", "image/bmp"),
    (Kind::Gif, "gif", "image/gif"),
    (Kind::Jpeg2000, "jp2", "image/jp2"),
];

impl From<Format> for Kind {
    fn from(format: Format) -> Self {
        Self::Format(format)
    }
}
