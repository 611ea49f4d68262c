//! Our flat blocks as a DoclingDocument's tree.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use quire_document::{BULLET, Block, Content, Document, Format, Furniture, Rect};
use quire_engine::Conversion;
use serde::Serialize;
use serde_json::{Value, json};

use super::items::{BoundingBox, Float, Group, ListMark, Node, Provenance, Ref, TextItem};
use super::pictures::Pictures;
use super::table::TableData;
use super::words::{footnote, words};
use crate::refusal::Refusal;

/// A reader refuses a later version than its own, and this is the first with `meta`.
const VERSION: &str = "1.8.0";
const MINOR_VERSION: u32 = 8;
/// Docling takes only a type that it or Python knows, and these it knows everywhere.
const FORMATS_WITH_A_TYPE: [Format; 11] = {
    use Format::*;
    [Pdf, Png, Jpeg, Tiff, Docx, Pptx, Xlsx, Csv, Html, Markdown, Text]
};
/// Hexadecimal digits in Docling's 64-bit hash.
const HASH_DIGITS: usize = 16;

#[derive(Serialize)]
pub(crate) struct DoclingDocument<'a> {
    schema_name: &'static str,
    version: &'static str,
    name: &'a str,
    origin: Value,
    body: Group,
    groups: Vec<Group>,
    texts: Vec<TextItem<'a>>,
    tables: Vec<Float<'a>>,
    pictures: Vec<Float<'a>>,
    key_value_items: [(); 0],
    form_items: [(); 0],
    pages: BTreeMap<u32, Value>,
    /// The item of each block that has one.
    #[serde(skip)]
    pub(super) items: Vec<Option<Ref>>,
}

struct Builder<'a> {
    tree: DoclingDocument<'a>,
    document: &'a Document,
    furniture: Furniture,
    pictures: Pictures,
    /// Whether the first heading is the only one of level 1.
    has_title: bool,
    /// Outermost first.
    open_lists: Vec<OpenList>,
    /// The text that a run-on block would carry on.
    open_text: Option<usize>,
}

struct OpenList {
    depth: u8,
    group: Ref,
    last_item: Ref,
}

impl<'a> DoclingDocument<'a> {
    pub fn new(
        conversion: &'a Conversion,
        document: &'a Document,
        furniture: Furniture,
        pictures: Pictures,
    ) -> Self {
        let pages = document.pages.iter().map(|page| {
            let size = json!({"width": page.width, "height": page.height});
            (page.number, json!({"page_no": page.number, "size": size}))
        });
        let tree = Self {
            schema_name: "DoclingDocument",
            version: VERSION,
            name: stem(&conversion.source.name),
            origin: origin(conversion),
            body: Group { node: Node::new(Ref::Body, None, "unspecified"), name: "_root_" },
            groups: Vec::new(),
            texts: Vec::new(),
            tables: Vec::new(),
            pictures: Vec::new(),
            key_value_items: [],
            form_items: [],
            pages: pages.collect(),
            items: vec![None; document.blocks.len()],
        };
        let mut builder = Builder {
            tree,
            document,
            furniture,
            pictures,
            has_title: has_title(document),
            open_lists: Vec::new(),
            open_text: None,
        };
        let captions = captions(&document.blocks);
        for (index, block) in document.blocks.iter().enumerate() {
            let neighbours = [index.wrapping_sub(1), index + 1];
            if neighbours.iter().any(|float| captions.get(float) == Some(&index)) {
                continue;
            }
            let item = builder.add(block);
            builder.tree.items[index] = item;
            if let Some((float, caption)) = item.zip(captions.get(&index)) {
                builder.tree.items[*caption] = builder.caption(float, &document.blocks[*caption]);
            }
        }
        builder.tree
    }

    fn node(&mut self, item: Ref) -> &mut Node {
        match item {
            Ref::Body => &mut self.body.node,
            Ref::Group(index) => &mut self.groups[index].node,
            Ref::Text(index) => &mut self.texts[index].node,
            Ref::Table(index) => &mut self.tables[index].node,
            Ref::Picture(index) => &mut self.pictures[index].node,
        }
    }

    fn child(&mut self, item: Ref, parent: Ref, label: &'static str) -> Node {
        self.node(parent).children.push(item);
        Node::new(item, Some(parent), label)
    }
}

