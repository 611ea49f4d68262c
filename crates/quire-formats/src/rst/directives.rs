//! What starts with `..`: footnotes, directives, targets and comments.

use quire_document::{CaptionOf, Cell, Content, Error, Warning, WarningKind, flatten};

use super::{Reader, body_after, list_marker};
use crate::flow::Flow;
use crate::grid::{FilledCells, compact};

const ADMONITIONS: [&str; 10] = [
    "note",
    "warning",
    "tip",
    "important",
    "caution",
    "danger",
    "attention",
    "error",
    "hint",
    "seealso",
];
/// Directives that only steer the publishing tool.
const WITHOUT_CONTENT: [&str; 14] = [
    "contents",
    "sectnum",
    "toctree",
    "index",
    "meta",
    "role",
    "default-role",
    "highlight",
    "header",
    "footer",
    "title",
    "target-notes",
    "tabularcolumns",
    "currentmodule",
];

impl Reader<'_> {
    /// `body` starts after the two dots.
    pub(super) fn explicit_markup(&mut self, body: &[&str], flow: &mut Flow) -> Result<(), Error> {
        if let Some((label, rest)) = body[0].strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            let label = self.note_label(label, false);
            let contents = self.contents(&[&[rest.trim_start()], &body[1..]].concat())?;
            let text = flatten(contents, &mut flow.floats);
            flow.push(Content::Footnote { label, text });
            return Ok(());
        }
        // Anything else without a directive's name is a target, a substitution or a comment.
        let is_directive = |(name, rest): &(&str, &str)| {
            !name.contains([' ', '|'])
                && !name.starts_with('_')
                && (rest.is_empty() || rest.starts_with(' '))
        };
        let Some((name, argument)) = body[0].split_once("::").filter(is_directive) else {
            return Ok(());
        };
        let is_option = |line: &&&str| {
            line.starts_with(':')
                && line[1..]
                    .split_once(':')
                    .is_some_and(|(_, value)| value.is_empty() || value.starts_with(' '))
        };
        let (options, content) = body[1..].split_at(body[1..].iter().take_while(is_option).count());
        let option = |name: &str| {
            options.iter().find_map(|line| line.strip_prefix(&format!(":{name}:"))).map(str::trim)
        };
        let name = name.to_lowercase();
        let argument = argument.trim();
        match name.as_str() {
            name if WITHOUT_CONTENT.contains(&name) => {}
            "code" | "code-block" | "sourcecode" | "parsed-literal" => {
                flow.push(Content::Code { language: argument.to_owned(), text: content.join("\n") })
            }
            "math" => flow.push(Content::Formula(format!("{argument} {}", content.join(" ")))),
            "raw" if argument == "html" && !content.is_empty() => {
                let page = crate::html::read(&content.join("\n"), self.limits)?;
                flow.extend(page.blocks.into_iter().map(|block| block.content));
            }
            "image" | "figure" | "include" | "literalinclude" | "raw" => {
                self.document.warn_once(Warning::new(
                    WarningKind::SkippedContent,
                    format!("what `{name}` directives name or hold was not read"),
                ));
                let caption = flatten(
                    if name == "figure" { self.contents(content)? } else { Vec::new() },
                    &mut flow.floats,
                );
                flow.push_caption(caption, CaptionOf::Nothing);
            }
            "table" | "list-table" | "csv-table" => {
                let caption = self.text(argument);
                flow.push_caption(caption, CaptionOf::BlockAfter);
                let rows = match name.as_str() {
                    "table" => return self.blocks(content, flow),
                    "list-table" => items(content)
                        .iter()
                        .map(|row| items(row).into_iter().map(|cell| cell.join("\n")).collect())
                        .collect(),
                    _ => csv_rows(
                        &option("header")
                            .into_iter()
                            .chain(content.iter().copied())
                            .collect::<Vec<_>>()
                            .join("\n"),
                    ),
                };
                if option("file").or(option("url")).is_some() {
                    self.document.warn_once(Warning::new(
                        WarningKind::SkippedContent,
                        "a table in another file was not read",
                    ));
                }
                self.listed_table(
                    rows,
                    option("header-rows").and_then(|count| count.parse().ok()).unwrap_or(1),
                    flow,
                )?;
            }
            _ => {
                if ADMONITIONS.contains(&name.as_str()) {
                    flow.words(&format!("{}{}: ", name[..1].to_uppercase(), &name[1..]));
                }
                let is_class =
                    matches!(name.as_str(), "class" | "container" | "only" | "rst-class");
                let lines: Vec<&str> = [if is_class { "" } else { argument }]
                    .into_iter()
                    .chain(content.iter().copied())
                    .skip_while(|line| line.is_empty())
                    .collect();
                self.blocks(&lines, flow)?;
            }
        }
        Ok(())
    }

    pub(super) fn contents(&mut self, lines: &[&str]) -> Result<Vec<Content>, Error> {
        let mut flow = Flow::default();
        self.blocks(lines, &mut flow)?;
        Ok(flow.finish())
    }

    fn listed_table(
        &mut self,
        rows: Vec<Vec<String>>,
        header_rows: u32,
        flow: &mut Flow,
    ) -> Result<(), Error> {
        let mut filled = FilledCells::new(self.limits);
        for row in rows {
            filled.start_row();
            for cell in row {
                let contents = self.contents(&cell.lines().collect::<Vec<_>>())?;
                filled.push(Cell::from(flatten(contents, &mut flow.floats)))?;
            }
        }
        flow.push(Content::Table(compact(filled.cells, header_rows, self.limits)?));
        Ok(())
    }
}

/// The lines of each item of a list. Lines outside any item are an item each, so that none is lost.
fn items<'a>(mut lines: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut items = Vec::new();
    while let Some((line, below)) = lines.split_first() {
        let (body, used) = body_after(
            list_marker(line).map_or(*line, |(_, rest)| rest),
            if line.is_empty() { &[] } else { below },
        );
        if !line.is_empty() {
            items.push(body);
        }
        lines = &lines[used..];
    }
    items
}

fn csv_rows(text: &str) -> Vec<Vec<String>> {
    let text = text.replace(", \"", ",\"");
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    reader
        .into_records()
        .map_while(Result::ok)
        .map(|record| record.iter().map(str::to_owned).collect())
        .collect()
}
