//! What a page does not show. What a click reveals, such as a tab or an accordion's answer, is content.

use std::cell::Cell;
use std::collections::HashSet;

use scraper::{ElementRef, Html};

use super::styles::{Style, Styles};

/// These hold no words for the reader. `mjx-math` is MathJax's drawing of a formula, beside its MathML.
const NEVER_SHOWN: [&str; 16] = [
    "head",
    "script",
    "style",
    "template",
    "canvas",
    "audio",
    "video",
    "datalist",
    "rp",
    "annotation",
    "map",
    "title",
    "desc",
    "defs",
    "metadata",
    "mjx-math",
];
/// What the common libraries call a panel that opens.
const PANEL_CLASSES: [&str; 6] =
    ["tab-pane", "tab-panel", "tabcontent", "collapse", "accordion", "faq-answer"];

pub(super) struct Hidden {
    styles: Styles,
    /// The ids of the elements that a button opens.
    controlled: HashSet<String>,
    /// Whether any words have been found hidden.
    pub has_words: Cell<bool>,
}

impl Hidden {
    pub fn of(page: &Html, styles: Styles) -> Self {
        let mut controlled = HashSet::new();
        for element in page.root_element().descendent_elements() {
            for (name, value) in element.value().attrs() {
                if matches!(name, "aria-controls" | "data-target" | "data-bs-target") {
                    controlled.extend(
                        value.split_whitespace().map(|id| id.trim_start_matches('#').to_owned()),
                    );
                }
            }
        }
        Self { styles, controlled, has_words: Cell::new(false) }
    }

    pub fn covers(&self, element: ElementRef) -> bool {
        self.shown_style(element).is_none()
    }

    /// `None` if the element is not shown.
    pub fn shown_style(&self, element: ElementRef) -> Option<Style> {
        let name = element.value().name();
        if NEVER_SHOWN.contains(&name) || is_drawn_formula(element) {
            return None;
        }
        let style = self.styles.style(element);
        let is_closed = name == "dialog" && element.attr("open").is_none();
        // Pages hide their body until a script has run, and mean it to be read.
        let is_hidden = style.is_hidden()
            && !matches!(name, "html" | "body")
            && !self.is_panel(element)
            && !is_formula(element);
        if !is_closed && !is_hidden {
            return Some(style);
        }
        if !self.has_words.get() {
            self.has_words.set(element.text().any(|words| words.contains(char::is_alphanumeric)));
        }
        None
    }

    fn is_panel(&self, element: ElementRef) -> bool {
        let has_class =
            |part: &str| element.attr("class").is_some_and(|classes| classes.contains(part));
        match element.attr("role") {
            Some("tabpanel") => true,
            Some("dialog" | "alertdialog" | "menu" | "tooltip" | "listbox") => false,
            _ if has_class("modal") => false,
            _ => {
                element.attr("id").is_some_and(|id| self.controlled.contains(id))
                    || PANEL_CLASSES.into_iter().any(has_class)
            }
        }
    }
}

/// Wikipedia hides a formula's MathML, and shows a picture of it.
fn is_formula(element: ElementRef) -> bool {
    element.child_elements().next().is_some_and(|first| first.value().name() == "math")
}

/// KaTeX writes a formula as MathML, and then again as spans for the eye.
fn is_drawn_formula(element: ElementRef) -> bool {
    element.attr("class") == Some("katex-html")
        && element.prev_siblings().filter_map(ElementRef::wrap).any(is_formula)
}
