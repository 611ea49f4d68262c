//! Writes the canonical Markdown text, noting where each block lands so that no offset is ever
//! found by searching.

mod escape;
mod inline;
mod list;
mod rendered;
mod table;

use std::borrow::Cow;

use crate::{Content, Document, Text};
use inline::{Placement, longest_run};
use list::OpenLists;
pub use rendered::{Furniture, Rendered, Span, TableSpans};

/// Markdown has no deeper heading.
const DEEPEST_HEADING: u8 = 6;
/// The usual markup around a block or a cell, with the white space after it.
const MARKUP_BYTES: usize = 4;

pub fn render(document: &Document, furniture: Furniture) -> Rendered {
    let shown = document.blocks.iter().map(|block| &block.content).enumerate();
    let mut shown = shown.filter(|(_, content)| is_shown(content, furniture)).peekable();
    let mut writer = Writer { furniture, ..Writer::default() };
    writer.rendered.text.reserve(shown.clone().map(|(_, content)| ample_bytes(content)).sum());
    while let Some((block, content)) = shown.next() {
        let continued = matches!(shown.peek(), Some((_, Content::RunOn(_))));
        writer.write(block, content, continued);
    }
    let mut rendered = writer.rendered;
    if !rendered.text.is_empty() {
        rendered.text.push('\n');
    }
    rendered
}

/// More than a block is likely to take, even with every sign escaped. Capacity that is never
/// written costs no memory, while a text that outgrows its capacity is held twice as it moves.
fn ample_bytes(content: &Content) -> usize {
    let ample = |words: &str| 2 * words.len() + MARKUP_BYTES;
    match content {
        Content::Code { text, .. } | Content::Formula(text) => ample(text),
        Content::Table(table) => table.cells().map(|cell| ample(cell.text.as_str())).sum(),
        _ => content.text().map_or(0, |text| ample(text.as_str())),
    }
}

/// Whether a block leaves anything in the text.
pub fn is_shown(content: &Content, furniture: Furniture) -> bool {
    match content {
        Content::Picture(_) | Content::Data(_) => false,
        Content::Furniture(_) if furniture == Furniture::Drop => false,
        Content::Code { text, .. } | Content::Formula(text) => !text.trim().is_empty(),
        Content::Table(table) => !table.is_blank(),
        _ => content.text().is_some_and(|text| !text.is_empty()),
    }
}

#[derive(Default)]
struct Writer {
    rendered: Rendered,
    lists: OpenLists,
    furniture: Furniture,
    /// Whether the text ends in a sentence that a run-on block may carry on.
    in_prose: bool,
}

impl Writer {
    fn write(&mut self, block: usize, content: &Content, continued: bool) {
        let out = &mut self.rendered.text;
        let runs_on = self.in_prose && matches!(content, Content::RunOn(_));
        let mut item_start = String::new();
        let separator = match content {
            _ if runs_on => " ",
            Content::ListItem { depth, label, .. } => {
                self.lists.start_item(*depth, label, &mut item_start)
            }
            _ => {
                self.lists = OpenLists::default();
                "\n\n"
            }
        };
        if !out.is_empty() {
            out.push_str(separator);
        }
        let start = out.len();
        let one_line = Placement {
            shares_paragraph: runs_on || continued,
            furniture: self.furniture,
            ..Placement::default()
        };
        let mut table = None;
        match content {
            Content::Heading { level, text } => {
                out.extend(std::iter::repeat_n('#', (*level).clamp(1, DEEPEST_HEADING).into()));
                out.push(' ');
                inline::write(out, text, Placement { heading: true, mid_line: true, ..one_line });
            }
            Content::RunOn(text) if runs_on => {
                inline::write(out, text, Placement { mid_line: true, ..one_line })
            }
            Content::ListItem { label, text, .. } => {
                out.push_str(&item_start);
                inline::write(out, &list::item_text(label, text), one_line);
            }
            Content::Quote(text) => write_after(out, "> ", text, one_line),
            Content::Footnote { label, text } if !label.is_empty() => {
                write_after(out, &format!("[^{}]: ", inline::note_label(label)), text, one_line);
            }
            Content::Paragraph(text)
            | Content::RunOn(text)
            | Content::Caption(text)
            | Content::PictureText(text)
            | Content::Furniture(text)
            | Content::Footnote { text, .. } => {
                inline::write(out, text, Placement { line_breaks: true, ..one_line })
            }
            Content::Code { language, text } => write_code(out, language, text),
            Content::Formula(tex) => out.push_str(&format!("$${}$$", inline::inert_tex(tex))),
            Content::Table(grid) => table = Some(table::write(out, grid)),
            Content::Picture(_) | Content::Data(_) => {}
        }
        self.in_prose = content.text().is_some() && !matches!(content, Content::Heading { .. });
        self.rendered.spans.push(Span { block, range: start..out.len(), table });
    }
}

fn write_after(out: &mut String, marker: &str, text: &Text, placement: Placement) {
    out.push_str(marker);
    inline::write(out, text, placement);
}

fn write_code(out: &mut String, language: &str, code: &str) {
    let is_stray = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    let mut code = Cow::from(code);
    if code.contains(is_stray) {
        code.to_mut().retain(|letter| !is_stray(letter));
    }
    let fence = "`".repeat(longest_run(&code, '`').max(2) + 1);
    let language: String =
        language.chars().take_while(|c| c.is_alphanumeric() || "+#-_.".contains(*c)).collect();
    let lines = code.trim_start_matches('\n').trim_end();
    out.extend([&fence, &language, "\n", lines, "\n", &fence]);
}
