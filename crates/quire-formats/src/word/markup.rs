//! Conventions that hold throughout Word's XML.

use crate::xml::Element;

/// The endings of the namespaces whose markup we read, of those that a choice may require.
const KNOWN_NAMESPACES: [&str; 9] = [
    "/chartex",
    "/wordprocessingShape",
    "/wordprocessingGroup",
    "/wordprocessingCanvas",
    "/wordprocessingDrawing",
    "/wordml",
    "/main",
    "/math",
    ":vml",
];

/// The `val` of the element down a path.
pub(crate) fn value<'a>(element: Element<'a>, path: &[&str]) -> Option<&'a str> {
    element.at(path)?.attribute("val")
}

pub(super) fn number<T: std::str::FromStr>(element: Element, path: &[&str]) -> Option<T> {
    value(element, path)?.parse().ok()
}

/// A switch is on unless it says otherwise.
pub(crate) fn is_on(switch: Element) -> bool {
    !matches!(switch.attribute("val"), Some("0" | "false" | "off" | "none"))
}

/// Whether an element holds no shown content: it is properties, or was tracked as removed.
pub(crate) fn is_unshown(element: Element) -> bool {
    let name = element.name();
    name.ends_with("Pr") || matches!(name, "del" | "moveFrom" | "tblPrEx" | "tblGrid")
}

/// The one branch of an `AlternateContent` that is read.
pub(super) fn branch(alternatives: Element) -> Option<Element> {
    let is_known = |choice: &Element| {
        choice.attribute("Requires").unwrap_or_default().split_whitespace().all(|prefix| {
            let namespace = choice.0.lookup_namespace_uri(Some(prefix)).unwrap_or_default();
            KNOWN_NAMESPACES.iter().any(|ending| namespace.ends_with(ending))
        })
    };
    let choice = alternatives.children("Choice").find(is_known);
    choice.or_else(|| alternatives.at(&["Fallback"])).or_else(|| alternatives.at(&["Choice"]))
}
