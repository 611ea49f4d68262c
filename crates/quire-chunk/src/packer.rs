//! Packs a section's atoms into pieces that keep the token budget.

use std::ops::Range;

use crate::Budget;
use crate::atoms::{Atom, Atoms, CutTable, Role};
use crate::context::Context;
use crate::counter::{Counter, Size};
use crate::sentences::sentences;

pub(crate) struct Piece {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
    pub tokens: usize,
}

pub(crate) struct Packer<'a> {
    pub text: &'a str,
    pub counter: &'a Counter,
    pub budget: Budget,
    /// The budget less the special tokens.
    pub room: Size,
    pub context: Context,
    pub atoms: Atoms,
}

impl Packer<'_> {
    pub fn pack(&mut self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut first = 0;
        while first < self.atoms.list.len() {
            let overlap =
                pieces.last().and_then(|previous| self.overlap_start(first, previous.range.start));
            let mut start = overlap.unwrap_or(self.atoms.list[first].range.start);
            let mut last = self.last_fitting(first, start);
            // Sizes add up only roughly, so the exact count has the last word.
            let piece = loop {
                let (piece, fits) = self.piece(first, last, start);
                let atom = &self.atoms.list[first];
                let middle =
                    self.text.floor_char_boundary(atom.range.start.midpoint(atom.range.end));
                if fits {
                    break piece;
                } else if last > first {
                    last -= 1;
                } else if start < atom.range.start {
                    start = atom.range.start;
                } else if middle > start {
                    self.split_atom(first, middle);
                } else {
                    let tokens = self.counter.embedded_tokens(&self.text[piece.range.clone()]);
                    break Piece { before: String::new(), after: String::new(), tokens, ..piece };
                }
            };
            pieces.push(piece);
            first = last + 1;
        }
        pieces
    }

    fn split_atom(&mut self, index: usize, at: usize) {
        let atom = &mut self.atoms.list[index];
        let range = at..atom.range.end;
        atom.range.end = at;
        atom.role = Role::Other;
        let rest = Atom { size: self.counter.size(&self.text[range.clone()]), range, ..*atom };
        self.atoms.list.insert(index + 1, rest);
    }

    fn table_of(&self, atom: usize) -> Option<&CutTable> {
        self.atoms.list[atom].table.map(|table| &self.atoms.tables[table])
    }

    fn context_at(&self, atom: usize) -> &Context {
        let in_body = |table: &&CutTable| table.body.start <= self.atoms.list[atom].range.start;
        self.table_of(atom).filter(in_body).map_or(&self.context, |table| &table.context)
    }

    fn closing_after(&self, atom: usize) -> &'static str {
        self.table_of(atom)
            .filter(|table| self.atoms.list[atom].range.end < table.body.end)
            .map_or("", |table| table.closing)
    }

    fn last_fitting(&self, first: usize, start: usize) -> usize {
        let atoms = &self.atoms.list;
        let mut used = self.context_at(first).size
            + self.counter.size(&self.text[start..atoms[first].range.end]);
        let mut last = first;
        while let Some(next) = atoms.get(last + 1) {
            used = used
                + next.size
                + Size { tokens: 0, chars: next.range.start - atoms[last].range.end };
            if !(used + self.counter.size(self.closing_after(last + 1))).fits(self.room) {
                // Leave trailing leads to the chunk of what they lead.
                return (first..=last)
                    .rfind(|atom| atoms[*atom].role != Role::Lead)
                    .unwrap_or(last);
            }
            last += 1;
        }
        last
    }

    /// Where the whole sentences start that the chunk at `first` can repeat from the one before.
    fn overlap_start(&self, first: usize, previous_start: usize) -> Option<usize> {
        let atoms = &self.atoms.list;
        if atoms[first].role != Role::Sentences {
            return None;
        }
        let free = self.room - self.context.size - atoms[first].size;
        let room = Size { tokens: free.tokens.min(self.budget.overlap_tokens), ..free };
        let prose = atoms[..first].iter().rev().take_while(|atom| atom.role == Role::Sentences);
        let starts = prose
            .flat_map(|atom| sentences(self.text, atom.range.clone()).into_iter().rev())
            .map(|sentence| sentence.start);
        let fits = |start: &usize| {
            self.counter.size_within(&self.text[*start..atoms[first].range.start], room).is_some()
        };
        starts.take_while(|start| *start > previous_start && fits(start)).last()
    }

    /// The piece from the byte `start` to the end of the atom `last`, and whether it fits.
    fn piece(&self, first: usize, last: usize, start: usize) -> (Piece, bool) {
        let range = start..self.atoms.list[last].range.end;
        let before = self.context_at(first).text.clone();
        let after = self.closing_after(last).to_owned();
        let size = self.counter.size(&format!("{before}{}{after}", &self.text[range.clone()]));
        let tokens = size.tokens + self.counter.special().tokens;
        (Piece { range, before, after, tokens }, size.fits(self.room))
    }
}
