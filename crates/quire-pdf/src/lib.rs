//! Reads a PDF a page at a time. PDFium says what is drawn where; `quire-layout` says what it means.

mod pdfium;
mod picture;

use std::path::Path;

use quire_document::{
    Document, Failure, Format, Limits, Metadata, Page, Rect, Warning, WarningKind,
};
pub use quire_layout::PageDraft;
use quire_layout::{OutlineEntry, PageInput};
use serde::{Deserialize, Serialize};

const PARSER: &str = "pdfium+layout";
const PLAIN_PARSER: &str = "pdfium+plain";
/// PDFium keeps every object that it has parsed, so the file is reopened after this many pages.
const PAGES_PER_OPENING: u32 = 100;
/// Past this share of glyphs with no known letter, a page's text is not to be trusted.
const MOST_UNMAPPED_SHARE: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct PageOptions {
    /// Only the text in drawing order, for a page that failed when read in full.
    pub plain: bool,
    /// Whether to fetch the pictures' pixels.
    pub pictures: bool,
    pub limits: Limits,
}

/// What belongs to the file and to no page.
#[derive(Debug, Serialize, Deserialize)]
pub struct Facts {
    metadata: Metadata,
    outline: Vec<OutlineEntry>,
    warnings: Vec<Warning>,
}

pub struct Pdf {
    file: pdfium::File,
    pages_read: u32,
}

impl Pdf {
    /// `library` is PDFium, which is loaded once for the process.
    pub fn open(library: &Path, bytes: Vec<u8>) -> Result<Self, Failure> {
        Ok(Self { file: pdfium::File::open(pdfium::load(library)?, bytes)?, pages_read: 0 })
    }

    pub fn page_count(&self) -> u32 {
        self.file.page_count()
    }

    pub fn facts(&self) -> Facts {
        let title = self.file.info("Title").filter(|title| is_real_title(title));
        let modified =
            ["ModDate", "CreationDate"].into_iter().find_map(|key| rfc3339(&self.file.info(key)?));
        let attached = Some(self.file.attachment_count()).filter(|count| *count > 0);
        let warnings = attached.map(|count| {
            Warning::new(
                WarningKind::SkippedContent,
                format!("attached files were not read: {count}"),
            )
        });
        Facts {
            metadata: Metadata { title, modified, ..Metadata::default() },
            outline: self.file.outline(),
            warnings: Vec::from_iter(warnings),
        }
    }

    /// The page as a PNG, at a size for a screen.
    pub fn draw_page(&self, index: u32) -> Result<Vec<u8>, Failure> {
        picture::whole_page(&self.file.page(index)?)
    }

    pub fn read_page(&mut self, index: u32, options: PageOptions) -> Result<PageDraft, Failure> {
        self.pages_read += 1;
        if self.pages_read.is_multiple_of(PAGES_PER_OPENING) {
            self.file.reopen()?;
        }
        let page = self.file.page(index)?;
        let mut layer = page.text_layer(!options.plain);
        layer.glyphs.extend(page.typed_glyphs());
        let mut about = Page::new(index + 1, page.width, page.height);
        let unmapped = layer.unmapped;
        let unmapped_share = layer.guessed as f32 / layer.glyphs.len().max(1) as f32;
        let has_text = !layer.glyphs.is_empty();
        let mut draft = if options.plain {
            about.parser = Some(PLAIN_PARSER.to_owned());
            quire_layout::read_plain(about, layer.glyphs)
        } else {
            let drawing = page.drawing();
            let mut draft = quire_layout::read_page(PageInput {
                page: about,
                glyphs: layer.glyphs,
                shapes: drawing.shapes.clone(),
            });
            if options.pictures {
                draft.fill_pictures(|bounds: Rect| {
                    picture::fetch(&page, &drawing, bounds, &options.limits)
                });
            }
            if !has_text && !drawing.shapes.is_empty() {
                draft.warn(WarningKind::NoText, "the page has no text layer; it may be a scan");
            }
            draft
        };
        if unmapped_share > MOST_UNMAPPED_SHARE {
            draft.page.quality = ((1.0 - unmapped_share) * 100.0).round() / 100.0;
            draft.warn(
                WarningKind::DoubtfulText,
                "some of the page's fonts do not say which letters they draw",
            );
        } else if unmapped > 0 {
            draft.warn(
                WarningKind::DoubtfulText,
                format!(
                    "symbols that their font does not name are missing from the text: {unmapped}"
                ),
            );
        }
        Ok(draft)
    }
}

/// Joins the pages, all of them and in order, into a document.
pub fn assemble(facts: Facts, pages: Vec<PageDraft>) -> Document {
    let mut document = Document {
        metadata: facts.metadata,
        warnings: facts.warnings,
        ..Document::new(Format::Pdf, PARSER)
    };
    quire_layout::finish(pages, &facts.outline, &mut document);
    document
}

/// Printer drivers fill the title with a file name or a placeholder.
fn is_real_title(title: &str) -> bool {
    let title = title.to_lowercase();
    let extension = title.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file_name = (3..=4).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !extension.starts_with(char::is_numeric);
    let placeholders = [
        "untitled",
        "microsoft word - ",
        "powerpoint presentation",
        "prezentacja programu",
        "bez tytułu",
        "(anonymous)",
    ];
    title.contains(char::is_alphabetic)
        && !is_file_name
        && !placeholders.iter().any(|start| title.starts_with(start))
}

/// From PDF's `D:20250408093000+02'00'`, of which all after the year is optional.
fn rfc3339(date: &str) -> Option<String> {
    let date = date.trim_start_matches("D:");
    let (digits, zone) = date.split_at(date.bytes().take_while(u8::is_ascii_digit).count());
    let part = |at: usize, range: std::ops::RangeInclusive<u8>| {
        digits.get(at..at + 2).filter(|part| part.parse().is_ok_and(|n| range.contains(&n)))
    };
    let day = format!("{}-{}-{}", digits.get(..4)?, part(4, 1..=12)?, part(6, 1..=31)?);
    let (Some(hour), Some(minute), Some(second)) =
        (part(8, 0..=23), part(10, 0..=59), part(12, 0..=59))
    else {
        return Some(day);
    };
    let offset: String =
        zone.chars().filter(char::is_ascii_digit).chain("0000".chars()).take(4).collect();
    let zone = match zone.chars().next() {
        Some(sign @ ('+' | '-')) if offset != "0000" => {
            format!("{sign}{}:{}", &offset[..2], &offset[2..])
        }
        _ => "Z".to_owned(),
    };
    Some(format!("{day}T{hour}:{minute}:{second}{zone}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_keep_their_zone_and_nonsense_is_no_date() {
        assert_eq!(
            rfc3339("D:20250408093000+02'00'").as_deref(),
            Some("2025-04-08T09:30:00+02:00")
        );
        assert_eq!(rfc3339("D:20250408").as_deref(), Some("2025-04-08"));
        assert_eq!(rfc3339("D:20251408"), None);
    }

    #[test]
    fn a_file_name_is_no_title() {
        assert!(is_real_title("Umowa najmu nr 4.2025"));
        assert!(!is_real_title("Microsoft Word - umowa"));
        assert!(!is_real_title("report_final.indd"));
    }
}
