//! Fields: an instruction, which is not shown, and its last result, which is.

use quire_document::Error;

use super::formatting::RunFormat;
use super::runs::Paragraph;
use super::{Reader, is_on, number};
use crate::xml::Element;

/// Word nests twenty. Any more were never closed, and the oldest is forgotten.
const MOST_OPEN_FIELDS: usize = 32;

#[derive(Default)]
struct Field {
    instruction: String,
    has_result: bool,
    link: Option<String>,
    is_contents: bool,
    /// The state of a form's check box, or the chosen entry of its list.
    answer: Option<String>,
}

/// The open fields, innermost last. They may reach over many paragraphs.
#[derive(Default)]
pub(super) struct Fields(Vec<Field>);

impl Fields {
    pub fn instruct(&mut self, words: &str) {
        if let Some(field) = self.0.last_mut() {
            field.instruction.push_str(words);
        }
    }

    pub fn is_in_instruction(&self) -> bool {
        self.0.iter().any(|field| !field.has_result)
    }

    pub fn is_in_contents(&self) -> bool {
        self.0.iter().any(|field| field.is_contents)
    }

    pub fn link(&self) -> Option<&str> {
        self.0.iter().rev().find_map(|field| field.link.as_deref())
    }

    /// A field that is never closed must not swallow the rest of the document.
    pub fn end_paragraph(&mut self) {
        for field in &mut self.0 {
            field.has_result = true;
        }
    }

    fn begin(&mut self, field: Field) {
        if self.0.len() == MOST_OPEN_FIELDS {
            self.0.remove(0);
        }
        self.0.push(field);
    }

    fn begin_result(&mut self) {
        // A form's answer is the whole of its field, whatever result was saved with it.
        let Some(field) = self.0.last_mut().filter(|field| field.answer.is_none()) else { return };
        field.has_result = true;
        let words = words(&field.instruction);
        match name(&words).as_str() {
            "TOC" => field.is_contents = true,
            "HYPERLINK" => {
                let target = words.iter().find(|word| address(word, None).is_some());
                field.link = target.and_then(|target| address(target, switch(&words, "\\l")));
            }
            _ => {}
        }
    }
}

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
        let Some(field) = self.fields.0.pop().filter(|field| !field.has_result) else { return };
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

/// An instruction's words. What stands in quotation marks is one.
fn words(instruction: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, piece) in instruction.split('"').enumerate() {
        if index % 2 == 1 {
            words.push(piece);
        } else {
            words.extend(piece.split_whitespace());
        }
    }
    words
}

fn name(words: &[&str]) -> String {
    words.first().map(|name| name.to_ascii_uppercase()).unwrap_or_default()
}

fn switch<'a>(words: &[&'a str], name: &str) -> Option<&'a str> {
    words.windows(2).find(|pair| pair[0].eq_ignore_ascii_case(name)).map(|pair| pair[1])
}

/// A link's address, if it means the same anywhere: it has a scheme, which a drive letter is not.
pub(super) fn address(target: &str, fragment: Option<&str>) -> Option<String> {
    let (scheme, _) = target.split_once(':')?;
    let is_scheme = scheme.len() > 1
        && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    is_scheme.then(|| match fragment {
        Some(fragment) if !fragment.is_empty() => format!("{target}#{fragment}"),
        _ => target.to_owned(),
    })
}
