//! What a page's styles do to an element's words: hide them, strike them, raise them or set them apart.
//!
//! Only rules for one class or id are followed. Longer selectors often hide what a click reveals.

use std::collections::HashMap;

use quire_document::SymbolFont;
use scraper::{ElementRef, Html};

use crate::setting::Shift;

/// The utility classes of Tailwind and Bootstrap, whose sheets are seldom saved with a page.
const ROW_CLASSES: [&str; 5] = ["flex", "inline-flex", "grid", "d-flex", "d-inline-flex"];

/// Each is `None` unless a rule sets it.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    is_displayed: Option<bool>,
    is_visible: Option<bool>,
    /// A wide screen shows it, whatever other rules say.
    is_shown_when_wide: bool,
    pub is_struck: bool,
    pub shift: Option<Shift>,
    pub symbols: Option<Option<SymbolFont>>,
    /// It is a box of its own, so its words do not run into their neighbours'.
    pub stands_apart: bool,
    /// Each of its children is such a box.
    pub parts_children: bool,
}

impl Style {
    pub fn is_hidden(&self) -> bool {
        self.is_displayed == Some(false) && !self.is_shown_when_wide
            || self.is_visible == Some(false)
    }

    fn of(declarations: &str) -> Self {
        let mut style = Self::default();
        for (property, value) in
            declarations.to_ascii_lowercase().split(';').filter_map(|part| part.split_once(':'))
        {
            style.declare(property.trim(), value.split('!').next().unwrap_or(value).trim());
        }
        style
    }

    fn declare(&mut self, property: &str, value: &str) {
        let is_positive = value.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && value.contains(|digit| ('1'..='9').contains(&digit));
        match property {
            "display" => {
                self.is_displayed = Some(value != "none");
                self.stands_apart |=
                    !matches!(value, "inline" | "contents" | "none" | "inline-block");
                self.parts_children = value.ends_with("flex") || value.ends_with("grid");
            }
            "visibility" => self.is_visible = Some(!matches!(value, "hidden" | "collapse")),
            "float" => self.stands_apart |= value != "none",
            "margin-left" | "margin-right" | "padding-left" | "padding-right" | "width"
            | "min-width" => {
                self.stands_apart |= is_positive;
            }
            "text-decoration" | "text-decoration-line" => {
                self.is_struck = value.contains("line-through")
            }
            "vertical-align" if value == "super" => self.shift = Some(Shift::Raised),
            "vertical-align" if value == "sub" => self.shift = Some(Shift::Lowered),
            "font-family" => self.symbols = Some(first_font(value)),
            _ => {}
        }
    }

    fn under(self, later: Self) -> Self {
        Self {
            is_displayed: later.is_displayed.or(self.is_displayed),
            is_visible: later.is_visible.or(self.is_visible),
            is_shown_when_wide: self.is_shown_when_wide || later.is_shown_when_wide,
            is_struck: self.is_struck || later.is_struck,
            shift: later.shift.or(self.shift),
            symbols: later.symbols.or(self.symbols),
            stands_apart: self.stands_apart || later.stands_apart,
            parts_children: self.parts_children || later.parts_children,
        }
    }
}

fn first_font(families: &str) -> Option<SymbolFont> {
    SymbolFont::named(families.split(',').next()?.trim().trim_matches(['"', '\'']))
}

#[derive(Default)]
pub(super) struct Styles {
    /// By class, each with the one tag that it is for, if any.
    classes: HashMap<String, Vec<(String, Style)>>,
    ids: HashMap<String, Vec<(String, Style)>>,
}

impl Styles {
    /// `linked` is the text of the sheets that the page only names.
    pub fn of(page: &Html, linked: &str) -> Self {
        let mut styles = Self::default();
        styles.add_sheet(linked);
        let sheets = page
            .root_element()
            .descendent_elements()
            .filter(|element| element.value().name() == "style");
        for sheet in
            sheets.filter(|sheet| matches!(sheet.attr("media"), None | Some("all" | "screen")))
        {
            styles.add_sheet(&sheet.text().collect::<String>());
        }
        styles
    }

    pub fn style(&self, element: ElementRef) -> Style {
        let mut style = Style::default();
        let mut inline = None;
        let apply = |style: Style, rules: Option<&Vec<(String, Style)>>| {
            let own = rules
                .into_iter()
                .flatten()
                .filter(|(tag, _)| tag.is_empty() || tag == element.value().name());
            own.fold(style, |style, (_, rule)| style.under(*rule))
        };
        for (name, value) in element.value().attrs() {
            match name {
                "class" => {
                    for class in value.split_whitespace() {
                        style = apply(style, self.classes.get(class));
                        style.parts_children |= ROW_CLASSES.contains(&class);
                        style.is_struck |= class.ends_with("line-through");
                    }
                }
                "id" => style = apply(style, self.ids.get(value)),
                "face" => style.symbols = Some(first_font(value)),
                "hidden" if value != "until-found" => style.is_visible = Some(false),
                "style" => inline = Some(Style::of(value)),
                _ => {}
            }
        }
        inline.map_or(style, |inline| style.under(inline))
    }

    fn add_sheet(&mut self, css: &str) {
        let css: String = css
            .split("/*")
            .enumerate()
            .map(|(index, part)| {
                if index == 0 { part } else { part.split_once("*/").map_or("", |(_, after)| after) }
            })
            .collect();
        // What stands before each brace that is open.
        let mut open: Vec<&str> = Vec::new();
        for piece in css.split_inclusive(['{', '}']) {
            if let Some(prelude) = piece.strip_suffix('{') {
                open.push(
                    prelude
                        .rsplit([';', '>'])
                        .next()
                        .filter(|_| !prelude.contains('>'))
                        .unwrap_or_default()
                        .trim(),
                );
                continue;
            }
            let Some(selectors) = open.pop() else { continue };
            let style = Style::of(piece.trim_end_matches('}'));
            let is_for_wide =
                |outer: &&str| outer.contains("min-width") && !outer.contains("max-width");
            if open.iter().all(|outer| outer.starts_with("@layer")) {
                self.add_rule(selectors, style);
            } else if open.iter().any(is_for_wide) && style.is_displayed == Some(true) {
                self.add_rule(selectors, Style { is_shown_when_wide: true, ..Style::default() });
            }
        }
    }

    fn add_rule(&mut self, selectors: &str, style: Style) {
        for selector in selectors.trim_start_matches("<!--").split(',').map(str::trim) {
            let Some(at) = selector.find(['.', '#']) else { continue };
            let names =
                if selector[at..].starts_with('.') { &mut self.classes } else { &mut self.ids };
            let tag = selector[..at].to_ascii_lowercase();
            let rules = names.entry(selector[at + 1..].replace('\\', "")).or_default();
            match rules.iter_mut().find(|(other, _)| *other == tag) {
                Some((_, earlier)) => *earlier = earlier.under(style),
                None => rules.push((tag, style)),
            }
        }
    }
}
