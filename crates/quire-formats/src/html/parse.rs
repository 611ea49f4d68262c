//! Markup to a tree of bounded depth.
//!
//! Old pages open `<font>` or `<div>` for every line and close none, so each lies in the one before.
//! Once too many elements of one name are open, the next becomes the last one's sibling.

use std::cell::RefCell;
use std::collections::HashMap;

use html5ever::tokenizer::{
    BufferQueue, EndTag, StartTag, Tag, TagToken, Token, TokenSink, TokenSinkResult, Tokenizer,
    TokenizerOpts,
};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{LocalName, TokenizerResult};
use quire_document::{Error, Limit, Limits};
use scraper::{Html, HtmlTreeSink};

type NodeId = <HtmlTreeSink as TreeSink>::Handle;

/// Depth is checked after each piece of this size: the parser's time grows with the square of it.
const PIECE_BYTES: usize = 16 * 1024;
/// Sound pages are shallower, so the elements down to this depth are left as they are.
const SOUND_DEPTH: usize = 100;
/// With so many of one name open, the innermost is closed if it only repeats the one around it.
const MOST_ALIKE: usize = 5;
/// With so many of one name open, the innermost is closed whatever its attributes are.
const MOST_OF_A_NAME: usize = 10;
/// The parser opens these again in every later paragraph, so they are counted at any depth.
const FORMATTING: [&str; 12] =
    ["b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"];
/// These nest only as deep as their lists and tables do.
const PARTS: [&str; 10] =
    ["li", "dt", "dd", "caption", "thead", "tbody", "tfoot", "tr", "td", "th"];

pub(super) fn parse(mut text: &str, limits: &Limits) -> Result<Html, Error> {
    // No script runs here, so what a page shows without one is its content.
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options);
    let flattener = Flattener { builder, closed_early: RefCell::default() };
    let tokenizer = Tokenizer::new(flattener, TokenizerOpts::default());
    let input = BufferQueue::default();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(PIECE_BYTES));
        input.push_back(piece.into());
        // The tokenizer pauses after each script.
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        let page = tokenizer.sink.builder.sink.0.borrow();
        let depth = page.tree.nodes().next_back().map_or(0, |newest| newest.ancestors().count());
        limits.enforce(Limit::Depth, depth as u64)?;
        text = rest;
    }
    tokenizer.end();
    Ok(tokenizer.sink.builder.sink.finish())
}

struct Flattener {
    builder: TreeBuilder<NodeId, HtmlTreeSink>,
    /// For an open element, how many of its name were closed within it before their end tags came.
    closed_early: RefCell<HashMap<NodeId, usize>>,
}

#[derive(Default)]
struct Handles(RefCell<Vec<NodeId>>);

impl Tracer for Handles {
    type Handle = NodeId;

    fn trace_handle(&self, node: &NodeId) {
        self.0.borrow_mut().push(*node);
    }
}

impl Flattener {
    /// The elements of a name that are open or wait to be opened again, and count. Innermost last.
    fn open_elements(&self, name: &LocalName) -> Vec<NodeId> {
        let handles = Handles::default();
        self.builder.trace_handles(&handles);
        let mut open = handles.0.into_inner();
        if !FORMATTING.contains(&&**name) {
            open.drain(..SOUND_DEPTH.min(open.len()));
        }
        open.retain(|node| {
            let page = self.builder.sink.0.borrow();
            let element = page.tree.get(*node).and_then(|node| node.value().as_element());
            element.is_some_and(|element| element.name.local == *name)
        });
        open.sort_unstable();
        open.dedup();
        open
    }

    fn are_alike(&self, one: NodeId, other: NodeId) -> bool {
        let page = self.builder.sink.0.borrow();
        let attributes = |node| Some(&page.tree.get(node)?.value().as_element()?.attrs);
        attributes(one) == attributes(other)
    }

    fn before_start_tag(&self, tag: &Tag, line: u64) {
        let open = self.open_elements(&tag.name);
        let [.., outer, innermost] = open[..] else { return };
        let most = if self.are_alike(outer, innermost) { MOST_ALIKE } else { MOST_OF_A_NAME };
        if open.len() < most {
            return;
        }
        self.insert(Tag { kind: EndTag, ..bare(tag) }, line);
        // The parser ignores an end tag for what lies outside the current cell.
        if !self.open_elements(&tag.name).contains(&innermost) {
            *self.closed_early.borrow_mut().entry(outer).or_default() += 1;
        }
    }

    /// The end tag of an element that was closed early gets an empty one to close, and spares the outer one.
    fn before_end_tag(&self, tag: &Tag, line: u64) {
        let mut closed_early = self.closed_early.borrow_mut();
        if closed_early.is_empty() {
            return;
        }
        let innermost = self.open_elements(&tag.name).pop();
        if let Some(count @ 1..) = innermost.and_then(|node| closed_early.get_mut(&node)) {
            *count -= 1;
            self.insert(Tag { kind: StartTag, ..bare(tag) }, line);
        }
    }

    /// An element that nests is no script and holds no raw text, so the tokenizer need not hear of it.
    fn insert(&self, tag: Tag, line: u64) {
        let _ = self.builder.process_token(TagToken(tag), line);
    }
}

fn bare(tag: &Tag) -> Tag {
    Tag { name: tag.name.clone(), attrs: Vec::new(), self_closing: false, ..*tag }
}

impl TokenSink for Flattener {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let TagToken(tag) = &token
            && !PARTS.contains(&&*tag.name)
        {
            match tag.kind {
                StartTag => self.before_start_tag(tag, line),
                EndTag => self.before_end_tag(tag, line),
            }
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
