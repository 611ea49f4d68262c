//! Reads the text in pictures.

use quire_document::{
    Block, Cause, Cell, Content, Document, Error, Format, Page, PageIndex, Picture, Rect, Warning,
    WarningKind,
};
use quire_layout::{Glyph, PageInput, PictureText};
use quire_vision::Scan;

use super::Reader;
use super::recognition::USEFUL_QUALITY;
use crate::surface::Surface;
use crate::{Facts, Ocr};

impl Reader {
    /// With [`Ocr::Pictures`], puts the text of each of a document's pictures after it.
    pub fn read_pictures(
        &mut self,
        document: &mut Document,
        progress: &mut dyn FnMut(),
    ) -> Result<(), Error> {
        if self.reading.ocr != Ocr::Pictures {
            return Ok(());
        }
        for block in std::mem::take(&mut document.blocks) {
            let read = match &block.content {
                Content::Picture(picture) if !picture.data.is_empty() => {
                    self.read_picture(picture, progress)
                }
                _ => Ok(Vec::new()),
            };
            let Block { page, bounds, .. } = block;
            document.blocks.push(block);
            match read {
                Ok(texts) => {
                    document.blocks.extend(texts.iter().map(|PictureText { text, quality }| {
                        Block { page, bounds, ..Block::picture_text(text, *quality) }
                    }))
                }
                Err(error) if error.cause == Cause::Unavailable => return Err(error),
                Err(error) => document.warn_once(Warning::new(
                    WarningKind::SkippedContent,
                    format!("a picture's text was not read: {error}"),
                )),
            }
        }
        Ok(())
    }

    fn read_picture(
        &mut self,
        picture: &Picture,
        progress: &mut dyn FnMut(),
    ) -> Result<Vec<PictureText>, Error> {
        let format = Format::named(&picture.mime).filter(|format| format.is_image());
        let format = format
            .ok_or_else(|| Error::new(Cause::UnknownFormat, format!("it is {}", picture.mime)))?;
        let mut file = crate::ImageFile::open(picture.data.clone(), format)?;
        file.check(&self.limits)?;
        let surface = file.page(PageIndex(0))?;
        self.paragraphs(&surface, surface.bounds(), &[], progress)
    }

    pub(super) fn paragraphs(
        &mut self,
        surface: &dyn Surface,
        part: Rect,
        known: &[Glyph],
        progress: &mut dyn FnMut(),
    ) -> Result<Vec<PictureText>, Error> {
        let scan = self
            .scan(surface, part, known, 0, progress)?
            .filter(|scan| scan.quality >= USEFUL_QUALITY);
        let Some(Scan { glyphs, shapes, width, height, quality, .. }) = scan else {
            return Ok(Vec::new());
        };
        let draft = quire_layout::read_page(PageInput {
            page: Page::new(1, width, height),
            glyphs,
            shapes,
        });
        let blocks = crate::assemble(Format::Png, Facts::default(), vec![draft]).blocks;
        let texts = |content: &Content| match content {
            Content::Table(table) => {
                let row = |row: &Vec<Cell>| {
                    row.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(" ")
                };
                table.rows().iter().map(row).collect()
            }
            Content::ListItem { label, text, .. } => vec![format!("{label} {}", text.as_str())],
            content => Vec::from_iter(content.text().map(|text| text.as_str().to_owned())),
        };
        Ok(blocks
            .iter()
            .flat_map(|block| texts(&block.content))
            .map(|text| PictureText { text, quality })
            .collect())
    }
}
