//! Which kinds of heading hold which, judged once for the whole document from how they nest and recur.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use quire_document::Division;

use crate::divisions::is_provision;
use crate::draft::{Draft, Extent, Found, Standing};
use crate::label::Scheme;
use crate::look::Looks;

/// This many cases make a habit.
const HABIT: usize = 2;

/// Headings of one class are siblings wherever they meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Division(Division),
    /// With the number of its parts.
    Decimal(u8),
    /// A look, and the scheme of a series in it.
    Look(usize, Option<Scheme>),
}

pub(crate) struct Node<'a> {
    pub found: &'a Found,
    pub class: Class,
    /// Whether the next heading follows with no text between.
    pub is_stacked: bool,
}

#[derive(Default)]
struct Tally {
    count: usize,
    first: usize,
    centered: usize,
}

pub(crate) struct Ranks {
    tallies: BTreeMap<Class, Tally>,
    /// How often the first class stands right on top of the second.
    stacked: BTreeMap<(Class, Class), usize>,
    /// How often the second class starts its count right after the first.
    restarts: BTreeMap<(Class, Class), usize>,
}

pub(crate) fn nodes<'a>(draft: &'a Draft) -> Vec<Node<'a>> {
    let mut looks = Looks::default();
    let mut in_series: BTreeMap<Scheme, usize> = BTreeMap::new();
    for scheme in draft.found.values().filter_map(|found| found.scheme) {
        *in_series.entry(scheme).or_default() += 1;
    }
    let mut nodes: Vec<Node> = Vec::new();
    let mut last_letter = None;
    for (first, found) in &draft.found {
        // "I." after "H." is a letter.
        let is_letter = found.scheme == Some(Scheme::Roman)
            && last_letter
                .is_some_and(|last: u8| found.text.as_bytes().starts_with(&[last + 1, b'.']));
        let scheme = if is_letter { Some(Scheme::Capital) } else { found.scheme };
        if scheme == Some(Scheme::Capital) {
            last_letter = found.text.bytes().next();
        }
        let class = match (found.standing, scheme, found.number) {
            (Standing::Numbered, Some(Scheme::Division(division)), _) => Class::Division(division),
            (Standing::Numbered, _, Some(number)) => Class::Decimal(number.depth()),
            _ => {
                let series = scheme.filter(|scheme| is_letter || in_series[scheme] >= HABIT);
                Class::Look(looks.id(&found.look), series)
            }
        };
        let is_stacked = matches!(found.extent, Extent::Passages(count) if draft.found.contains_key(&(first + count)));
        nodes.push(Node { found, class, is_stacked });
    }
    nodes
}

impl Ranks {
    pub fn of(nodes: &[Node]) -> Self {
        let mut ranks =
            Self { tallies: BTreeMap::new(), stacked: BTreeMap::new(), restarts: BTreeMap::new() };
        for (first, node) in nodes.iter().enumerate() {
            let tally =
                ranks.tallies.entry(node.class).or_insert(Tally { first, ..Tally::default() });
            tally.count += 1;
            tally.centered += usize::from(node.found.look.centered);
        }
        for pair in nodes.windows(2) {
            let classes = (pair[0].class, pair[1].class);
            *ranks.stacked.entry(classes).or_default() += usize::from(pair[0].is_stacked);
            let restarts = pair[1].found.number.is_some_and(|number| number.is_first());
            *ranks.restarts.entry(classes).or_default() += usize::from(restarts);
        }
        ranks
    }

    /// Whether `outer` has the habit of coming first, and `inner` has not.
    fn habit(cases: &BTreeMap<(Class, Class), usize>, outer: Class, inner: Class) -> Ordering {
        let count = |a, b| cases.get(&(a, b)).copied().unwrap_or(0);
        match (count(outer, inner), count(inner, outer)) {
            (ahead, behind) if ahead >= HABIT && ahead > 2 * behind => Ordering::Greater,
            (ahead, behind) if behind >= HABIT && behind > 2 * ahead => Ordering::Less,
            _ => Ordering::Equal,
        }
    }

