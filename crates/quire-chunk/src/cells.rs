//! Where a table's row may be cut when it is too long for a chunk.

use std::ops::Range;

/// Each cell with the markup before and after it. The last has the row's end too.
pub(crate) fn cells(text: &str, rows: Range<usize>, is_html: bool) -> Vec<Range<usize>> {
    let ends_cell = |before: &str, after: &str| {
        if is_html {
            (before.ends_with("</td>") || before.ends_with("</th>")) && !after.starts_with("</tr>")
        } else {
            before.ends_with(" |")
        }
    };
    let markup = &text[rows.clone()];
    let ends = markup.match_indices(['>', '|']).map(|(at, _)| at + 1);
    parts(text, rows, ends.filter(|end| ends_cell(&markup[..*end], &markup[*end..])))
}

/// Each word of some HTML with the tags that touch it.
pub(crate) fn tagged_words(text: &str, html: Range<usize>) -> Vec<Range<usize>> {
    let mut is_in_tag = false;
    let spaces = text[html.clone()].match_indices(['<', '>', ' ']).filter_map(|(at, sign)| {
        is_in_tag = sign == "<" || (is_in_tag && sign != ">");
        (sign == " " && !is_in_tag).then_some(at)
    });
    parts(text, html, spaces)
}

/// The tags of some HTML, and the runs of text between them.
pub(crate) fn tags_and_text(text: &str, html: Range<usize>) -> Vec<Range<usize>> {
    let brackets = text[html.clone()].match_indices(['<', '>']);
    parts(text, html, brackets.map(|(at, bracket)| at + usize::from(bracket == ">")))
}

/// `cuts` count from the start of `whole`. White space around a part is left out.
fn parts(text: &str, whole: Range<usize>, cuts: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = whole.start;
    for end in cuts.map(|cut| whole.start + cut).chain([whole.end]) {
        let part = text[start..end].trim_start();
        if !part.is_empty() {
            let first = end - part.len();
            parts.push(first..first + part.trim_end().len());
        }
        start = end;
    }
    parts
}
