//! Reads lists, which may nest and may continue an earlier one.

use quire_document::Error;

use super::Reader;
use crate::flow::Flow;
use crate::xml::Element;

impl Reader<'_> {
    pub(super) fn list(
        &mut self,
        list: Element,
        outer_style: &str,
        flow: &mut Flow,
    ) -> Result<(), Error> {
        let style = list.attribute("style-name").unwrap_or(outer_style);
        let is_outermost = flow.list_depth == 0;
        // Impress writes each item as a list of its own, and counts on through them.
        if is_outermost && self.is_text_document {
            let continued = list
                .attribute("continue-list")
                .or(list.is_set("continue-numbering").then_some(style));
            self.numbering.open = continued
                .and_then(|name| self.numbering.ended.get(name).cloned())
                .unwrap_or_default();
        }
        flow.end_paragraph();
        flow.list_depth += 1;
        for item in list.elements() {
            let is_counted = item.name() == "list-item"
                && item.elements().next().is_some_and(|first| first.name() != "list");
            let restart = item.number("start-value");
            flow.item_label = is_counted
                .then(|| self.numbering.open.next(&self.styles, style, flow.list_depth, restart))
                .flatten();
            self.blocks(item, style, flow)?;
        }
        flow.close_list();
        if is_outermost {
            for name in [Some(style), list.attribute("id"), list.attribute("continue-list")]
                .into_iter()
                .flatten()
            {
                self.numbering.ended.insert(name.to_owned(), self.numbering.open.clone());
            }
        }
        Ok(())
    }
}
