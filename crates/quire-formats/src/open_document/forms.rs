//! What a form's controls show.

use std::collections::HashMap;

use crate::xml::Element;

fn tick(is_ticked: bool) -> &'static str {
    if is_ticked { "☒" } else { "☐" }
}

/// By their ids. The text holds only their places.
pub(super) fn controls(root: Element) -> HashMap<String, String> {
    let elements = root.descendants("forms").flat_map(|forms| forms.0.descendants()).map(Element);
    elements
        .filter_map(|control| Some((control.attribute("id")?.to_owned(), shown(control)?)))
        .collect()
}

fn shown(control: Element) -> Option<String> {
    let label = control.attribute("label").unwrap_or_default();
    Some(match control.name() {
        "checkbox" => format!(
            "{} {label}",
            tick(
                control.attribute("current-state").or(control.attribute("state"))
                    == Some("checked")
            )
        ),
        "radio" => format!("{} {label}", tick(control.is_set("current-selected"))),
        "listbox" => {
            let chosen = control
                .children("option")
                .filter(|option| option.is_set("current-selected") || option.is_set("selected"));
            chosen.filter_map(|option| option.attribute("label")).collect::<Vec<_>>().join(", ")
        }
        "password" | "hidden" => return None,
        _ => control
            .attribute("current-value")
            .or(control.attribute("value"))
            .unwrap_or(label)
            .to_owned(),
    })
}

/// A check box or a list that was made in Word.
pub(super) fn field_mark<'a>(field: Element<'a>) -> Option<&'a str> {
    let values = |name: &'static str| {
        let named = field
            .children("param")
            .filter(move |parameter| parameter.attribute("name") == Some(name));
        named.filter_map(|parameter| parameter.attribute("value"))
    };
    match field.attribute("type")?.rsplit('.').next()? {
        "FORMCHECKBOX" => Some(tick(values("Checkbox_Checked").any(|value| value == "true"))),
        "FORMDROPDOWN" => values("Dropdown_ListEntry")
            .nth(values("Dropdown_Selected").next().map_or(Some(0), |place| place.parse().ok())?),
        _ => None,
    }
}
