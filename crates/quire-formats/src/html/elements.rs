//! The walk over a page's elements.

use base64::Engine;
use quire_document::{
    BULLET, Content, Document, Error, Limit, Limits, MarkKind, Picture, Text, Warning, WarningKind,
    superscript,
};
use scraper::{ElementRef, Html, Node};

use super::hidden::Hidden;
use crate::flow::{Flow, ordinal};

const BLOCKS: [&str; 28] = [
    "p", "div", "section", "article", "main", "header", "footer", "aside", "address", "center",
    "figure", "form", "fieldset", "legend", "details", "summary", "dl", "dt", "dd", "hr", "body",
    "hgroup", "dialog", "tr", "td", "th", "caption", "textarea",
];

pub(super) struct Reader<'a> {
    pub limits: &'a Limits,
    pub hidden: Hidden,
    depth: u64,
    has_linked_pictures: bool,
}

impl<'a> Reader<'a> {
    pub fn new(page: &Html, limits: &'a Limits) -> Self {
        Self { limits, hidden: Hidden::of(page), depth: 0, has_linked_pictures: false }
    }

    pub fn read(mut self, root: ElementRef, mut document: Document) -> Result<Document, Error> {
        let mut flow = Flow::default();
        self.children(root, &mut flow)?;
        for content in flow.finish() {
            document.push(content);
        }
        if self.has_linked_pictures {
            document.warn_once(Warning::new(
                WarningKind::SkippedContent,
                "pictures that the document only links to were not fetched",
            ));
        }
        Ok(document)
    }

    pub fn children(&mut self, parent: ElementRef, flow: &mut Flow) -> Result<(), Error> {
        self.depth += 1;
        self.limits.enforce(Limit::Depth, self.depth)?;
        for child in parent.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(words), _) => flow.words(words),
                (_, Some(element)) if !self.hidden.covers(element) => {
                    self.element(element, flow)?
                }
                _ => {}
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// An element's words as one text. Its pictures follow the block that `flow` has open.
    pub fn text_of(&mut self, element: ElementRef, flow: &mut Flow) -> Result<Text, Error> {
        let mut inner = Flow { marks: flow.marks.clone(), ..Flow::default() };
        self.children(element, &mut inner)?;
        Ok(inner.into_text(&mut flow.floats))
    }

