//! Packs a segment's atoms into pieces that keep the token budget. It packs them as they come, since
//! a long text without sentences has an atom for every word.

use std::ops::Range;

use crate::Budget;
use crate::context::Context;
use crate::counter::{Counter, Size};
use crate::sentences::sentences;

/// Many chunks' worth, so that little is measured twice, and yet little memory.
const ATOMS_PER_BATCH: usize = 8192;

pub(crate) struct Atom {
    pub range: Range<usize>,
    pub size: Size,
    pub role: Role,
    /// The cut table that this is a piece of, as [`Packer::add_table`] numbered it.
    pub table: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Whole sentences, which the next chunk may repeat.
    Sentences,
    /// A heading, a table's caption or its header: it stays with what follows.
    Lead,
    Other,
}

pub(crate) struct CutTable {
    pub body: Range<usize>,
    pub context: Context,
    pub closing: &'static str,
}

pub(crate) struct Piece {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
    pub tokens: usize,
}

pub(crate) struct Packer<'a> {
    text: &'a str,
    counter: &'a Counter,
    budget: Budget,
    /// The budget less the special tokens.
    room: Size,
    context: Context,
    tables: Vec<CutTable>,
    /// Those of the last piece, which the next may repeat, and those that are in no piece yet.
    atoms: Vec<Atom>,
    /// The first of `atoms` that is in no piece.
    unpacked: usize,
    added_in_batch: usize,
    pieces: Vec<Piece>,
}

impl<'a> Packer<'a> {
    pub fn new(text: &'a str, counter: &'a Counter, budget: Budget, context: Context) -> Self {
        Self {
            text,
            counter,
            budget,
            room: Size::of_budget(budget.max_tokens) - counter.special(),
            context,
            tables: Vec::new(),
            atoms: Vec::new(),
            unpacked: 0,
            added_in_batch: 0,
            pieces: Vec::new(),
        }
    }

    /// Gives the number by which the table's atoms name it.
    pub fn add_table(&mut self, table: CutTable) -> usize {
        self.tables.push(table);
        self.tables.len() - 1
    }

    pub fn add(&mut self, atom: Atom) {
        self.atoms.push(atom);
        self.added_in_batch += 1;
        if self.added_in_batch == ATOMS_PER_BATCH {
            self.added_in_batch = 0;
            self.pack(false);
            self.forget_packed_atoms();
        }
    }

    pub fn finish(mut self) -> Vec<Piece> {
        self.pack(true);
        self.pieces
    }

    /// Until the segment is complete, the atoms that do not fill a piece wait for more.
    fn pack(&mut self, is_complete: bool) {
        while self.unpacked < self.atoms.len() {
            let first = self.unpacked;
            let previous = self.pieces.last();
            let overlap = previous.and_then(|piece| self.overlap_start(first, piece.range.start));
            let start = overlap.unwrap_or(self.atoms[first].range.start);
            let last = match self.last_fitting(first, start) {
                Some(last) => last,
                None if is_complete => self.atoms.len() - 1,
                None => return,
            };
            self.add_piece(first, last, start);
        }
    }

    /// Sizes add up only roughly, so the exact count has the last word.
    fn add_piece(&mut self, first: usize, mut last: usize, mut start: usize) {
        let piece = loop {
            let (piece, fits) = self.piece(first, last, start);
            let atom = &self.atoms[first];
            let middle = self.text.floor_char_boundary(atom.range.start.midpoint(atom.range.end));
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
        self.pieces.push(piece);
        self.unpacked = last + 1;
    }

    fn forget_packed_atoms(&mut self) {
        let Some(last) = self.pieces.last() else { return };
        let earlier = self.atoms.partition_point(|atom| atom.range.end <= last.range.start);
        self.atoms.drain(..earlier);
        self.unpacked -= earlier;
    }

    fn split_atom(&mut self, index: usize, at: usize) {
        let atom = &mut self.atoms[index];
        let range = at..atom.range.end;
        atom.range.end = at;
        atom.role = Role::Other;
        let rest = Atom { size: self.counter.size(&self.text[range.clone()]), range, ..*atom };
        self.atoms.insert(index + 1, rest);
    }

    fn table_of(&self, atom: usize) -> Option<&CutTable> {
        self.atoms[atom].table.map(|table| &self.tables[table])
    }

    fn context_at(&self, atom: usize) -> &Context {
        let in_body = |table: &&CutTable| table.body.start <= self.atoms[atom].range.start;
        self.table_of(atom).filter(in_body).map_or(&self.context, |table| &table.context)
    }

    fn closing_after(&self, atom: usize) -> &'static str {
        self.table_of(atom)
            .filter(|table| self.atoms[atom].range.end < table.body.end)
            .map_or("", |table| table.closing)
    }

    /// `None` if all the atoms so far fit.
    fn last_fitting(&self, first: usize, start: usize) -> Option<usize> {
        let atoms = &self.atoms;
        let mut used = self.context_at(first).size
            + self.counter.size(&self.text[start..atoms[first].range.end]);
        let mut last = first;
        while let Some(next) = atoms.get(last + 1) {
            used = used
                + next.size
                + Size { tokens: 0, chars: next.range.start - atoms[last].range.end };
            if !(used + self.counter.size(self.closing_after(last + 1))).fits(self.room) {
                // Leave trailing leads to the chunk of what they lead.
                let before_leads = (first..=last).rfind(|atom| atoms[*atom].role != Role::Lead);
                return Some(before_leads.unwrap_or(last));
            }
            last += 1;
        }
        None
    }

    /// Where the whole sentences start that the chunk at `first` can repeat from the one before.
    fn overlap_start(&self, first: usize, previous_start: usize) -> Option<usize> {
        let atoms = &self.atoms;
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
        let range = start..self.atoms[last].range.end;
        let before = self.context_at(first).text.clone();
        let after = self.closing_after(last).to_owned();
        let size = self.counter.size(&format!("{before}{}{after}", &self.text[range.clone()]));
        let tokens = size.tokens + self.counter.special().tokens;
        (Piece { range, before, after, tokens }, size.fits(self.room))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::counter::tests::counter;

    #[test]
    fn packing_in_batches_cuts_where_packing_at_once_does() {
        let counter = counter();
        let lines: Vec<String> = (0..3 * ATOMS_PER_BATCH)
            .map(|line| ["abc"; 7][..1 + line * line % 7].join(" "))
            .collect();
        let text = lines.join("\n");
        let atoms = || {
            sentences(&text, 0..text.len()).into_iter().enumerate().map(|(index, range)| Atom {
                size: counter.size(&text[range.clone()]),
                role: if index % 11 == 0 { Role::Lead } else { Role::Sentences },
                range,
                table: None,
            })
        };
        let new_packer = || Packer::new(&text, &counter, Budget::new(64), Context::default());
        let mut at_once = new_packer();
        at_once.atoms.extend(atoms());
        let mut in_batches = new_packer();
        for atom in atoms() {
            in_batches.add(atom);
        }
        assert!(in_batches.atoms.len() < ATOMS_PER_BATCH);

        let ranges = |packer: Packer| -> Vec<_> {
            packer.finish().into_iter().map(|piece| piece.range).collect()
        };
        let expected = ranges(at_once);
        assert!(expected.windows(2).any(|pair| pair[1].start < pair[0].end), "none overlaps");
        assert_eq!(ranges(in_batches), expected);
    }
}
