//! Which glyphs are struck out, and which are links.

use quire_document::Rect;

use crate::{Ems, Glyph, Link, Marking, Points, Shape, ShapeKind, Space};

/// A stroke between these heights over the baseline runs through small letters. An underline is
/// lower, and the rule of a tight table is higher.
const STRIKE_HEIGHTS: std::ops::Range<Ems> = Ems(0.14)..Ems(0.47);
/// A stroke may go on this far beyond its words, over spaces. A grid line goes further.
const MOST_OVERHANG: Ems = Ems(1.5);
/// Or words take up this share of it, the rest being tabs.
const LEAST_LETTERED_SHARE: f32 = 0.6;
/// A thicker bar highlights or blots.
const THICKEST_STROKE: Ems = Ems(0.25);
/// How far below a stroke or a link its baseline may lie, in the largest type.
const FURTHEST_BASELINE: Points = Points(30.0);

/// Marks the glyphs, and takes the strokes that strike them out of `shapes`.
pub(super) fn mark(glyphs: &mut [Glyph], shapes: &mut Vec<Shape>, links: &[Link]) {
    let is_stroke = |shape: &Shape| {
        shape.kind == ShapeKind::Rule && shape.bounds.width() > shape.bounds.height()
    };
    if links.is_empty() && !shapes.iter().any(is_stroke) {
        return;
    }
    let runs = Runs::of(glyphs);
    for (link, index) in links.iter().zip(0..=u16::MAX) {
        for run in runs.between(link.bounds.top, link.bounds.bottom + FURTHEST_BASELINE) {
            let glyphs = glyphs[run.glyphs.clone()].iter_mut();
            let mut linked: Vec<_> =
                glyphs.filter(|glyph| link.bounds.holds_center_of(&glyph.body())).collect();
            // A link's box often takes in the full stop after it.
            let words: String = linked.iter().map(|glyph| glyph.letter).collect();
            linked.pop_if(|last| ".,;".contains(last.letter) && !link.address.contains(&words));
            for glyph in linked {
                glyph.marking = Marking::Link(index);
            }
        }
    }
    shapes.retain(|shape| {
        let struck =
            if is_stroke(shape) { struck_by(shape.bounds, glyphs, &runs) } else { Vec::new() };
        for index in &struck {
            glyphs[*index].marking = Marking::Struck;
        }
        struck.is_empty()
    });
}

/// A link's box may stop a letter short, and its markup must not cut a word in two.
/// Scripts without case are left alone, since most of them have no spaces either.
pub(super) fn complete_links(word: &mut [Glyph]) {
    let has_case = |glyph: &Glyph| glyph.letter.is_lowercase() || glyph.letter.is_uppercase();
    for letters in word.split_mut(|glyph| !has_case(glyph)) {
        let mut markings = letters.iter().map(|glyph| glyph.marking);
        let Some(link) = markings.find(|it| matches!(it, Marking::Link(_))) else { continue };
        for glyph in letters.iter_mut().filter(|glyph| glyph.marking == Marking::None) {
            glyph.marking = link;
        }
    }
}

fn struck_by(stroke: Rect, glyphs: &[Glyph], runs: &Runs) -> Vec<usize> {
    let y = stroke.center_y();
    let is_crossed = |run: &&Run| {
        STRIKE_HEIGHTS.contains(&Ems::of(run.baseline - y, run.size))
            && stroke.height() < THICKEST_STROKE.at(run.size)
    };
    let is_under_stroke =
        |index: &usize| (stroke.left..stroke.right).contains(&glyphs[*index].body().center_x());
    let crossed = runs.between(y, y + FURTHEST_BASELINE).iter().filter(is_crossed);
    let under: Vec<usize> =
        crossed.flat_map(|run| run.glyphs.clone()).filter(is_under_stroke).collect();
    let letters = || under.iter().map(|index| &glyphs[*index]);
    // The bar of a fraction or a root may cross a sign or a limit beside it.
    let is_word = |glyph: &&Glyph| glyph.letter.is_alphanumeric() && !glyph.style.math;
    let Some(em) = letters().find(is_word).map(|glyph| glyph.style.size) else {
        return Vec::new();
    };
    let words = Rect::around(letters().map(Glyph::body));
    let overhang = (words.left - stroke.left).max(stroke.right - words.right);
    let lettered: f32 = letters().map(|glyph| glyph.advance).sum();
    let share = lettered / stroke.width();
    let keeps_to_words = overhang < MOST_OVERHANG.at(em) && share > LEAST_LETTERED_SHARE / 2.0;
    // A chart's tick may run into one letter of a label. A stroke through one letter keeps to it.
    let is_part_of_word = matches!(under[..], [only] if glyphs[only].letter.is_alphabetic()
        && glyphs.get(only + 1).is_some_and(|next| next.space_before == Space::None && next.letter.is_alphabetic())
        && overhang > glyphs[only].advance / 4.0);
    let strikes = (keeps_to_words || share > LEAST_LETTERED_SHARE) && !is_part_of_word;
    if strikes { under } else { Vec::new() }
}

/// Upright glyphs that follow each other on one baseline, in one size.
struct Run {
    baseline: f32,
    size: f32,
    glyphs: std::ops::Range<usize>,
}

/// From top to bottom.
struct Runs(Vec<Run>);

impl Runs {
    fn of(glyphs: &[Glyph]) -> Self {
        let key = |glyph: &Glyph| (glyph.y, glyph.style.size, glyph.angle);
        let mut runs = Vec::new();
        let mut start = 0;
        for run in glyphs.chunk_by(|a, b| key(a) == key(b)) {
            let Glyph { y, style, angle, .. } = run[0];
            if angle == 0 {
                runs.push(Run { baseline: y, size: style.size, glyphs: start..start + run.len() });
            }
            start += run.len();
        }
        runs.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
        Self(runs)
    }

    fn between(&self, top: f32, bottom: f32) -> &[Run] {
        let rest = &self.0[self.0.partition_point(|run| run.baseline < top)..];
        &rest[..rest.partition_point(|run| run.baseline <= bottom)]
    }
}
