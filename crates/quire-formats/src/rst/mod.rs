//! reStructuredText: its blocks, which indentation nests.

mod definitions;
mod directives;
mod inline;
mod tables;

use std::collections::HashMap;

use quire_document::{BULLET, Content, Document, Error, Format, Limit, Limits, Text};

use crate::flow::{Flow, ordinal};

const TAB_WIDTH: usize = 8;

pub(crate) fn read(text: &str, limits: &Limits) -> Result<Document, Error> {
    let expanded: Vec<String> = text.lines().map(expand_tabs).collect();
    let lines: Vec<&str> = expanded.iter().map(|line| line.trim_end()).collect();
    let mut reader = Reader {
        document: Document::new(Format::Rst, "rst"),
        limits,
        definitions: definitions::Definitions::of(&lines),
        title_styles: Vec::new(),
        automatic_notes: HashMap::new(),
        depth: 0,
    };
    let mut flow = Flow::default();
    reader.blocks(&lines, &mut flow)?;
    let heading_search = quire_document::HeadingSearch::Divisions;
    Ok(Document { blocks: flow.into_blocks(), heading_search, ..reader.document })
}

fn expand_tabs(line: &str) -> String {
    let mut out = String::new();
    let mut column = 0;
    for letter in line.chars() {
        let width = if letter == '\t' { TAB_WIDTH - column % TAB_WIDTH } else { 1 };
        out.extend(std::iter::repeat_n(if letter == '\t' { ' ' } else { letter }, width));
        column += width;
    }
    out
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The leading lines that are blank or indented, without the blank ones at their end.
fn indented<'a, 'b>(lines: &'a [&'b str]) -> &'a [&'b str] {
    let block =
        &lines[..lines.iter().take_while(|line| line.is_empty() || line.starts_with(' ')).count()];
    &block[..block.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)]
}

fn dedented<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let common =
        lines.iter().filter(|line| !line.is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    lines.iter().map(|line| line.get(common..).unwrap_or_default()).collect()
}

/// What follows a marker on its line and in the indented lines under it, and how many lines that is.
fn body_after<'a>(rest: &'a str, below: &[&'a str]) -> (Vec<&'a str>, usize) {
    let below = indented(below);
    ([rest.trim_start()].into_iter().chain(dedented(below)).collect(), 1 + below.len())
}

/// The character of a line that is one punctuation mark over and over.
fn adornment(line: &str) -> Option<char> {
    line.chars().next().filter(|mark| {
        mark.is_ascii_punctuation()
            && line.len() >= 2
            && line != ".."
            && line != "::"
            && line.chars().all(|other| other == *mark)
    })
}

/// A list item's marker and the rest of its line.
fn list_marker(line: &str) -> Option<(&str, &str)> {
    let (marker, rest) = line.split_once(' ').unwrap_or((line, ""));
    let counter = marker
        .strip_suffix(')')
        .map(|inner| inner.trim_start_matches('('))
        .or(marker.strip_suffix('.'))
        .filter(|counter| !counter.is_empty());
    let counts = |counter: &str| {
        counter.bytes().all(|byte| byte.is_ascii_digit())
            || quire_outline::is_roman(counter)
            || counter.len() == 1
                && counter.starts_with(|letter: char| letter.is_alphabetic() || letter == '#')
    };
    (["-", "*", "+", "•"].contains(&marker) || counter.is_some_and(counts))
        .then_some((marker, rest))
}

struct Reader<'a> {
    document: Document,
    limits: &'a Limits,
    definitions: definitions::Definitions,
    /// Each style of title, by its mark and whether it is overlined, in the order that gives their levels.
    title_styles: Vec<(char, bool)>,
    /// For `#` and `*`, how many references and how many notes have come.
    automatic_notes: HashMap<(char, bool), usize>,
    depth: u64,
}

