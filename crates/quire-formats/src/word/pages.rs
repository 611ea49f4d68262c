//! The pages on which Word last laid each block out. Another font or printer would move them.

use quire_document::Origin;

use crate::xml::Element;

const MARK: &str = "lastRenderedPageBreak";

#[derive(Clone, Copy)]
pub(super) struct PageCounter {
    page: u32,
    /// A mark right after a page break that the author made is the same break.
    is_page_empty: bool,
}

impl PageCounter {
    /// `None` for a file that Word did not lay out.
    pub fn of(body: Element) -> Option<Self> {
        body.descendants(MARK).next().map(|_| Self { page: 1, is_page_empty: false })
    }

    /// Moves past a paragraph or a table.
    pub fn pass(&mut self, block: Element) -> Origin {
        Origin::EstimatedPages(match block.name() {
            "tbl" => block
                .children("tr")
                .filter(|row| row.at(&["trPr", "del"]).is_none())
                .map(|row| self.pages(row))
                .collect(),
            _ => vec![self.pages(block)],
        })
    }

    /// Those of its first and last words.
    fn pages(&mut self, element: Element) -> (u32, u32) {
        let mut pages = None;
        self.walk(element, &mut pages);
        pages.unwrap_or((self.page, self.page))
    }

    fn walk(&mut self, element: Element, pages: &mut Option<(u32, u32)>) {
        match element.name() {
            MARK => self.page += u32::from(!std::mem::take(&mut self.is_page_empty)),
            "br" if element.attribute("type") == Some("page") => {
                self.page += 1;
                self.is_page_empty = true;
            }
            "t" => {
                self.is_page_empty = false;
                *pages = Some(pages.map_or((self.page, self.page), |(first, last)| {
                    (first.min(self.page), last.max(self.page))
                }));
            }
            // Each cell of a row that is broken has a mark of its own.
            "tr" => {
                let start = *self;
                for cell in element.elements() {
                    let mut own = start;
                    own.walk(cell, pages);
                    self.page = self.page.max(own.page);
                }
                self.is_page_empty = false;
            }
            "txbxContent" | "Fallback" => {}
            _ => element.elements().for_each(|child| self.walk(child, pages)),
        }
    }
}
