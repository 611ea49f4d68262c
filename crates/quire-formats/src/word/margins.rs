//! Headers and footers. They are furniture, except a header that only the first page has: that is
//! a letterhead, and often the only place that names the case.

use std::collections::BTreeSet;

use quire_document::{Content, Error, Text};

use super::markup::is_on;
use super::reader::Reader;
use crate::xml::Element;

#[derive(Default)]
pub(super) struct Margins {
    pub top: Vec<Content>,
    pub bottom: Vec<Content>,
}

impl Reader<'_> {
    pub(super) fn margins(&mut self, body: Element) -> Result<Margins, Error> {
        let first_page = self.first_page_header(body);
        let parts: BTreeSet<(String, String)> = self
            .part
            .links
            .values()
            .filter(|link| matches!(link.kind.as_str(), "header" | "footer"))
            .map(|link| (link.kind.clone(), link.target.clone()))
            .collect();
        let mut letterhead = Text::default();
        let mut headers = BTreeSet::new();
        let mut footers = BTreeSet::new();
        for (kind, part) in parts {
            let is_first = first_page.as_ref() == Some(&part);
            let earlier_warnings = self.warnings.len();
            let read = self.in_part(&part, |reader, root| reader.story(root));
            if !is_first {
                // What furniture loses, such as a linked logo, is no loss to the text.
                self.warnings.truncate(earlier_warnings);
            }
            let Some(story) = self.unless_damaged(&kind, read)? else { continue };
            let text = story.into_text(&mut Vec::new());
            if is_first && text.as_str().contains(char::is_alphabetic) {
                letterhead = text;
            } else if !text.is_empty() {
                let side = if kind == "header" { &mut headers } else { &mut footers };
                side.insert(text.to_label());
            }
        }
        let furniture = |words: &String| Content::Furniture(words.as_str().into());
        let mut margins = Margins {
            top: headers.iter().map(furniture).collect(),
            bottom: footers.iter().map(furniture).collect(),
        };
        if !letterhead.is_empty() && !headers.contains(&letterhead.to_label()) {
            margins.top.push(Content::Paragraph(letterhead));
        }
        Ok(margins)
    }

    /// The name of its part.
    fn first_page_header(&self, body: Element) -> Option<String> {
        let section = body.descendants("sectPr").next()?;
        section.at(&["titlePg"]).filter(|switch| is_on(*switch))?;
        let mut headers = section.children("headerReference");
        let header = headers.find(|header| header.attribute("type") == Some("first"))?;
        Some(self.part.links.get(header.prefixed_attribute("id")?)?.target.clone())
    }
}