impl Reader<'_> {
    fn blocks(&mut self, mut lines: &[&str], flow: &mut Flow) -> Result<(), Error> {
        self.depth += 1;
        self.limits.enforce(Limit::Depth, self.depth)?;
        while !lines.is_empty() {
            let used = self.block(lines, flow)?;
            flow.end_paragraph();
            lines = &lines[used.clamp(1, lines.len())..];
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads the block that `lines` start with, and says how many of them it took.
    fn block(&mut self, lines: &[&str], flow: &mut Flow) -> Result<usize, Error> {
        let line = lines[0];
        let next = lines.get(1).copied().unwrap_or_default();
        if line.is_empty() {
            return Ok(1);
        }
        if line.starts_with(' ') {
            flow.quote_depth += 1;
            self.blocks(&dedented(indented(lines)), flow)?;
            flow.quote_depth -= 1;
            return Ok(indented(lines).len());
        }
        if let Some(used) = self.table(lines, flow)?.or_else(|| self.title(lines, flow)) {
            return Ok(used);
        }
        if let Some(rest) = line.strip_prefix(".. ").or((line == "..").then_some("")) {
            let (body, used) =
                body_after(rest, if line == ".." && next.is_empty() { &[] } else { &lines[1..] });
            self.explicit_markup(&body, flow)?;
            return Ok(used);
        }
        // "A. Name wrote" starts no list if its second line is neither indented nor another item.
        if list_marker(line).is_some()
            && (next.is_empty() || next.starts_with(' ') || list_marker(next).is_some())
        {
            return self.list(lines, flow);
        }
        let field = line.strip_prefix(':').and_then(|rest| {
            rest.split_once(": ").or(rest.strip_suffix(':').map(|name| (name, "")))
        });
        if let Some((name, rest)) =
            field.filter(|(name, _)| !name.is_empty() && !name.contains('`'))
        {
            let (body, used) = body_after(rest, &lines[1..]);
            self.inline(&format!("{name}: "), flow);
            self.blocks(&body[usize::from(rest.is_empty())..], flow)?;
            return Ok(used);
        }
        if adornment(line).is_some() && line.len() >= 4 && next.is_empty()
            || line.starts_with("__ ")
        {
            return Ok(1);
        }
        self.paragraph(lines, flow)
    }

    fn title(&mut self, lines: &[&str], flow: &mut Flow) -> Option<usize> {
        let (words, style, used) = match lines {
            [over, words, under, ..]
                if over == under && !words.is_empty() && adornment(over).is_some() =>
            {
                (words, (adornment(over)?, true), 3)
            }
            [words, under, ..]
                if under.len() >= words.chars().count().min(4) && adornment(words).is_none() =>
            {
                (words, (adornment(under)?, false), 2)
            }
            _ => return None,
        };
        if !self.title_styles.contains(&style) {
            self.title_styles.push(style);
        }
        let level = self.title_styles.iter().position(|known| *known == style)? as u8 + 1;
        let text = self.text(words);
        flow.push(Content::Heading { level, text });
        Some(used)
    }

    fn list(&mut self, lines: &[&str], flow: &mut Flow) -> Result<usize, Error> {
        let mut used = 0;
        let mut number = 0;
        flow.open_list();
        while let Some((marker, rest)) = lines.get(used).and_then(|line| list_marker(line)) {
            number =
                marker.trim_matches(['(', ')', '.']).parse::<i32>().map_or(number + 1, i64::from);
            flow.item_label = Some(if marker.ends_with(['.', ')']) {
                marker.replace('#', &ordinal(number, '1'))
            } else {
                BULLET.to_owned()
            });
            let (body, taken) = body_after(rest, &lines[used + 1..]);
            self.blocks(&body, flow)?;
            used += taken;
            used += lines[used..].iter().take_while(|line| line.is_empty()).count();
        }
        flow.close_list();
        Ok(used)
    }

    fn paragraph(&mut self, lines: &[&str], flow: &mut Flow) -> Result<usize, Error> {
        let is_verse = lines[0].starts_with("| ") || lines[0] == "|";
        let length = lines
            .iter()
            .take_while(|line| !line.is_empty() && (is_verse || !line.starts_with(' ')))
            .count();
        let own = &lines[..length];
        let below = indented(&lines[length..]);
        if lines[0].starts_with(">>> ") {
            let length = lines.iter().take_while(|line| !line.is_empty()).count();
            flow.push(Content::Code {
                language: "python".to_owned(),
                text: lines[..length].join("\n"),
            });
            return Ok(length);
        }
        if is_verse {
            for line in own {
                if line.starts_with('|') {
                    flow.text.break_line()
                } else {
                    flow.words(" ")
                }
                self.inline(line.trim_start_matches('|'), flow);
            }
            return Ok(length);
        }
        let text = own.join(" ");
        let Some(lead) = text.strip_suffix("::") else {
            self.inline(&text, flow);
            // Indented text right under a line is that term's definition, and no quotation.
            if below.first().is_some_and(|line| !line.is_empty()) {
                flow.end_paragraph();
                self.blocks(&dedented(below), flow)?;
                return Ok(length + below.len());
            }
            return Ok(length);
        };
        self.inline(
            &if lead.is_empty() || lead.ends_with(' ') {
                lead.to_owned()
            } else {
                format!("{lead}:")
            },
            flow,
        );
        flow.push(Content::Code { language: String::new(), text: dedented(below).join("\n") });
        Ok(length + below.len())
    }

    fn text(&mut self, words: &str) -> Text {
        let mut flow = Flow::default();
        self.inline(words, &mut flow);
        flow.take_text()
    }

    /// A footnote's label. References and notes that are numbered automatically pair up in their order.
    fn note_label(&mut self, written: &str, is_reference: bool) -> String {
        let Some(mark) = written.chars().next().filter(|_| written == "#" || written == "*") else {
            return written.trim_start_matches('#').to_owned();
        };
        let count = self.automatic_notes.entry((mark, is_reference)).or_default();
        *count += 1;
        format!("{}{count}", if mark == '#' { 'n' } else { 's' })
    }
}
