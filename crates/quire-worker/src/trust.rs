//! How far a slice of the text can be trusted.

use std::ops::Range;

use quire_document::{Document, Page, Rendered};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trust {
    pub ocr: bool,
    pub quality: f32,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    PoorQuality,
    NoPolishLetters,
}

impl Doubt {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PoorQuality => "poor-quality",
            Self::NoPolishLetters => "no-polish-letters",
        }
    }
}

impl Trust {
    /// That of the least trusted block in `bytes`. `unspelt` are the pages that lack Polish letters.
    pub(crate) fn of(
        bytes: &Range<usize>,
        document: &Document,
        rendered: &Rendered,
        unspelt: &[Range<usize>],
    ) -> Self {
        let first = rendered.spans.partition_point(|span| span.range.end <= bytes.start);
        let (mut ocr, mut quality) = (false, 1f32);
        for span in rendered.spans[first..].iter().take_while(|span| span.range.start < bytes.end) {
            let block = &document.blocks[span.block];
            let page = document.page_of(block);
            ocr |= block.ocr_quality.is_some() || page.is_some_and(|page| page.ocr);
            quality = block
                .ocr_quality
                .into_iter()
                .chain(page.map(|page| page.quality))
                .fold(quality, f32::min);
        }
        let next = unspelt.get(unspelt.partition_point(|page| page.end <= bytes.start));
        let doubts = [
            (quality < Page::POOR_QUALITY).then_some(Doubt::PoorQuality),
            next.filter(|page| page.start < bytes.end).map(|_| Doubt::NoPolishLetters),
        ];
        Self { ocr, quality, doubts: doubts.into_iter().flatten().collect() }
    }
}
