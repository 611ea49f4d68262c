//! Lines and words from hOCR, the one output of Tesseract that has baselines.

use roxmltree::Node;
use serde::{Deserialize, Serialize};

use crate::units::{PixelBox, Pixels};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TextLine {
    pub words: Vec<Word>,
    /// The baseline's height where `x` is 0.
    intercept: Pixels,
    /// How far the baseline falls for each pixel to the right.
    slope: f32,
    /// Whether it reads from the bottom up, as the headings of narrow columns do.
    pub is_turned: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Word {
    pub text: String,
    pub bounds: PixelBox,
    /// From 0 to 1.
    pub confidence: f32,
}

impl TextLine {
    pub fn text(&self) -> String {
        self.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn bounds(&self) -> PixelBox {
        PixelBox::around(self.words.iter().map(|word| word.bounds))
    }

    /// The part of the line that some of its words have to themselves. Their own boxes are often
    /// short of a letter.
    pub fn extent_of(&self, words: std::ops::Range<usize>) -> PixelBox {
        let line = self.bounds();
        let own = PixelBox::around(self.words[words.clone()].iter().map(|word| word.bounds));
        let reach = own.grown(line.height(), Pixels::ZERO);
        let before = words.start.checked_sub(1).map(|index| self.words[index].bounds.right);
        let after = self.words.get(words.end).map(|word| word.bounds.left);
        let left = before.map_or(own.left, |edge| edge.midpoint(own.left).max(reach.left));
        let right = after.map_or(own.right, |edge| edge.midpoint(own.right).min(reach.right));
        PixelBox::new(left, line.top, right, line.bottom)
    }

    pub fn baseline_at(&self, x: Pixels) -> Pixels {
        self.intercept + x * self.slope
    }

    pub fn widen(&mut self, factor: f32) {
        self.slope /= factor;
        for Word { bounds, .. } in &mut self.words {
            bounds.left = bounds.left * factor;
            bounds.right = bounds.right * factor;
        }
    }

    pub fn shift(&mut self, x: Pixels, y: Pixels) {
        self.intercept = self.intercept + (y - x * self.slope);
        for Word { bounds, .. } in &mut self.words {
            *bounds =
                PixelBox::new(bounds.left + x, bounds.top + y, bounds.right + x, bounds.bottom + y);
        }
    }
}

pub(super) fn parse(markup: &str) -> Option<Vec<TextLine>> {
    let tree = roxmltree::Document::parse(markup).ok()?;
    let is_word = |node: &Node| node.attribute("class") == Some("ocrx_word");
    let word = |node: Node| {
        let text: String =
            node.descendants().filter(Node::is_text).filter_map(|n| n.text()).collect();
        let [confidence] = property(node, "x_wconf")?;
        let word = Word {
            text: text.trim().to_owned(),
            bounds: bounds(node)?,
            confidence: confidence / 100.0,
        };
        (!word.text.is_empty()).then_some(word)
    };
    let line = |node: Node| {
        let words: Vec<Word> = node.children().filter(is_word).filter_map(word).collect();
        let bounds = bounds(node).filter(|_| !words.is_empty())?;
        let [slope, offset] = property(node, "baseline").unwrap_or_default();
        Some(TextLine {
            words,
            intercept: bounds.bottom + Pixels(offset) - bounds.left * slope,
            slope,
            is_turned: property(node, "textangle").is_some_and(|[angle]| angle != 0.0),
        })
    };
    Some(tree.descendants().filter_map(line).collect())
}

fn bounds(node: Node) -> Option<PixelBox> {
    let [left, top, right, bottom] = property(node, "bbox")?.map(Pixels);
    Some(PixelBox::new(left, top, right, bottom))
}

fn property<const N: usize>(node: Node, name: &str) -> Option<[f32; N]> {
    let values =
        node.attribute("title")?.split(';').find_map(|part| part.trim().strip_prefix(name))?;
    values
        .split_whitespace()
        .filter_map(|value| value.parse().ok())
        .collect::<Vec<_>>()
        .try_into()
        .ok()
}

/// The mean over all letters.
pub(crate) fn confidence<'a>(words: impl IntoIterator<Item = &'a Word>) -> f32 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for word in words {
        let letters = word.text.chars().count() as f32;
        sum += letters * word.confidence;
        count += letters;
    }
    sum / f32::max(count, 1.0)
}
