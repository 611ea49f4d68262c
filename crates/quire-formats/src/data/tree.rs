//! The names and values of an XML or JSON file. A large file has millions, so they share one string.

use quire_document::{Cause, Error};

/// Its nodes are in the file's order, each before those that it holds.
#[derive(Default)]
pub(super) struct Tree {
    entries: Vec<Entry>,
    strings: String,
}

struct Entry {
    /// Where the name starts in `strings`. The value follows it.
    start: u32,
    name_bytes: u32,
    value_bytes: u32,
    descendants: u32,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An XML element, or a JSON object or array.
    Element,
    /// These come first among the nodes of their element.
    Attribute,
    /// A JSON string, number, truth value or null.
    Scalar,
}

/// A node that is still being read.
#[derive(Clone, Copy)]
pub(super) struct OpenNode(usize);

impl Tree {
    /// Adds a node, which holds all that is added until it is closed.
    pub fn open(&mut self, kind: Kind, name: &str, value: &str) -> Result<OpenNode, Error> {
        self.entries.push(Entry {
            start: narrow(self.strings.len())?,
            name_bytes: narrow(name.len())?,
            value_bytes: narrow(value.len())?,
            descendants: 0,
            kind,
        });
        self.strings.extend([name, value]);
        Ok(OpenNode(self.entries.len() - 1))
    }

    pub fn close(&mut self, OpenNode(index): OpenNode) -> Result<(), Error> {
        self.entries[index].descendants = narrow(self.entries.len() - index - 1)?;
        Ok(())
    }

    /// Closes an element with a value in place of its children. Its attributes stay.
    pub fn close_with_value(&mut self, node: OpenNode, value: &str) -> Result<(), Error> {
        let OpenNode(index) = node;
        let inner = self.entries[index + 1..].iter();
        let attributes = inner.take_while(|entry| entry.kind == Kind::Attribute).count();
        self.entries.truncate(index + 1 + attributes);
        let entry = &mut self.entries[index];
        let name = entry.start as usize..entry.start as usize + entry.name_bytes as usize;
        if name.end < self.strings.len() {
            entry.start = narrow(self.strings.len())?;
            self.strings.extend_from_within(name);
        }
        entry.value_bytes = narrow(value.len())?;
        self.strings.push_str(value);
        self.close(node)
    }

    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// The nodes that no other holds.
    pub fn roots(&self) -> Siblings<'_> {
        Siblings { entries: &self.entries, strings: &self.strings }
    }
}

fn narrow(size: usize) -> Result<u32, Error> {
    let message = "past the fixed limit of 4 GB of names and values; split the file";
    size.try_into().map_err(|_| Error::new(Cause::Limit, message))
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    /// Its own, and then those of its descendants.
    entries: &'a [Entry],
    strings: &'a str,
}

impl<'a> Node<'a> {
    pub fn kind(self) -> Kind {
        self.entries[0].kind
    }

    /// Empty for a member of a JSON array.
    pub fn name(self) -> &'a str {
        let Entry { start, name_bytes, .. } = self.entries[0];
        &self.strings[start as usize..][..name_bytes as usize]
    }

    pub fn value(self) -> &'a str {
        let Entry { start, name_bytes, value_bytes, .. } = self.entries[0];
        &self.strings[start as usize + name_bytes as usize..][..value_bytes as usize]
    }

    /// Itself, and all that it holds.
    pub fn node_count(self) -> usize {
        self.entries.len()
    }

    pub fn attributes(self) -> impl Iterator<Item = Self> {
        self.inner().take_while(|node| node.kind() == Kind::Attribute)
    }

    pub fn children(self) -> Siblings<'a> {
        Siblings { entries: &self.entries[1 + self.attributes().count()..], ..self.inner() }
    }

    fn inner(self) -> Siblings<'a> {
        Siblings { entries: &self.entries[1..], strings: self.strings }
    }
}

#[derive(Clone)]
pub(super) struct Siblings<'a> {
    entries: &'a [Entry],
    strings: &'a str,
}

impl Siblings<'_> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl<'a> Iterator for Siblings<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let count = 1 + self.entries.first()?.descendants as usize;
        Some(Node { entries: self.entries.split_off(..count)?, strings: self.strings })
    }
}
