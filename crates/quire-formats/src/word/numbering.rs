//! The labels that Word computes for list items.
//!
//! A paragraph names a list, and the list names a definition. Lists of one definition share their
//! counts, except that a list may restart a level the first time that it uses it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use quire_document::BULLET;

use super::formatting::ParagraphFormat;
use super::markup::{branch, is_on, number, value};
use super::styles::Styles;
use crate::flow::ordinal;
use crate::xml::Element;

const LEVELS: usize = 9;
const LETTERS: i64 = 26;
/// Word's letters start over after thirty of `z`.
const HIGHEST_IN_LETTERS: i64 = 30 * LETTERS;
/// Word's own dialog takes no longer pattern, and each item repeats it.
const LONGEST_PATTERN_CHARS: usize = 255;

#[derive(Default)]
struct Level {
    start: i32,
    format: String,
    /// Such as `§ %1.%2`.
    pattern: String,
    /// Only an item of a level above this one, counted from 0, restarts it.
    restarts_above: Option<usize>,
    /// Whether its label shows every level in figures.
    is_legal: bool,
    is_hidden: bool,
    style: Option<String>,
}

type Levels = [Option<Rc<Level>>; LEVELS];

struct List {
    definition: u32,
    levels: Levels,
    starts: [Option<i32>; LEVELS],
}

#[derive(Default)]
pub(super) struct Numbering {
    lists: HashMap<u32, List>,
    /// By definition: the last number of each level, unless it is to restart.
    counts: HashMap<u32, [Option<i64>; LEVELS]>,
    /// The lists and levels that have been used.
    begun: HashSet<(u32, usize)>,
}

pub(super) struct Item {
    pub depth: u8,
    pub label: String,
}

impl Numbering {
    pub fn read(root: Element, styles: &Styles) -> Self {
        let definition_of: HashMap<u32, u32> = root
            .children("num")
            .filter_map(|list| list.number("numId").zip(number(list, &["abstractNumId"])))
            .collect();
        let mut definitions: HashMap<u32, Levels> = HashMap::new();
        // A definition may only point to a list style, whose own list has the levels.
        let mut redirects: HashMap<u32, u32> = HashMap::new();
        for definition in root.children("abstractNum") {
            let Some(id) = definition.number("abstractNumId") else { continue };
            let mut levels = Levels::default();
            for level in definition.children("lvl") {
                if let Some(index) = level_index(level) {
                    levels[index] = Some(Rc::new(Level::read(level)));
                }
            }
            definitions.insert(id, levels);
            let linked = value(definition, &["numStyleLink"])
                .and_then(|style| definition_of.get(&styles.get(Some(style)).paragraph.list?));
            redirects.extend(linked.map(|linked| (id, *linked)));
        }
        let list = |element: Element| {
            let named = number(element, &["abstractNumId"])?;
            let definition = redirects.get(&named).copied().unwrap_or(named);
            let levels = definitions.get(&definition).cloned().unwrap_or_default();
            let mut list = List { definition, levels, starts: [None; LEVELS] };
            for change in element.children("lvlOverride") {
                let Some(index) = level_index(change) else { continue };
                list.starts[index] = number(change, &["startOverride"]);
                if let Some(level) = change.at(&["lvl"]) {
                    list.levels[index] = Some(Rc::new(Level::read(level)));
                }
            }
            Some((element.number("numId")?, list))
        };
        Self { lists: root.children("num").filter_map(list).collect(), ..Self::default() }
    }

    pub fn start_afresh(&mut self) {
        self.counts.clear();
        self.begun.clear();
    }

