//! What changes the meaning of some words, and how such marks nest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Shift;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// In bytes. Never empty, never across a line break, and with no white space at its ends.
    pub range: Range<usize>,
    pub kind: MarkKind,
}

/// Struck words may hold a link, and either may hold one mark of another kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    Struck,
    Code,
    /// The text is TeX.
    Formula,
    /// The text is a footnote's label. It lies in no other mark.
    NoteReference,
    Link(String),
    /// The dots that lead to a page number. They are furniture, and one ellipsis stands for them.
    Leader,
    /// A superscript. The text is in ordinary characters: `2`, and not `²`.
    Raised,
    /// A subscript, in ordinary characters.
    Lowered,
}

/// The marks around some words, each at its [depth](MarkKind::depth).
pub(crate) type Nest<'a> = [Option<&'a MarkKind>; 3];

impl MarkKind {
    pub fn shift(&self) -> Option<Shift> {
        match self {
            Self::Raised => Some(Shift::Raised),
            Self::Lowered => Some(Shift::Lowered),
            _ => None,
        }
    }

    /// A mark holds only marks of a greater depth.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Struck => 0,
            Self::Link(_) => 1,
            _ => 2,
        }
    }

    /// Of two marks of one depth, the later one is kept.
    pub(crate) fn nest<'a>(kinds: impl IntoIterator<Item = &'a Self>) -> Nest<'a> {
        let mut nest = Nest::default();
        for kind in kinds {
            if *kind == Self::NoteReference {
                return [None, None, Some(kind)];
            }
            nest[kind.depth()] = Some(kind);
        }
        nest
    }
}

impl From<Shift> for MarkKind {
    fn from(shift: Shift) -> Self {
        match shift {
            Shift::Raised => Self::Raised,
            Shift::Lowered => Self::Lowered,
        }
    }
}

/// A part of a text that is under one mark, or between two.
#[derive(Clone)]
pub struct Piece<'a> {
    /// In bytes of the whole text.
    pub range: Range<usize>,
    pub kind: Option<&'a MarkKind>,
    /// The marks within it.
    pub(crate) inner: &'a [Mark],
}

impl<'a> Piece<'a> {
    /// The piece in order, divided by the outermost of the marks within it.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        let Range { start: mut done, end } = self.range;
        let mut marks = self.inner;
        std::iter::from_fn(move || {
            let piece = match marks.split_first() {
                Some((mark, rest)) if mark.range.start == done => {
                    let held = rest.iter().take_while(|next| next.range.start < mark.range.end);
                    let (inner, later) = rest.split_at(held.count());
                    marks = later;
                    Piece { range: mark.range.clone(), kind: Some(&mark.kind), inner }
                }
                next => {
                    let range = done..next.map_or(end, |(mark, _)| mark.range.start);
                    Piece { range, kind: None, inner: &[] }
                }
            };
            done = piece.range.end;
            (!piece.range.is_empty()).then_some(piece)
        })
    }

    /// Visits each stretch in which the marks do not change, with all the marks around it.
    pub(crate) fn visit_runs(
        &self,
        mut nest: Nest<'a>,
        visit: &mut impl FnMut(Range<usize>, Nest<'a>),
    ) {
        if let Some(kind) = self.kind {
            nest[kind.depth()] = Some(kind);
        }
        if self.inner.is_empty() {
            return visit(self.range.clone(), nest);
        }
        for piece in self.pieces() {
            piece.visit_runs(nest, visit);
        }
    }
}

/// Whether marks are in order, and each lies either after the ones before it or properly within them.
pub(crate) fn are_well_nested(marks: &[Mark]) -> bool {
    let mut open: Vec<&Mark> = Vec::new();
    marks.iter().all(|mark| {
        while open.pop_if(|outer| outer.range.end <= mark.range.start).is_some() {}
        let fits = open.last().is_none_or(|outer| {
            outer.range.start <= mark.range.start
                && mark.range.end <= outer.range.end
                && outer.kind.depth() < mark.kind.depth()
        });
        open.push(mark);
        fits
    })
}
