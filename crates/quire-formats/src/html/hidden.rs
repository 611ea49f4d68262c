//! What a page does not show.

use std::collections::HashSet;

use scraper::{ElementRef, Html};

const NEVER_SHOWN: [&str; 14] = [
    "head",
    "script",
    "style",
    "template",
    "svg",
    "canvas",
    "audio",
    "video",
    "iframe",
    "datalist",
    "rp",
    "annotation",
    "map",
    "title",
];

/// The classes and ids that the page's own style sheets hide outright. Longer selectors and rules
/// under `@media` often hide what a click or another screen reveals, and are not followed.
pub(super) struct Hidden {
    selectors: HashSet<String>,
}

impl Hidden {
    pub fn of(page: &Html) -> Self {
        let mut selectors = HashSet::new();
        for sheet in page
            .root_element()
            .descendent_elements()
            .filter(|element| element.value().name() == "style")
        {
            if sheet.attr("media").is_some_and(|media| !matches!(media, "all" | "screen")) {
                continue;
            }
            let mut depth = 0usize;
            for rule in sheet.text().flat_map(|css| css.split_inclusive('}')) {
                depth += rule.matches('{').count();
                if let Some((names, declarations)) = rule.split_once('{').filter(|_| depth == 1) {
                    let names = names
                        .rsplit("*/")
                        .next()
                        .unwrap_or(names)
                        .split(',')
                        .map(|name| name.trim().to_owned());
                    if hides(declarations) {
                        selectors.extend(names);
                    } else if declarations.contains("display") {
                        for name in names {
                            selectors.remove(&name);
                        }
                    }
                }
                depth = depth.saturating_sub(1);
            }
        }
        Self { selectors }
    }

    pub fn covers(&self, element: ElementRef) -> bool {
        let value = element.value();
        let is_named = || {
            let classes = value
                .attr("class")
                .into_iter()
                .flat_map(str::split_whitespace)
                .map(|class| format!(".{class}"));
            classes
                .chain(value.attr("id").map(|id| format!("#{id}")))
                .any(|selector| self.selectors.contains(&selector))
        };
        // Pages hide their body until a script has run, and mean it to be read.
        let is_page = matches!(value.name(), "html" | "body");
        let is_hidden = value.attr("hidden").is_some_and(|state| state != "until-found")
            || value.attr("style").is_some_and(hides);
        NEVER_SHOWN.contains(&value.name())
            || !is_page && (is_hidden || !self.selectors.is_empty() && is_named())
    }
}

fn hides(declarations: &str) -> bool {
    let mut declarations =
        declarations.split([';', '}']).filter_map(|declaration| declaration.split_once(':'));
    declarations.any(|(property, value)| {
        let value = value.split('!').next().unwrap_or(value).trim();
        [("display", "none"), ("visibility", "hidden")].iter().any(|(name, hiding)| {
            property.trim().eq_ignore_ascii_case(name) && value.eq_ignore_ascii_case(hiding)
        })
    })
}