    /// Counts a paragraph, and gives its label if it shows one. `style` is the id of the style
    /// that put it in its list.
    pub fn next(&mut self, format: &ParagraphFormat, style: Option<&str>) -> Option<Item> {
        let id = format.list.filter(|id| *id != 0)?;
        let list = self.lists.get(&id)?;
        let is_bound = |level: &Option<Rc<Level>>| {
            style.is_some() && level.as_ref().is_some_and(|level| level.style.as_deref() == style)
        };
        let index = format.list_level.or_else(|| list.levels.iter().position(is_bound));
        let index = index.unwrap_or(0).min(LEVELS - 1);
        let depth = index as u8;
        let Some(level) = &list.levels[index] else {
            return Some(Item { depth, label: BULLET.to_owned() });
        };

        let counts = self.counts.entry(list.definition).or_default();
        if self.begun.insert((id, index)) && list.starts[index].is_some() {
            counts[index] = None;
        }
        counts[index] = Some(counts[index].map_or(list.start(index), |count| count + 1));
        for (other, count) in counts.iter_mut().enumerate() {
            let restarts_above = list.levels[other].as_ref().and_then(|level| level.restarts_above);
            if other < index {
                // A level that was skipped is counted as if it had had its first item.
                count.get_or_insert(list.start(other));
            } else if other > index && index < restarts_above.unwrap_or(other) {
                *count = None;
            }
        }

        let label = match level.format.as_str() {
            _ if level.is_hidden => return None,
            "bullet" => BULLET.to_owned(),
            _ => list.label(level, counts),
        };
        match label.trim() {
            "" => None,
            label if label.contains(char::is_alphanumeric) => {
                Some(Item { depth, label: label.to_owned() })
            }
            _ => Some(Item { depth, label: BULLET.to_owned() }),
        }
    }
}

impl List {
    fn start(&self, index: usize) -> i64 {
        let defined = self.levels[index].as_ref().map_or(1, |level| level.start);
        self.starts[index].unwrap_or(defined).into()
    }

    fn label(&self, level: &Level, counts: &[Option<i64>; LEVELS]) -> String {
        let mut pieces = level.pattern.split('%');
        let mut label = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some(figure @ b'1'..=b'9') = piece.bytes().next() else {
                label.extend(["%", piece]);
                continue;
            };
            let index = usize::from(figure - b'1');
            let format = match self.levels[index].as_ref().map(|level| level.format.as_str()) {
                Some(format) if !level.is_legal || format == "decimalZero" => format,
                _ => "decimal",
            };
            label.push_str(&written(counts[index].unwrap_or(self.start(index)), format));
            label.push_str(&piece[1..]);
        }
        label
    }
}

impl Level {
    fn read(level: Element) -> Self {
        let alternative = || value(branch(level.at(&["AlternateContent"])?)?, &["numFmt"]);
        let format = value(level, &["numFmt"]).or_else(alternative).unwrap_or("decimal");
        let pattern = value(level, &["lvlText"]).unwrap_or_default();
        Self {
            start: number(level, &["start"]).unwrap_or(0),
            format: format.to_owned(),
            pattern: pattern.chars().take(LONGEST_PATTERN_CHARS).collect(),
            restarts_above: number(level, &["lvlRestart"]),
            is_legal: level.at(&["isLgl"]).is_some_and(is_on),
            is_hidden: level.at(&["rPr", "vanish"]).is_some_and(is_on),
            style: value(level, &["pStyle"]).map(str::to_owned),
        }
    }
}

fn level_index(element: Element) -> Option<usize> {
    element.number("ilvl").filter(|index| *index < LEVELS)
}

/// A number in one of Word's formats. Those in words or in other scripts are given in figures.
fn written(number: i64, format: &str) -> String {
    // After `z` Word counts `aa`, `bb`.
    let letters = |style| {
        let before = (number - 1) % HIGHEST_IN_LETTERS;
        ordinal(before % LETTERS + 1, style).repeat((before / LETTERS + 1) as usize)
    };
    match format {
        "none" | "bullet" => String::new(),
        "lowerLetter" if number > 0 => letters('a'),
        "upperLetter" if number > 0 => letters('A'),
        "lowerRoman" => ordinal(number, 'i'),
        "upperRoman" => ordinal(number, 'I'),
        "decimalZero" => format!("{number:02}"),
        _ => number.to_string(),
    }
}
