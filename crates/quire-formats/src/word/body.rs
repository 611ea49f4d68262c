//! Paragraphs and tables, as blocks with their cues.

use quire_document::Error;
use quire_outline::{Cues, Stated};

use super::formatting::Kind;
use super::markup::{branch, is_unshown, value};
use super::reader::Reader;
use super::story::Story;
use crate::xml::Element;

impl Reader<'_> {
    pub(super) fn story(&mut self, parent: Element) -> Result<Story, Error> {
        let mut story = Story::default();
        self.blocks(parent, &mut story)?;
        Ok(story)
    }

    pub(super) fn blocks(&mut self, parent: Element, story: &mut Story) -> Result<(), Error> {
        parent.elements().try_for_each(|element| self.block(element, story))
    }

    pub(super) fn block(&mut self, element: Element, story: &mut Story) -> Result<(), Error> {
        match element.name() {
            "p" => self.paragraph(element, story),
            "tbl" => self.table(element, story),
            "altChunk" => self.inserted_part(element, story),
            "AlternateContent" => branch(element).map_or(Ok(()), |part| self.blocks(part, story)),
            "r" | "hyperlink" | "fldSimple" | "oMath" | "oMathPara" | "subDoc" => {
                let format = self.styles.get(None).run;
                self.inline(element, &format, &mut story.carried)
            }
            _ if is_unshown(element) => Ok(()),
            _ => {
                self.warn_of_bare_text(element);
                self.blocks(element, story)
            }
        }
    }

    fn paragraph(&mut self, element: Element, story: &mut Story) -> Result<(), Error> {
        let properties = element.at(&["pPr"]);
        let style_id = properties.and_then(|own| value(own, &["pStyle"]));
        let style = self.styles.get(style_id);
        let format = style.paragraph.with(properties);
        let base = style.run;
        let mut paragraph = std::mem::take(&mut story.carried);
        paragraph.keeps_spaces = format.kind == Kind::Code;
        self.inlines(element, &base, &mut paragraph)?;
        self.fields.end_paragraph();

        let mark = element.at(&["pPr", "rPr"]);
        let mark_format = self.styles.run(&base, mark);
        let is_removed =
            mark.is_some_and(|mark| mark.at(&["del"]).or(mark.at(&["moveFrom"])).is_some());
        if format.is_drop_cap {
            // Its size says nothing of the paragraph that it opens.
            paragraph.tally = Default::default();
        }
        if is_removed || format.is_drop_cap {
            story.carried = paragraph;
            return Ok(());
        }
        let listed_by = self.styles.get(style_id).listed_by.as_deref();
        let section = element.at(&["pPr", "sectPr"]);
        // A section break alone on its line takes no number.
        let is_break = section.is_some() && paragraph.text.is_empty();
        let item = if is_break { None } else { self.numbering.next(&format, listed_by) };
        if mark_format.is_hidden() && paragraph.text.is_empty() {
            // Word counts a hidden item, and shows neither it nor its label.
            story.carried = paragraph;
            return Ok(());
        }

        let label = item.as_ref().map_or("", |item| &item.label);
        let stated = match format.stated {
            Stated::Nothing if paragraph.is_in_contents => Stated::Contents,
            stated => stated,
        };
        let cues = Cues {
            is_centered: format.is_centered,
            stated,
            ..paragraph.tally.cues(label, mark_format.typeface())
        };
        paragraph.ends_page |= section.is_some_and(ends_page);
        story.add_paragraph(paragraph, &format, item, cues);
        Ok(())
    }
}

/// Whether the section after this one starts on a new page, which is for that one to say.
fn ends_page(section: Element) -> bool {
    let later = section.0.ancestors().nth(2).into_iter().flat_map(|node| node.next_siblings());
    let next = later.skip(1).map(Element).find_map(|block| match block.name() {
        "sectPr" => Some(block),
        _ => block.at(&["pPr", "sectPr"]),
    });
    !matches!(next.and_then(|next| value(next, &["type"])), Some("continuous" | "nextColumn"))
}