impl<'a> Builder<'a> {
    fn add(&mut self, block: &'a Block) -> Option<Ref> {
        let (label, text) = match &block.content {
            Content::Data(_) => return None,
            Content::Table(table) if table.is_blank() => return None,
            Content::Table(_) | Content::Picture(_) => return Some(self.float(block)),
            Content::Furniture(text) if self.furniture == Furniture::Drop => {
                return Some(self.furniture(block, words(text)));
            }
            Content::ListItem { depth, label, text } => {
                return Some(self.list_item(block, *depth, label, words(text)));
            }
            Content::RunOn(text) => match self.open_text {
                Some(open) => return Some(self.run_on(open, block, &words(text))),
                None => ("text", words(text)),
            },
            Content::Heading { level: 1, text } if self.has_title => ("title", words(text)),
            Content::Heading { text, .. } => ("section_header", words(text)),
            Content::Code { text, .. } => ("code", text.into()),
            Content::Formula(tex) => ("formula", tex.into()),
            Content::Footnote { label, text } => ("footnote", footnote(label, text)),
            Content::Caption(text) => ("caption", words(text)),
            Content::Paragraph(text)
            | Content::Quote(text)
            | Content::PictureText(text)
            | Content::Furniture(text) => ("text", words(text)),
        };
        self.open_lists.clear();
        let index = self.text(block, Ref::Body, label, text);
        self.open_text = matches!(label, "text" | "footnote" | "caption").then_some(index);
        if let (Content::Heading { level, .. }, "section_header") = (&block.content, label) {
            self.tree.texts[index].level = Some(level.saturating_sub(self.has_title.into()).max(1));
        }
        Some(Ref::Text(index))
    }

    fn text(
        &mut self,
        block: &Block,
        parent: Ref,
        label: &'static str,
        text: Cow<'a, str>,
    ) -> usize {
        let index = self.tree.texts.len();
        let node = self.tree.child(Ref::Text(index), parent, label);
        let prov = self.provenance(block, [0, text.chars().count()]).into_iter().collect();
        let orig = text.clone();
        self.tree.texts.push(TextItem { node, prov, orig, text, level: None, list_mark: None });
        index
    }

    fn run_on(&mut self, open: usize, block: &Block, rest: &str) -> Ref {
        let item = &self.tree.texts[open];
        let length = item.prov.last().map_or(0, |last| last.charspan[1]);
        let place = self.provenance(block, [length + 1, length + 1 + rest.chars().count()]);
        let item = &mut self.tree.texts[open];
        item.prov.extend(place);
        item.text.to_mut().extend([" ", rest]);
        item.orig.to_mut().extend([" ", rest]);
        Ref::Text(open)
    }

    fn furniture(&mut self, block: &Block, text: Cow<'a, str>) -> Ref {
        let placed = block.bounds.zip(self.document.page_of(block));
        let is_low = placed.is_some_and(|(bounds, page)| bounds.center_y() > page.height / 2.0);
        let label = if is_low { "page_footer" } else { "page_header" };
        let index = self.text(block, Ref::Body, label, text);
        self.tree.texts[index].node.content_layer = "furniture";
        Ref::Text(index)
    }

    fn list_item(&mut self, block: &Block, depth: u8, marker: &'a str, text: Cow<'a, str>) -> Ref {
        self.open_lists.retain(|list| list.depth <= depth);
        let above = self.open_lists.last().map_or(Ref::Body, |list| list.last_item);
        if marker.is_empty() {
            // As an item, Docling would give this further paragraph a number of its own.
            let index = self.text(block, above, "text", text);
            self.open_text = Some(index);
            return Ref::Text(index);
        }
        let group = match self.open_lists.pop_if(|list| list.depth == depth) {
            Some(list) => list.group,
            None => {
                let group = Ref::Group(self.tree.groups.len());
                let node = self.tree.child(group, above, "list");
                self.tree.groups.push(Group { node, name: "list" });
                group
            }
        };
        let index = self.text(block, group, "list_item", text);
        self.tree.texts[index].list_mark = Some(ListMark { marker, enumerated: marker != BULLET });
        self.open_lists.push(OpenList { depth, group, last_item: Ref::Text(index) });
        self.open_text = Some(index);
        Ref::Text(index)
    }

