//! Some words and where they stand, for people to read.

use std::io::{self, Write};
use std::ops::Range;

use quire_engine::PageBox;

use crate::terminal::{escaped, line};

pub struct Citation<'a> {
    pub text: &'a str,
    pub source: &'a str,
    pub attachment: Option<&'a str>,
    pub page: Option<u32>,
    pub chars: Range<usize>,
    pub heading_path: &'a [String],
    pub clause: &'a [String],
    pub boxes: &'a [PageBox],
    pub paths: &'a [String],
    pub replaced: bool,
}

impl Citation<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}\n", escaped(self.text.trim_end()))?;
        write!(out, "  from   {}", line(self.source))?;
        if let Some(attachment) = self.attachment {
            write!(out, ", attachment {}", line(attachment))?;
        }
        if let Some(page) = self.page {
            write!(out, ", page {page}")?;
        }
        writeln!(out, ", characters {} to {}", self.chars.start, self.chars.end)?;
        if self.replaced {
            writeln!(out, "  note   this is an earlier version")?;
        }
        if !self.heading_path.is_empty() {
            writeln!(out, "  under  {}", line(self.heading_path.join(" > ")))?;
        }
        if !self.clause.is_empty() {
            writeln!(out, "  clause {}", line(self.clause.join(" > ")))?;
        }
        for PageBox { page, left, top, right, bottom } in self.boxes {
            writeln!(out, "  box    page {page}: {left}, {top} to {right}, {bottom}")?;
        }
        self.paths.iter().try_for_each(|path| writeln!(out, "  file   {}", line(path)))
    }
}
