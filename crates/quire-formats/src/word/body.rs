//! Paragraphs and tables, as blocks with their cues.

use quire_document::{BULLET, Content, Error, Text, flatten};
use quire_outline::{Cues, Stated};

use super::formatting::{Kind, ParagraphFormat};
use super::numbering::Item;
use super::runs::Paragraph;
use super::{Reader, branch, is_unshown, value};
use crate::xml::Element;

/// The height of an empty paragraph, as a multiple of its type size.
const LINE_HEIGHT: f32 = 1.2;

pub(super) type Cued = (Content, Cues);

pub(super) fn without_cues(content: Content) -> Cued {
    (content, Cues::default())
}

/// One flow of text: the body, or that of a cell, a note or a text box.
#[derive(Default)]
pub(super) struct Story {
    blocks: Vec<Cued>,
    /// The start of the next paragraph: a drop cap, or words whose paragraph mark was deleted.
    carried: Paragraph,
    /// The free space since the last block that takes up a line, in points, and that block's index.
    gap: f32,
    last_line: Option<usize>,
    /// The space that the last paragraph asks for, which overlaps what the next one does.
    space_after: f32,
    is_page_due: bool,
}

impl Story {
    pub fn push(&mut self, content: Content, mut cues: Cues) {
        cues.space_above = std::mem::take(&mut self.gap);
        cues.opens_page |= std::mem::take(&mut self.is_page_due);
        if let Some(last) = self.last_line.replace(self.blocks.len()) {
            self.blocks[last].1.space_below = cues.space_above;
        }
        self.blocks.push((content, cues));
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// Adds blocks that stand outside the flow, such as pictures and text boxes.
    pub fn float(&mut self, blocks: impl IntoIterator<Item = Cued>) {
        self.blocks.extend(blocks);
    }

    /// Makes a paragraph of carried words that no paragraph follows.
    pub fn end_carried(&mut self) {
        let carried = std::mem::take(&mut self.carried);
        self.gap += std::mem::take(&mut self.space_after);
        self.add_paragraph(carried, &ParagraphFormat::default(), None, Cues::default());
    }

    pub fn finish(mut self) -> Vec<Cued> {
        self.end_carried();
        self.blocks
    }

    /// All the words as the one text of a cell or a note. Pictures and notes go to `floats`.
    pub fn into_text(self, floats: &mut Vec<Content>) -> Text {
        flatten(self.finish().into_iter().map(|(content, _)| content).collect(), floats)
    }

    fn add_paragraph(
        &mut self,
        paragraph: Paragraph,
        format: &ParagraphFormat,
        item: Option<Item>,
        cues: Cues,
    ) {
        let has_line_of_floats = !paragraph.before.is_empty() || !paragraph.after.is_empty();
        self.is_page_due |= paragraph.opens_page || format.opens_page;
        self.gap += self.space_after.max(format.space_before);
        self.space_after = format.space_after;
        self.float(paragraph.before);
        let text = paragraph.text.finish();
        let is_heading = matches!(cues.stated, Stated::Title | Stated::Style(_));
        match item.filter(|item| item.label != BULLET || !(text.is_empty() || is_heading)) {
            // A numbered clause may hold nothing but its sub-clauses, and is still cited by its number.
            Some(Item { label, .. }) if text.is_empty() => {
                self.push(Content::Paragraph(label.as_str().into()), cues);
            }
            Some(Item { depth, label }) => {
                self.push(Content::ListItem { depth, label, text }, cues)
            }
            None if format.kind == Kind::Code && !is_heading => self.add_code(&paragraph.verbatim),
            None if text.is_empty() && has_line_of_floats => {}
            None if text.is_empty() => self.gap += cues.typeface.size * LINE_HEIGHT,
            None if format.kind == Kind::Quote && !is_heading => {
                self.push(Content::Quote(text), cues);
            }
            None => self.push(Content::Paragraph(text), cues),
        }
        self.float(paragraph.after);
        self.is_page_due |= paragraph.ends_page;
    }

    /// Code is written a paragraph to a line.
    fn add_code(&mut self, line: &str) {
        if let Some((Content::Code { text, .. }, _)) = self.blocks.last_mut() {
            text.extend(["\n", line]);
        } else if !line.trim().is_empty() {
            let code = Content::Code { language: String::new(), text: line.to_owned() };
            self.push(code, Cues::default());
        }
    }
}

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
