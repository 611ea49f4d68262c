//! A range of pages, as people write it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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
