//! The labels of list items and numbered headings.

use std::collections::HashMap;

use quire_document::{BULLET, Error};

use super::Reader;
use super::styles::{Marker, Styles};
use crate::flow::{Flow, ordinal};
use crate::xml::Element;

/// The last number at each level of one list.
#[derive(Clone, Default)]
pub(super) struct Counts(Vec<Option<i64>>);

impl Counts {
    /// Counts an item at a level from 1, and gives its label.
    pub fn next(
        &mut self,
        styles: &Styles,
        style: &str,
        depth: usize,
        restart: Option<i32>,
    ) -> Option<String> {
        self.0.resize(depth, None);
        let Some(level) =
            styles.list_level(style, depth).filter(|level| level.marker != Marker::Bullet)
        else {
            self.0[depth - 1] = None;
            return Some(BULLET.to_owned());
        };
        let counted = self.0[depth - 1].map_or(level.start, |last| last + 1);
        self.0[depth - 1] = Some(restart.map_or(counted, i64::from));
        let number = |depth: usize| {
            let level = styles.list_level(style, depth)?;
            let Marker::Number(format) = level.marker else { return None };
            Some(ordinal(self.0[depth - 1].unwrap_or(level.start), format))
        };
        let first = depth + 1 - level.shown_levels.clamp(1, depth);
        let numbers: Vec<String> = (first..=depth).filter_map(number).collect();
        (level.marker != Marker::None).then(|| {
            format!("{}{}{}", level.prefix, numbers.join("."), level.suffix).trim().to_owned()
        })
    }
}

#[derive(Default)]
pub(super) struct Numbering {
    pub open: Counts,
    pub headings: Counts,
    /// The counts with which lists ended, by their ids and by their styles.
    ended: HashMap<String, Counts>,
}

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
