//! Finds the numbered clauses of a section, and the blocks that each one holds.
//!
//! Labels nest by their kind and sequence, since indentation misleads. A false clause is worse than
//! none, so a clause is sure only as far as something shows that it goes on: all that stands between
//! `1.` and `2.` is in `1.`, but a plain paragraph after the last item may be anything.

mod entry;
#[cfg(test)]
mod tests;

use std::ops::Range;

use quire_document::{BULLET, Block, Content, Furniture, PageNumber, is_shown};

use crate::labels::{ClauseLabel, Numbering, is_abbreviation, quoted, starts_in_lower_case};
use entry::Entry;

const TO_ITS_END: usize = usize::MAX;

/// A clause, as far as it is sure.
pub(crate) struct FoundClause {
    /// As printed, without a final full stop.
    pub label: String,
    /// Indices into the blocks that were read.
    pub blocks: Range<usize>,
}

/// The clauses of some blocks that no heading divides, each before those that it holds.
pub(crate) fn find(blocks: &[Block]) -> Vec<FoundClause> {
    let is_in_flow = |index: &usize| {
        let content = &blocks[*index].content;
        is_shown(content, Furniture::Drop) && !matches!(content, Content::Footnote { .. })
    };
    let flow: Vec<usize> = (0..blocks.len()).filter(is_in_flow).collect();
    let entry = |(position, index): (usize, &usize)| Entry::new(position, &blocks[*index]);
    let entries: Vec<Entry> = flow.iter().enumerate().map(entry).collect();
    let mut tracker = Tracker::default();
    tracker.read(&entries);

    let mut ends: Vec<usize> = Vec::with_capacity(tracker.all.len());
    let mut found = Vec::new();
    for clause in tracker.all {
        let parent_end = clause.parent.map_or(TO_ITS_END, |parent| ends[parent]);
        let end = clause.open_until.min(clause.sure_until).min(parent_end);
        ends.push(end);
        if clause.start < end {
            let blocks = flow[clause.start]..flow[end - 1] + 1;
            found.push(FoundClause { label: clause.label.cited, blocks });
        }
    }
    found
}

/// Follows the open lists through a section. It knows blocks by their entries' positions.
#[derive(Default)]
struct Tracker {
    all: Vec<Clause>,
    /// Indices into `all`, outermost first.
    open: Vec<usize>,
}

struct Clause {
    label: ClauseLabel,
    parent: Option<usize>,
    start: usize,
    /// Its depth, if it is a list item.
    depth: Option<u8>,
    page: Option<PageNumber>,
    /// The first block that may lie outside the clause.
    sure_until: usize,
    /// The first block that lies outside the clause for certain.
    open_until: usize,
    /// Another clause seems to start within it, so the next label proves nothing.
    hides_a_label: bool,
}

impl Tracker {
    fn read(&mut self, section: &[Entry]) {
        let quoted = quoted(section, |entry| &entry.words, |entry| !entry.words.is_empty());
        let mut in_bullets = false;
        for (index, entry) in section.iter().enumerate() {
            let introduced = index > 0 && section[index - 1].words.ends_with(':');
            let is_bullet = entry.item().is_some_and(|(_, label)| label == BULLET);
            let is_run_on = matches!(entry.block.content, Content::RunOn(_));
            if !quoted[index] {
                if !entry.labels.is_empty() {
                    let next = section[index + 1..].iter().find(|next| !next.labels.is_empty());
                    self.start_clause(entry, next, introduced);
                } else if !(is_run_on || introduced || is_bullet && in_bullets) {
                    self.doubt_at_unlabelled(entry);
                }
                self.doubt_at_hidden_labels(entry);
            }
            in_bullets = is_bullet || in_bullets && is_run_on;
            for index in &self.open {
                self.all[*index].open_until = entry.position + 1;
            }
        }
    }

    fn start_clause(&mut self, entry: &Entry, next: Option<&Entry>, introduced: bool) {
        let label = self.likeliest(entry, next);
        let is_item = entry.item().is_some();
        let mut is_sure = label.is_first() && (is_item || !label.is_like_an_initial());
        if let Some(level) = self.level_continued(label, entry) {
            self.confirm(level);
            self.open.truncate(level);
            is_sure = true;
        } else if let Some(level) = self.level_interrupted(label, entry) {
            if label.is_first() {
                // A list that starts again may belong to a clause whose label was not read.
                self.doubt(0..level, entry.position);
            } else {
                self.doubt(level..level + 1, self.all[self.open[level]].start + 1);
            }
            self.open.truncate(level);
        } else {
            self.open.truncate(self.levels_around(label, entry, introduced));
        }
        self.all.push(Clause {
            label: label.clone(),
            parent: self.open.last().copied(),
            start: entry.position,
            depth: entry.item().map(|(depth, _)| depth),
            page: entry.page(),
            sure_until: if is_sure { TO_ITS_END } else { entry.position },
            open_until: entry.position,
            hides_a_label: false,
        });
        self.open.push(self.all.len() - 1);
    }

