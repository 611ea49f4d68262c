//! The tree. Headings that a number or a pointer places make its frame, and the loose ones are hung
//! in that frame, so that one false heading cannot carry off the sections after it.

use quire_document::Division;

use crate::draft::{Draft, Placement, Reason};
use crate::ranks::{self, Class, Node, Ranks};

/// Markdown shows no deeper heading.
const DEEPEST_SHOWN: u8 = 6;

/// The level of each heading, from 1.
pub(crate) fn levels(draft: &mut Draft) -> Vec<u8> {
    let levels = nest(draft);
    let is_too_deep = draft
        .found
        .values()
        .zip(&levels)
        .any(|(found, level)| *level > DEEPEST_SHOWN && found.placement == Placement::Numbered);
    if !is_too_deep {
        return levels;
    }
    // The title gives up its level, so that an article does not look like its section's sibling.
    for found in draft.found.values_mut() {
        if matches!(found.placement, Placement::Title | Placement::Top) {
            found.placement = Placement::Leaf;
        }
    }
    nest(draft)
}

fn nest(draft: &Draft) -> Vec<u8> {
    let nodes = ranks::nodes(draft);
    let ranks = Ranks::of(&nodes);
    let frame = frame(&nodes, &ranks);
    let mut open: Vec<usize> = Vec::new();
    let mut levels = Vec::new();
    let mut next_placed = 0;
    for (index, node) in nodes.iter().enumerate() {
        next_placed = (next_placed.max(index)..nodes.len())
            .find(|at| is_placed(&nodes[*at]))
            .unwrap_or(nodes.len());
        // What holds the next placed heading stays open until then.
        let holder = frame.get(next_placed).copied().flatten();
        let floor = open.iter().position(|at| Some(*at) == holder).map_or(0, |depth| depth + 1);
        let above: Vec<&Node> = open[floor..].iter().map(|at| &nodes[*at]).collect();
        let kept = if is_placed(node) {
            above.iter().take_while(|outer| !is_placed(outer) && ranks.leads(outer, node)).count()
        } else {
            holders_of_loose(node, &above, nodes.get(next_placed), &ranks)
        };
        open.truncate(floor + kept);
        levels.push(u8::try_from(open.len() + 1).unwrap_or(u8::MAX));
        if node.found.placement != Placement::Leaf {
            open.push(index);
        }
    }
    levels
}

/// How many of the open headings hold a loose one.
fn holders_of_loose(
    node: &Node,
    open: &[&Node],
    next_placed: Option<&Node>,
    ranks: &Ranks,
) -> usize {
    let look = &node.found.look;
    let is_leaf = node.found.placement == Placement::Leaf;
    // Between two numbers that follow each other stands only what the first holds, or its peer.
    let goes_on = |outer: &&Node| {
        let next = next_placed.filter(|next| !ranks.leads(node, next));
        let numbers = next.and_then(|next| next.found.number).zip(outer.found.number);
        let is_narrow =
            matches!(outer.class, Class::Division(division) if division >= Division::Section);
        let is_peer =
            !is_narrow && outer.found.look.by_size(look).is_eq() && !ranks.holds(outer, node);
        is_placed(outer)
            && !is_peer
            && !is_leaf
            && numbers.is_some_and(|(next, own)| next.follows(&own))
    };
    let floor = open
        .iter()
        .take_while(|outer| goes_on(outer) || is_placed(outer) && ranks.holds(outer, node))
        .count();
    let open = &open[floor..];
    let sibling = open.iter().position(|outer| outer.class == node.class);
    let holder = || open.iter().rposition(|outer| ranks.holds(outer, node)).map(|depth| depth + 1);
    floor + sibling.or_else(holder).unwrap_or(0)
}

fn is_placed(node: &Node) -> bool {
    node.found.dictated.is_some()
        || matches!(node.found.placement, Placement::Numbered | Placement::Top | Placement::Title)
}

/// For each placed heading, the placed heading that holds it.
fn frame(nodes: &[Node], ranks: &Ranks) -> Vec<Option<usize>> {
    let mut holders = vec![None; nodes.len()];
    let mut open: Vec<usize> = Vec::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| is_placed(node)) {
        let is_sibling = |at: &usize| {
            matches!(node.class, Class::Division(_))
                && nodes[*at].class == node.class
                && node.found.dictated.is_none()
        };
        if let Some(depth) = open.iter().position(is_sibling) {
            open.truncate(depth);
        }
        // What no pointer names holds a named heading only by its label.
        let may_hold = |outer: &Node| {
            let is_unnamed = outer.found.dictated.is_none() && node.found.dictated.is_some();
            let is_wide = match outer.class {
                Class::Look(..) => outer.found.placement == Placement::Title,
                Class::Division(_) => {
                    node.found.dictated != Some(1) || node.found.reason != Reason::Bookmarked
                }
                Class::Decimal(_) => matches!(node.class, Class::Decimal(_)),
            };
            (!is_unnamed || is_wide) && ranks.holds(outer, node)
        };
        while open.last().is_some_and(|outer| !may_hold(&nodes[*outer])) {
            open.pop();
        }
        holders[index] = open.last().copied();
        if node.found.placement != Placement::Leaf {
            open.push(index);
        }
    }
    holders
}