    fn element(&mut self, element: ElementRef, flow: &mut Flow) -> Result<(), Error> {
        let name = element.value().name();
        let whole: Option<fn(Text) -> Content> = match name {
            _ if name == "nav"
                || matches!(element.attr("role"), Some("navigation" | "menubar" | "search")) =>
            {
                Some(Content::Furniture)
            }
            "figcaption" => Some(Content::Caption),
            _ => None,
        };
        if let Some(content) = whole {
            let text = self.text_of(element, flow)?;
            flow.push(content(text));
            return Ok(());
        }
        match name {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let text = self.text_of(element, flow)?;
                flow.push(Content::Heading { level: name.as_bytes()[1] - b'0', text });
            }
            "ul" | "ol" | "menu" | "dir" => self.list(element, flow)?,
            "li" => {
                flow.open_list();
                self.item(element, BULLET.to_owned(), flow)?;
                flow.close_list();
            }
            "table" => self.table(element, flow)?,
            "pre" | "listing" | "xmp" => flow.push(self.code(element)),
            "blockquote" => {
                flow.end_paragraph();
                flow.quote_depth += 1;
                self.block(element, flow)?;
                flow.quote_depth -= 1;
            }
            "br" => flow.text.break_line(),
            "img" => self.picture(element, flow),
            "del" | "s" | "strike" => self.marked(element, MarkKind::Struck, flow)?,
            "code" | "kbd" | "samp" => self.marked(element, MarkKind::Code, flow)?,
            // A relative address leads nowhere once the page has left its site.
            "a" if element.attr("href").is_some_and(|target| target.contains(':')) => {
                self.marked(
                    element,
                    MarkKind::Link(element.attr("href").unwrap_or_default().trim().to_owned()),
                    flow,
                )?;
            }
            "sup" => {
                let text = self.text_of(element, flow)?;
                let can_be_raised =
                    text.as_str().chars().all(|letter| superscript(letter) != letter);
                if can_be_raised {
                    flow.words(&text.as_str().chars().map(superscript).collect::<String>())
                } else {
                    flow.text.append(&text)
                }
            }
            "math" => match formula(element) {
                Some(tex) => flow.marked_words(&tex, MarkKind::Formula),
                None => self.children(element, flow)?,
            },
            "input" | "select" => flow.words(&format!(" {} ", control(element))),
            _ if BLOCKS.contains(&name) => self.block(element, flow)?,
            _ if element.attr("style").is_some_and(|style| style.contains("line-through")) => {
                self.marked(element, MarkKind::Struck, flow)?
            }
            _ => self.children(element, flow)?,
        }
        Ok(())
    }

    pub fn block(&mut self, element: ElementRef, flow: &mut Flow) -> Result<(), Error> {
        flow.end_paragraph();
        self.children(element, flow)?;
        flow.end_paragraph();
        Ok(())
    }

    fn marked(
        &mut self,
        element: ElementRef,
        mark: MarkKind,
        flow: &mut Flow,
    ) -> Result<(), Error> {
        flow.marks.push(mark);
        self.children(element, flow)?;
        flow.marks.pop();
        Ok(())
    }

    fn list(&mut self, list: ElementRef, flow: &mut Flow) -> Result<(), Error> {
        let number_in = |element: ElementRef, name| {
            element.attr(name).and_then(|number| number.trim().parse::<i64>().ok())
        };
        let is_item = |element: &ElementRef| element.value().name() == "li";
        let step = if list.attr("reversed").is_some() { -1 } else { 1 };
        let mut number = number_in(list, "start").unwrap_or(if step < 0 {
            list.child_elements().filter(is_item).count() as i64
        } else {
            1
        });
        flow.open_list();
        for child in list.children() {
            match (
                child.value(),
                ElementRef::wrap(child).filter(|element| !self.hidden.covers(*element)),
            ) {
                (Node::Text(words), _) => flow.words(words),
                (_, Some(item)) if is_item(&item) => {
                    number = number_in(item, "value").unwrap_or(number);
                    let label = if list.value().name() == "ol" {
                        format!("{}.", ordinal(number, counting_style(list)))
                    } else {
                        BULLET.to_owned()
                    };
                    self.item(item, label, flow)?;
                    number = number.saturating_add(step);
                }
                (_, Some(other)) => {
                    self.depth += 1;
                    self.limits.enforce(Limit::Depth, self.depth)?;
                    self.element(other, flow)?;
                    self.depth -= 1;
                }
                _ => {}
            }
        }
        flow.close_list();
        Ok(())
    }

    fn item(&mut self, item: ElementRef, label: String, flow: &mut Flow) -> Result<(), Error> {
        flow.end_paragraph();
        flow.item_label = Some(label);
        self.block(item, flow)?;
        flow.item_label = None;
        Ok(())
    }

    fn code(&self, block: ElementRef) -> Content {
        let mut text = String::new();
        for node in block.descendants().filter(|node| {
            !node
                .parent()
                .and_then(ElementRef::wrap)
                .is_some_and(|parent| self.hidden.covers(parent))
        }) {
            match node.value() {
                Node::Text(words) => text.push_str(words),
                Node::Element(element) if element.name() == "br" => text.push('\n'),
                _ => {}
            }
        }
        let classes = [block]
            .into_iter()
            .chain(block.child_elements())
            .filter_map(|element| element.attr("class"))
            .flat_map(str::split_whitespace);
        let language = classes.into_iter().find_map(|class| class.strip_prefix("language-"));
        Content::Code { language: language.unwrap_or_default().to_owned(), text }
    }

    fn picture(&mut self, element: ElementRef, flow: &mut Flow) {
        let address = element.attr("src").unwrap_or_default();
        let description = element.attr("alt").unwrap_or_default();
        match embedded_picture(address, description) {
            Some(picture) => flow.floats.push(Content::Picture(picture)),
            // A `cid:` picture is a part of the same mail, and is saved as that.
            None => self.has_linked_pictures |= !address.starts_with("cid:"),
        }
    }
}

/// The picture in a `data:` address.
pub(crate) fn embedded_picture(address: &str, description: &str) -> Option<Picture> {
    let (mime, encoded) = address
        .trim()
        .strip_prefix("data:")?
        .split_once(";base64,")
        .filter(|(mime, _)| mime.starts_with("image/"))?;
    let data =
        base64::engine::general_purpose::STANDARD.decode(encoded.replace([' ', '\n'], "")).ok()?;
    Some(Picture { mime: mime.to_owned(), data, description: description.to_owned() })
}

fn counting_style(list: ElementRef) -> char {
    let styles = [
        ("lower-alpha", 'a'),
        ("lower-latin", 'a'),
        ("upper-alpha", 'A'),
        ("upper-latin", 'A'),
        ("lower-roman", 'i'),
        ("upper-roman", 'I'),
    ];
    let styled = styles
        .into_iter()
        .find(|(name, _)| list.attr("style").is_some_and(|style| style.contains(name)))
        .map(|(_, style)| style);
    styled.or_else(|| list.attr("type")?.chars().next()).unwrap_or('1')
}

/// The TeX that a MathML formula was made from.
fn formula(math: ElementRef) -> Option<String> {
    let annotation = math
        .descendent_elements()
        .find(|element| element.attr("encoding") == Some("application/x-tex"));
    annotation.map(|tex| tex.text().collect()).or_else(|| math.attr("alttext").map(str::to_owned))
}

/// What a form control shows.
fn control(element: ElementRef) -> String {
    let chosen = element.descendent_elements().find(|option| option.attr("selected").is_some());
    match element.attr("type").map(str::to_ascii_lowercase).as_deref() {
        Some("checkbox" | "radio") => {
            if element.attr("checked").is_some() { "[x]" } else { "[ ]" }.to_owned()
        }
        Some("hidden" | "password" | "submit" | "button" | "reset" | "image") => String::new(),
        _ => chosen.map_or_else(
            || element.attr("value").unwrap_or_default().to_owned(),
            |option| option.text().collect(),
        ),
    }
}
