//! One worksheet's cells, as they are displayed.

use std::collections::HashMap;

use quire_document::{Error, Limit, Limits, Text};

use super::definitions::Style;
use super::rich_text::{RichText, unescaped};
use crate::grid::Placed;
use crate::sheets::display::iso_moment;
use crate::xml_stream::{Step, Tag};

type Position = (u32, u32);

#[derive(Default)]
pub(super) struct Definitions {
    pub styles: Vec<Style>,
    pub strings: Vec<RichText>,
}

/// What a sheet's formulas were saved with.
#[derive(Default)]
pub(super) struct Formulas {
    pub some_lack_values: bool,
    pub some_are_not_zero: bool,
    /// Indices of the cells whose value is 0, in order.
    pub zeros: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ValueType {
    #[default]
    Number,
    Shared,
    Boolean,
    Date,
    Words,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Other,
    Value,
    InlineString,
    Margin,
}

#[derive(Default)]
pub(super) struct Worksheet {
    pub cells: Vec<Placed>,
    pub formulas: Formulas,
    /// The page headers and footers, with their codes.
    pub margins: Vec<String>,
    pub lacks_strings: bool,
    merge_ends: HashMap<Position, Position>,
    within: Within,
    /// The next row, and the next cell.
    next_row: u32,
    position: Position,
    style: usize,
    value_type: ValueType,
    has_formula: bool,
    value: String,
    inline: Option<RichText>,
}

impl Worksheet {
    pub fn add(
        &mut self,
        step: Step,
        definitions: &Definitions,
        limits: &Limits,
    ) -> Result<(), Error> {
        match (self.within, step) {
            (Within::InlineString, Step::Close(b"is")) => self.within = Within::Other,
            (Within::InlineString, step) => self.inline.get_or_insert_default().add(step),
            (Within::Value, Step::Words(words)) => self.value.push_str(words),
            (Within::Margin, Step::Words(words)) => {
                self.margins.last_mut().into_iter().for_each(|margin| margin.push_str(words))
            }
            (Within::Value | Within::Margin, Step::Close(_)) => self.within = Within::Other,
            (_, Step::Open(name, tag)) => self.open(name, tag),
            (_, Step::Close(b"c")) => {
                self.end_cell(definitions);
                limits.enforce(Limit::Cells, self.cells.len() as u64)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, name: &[u8], tag: Tag) {
        match name {
            b"c" => self.start_cell(tag),
            b"v" => self.within = Within::Value,
            b"f" => self.has_formula = true,
            b"is" => self.within = Within::InlineString,
            b"row" => {
                let row =
                    tag.number::<u32>("r").map_or(self.next_row, |number| number.saturating_sub(1));
                self.position = (row, 0);
                self.next_row = row.saturating_add(1);
            }
            b"mergeCell" => self.merge_ends.extend(tag.attribute("ref").and_then(|range| {
                let (first, last) = range.split_once(':')?;
                position(first).zip(position(last))
            })),
            _ if name.ends_with(b"Header")
                || name.ends_with(b"Footer") && name != b"headerFooter" =>
            {
                self.margins.push(String::new());
                self.within = Within::Margin;
            }
            _ => {}
        }
    }

    fn start_cell(&mut self, tag: Tag) {
        self.position =
            tag.attribute("r").and_then(|address| position(&address)).unwrap_or(self.position);
        self.style = tag.number("s").unwrap_or(0);
        self.value_type = match tag.attribute("t").as_deref() {
            None | Some("n") => ValueType::Number,
            Some("s") => ValueType::Shared,
            Some("b") => ValueType::Boolean,
            Some("d") => ValueType::Date,
            Some(_) => ValueType::Words,
        };
        self.has_formula = false;
        self.value.clear();
    }

    fn end_cell(&mut self, definitions: &Definitions) {
        let text = self.displayed(definitions);
        let is_zero = self.value.trim().parse() == Ok(0.0);
        if self.has_formula {
            // An empty string is a result too.
            self.formulas.some_lack_values |=
                self.value.is_empty() && self.value_type == ValueType::Number;
            self.formulas.some_are_not_zero |= !is_zero && !self.value.is_empty();
            self.formulas.zeros.extend((is_zero && !text.is_empty()).then_some(self.cells.len()));
        }
        let (row, column) = self.position;
        if !text.is_empty() {
            self.cells.push(Placed { row, column, cell: text.into() });
        }
        self.position = (row, column.saturating_add(1));
    }

    fn displayed(&mut self, definitions: &Definitions) -> Text {
        let plain = Style::default();
        let Style { display, font } = definitions.styles.get(self.style).unwrap_or(&plain);
        if let Some(inline) = self.inline.take() {
            return inline.text(*font);
        }
        let value = self.value.trim();
        match self.value_type {
            _ if value.is_empty() => Text::default(),
            ValueType::Shared => {
                let string =
                    value.parse().ok().and_then(|index: usize| definitions.strings.get(index));
                self.lacks_strings |= string.is_none();
                string.map(|string| string.text(*font)).unwrap_or_default()
            }
            ValueType::Number => {
                match value.parse::<f64>().ok().filter(|number| number.is_finite()) {
                    Some(number) => font.text(&display.show(number)),
                    None => font.text(value),
                }
            }
            ValueType::Boolean => {
                font.text(if matches!(value, "0" | "false") { "FALSE" } else { "TRUE" })
            }
            ValueType::Date => font.text(&iso_moment(value)),
            ValueType::Words => font.text(&unescaped(value)),
        }
    }

    /// Merges are listed after the cells.
    pub fn merge_cells(&mut self) {
        if self.merge_ends.is_empty() {
            return;
        }
        for Placed { row, column, cell } in &mut self.cells {
            if let Some((last_row, last_column)) = self.merge_ends.get(&(*row, *column)) {
                cell.row_span = last_row.saturating_sub(*row).saturating_add(1);
                cell.column_span = last_column.saturating_sub(*column).saturating_add(1);
            }
        }
    }
}

/// The row and column, from 0, of an address such as `B7`.
fn position(address: &str) -> Option<Position> {
    let (letters, digits) =
        address.split_at(address.find(|letter: char| !letter.is_ascii_alphabetic())?);
    let column = letters.bytes().try_fold(0u32, |column, letter| {
        column.checked_mul(26)?.checked_add(u32::from(letter.to_ascii_uppercase() - b'A') + 1)
    })?;
    digits.parse::<u32>().ok()?.checked_sub(1).zip(column.checked_sub(1))
}
