//! Reads the marks that begin and end a field, and writes what a field without a result shows.

use quire_document::Error;

use super::fields::{Field, name, switch, words};
use super::formatting::RunFormat;
use super::markup::{is_on, number};
use super::paragraph::Paragraph;
use super::reader::Reader;
use crate::xml::Element;

impl Reader<'_> {
    pub(super) fn field_mark(&mut self, mark: Element, format: &RunFormat, out: &mut Paragraph) {
        match mark.attribute("fldCharType") {
            Some("begin") => {
                let answer = mark.at(&["ffData"]).and_then(answer);
                self.fields.begin(Field { answer, ..Field::default() });
            }
            Some("separate") => self.fields.begin_result(),
            Some("end") => self.end_field(format, out),
            _ => {}
        }
    }

    pub(super) fn simple_field(
        &mut self,
        field: Element,
        format: &RunFormat,
        out: &mut Paragraph,
    ) -> Result<(), Error> {
        let instruction = field.attribute("instr").unwrap_or_default().to_owned();
        self.fields.begin(Field { instruction, ..Field::default() });
        if field.descendants("t").next().is_some() {
            self.fields.begin_result();
        }
        for element in field.elements().filter(|element| element.name() != "fldData") {
            self.inline(element, format, out)?;
        }
        self.end_field(format, out);
        Ok(())
    }

    /// Some fields save no result: Word draws them from their instruction.
    fn end_field(&mut self, format: &RunFormat, out: &mut Paragraph) {
        let Some(field) = self.fields.end().filter(|field| !field.has_result) else { return };
        if let Some(answer) = field.answer {
            return self.words(&answer, format, out);
        }
        let words = words(&field.instruction);
        match name(&words).as_str() {
            "MACROBUTTON" | "GOTOBUTTON" => {
                self.words(&words.get(2..).unwrap_or_default().join(" "), format, out);
            }
            "SYMBOL" => {
                let code = words.get(1).and_then(|code| match code.strip_prefix("0x") {
                    Some(hex) => u32::from_str_radix(hex, 16).ok(),
                    None => code.parse().ok(),
                });
                self.symbol(code, switch(&words, "\\f").unwrap_or_default(), format, out);
            }
            name @ ("EQ" | "LISTNUM" | "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT") => {
                self.skipped(&format!("what a field of the kind {name} shows was left out"));
            }
            _ => {}
        }
    }
}

fn answer(form: Element) -> Option<String> {
    if let Some(check_box) = form.at(&["checkBox"]) {
        let state = check_box.at(&["checked"]).or(check_box.at(&["default"]));
        return Some(if state.is_some_and(is_on) { "☒" } else { "☐" }.to_owned());
    }
    let list = form.at(&["ddList"])?;
    let chosen = number(list, &["result"]).or(number(list, &["default"])).unwrap_or(0);
    Some(list.children("listEntry").nth(chosen)?.attribute("val")?.to_owned())
}
