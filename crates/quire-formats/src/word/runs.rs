//! What a paragraph holds: runs of words, and all that may stand among them.

use quire_document::{Content, Error, MarkKind, SymbolFont};

use super::cued::without_cues;
use super::formatting::{Font, RunFormat};
use super::markup::{branch, is_unshown};
use super::paragraph::Paragraph;
use super::reader::Reader;
use super::story::Story;
use crate::math;
use crate::xml::Element;

impl Reader<'_> {
    pub(super) fn inlines(
        &mut self,
        parent: Element,
        format: &RunFormat,
        out: &mut Paragraph,
    ) -> Result<(), Error> {
        parent.elements().try_for_each(|element| self.inline(element, format, out))
    }

    pub(super) fn inline(
        &mut self,
        element: Element,
        format: &RunFormat,
        out: &mut Paragraph,
    ) -> Result<(), Error> {
        match element.name() {
            "r" => {
                let format = self.styles.run(format, element.at(&["rPr"]));
                self.inlines(element, &format, out)?;
            }
            "t" => self.typed(&element.text(), format, out),
            "tab" | "ptab" => self.words("\t", format, out),
            "noBreakHyphen" => self.words("-", format, out),
            "sym" => {
                let code =
                    element.attribute("char").and_then(|hex| u32::from_str_radix(hex, 16).ok());
                self.symbol(code, element.attribute("font").unwrap_or_default(), format, out);
            }
            "br" | "cr" if format.is_hidden() => {}
            "br" | "cr" => {
                out.break_line();
                if element.attribute("type") == Some("page") {
                    out.opens_page |= out.text.is_empty();
                    out.ends_page = !out.text.is_empty();
                }
            }
            "hyperlink" => {
                let target = self.link_target(element);
                let outer = std::mem::replace(&mut out.link, target);
                self.inlines(element, format, out)?;
                out.link = outer;
            }
            "fldSimple" => self.simple_field(element, format, out)?,
            "fldChar" => self.field_mark(element, format, out),
            "instrText" => self.fields.instruct(&element.text()),
            "footnoteReference" | "endnoteReference" => self.note_reference(element, format, out),
            "drawing" | "pict" | "object" if format.is_hidden() => self.skipped_hidden(),
            "drawing" | "pict" | "object" => self.drawing(element, "", out)?,
            "oMath" => out.text.push_marked(&math::from_office(element), MarkKind::Formula),
            "oMathPara" => display_math(element, out),
            "ruby" => self.ruby(element, format, out)?,
            "AlternateContent" => {
                if let Some(branch) = self.drawn_branch(element) {
                    self.inlines(branch, format, out)?;
                }
            }
            "p" | "tbl" | "altChunk" => {
                let mut story = Story::default();
                self.block(element, &mut story)?;
                out.anchor(story.finish());
            }
            "subDoc" => self.skipped("a linked subdocument was not read"),
            "contentPart" => self.skipped("handwriting was not read"),
            "delText" | "delInstrText" => {}
            _ if is_unshown(element) => {}
            _ => {
                self.warn_of_bare_text(element);
                self.inlines(element, format, out)?;
            }
        }
        Ok(())
    }

    /// As [`branch`], with a warning where the branch is only a picture of a chart.
    pub(super) fn drawn_branch<'e>(&mut self, alternatives: Element<'e>) -> Option<Element<'e>> {
        let branch = branch(alternatives)?;
        let has_chart = |part: Element| part.descendants("chart").next().is_some();
        if branch.name() == "Fallback" && has_chart(alternatives) && !has_chart(branch) {
            self.skipped("an embedded object or chart was not read");
        }
        Some(branch)
    }

    /// A sign that is given by its font and its code.
    pub(super) fn symbol(
        &mut self,
        code: Option<u32>,
        font: &str,
        format: &RunFormat,
        out: &mut Paragraph,
    ) {
        let Some(sign) = code.and_then(char::from_u32) else { return };
        let mut font = Font::named(font);
        if ('\u{f000}'..='\u{f0ff}').contains(&sign) {
            font.symbols.get_or_insert(SymbolFont::Other);
        }
        let mut format = *format;
        format.font = Some(font);
        self.typed(&sign.to_string(), &format, out);
    }

    /// Characters as they were typed, which their font may show as other signs.
    fn typed(&mut self, typed: &str, format: &RunFormat, out: &mut Paragraph) {
        let Some(font) = format.font.and_then(|font| font.symbols) else {
            return self.words(typed, format, out);
        };
        if typed.chars().any(|code| font.sign(code).is_none()) {
            self.skipped("a sign of a picture font is not known, and is given as \u{fffd}");
        }
        let shown = |code| font.sign(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.words(&typed.chars().map(shown).collect::<String>(), format, out);
    }

    pub(super) fn words(&mut self, words: &str, format: &RunFormat, out: &mut Paragraph) {
        if words.is_empty() || self.fields.is_in_instruction() {
            return;
        }
        if format.is_hidden() {
            if !words.trim().is_empty() {
                self.skipped_hidden();
            }
            return;
        }
        let shift = out.shift(words, format);
        out.tally.add(words, format.typeface());
        out.is_in_contents |= self.fields.is_in_contents();
        out.ends_page &= words.trim().is_empty();
        if out.keeps_spaces {
            let height = shift.as_ref().and_then(MarkKind::shift);
            let shown = |letter| height.map_or(letter, |height| height.apply_to_figure(letter));
            out.verbatim.extend(words.chars().map(shown));
        }
        let link = out.link.as_deref().or(self.fields.link());
        let marks = [
            format.is_struck().then_some(MarkKind::Struck),
            link.map(|target| MarkKind::Link(target.to_owned())),
            shift,
        ];
        out.text.push_within(words, marks.iter().flatten());
    }

    pub(super) fn skipped_hidden(&mut self) {
        self.skipped("hidden text was left out");
    }

    fn link_target(&self, link: Element) -> Option<String> {
        let target = &self.part.links.get(link.prefixed_attribute("id")?)?.target;
        super::fields::address(target, link.attribute("anchor"))
    }

    /// A word, and then the phonetic guide above it in brackets.
    fn ruby(
        &mut self,
        ruby: Element,
        format: &RunFormat,
        out: &mut Paragraph,
    ) -> Result<(), Error> {
        let mut guide = Paragraph::default();
        for part in ruby.elements() {
            match part.name() {
                "rt" => self.inlines(part, format, &mut guide)?,
                _ => self.inline(part, format, out)?,
            }
        }
        if !guide.text.is_empty() {
            self.words(&format!("({})", guide.text.finish().spelt()), format, out);
        }
        Ok(())
    }
}

/// Equations on lines of their own: blocks, unless words stand before them in the paragraph.
fn display_math(equations: Element, out: &mut Paragraph) {
    for tex in equations.children("oMath").map(math::from_office).filter(|tex| !tex.is_empty()) {
        if out.text.is_empty() {
            out.before.push(without_cues(Content::Formula(tex)));
        } else {
            out.break_line();
            out.text.push_marked(&tex, MarkKind::Formula);
            out.break_line();
        }
    }
}
