//! List items keep their author's labels. `1.` and a bullet are Markdown's own markers; an item
//! labelled `a)` or `§ 4.` is a paragraph that starts with its label.

use std::borrow::Cow;

use crate::{BULLET, Text};

/// CommonMark reads no longer number as a marker.
const MOST_MARKER_DIGITS: usize = 9;

struct OpenItem {
    depth: u8,
    /// The column at which the item's content, and so any nested item, starts.
    indent: usize,
}

/// The items that Markdown takes as still open. Only they may indent what follows: any other
/// indentation would turn it into code.
#[derive(Default)]
pub(super) struct OpenLists {
    items: Vec<OpenItem>,
    after_marked_item: bool,
}

impl OpenLists {
    /// Writes an item's indentation and marker to `start`, and returns what must come before it.
    pub fn start_item(&mut self, depth: u8, label: &str, start: &mut String) -> &'static str {
        let open_before = self.items.len();
        self.items.retain(|item| item.depth < depth || (label.is_empty() && item.depth == depth));
        start.push_str(&" ".repeat(self.items.last().map_or(0, |item| item.indent)));
        let marked = is_marker(label);
        // Within a paragraph, only these labels start a list.
        let interrupts = self.items.len() < open_before || matches!(label, BULLET | "1." | "1)");
        if marked {
            start.push_str(label);
            start.push(' ');
            self.items.push(OpenItem { depth, indent: start.len() });
        }
        let tight = self.after_marked_item && marked && interrupts;
        self.after_marked_item = marked;
        if tight { "\n" } else { "\n\n" }
    }
}

/// What follows the marker: the text, after its label if that is no marker.
pub(super) fn item_text<'a>(label: &str, text: &'a Text) -> Cow<'a, Text> {
    if label.is_empty() || is_marker(label) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.after_label(label))
}

pub(super) fn is_marker(label: &str) -> bool {
    let is_number = |digits: &str| {
        (1..=MOST_MARKER_DIGITS).contains(&digits.len())
            && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    label == BULLET || label.strip_suffix(['.', ')']).is_some_and(is_number)
}
