//! All that a worker is told about one document. Nothing of it outlives the document.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use quire_chunk::Budget;
use quire_document::{Furniture, Limits, Wording};
use quire_formats::Spreadsheets;
use quire_pdf::Reading;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub pdfium: PathBuf,
    pub tokenizer: PathBuf,
    pub wording: Wording,
    pub limits: Limits,
    pub reading: Reading,
    /// Tesseract's codes, which are those of ISO 639-3.
    pub languages: Vec<String>,
    pub spreadsheets: Spreadsheets,
    pub password: Option<Password>,
    pub pages: Option<PageRange>,
    pub furniture: Furniture,
    pub budget: Budget,
    pub chunk_min_tokens: usize,
    pub max_entity_bytes: usize,
    pub wanted: Wanted,
    pub fallback_title: String,
    /// The parent has no room for more, so a document with more text is not worth cutting.
    pub most_output_bytes: u64,
}

/// What to make besides the text. Each costs time, and none changes another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub pages: bool,
    pub chunks: bool,
    pub pictures: bool,
    pub parsed_form: bool,
}

/// Opens an encrypted PDF. `Debug` does not show it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(String);

impl Password {
    pub fn new(password: String) -> Self {
        Self(password)
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Password(..)")
    }
}

/// Pages or slides by their numbers, written `3`, `3-7` or `3-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PageRange {
    first: u32,
    last: u32,
}

impl PageRange {
    const TO_THE_END: u32 = u32::MAX;

    pub fn contains(self, number: u32) -> bool {
        (self.first..=self.last).contains(&number)
    }
}

impl FromStr for PageRange {
    type Err = String;

    fn from_str(range: &str) -> Result<Self, String> {
        let invalid = || format!("{range:?} is not a range of pages such as 3, 3-7 or 3-");
        let number = |digits: &str| digits.trim().parse::<u32>().map_err(|_| invalid());
        let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
        let first = number(first)?;
        let last = if last.trim().is_empty() { Self::TO_THE_END } else { number(last)? };
        if first == 0 || last < first {
            return Err(invalid());
        }
        Ok(Self { first, last })
    }
}

impl fmt::Display for PageRange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            Self::TO_THE_END => write!(out, "{}-", self.first),
            last if last == self.first => write!(out, "{last}"),
            last => write!(out, "{}-{last}", self.first),
        }
    }
}

impl TryFrom<String> for PageRange {
    type Error = String;

    fn try_from(range: String) -> Result<Self, String> {
        range.parse()
    }
}

impl From<PageRange> for String {
    fn from(range: PageRange) -> Self {
        range.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_reads_as_people_write_it() {
        for (written, shown) in [("3", "3"), (" 3 – 7 ", "3-7"), ("3-", "3-"), ("3-3", "3")] {
            assert_eq!(written.parse::<PageRange>().unwrap().to_string(), shown);
        }
        for wrong in ["", "0-2", "7-3", "-3", "1,2", "iv"] {
            assert!(wrong.parse::<PageRange>().is_err(), "{wrong}");
        }
    }
}
