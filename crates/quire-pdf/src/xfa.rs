//! A dynamic XFA form, whose words are in its XML: a template of texts and fields, and their data.

use std::collections::{HashMap, HashSet};

use roxmltree::{Document, Node, NodeId};

/// A rich text is XHTML, of which these elements start a line.
const LINE_ELEMENTS: [&str; 3] = ["p", "br", "li"];

/// The form's texts in order, each field after its caption. Then any data that no field shows.
pub(crate) fn paragraphs(xml: &[u8]) -> Result<Vec<String>, roxmltree::Error> {
    let xml = String::from_utf8_lossy(xml);
    let tree = Document::parse(&xml)?;
    let packet = |name| tree.root_element().children().find(|node| node.has_tag_name(name));
    let data = packet("datasets").and_then(|datasets| child(datasets, "data"));
    let mut form = XfaForm { data, ..XfaForm::default() };
    for value in data.iter().flat_map(Node::descendants).filter(is_value) {
        form.values.entry(value.tag_name().name()).or_default().push(value);
    }
    if let Some(template) = packet("template") {
        form.read_children(template, data);
    }
    for value in data.iter().flat_map(Node::descendants).filter(is_value) {
        if !form.used.contains(&value.id()) && !text(value).is_empty() {
            form.paragraphs.push(labelled(value.tag_name().name(), &text(value)));
        }
    }
    Ok(form.paragraphs)
}

#[derive(Default)]
struct XfaForm<'a> {
    data: Option<Node<'a, 'a>>,
    /// The data's values by their names, for fields that are bound from afar.
    values: HashMap<&'a str, Vec<Node<'a, 'a>>>,
    used: HashSet<NodeId>,
    paragraphs: Vec<String>,
}

impl<'a> XfaForm<'a> {
    fn read_children(&mut self, container: Node<'a, 'a>, scope: Option<Node<'a, 'a>>) {
        for node in container.children() {
            match node.tag_name().name() {
                "subform" | "subformSet" | "area" => self.read_subform(node, scope),
                "pageSet" | "pageArea" => self.read_children(node, scope),
                "draw" if is_present(node) => {
                    self.paragraphs
                        .extend(child(node, "value").map(text).filter(|text| !text.is_empty()));
                }
                "field" | "exclGroup" => self.read_field(node, scope),
                _ => {}
            }
        }
    }

    /// Once for each group of data that it repeats for, as the row of a table does.
    fn read_subform(&mut self, subform: Node<'a, 'a>, scope: Option<Node<'a, 'a>>) {
        let mut groups = self.bound(subform, scope);
        if child(subform, "occur")
            .and_then(|occur| occur.attribute("max"))
            .is_none_or(|most| most == "1")
        {
            groups.truncate(1);
        }
        // A script may show a hidden part, and then it has data.
        let is_filled = |group: &Node| !text(*group).is_empty();
        if !is_present(subform) && !groups.iter().any(is_filled) {
            return;
        }
        if groups.is_empty() {
            self.read_children(subform, scope);
        }
        for group in groups {
            self.used.insert(group.id());
            self.read_children(subform, Some(group));
        }
    }

    fn read_field(&mut self, field: Node<'a, 'a>, scope: Option<Node<'a, 'a>>) {
        let name = field.attribute("name").unwrap_or_default();
        let only_of_its_name =
            self.values.get(name).filter(|values| values.len() == 1).map(|values| values[0]);
        let datum = self.bound(field, scope).first().copied().or(only_of_its_name);
        self.used.extend(datum.map(|datum| datum.id()));
        let value = datum.or_else(|| child(field, "value")).map(text).unwrap_or_default();
        let has_widget = |widget| child(field, "ui").is_some_and(|ui| child(ui, widget).is_some());
        if !is_present(field) && value.is_empty()
            || ["button", "passwordEdit", "imageEdit"].into_iter().any(has_widget)
        {
            return;
        }
        let tick = |button: Node| {
            let on = child(button, "items").and_then(|items| items.first_element_child()).map(text);
            let sign = if value == on.as_deref().unwrap_or("1") { '☒' } else { '☐' };
            format!("{sign} {}", caption(button))
        };
        if field.has_tag_name("exclGroup") {
            self.paragraphs
                .extend(field.children().filter(|node| node.has_tag_name("field")).map(tick));
        } else if has_widget("checkButton") {
            self.paragraphs.push(tick(field));
        } else {
            let shown = shown_entry(field, &value).unwrap_or(value);
            let label =
                Some(caption(field)).filter(|caption| !caption.is_empty() || shown.is_empty());
            let line = labelled(label.as_deref().unwrap_or(name), &shown);
            self.paragraphs.extend((!line.is_empty()).then_some(line));
        }
    }

    /// The unused data that a part of the template is bound to, by a path or by its name.
    fn bound(&self, part: Node<'a, 'a>, scope: Option<Node<'a, 'a>>) -> Vec<Node<'a, 'a>> {
        let path =
            child(part, "bind").and_then(|bind| bind.attribute("ref")).or(part.attribute("name"));
        let mut nodes = Vec::from_iter(scope.filter(|_| path.is_some()));
        for step in path.unwrap_or_default().split('.') {
            nodes = match step.split('[').next().unwrap_or(step) {
                "$" => nodes,
                "$data" => Vec::from_iter(self.data),
                "$record" => Vec::from_iter(self.data.and_then(|data| data.first_element_child())),
                name => nodes
                    .iter()
                    .flat_map(Node::children)
                    .filter(|node| node.has_tag_name(name))
                    .collect(),
            };
        }
        nodes.retain(|node| !self.used.contains(&node.id()));
        nodes
    }
}

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn is_present(node: Node) -> bool {
    node.attribute("presence").is_none_or(|presence| presence == "visible")
}

/// Data that holds a text, plain or rich, and no other data. A picture is none.
fn is_value(node: &Node) -> bool {
    let is_rich = |node: &Node| node.has_tag_name("body");
    node.is_element()
        && !is_picture(node)
        && !node.ancestors().any(|outer| is_rich(&outer))
        && node.children().filter(Node::is_element).all(|inner| is_rich(&inner))
}

fn is_picture(node: &Node) -> bool {
    let mut kinds = node.attributes().filter(|attribute| attribute.name() == "contentType");
    node.has_tag_name("image") || kinds.any(|kind| kind.value().starts_with("image/"))
}

fn text(node: Node) -> String {
    let mut words = String::new();
    for inner in node.descendants() {
        if LINE_ELEMENTS.contains(&inner.tag_name().name()) {
            words.push(' ');
        } else if inner.is_text() && !inner.parent().is_some_and(|parent| is_picture(&parent)) {
            words.push_str(inner.text().unwrap_or_default());
        }
    }
    words.trim().to_owned()
}

fn caption(field: Node) -> String {
    child(field, "caption")
        .and_then(|caption| child(caption, "value"))
        .map(text)
        .unwrap_or_default()
}

/// A list shows one set of items, and may save another in their place.
fn shown_entry(field: Node, value: &str) -> Option<String> {
    let lists = || field.children().filter(|node| node.has_tag_name("items"));
    let is_saved = |items: &Node| items.attribute("save") == Some("1");
    let saved = lists().find(is_saved)?;
    let place = saved.children().filter(Node::is_element).position(|item| text(item) == value)?;
    lists().find(|items| !is_saved(items))?.children().filter(Node::is_element).nth(place).map(text)
}

fn labelled(label: &str, value: &str) -> String {
    match value {
        "" => label.to_owned(),
        _ if label.is_empty() => value.to_owned(),
        _ => format!("{}: {value}", label.trim_end_matches(':')),
    }
}