    /// `(i)` after `(h)` is a letter, unless `(ii)` comes next.
    fn likeliest<'a>(&self, entry: &'a Entry, next: Option<&Entry>) -> &'a ClauseLabel {
        let evidence = |label: &&ClauseLabel| {
            let is_followed =
                next.is_some_and(|next| next.labels.iter().any(|next| next.follows(label)));
            let level = self.level_continued(label, entry);
            (is_followed && (label.is_first() || level.is_some()), level, label.is_first())
        };
        entry.labels.iter().rev().max_by_key(evidence).unwrap_or(&entry.labels[0])
    }

    fn levels(&self) -> impl DoubleEndedIterator<Item = (usize, &Clause)> {
        self.open.iter().map(|index| &self.all[*index]).enumerate()
    }

    /// The open list in which `label` comes next. Between lists of one kind, depth decides.
    fn level_continued(&self, label: &ClauseLabel, entry: &Entry) -> Option<usize> {
        let depth = entry.item().map(|(depth, _)| depth);
        let continued = self.levels().filter(|(_, clause)| label.follows(&clause.label));
        continued.max_by_key(|(_, clause)| clause.depth == depth).map(|(level, _)| level)
    }

    /// The open list of the same kind, unless `label` starts another within it.
    fn level_interrupted(&self, label: &ClauseLabel, entry: &Entry) -> Option<usize> {
        let mut alike = self.levels().rev().filter(|(_, clause)| label.is_like(&clause.label));
        if !label.is_first() {
            return alike.next().map(|(level, _)| level);
        }
        let outermost_beside = alike.take_while(|(_, clause)| !clause.is_outdented_from(entry));
        outermost_beside.last().map(|(level, _)| level)
    }

    /// How many of the open clauses hold a list of a new kind.
    fn levels_around(&self, label: &ClauseLabel, entry: &Entry, introduced: bool) -> usize {
        let innermost = self.open.len().saturating_sub(1);
        let holds = |(level, clause): &(usize, &Clause)| {
            if label.kind.numbering == Numbering::SectionSign {
                return false;
            }
            if label.has_outer_parts() {
                return label.extends(&clause.label)
                    || clause.label.kind.numbering < label.kind.numbering;
            }
            let leads_in = introduced && *level == innermost && entry.position < clause.sure_until;
            clause.label.kind < label.kind
                || label.is_first() && (leads_in || clause.is_outdented_from(entry))
        };
        self.levels().rfind(holds).map_or(0, |(level, _)| level + 1)
    }

    fn doubt_at_unlabelled(&mut self, entry: &Entry) {
        let position = entry.position;
        let kept = match entry.item() {
            Some((depth, "")) => {
                self.levels().take_while(|(_, clause)| clause.depth <= Some(depth)).count()
            }
            // On a page, a bullet may be the dash before a list's closing words.
            Some((depth, BULLET)) if entry.page().is_none() => {
                let holds = |clause: &Clause| clause.depth.is_some_and(|outer| outer < depth);
                self.levels().rfind(|(_, clause)| holds(clause)).map_or(0, |(level, _)| level + 1)
            }
            Some((_, label)) if label != BULLET => return self.hide_label(0, position),
            _ if entry.words.starts_with('§') => return self.hide_label(0, position),
            _ => 0,
        };
        // Closing words end the sentence that the outermost clause began.
        let closes_a_list = kept == 0 && self.open.len() > 1 && starts_in_lower_case(&entry.words);
        if closes_a_list {
            self.doubt(0..1, position + 1);
        }
        self.doubt(kept + usize::from(closes_a_list)..self.open.len(), position);
    }

    /// Looks for the next label of an open list inside a block, where a reader left two clauses joined.
    fn doubt_at_hidden_labels(&mut self, entry: &Entry) {
        if self.open.is_empty() {
            return;
        }
        let words = &*entry.words;
        let breaks = words.match_indices([' ', '\n']).filter(|(at, space)| {
            *space == "\n" || words[..*at].ends_with(['.', ';']) && !cites_next_word(&words[..*at])
        });
        let own_start = entry.labels.is_empty().then_some(0);
        for start in own_start.into_iter().chain(breaks.map(|(at, _)| at + 1)) {
            for label in ClauseLabel::readings(&words[start..]) {
                if let Some(level) = self.level_continued(&label, entry) {
                    self.hide_label(level, entry.position);
                }
            }
        }
    }

    /// A list goes on, so its last item reached this far, and so did the clauses that surely held it.
    fn confirm(&mut self, level: usize) {
        let item = self.open[level];
        let item_start = self.all[item].start;
        for index in &self.open[..=level] {
            let clause = &mut self.all[*index];
            if !clause.hides_a_label && (*index == item || item_start < clause.sure_until) {
                clause.sure_until = TO_ITS_END;
            }
        }
    }

    fn hide_label(&mut self, level: usize, position: usize) {
        self.doubt(level..self.open.len(), position);
        for index in &self.open[level..] {
            self.all[*index].hides_a_label = true;
        }
    }

    fn doubt(&mut self, levels: Range<usize>, from: usize) {
        for index in &self.open[levels] {
            let clause = &mut self.all[*index];
            clause.sure_until = clause.sure_until.min(from);
        }
    }
}

impl Clause {
    /// Depths compare only within a page.
    fn is_outdented_from(&self, entry: &Entry) -> bool {
        let depths = self.depth.zip(entry.item());
        self.page == entry.page() && depths.is_some_and(|(outer, (inner, _))| outer < inner)
    }
}

/// Whether the last word is the like of `ust.`, after which a number is a reference.
fn cites_next_word(text: &str) -> bool {
    let word = text.rsplit(' ').next().and_then(|word| word.strip_suffix('.'));
    word.is_some_and(is_abbreviation)
}