    fn float(&mut self, block: &'a Block) -> Ref {
        self.open_lists.clear();
        let prov = self.provenance(block, [0, 0]).into_iter().collect();
        let (item, label) = match block.content {
            Content::Table(_) => (Ref::Table(self.tree.tables.len()), "table"),
            _ => (Ref::Picture(self.tree.pictures.len()), "picture"),
        };
        let node = self.tree.child(item, Ref::Body, label);
        let mut float = Float { node, prov, captions: vec![], data: None, image: None, meta: None };
        if let Content::Table(table) = &block.content {
            self.open_text = None;
            float.data = Some(TableData(table));
            self.tree.tables.push(float);
        } else if let Content::Picture(picture) = &block.content {
            let description = Some(&picture.description).filter(|words| !words.is_empty());
            float.meta = description.map(|words| json!({"description": {"text": words}}));
            float.image = self.pictures.image(picture);
            self.tree.pictures.push(float);
        }
        item
    }

    fn caption(&mut self, float: Ref, block: &'a Block) -> Option<Ref> {
        let index = self.text(block, float, "caption", words(block.content.text()?));
        self.open_text = None;
        match float {
            Ref::Table(at) => self.tree.tables[at].captions.push(Ref::Text(index)),
            Ref::Picture(at) => self.tree.pictures[at].captions.push(Ref::Text(index)),
            _ => {}
        }
        Some(Ref::Text(index))
    }

    /// None in an attachment, whose pages a client would take for the document's.
    fn provenance(&self, block: &Block, charspan: [usize; 2]) -> Option<Provenance> {
        let page = self.document.page(own_page(block)?)?;
        let bounds = block.bounds.unwrap_or(Rect::new(0.0, 0.0, page.width, page.height));
        let bbox = BoundingBox {
            l: bounds.left,
            t: page.height - bounds.top,
            r: bounds.right,
            b: page.height - bounds.bottom,
            coord_origin: "BOTTOMLEFT",
        };
        Some(Provenance { page_no: page.number, bbox, charspan })
    }
}

pub(super) fn own_page(block: &Block) -> Option<u32> {
    block.page.filter(|_| block.attachment.is_none())
}

/// The caption of each table and picture that has one, both as indices of blocks.
fn captions(blocks: &[Block]) -> HashMap<usize, usize> {
    let mut captions = HashMap::new();
    let is_caption = |(_, block): &(usize, &Block)| matches!(block.content, Content::Caption(_));
    for (index, caption) in blocks.iter().enumerate().filter(is_caption) {
        let free = |at: usize| {
            let block = blocks.get(at).filter(|block| block.page == caption.page)?;
            (!captions.contains_key(&at)).then_some(&block.content)
        };
        let is_picture = |at: &usize| matches!(free(*at), Some(Content::Picture(_)));
        let is_table = |at: &usize| matches!(free(*at), Some(Content::Table(it)) if !it.is_blank());
        let [before, after] = [Some(index.wrapping_sub(1)), Some(index + 1)];
        // A caption usually stands below its picture, and above its table.
        let usual = before.filter(is_picture).or(after.filter(is_table));
        if let Some(float) = usual.or(before.filter(is_table)).or(after.filter(is_picture)) {
            captions.insert(float, index);
        }
    }
    captions
}

fn has_title(document: &Document) -> bool {
    let mut levels = document.blocks.iter().filter_map(|block| match block.content {
        Content::Heading { level, .. } => Some(level),
        _ => None,
    });
    levels.next() == Some(1) && levels.all(|level| level > 1)
}

pub(super) fn origin(conversion: &Conversion) -> Value {
    let is_known = FORMATS_WITH_A_TYPE.iter().any(|format| format.mime() == conversion.mime);
    let id = &conversion.source.id;
    let hash = id.get(id.len().saturating_sub(HASH_DIGITS)..).unwrap_or_default();
    json!({
        "mimetype": if is_known { conversion.mime } else { "application/octet-stream" },
        "binary_hash": u64::from_str_radix(hash, 16).unwrap_or(0),
        "filename": conversion.source.name,
    })
}

/// A file's name without its folders and extension.
pub(super) fn stem(name: &str) -> &str {
    let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    if stem.trim_matches('.').is_empty() { "file" } else { stem }
}

/// Refuses a client that could not read what we write.
pub(super) fn check_version(accepted: &str) -> Result<(), Refusal> {
    let minor = accepted.strip_prefix("1.").and_then(|rest| rest.split('.').next()?.parse().ok());
    if minor.is_some_and(|minor: u32| minor >= MINOR_VERSION) {
        return Ok(());
    }
    Err(Refusal::unprocessable(format!(
        "Quire writes DoclingDocument {VERSION}, which a reader of {accepted} cannot open"
    )))
}
