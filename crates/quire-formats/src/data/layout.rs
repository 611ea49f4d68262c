//! A tree of names and values as a nested list, with tables for its repeated records.

use quire_document::{BULLET, Block, Content, Table, Text};

use super::records;
use super::tree::{Kind, Node, Siblings, Tree};

/// A block takes some 400 bytes besides its words. Past so many nodes, values share list items.
const MOST_NODES_APART: usize = 100_000;
/// A shared item ends once it has so many bytes, which are about a third of a chunk.
const FULL_ITEM_BYTES: usize = 200;
/// An element of more nodes is too long to be read on one line.
const MOST_INLINE_NODES: usize = 50;
/// Each part of a long run has only the columns that it uses.
const MOST_TABLE_ROWS: usize = 1000;
/// An ancestor is named again after each table, so a very long name would multiply.
const LONGEST_REPEATED_NAME_BYTES: usize = 100;

pub(super) fn blocks(tree: &Tree) -> Vec<Block> {
    let shares_items = tree.node_count() > MOST_NODES_APART;
    let mut writer = Writer { shares_items, ..Writer::default() };
    writer.add_all(tree.roots(), Writer::add_root);
    writer.blocks
}

#[derive(Default)]
struct Writer {
    blocks: Vec<Block>,
    shares_items: bool,
    /// The values that wait to become one item.
    shared_item: String,
    /// The names of the open elements, outermost first.
    ancestors: Vec<String>,
    /// How many of the ancestors the current list shows. A table ends that list.
    listed_ancestors: usize,
}

impl Writer {
    /// `add` takes each node that is in no table.
    fn add_all(&mut self, siblings: Siblings, add: fn(&mut Self, Node, usize)) {
        let mut siblings = siblings.peekable();
        let mut run = Vec::new();
        let mut place = 1;
        while let Some(node) = siblings.next() {
            run.push(node);
            let goes_on = siblings.peek().is_some_and(|next| next.name() == node.name());
            if goes_on && run.len() < MOST_TABLE_ROWS {
                continue;
            }
            match records::table(&run) {
                Some(table) => self.add_table(node.name(), table),
                None => run.iter().zip(place..).for_each(|(node, place)| add(self, *node, place)),
            }
            place += run.len();
            run.clear();
        }
        self.end_shared_item();
    }

    /// The object or array that is a whole JSON file, or a line of one, has no name to show.
    fn add_root(&mut self, node: Node, place: usize) {
        if is_nameless_element(node) && !self.is_inline(node) {
            self.end_shared_item();
            self.add_all(node.children(), Self::add);
        } else {
            self.add(node, place);
        }
    }

    fn is_inline(&self, node: Node) -> bool {
        self.shares_items && node.node_count() <= MOST_INLINE_NODES
    }

    /// `place` counts from 1 among the node's siblings.
    fn add(&mut self, node: Node, place: usize) {
        if self.is_inline(node) {
            if !self.shared_item.is_empty() {
                self.shared_item.push_str("; ");
            }
            write_inline(node, &mut self.shared_item);
            if self.shared_item.len() >= FULL_ITEM_BYTES {
                self.end_shared_item();
            }
            return;
        }
        self.end_shared_item();
        let name =
            if is_nameless_element(node) { format!("({place})") } else { node.name().to_owned() };
        let mut line = String::new();
        write_own(node, &name, &mut line);
        self.add_item(&line);
        if !node.children().is_empty() {
            self.ancestors.push(name);
            self.listed_ancestors = self.ancestors.len();
            self.add_all(node.children(), Self::add);
            self.ancestors.pop();
        }
    }

    fn add_table(&mut self, name: &str, table: Table) {
        self.end_shared_item();
        self.add_item(name);
        self.blocks.push(Content::Table(table).into());
        self.listed_ancestors = 0;
    }

    fn end_shared_item(&mut self) {
        let line = std::mem::take(&mut self.shared_item);
        self.add_item(&line);
    }

    fn add_item(&mut self, line: &str) {
        if Text::is_blank(line) {
            return;
        }
        for (depth, name) in self.ancestors.iter().enumerate().skip(self.listed_ancestors) {
            let name = &name[..name.floor_char_boundary(LONGEST_REPEATED_NAME_BYTES)];
            self.blocks.push(item(depth, name));
        }
        self.listed_ancestors = self.ancestors.len();
        self.blocks.push(item(self.ancestors.len(), line));
    }
}

fn item(depth: usize, line: &str) -> Block {
    let depth = u8::try_from(depth).unwrap_or(u8::MAX);
    Content::ListItem { depth, label: BULLET.to_owned(), text: line.into() }.into()
}

fn is_nameless_element(node: Node) -> bool {
    node.name().is_empty() && node.kind() == Kind::Element
}

/// As in `Amount (currency: PLN): 900`.
fn write_own(node: Node, name: &str, out: &mut String) {
    out.push_str(name);
    write_bracketed(node.attributes(), !name.is_empty(), ", ", out);
    if !name.is_empty() && !node.value().trim().is_empty() {
        out.push_str(": ");
    }
    out.push_str(node.value());
}

/// As in `Buyer (Name: Nowak; City: Kalisz)`.
fn write_inline(node: Node, out: &mut String) {
    write_own(node, node.name(), out);
    write_bracketed(node.children(), !node.name().is_empty(), "; ", out);
}

fn write_bracketed<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    follows_name: bool,
    separator: &str,
    out: &mut String,
) {
    let mut nodes = nodes.peekable();
    if nodes.peek().is_some() {
        out.push_str(if follows_name { " (" } else { "(" });
    }
    while let Some(node) = nodes.next() {
        write_inline(node, out);
        out.push_str(if nodes.peek().is_some() { separator } else { ")" });
    }
}