    /// Whether a heading may lie under one that is open above it.
    pub fn holds(&self, outer: &Node, inner: &Node) -> bool {
        let (above, below) = (outer.found, inner.found);
        match (above.standing, below.standing) {
            (Standing::Leaf, _) | (_, Standing::Title) => return false,
            (Standing::Title, _) => return true,
            (Standing::Top, _) | (_, Standing::Top)
                if above.dictated.zip(below.dictated).is_none() =>
            {
                let is_annex = |node: &Node| node.class == Class::Division(Division::Annex);
                return if below.standing == Standing::Top {
                    is_annex(outer)
                } else {
                    !is_annex(inner)
                };
            }
            _ => {}
        }
        let numbers = above.number.zip(below.number);
        let is_prefix = matches!(inner.class, Class::Decimal(_))
            && numbers.is_some_and(|(outer, inner)| outer.holds(&inner));
        match (outer.class, inner.class, above.dictated.zip(below.dictated)) {
            (Class::Division(a), Class::Division(b), None) => self.is_wider(a, b),
            (Class::Division(a), Class::Division(b), Some((x, y)))
                if a != Division::Annex && b != Division::Annex || x == y =>
            {
                self.is_wider(a, b)
            }
            (Class::Decimal(_), Class::Decimal(2..), Some(_))
                if below.reason != crate::Reason::Styled
                    && numbers.is_some_and(|(outer, inner)| !outer.shares_chapter_with(&inner)) =>
            {
                false
            }
            // A bookmark that puts "Results" under a "Methods" in the same type has slipped.
            (Class::Look(..), _, Some(_))
                if outer.class == inner.class
                    && above.is_usual()
                    && below.is_usual()
                    && below.reason != crate::Reason::Styled =>
            {
                false
            }
            (.., Some((outer, inner))) => {
                outer < inner
                    || outer == inner && is_prefix && below.reason != crate::Reason::Styled
            }
            (Class::Decimal(_), Class::Decimal(_), _) => is_prefix,
            // A name that a pointer gives may be set more modestly than the headings under it.
            (Class::Look(..), Class::Look(..), _)
                if above.dictated.is_some() && above.look.by_size(&below.look).is_eq() =>
            {
                !above.look.typeface.looks_like(&below.look.typeface)
                    && self.tallies[&outer.class].count < self.tallies[&inner.class].count
                    || self.by_type(outer, inner).is_gt()
            }
            _ if is_prefix => true,
            (_, Class::Division(Division::Annex), _) => false,
            // What ends a book, such as its index, is no part of its last appendix.
            (Class::Division(Division::Annex), ..) => {
                !below.is_usual() || below.look.by_size(&above.look).is_lt()
            }
            (Class::Division(division), Class::Decimal(_), _) => {
                is_provision(division) && above.look.by_size(&below.look).is_ge()
                    || self.by_type(outer, inner).is_ge()
            }
            _ => self.by_type(outer, inner).is_gt(),
        }
    }

    /// The ladder's order, unless this document's counts restart the other way round.
    fn is_wider(&self, outer: Division, inner: Division) -> bool {
        if outer == inner || outer == Division::Annex || inner == Division::Annex {
            return outer < inner;
        }
        let habit = Self::habit(&self.restarts, Class::Division(outer), Class::Division(inner));
        habit.then(inner.cmp(&outer)).is_gt()
    }

    /// Greater if `outer` is of the wider class.
    fn by_type(&self, outer: &Node, inner: &Node) -> Ordering {
        let are_usual = outer.found.is_usual() && inner.found.is_usual();
        if outer.class == inner.class
            || are_usual && outer.found.look.by_size(&inner.found.look).is_eq()
        {
            return Ordering::Equal;
        }
        let (above, below) = (&outer.found.look, &inner.found.look);
        let (first, second) = (&self.tallies[&outer.class], &self.tallies[&inner.class]);
        let is_centered = |tally: &Tally| tally.centered * 2 > tally.count;
        let is_series = |node: &Node| !matches!(node.class, Class::Look(_, None));
        let stacked = Self::habit(&self.stacked, outer.class, inner.class);
        let is_alike = above.is_like(below)
            || above.typeface.looks_like(&below.typeface) && is_series(outer) != is_series(inner);
        let by_order = || {
            // Among numbered headings, one in their type without a number is their sibling.
            if is_alike && !(is_series(outer) && is_series(inner)) {
                Ordering::Equal
            } else {
                second.first.cmp(&first.first)
            }
        };
        let restarts = || {
            if is_series(outer) && is_series(inner) {
                Self::habit(&self.restarts, outer.class, inner.class)
            } else {
                Ordering::Equal
            }
        };
        above
            .by_size(below)
            .then(stacked)
            .then_with(restarts)
            .then_with(|| if is_alike { Ordering::Equal } else { above.by_emphasis(below) })
            .then(is_centered(first).cmp(&is_centered(second)))
            .then_with(by_order)
    }

    /// Whether a loose heading may stand over one that its number or a pointer has placed.
    pub fn leads(&self, loose: &Node, placed: &Node) -> bool {
        let (own, other) = (&self.tallies[&loose.class], &self.tallies[&placed.class]);
        let stacked = self.stacked.get(&(loose.class, placed.class)).copied().unwrap_or(0);
        let is_habit = stacked >= HABIT && stacked * 2 >= own.count;
        let starts_count = placed.found.number.is_some_and(|number| number.is_first());
        let comes_first = own.count >= HABIT && own.first < other.first;
        placed.found.dictated.is_none()
            && !matches!(placed.class, Class::Decimal(2..))
            && (is_habit
                && loose.found.standing == Standing::Loose
                && placed.class != Class::Division(Division::Annex)
                && loose.found.look.by_size(&placed.found.look).is_ge()
                || (starts_count || comes_first) && self.holds(loose, placed))
    }
}
