//! A DoclingDocument's JSON, which some programs keep in place of the file and send to be chunked.

mod markup;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use quire_document::{
    BULLET, Block, Cell, Content, Document, Error, Format, Limit, Limits, Origin, Page, Picture,
    Rect, Table, Text, TextBuilder, Warning,
};
use serde::Deserialize;

use markup::Markup;

const SCHEMA_NAME: &str = "DoclingDocument";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Root {
    schema_name: String,
    furniture: FurnitureGroup,
    body: Item,
    groups: Vec<Item>,
    texts: Vec<Item>,
    tables: Vec<Item>,
    pictures: Vec<Item>,
    key_value_items: Vec<Item>,
    form_items: Vec<Item>,
    pages: BTreeMap<u32, PageItem>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FurnitureGroup {
    children: Vec<Link>,
    meta: Option<Markup>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    self_ref: String,
    label: String,
    content_layer: String,
    children: Vec<Link>,
    captions: Vec<Link>,
    footnotes: Vec<Link>,
    prov: Vec<Provenance>,
    text: String,
    level: u8,
    marker: String,
    formatting: Option<Formatting>,
    data: Option<Grid>,
}

#[derive(Deserialize)]
struct Link {
    #[serde(rename = "$ref", alias = "cref")]
    target: String,
}

#[derive(Deserialize)]
struct Formatting {
    #[serde(default)]
    strikethrough: bool,
}

#[derive(Deserialize)]
struct Provenance {
    page_no: u32,
    bbox: BoundingBox,
    charspan: [usize; 2],
}

#[derive(Deserialize)]
struct BoundingBox {
    l: f32,
    t: f32,
    r: f32,
    b: f32,
    #[serde(default)]
    coord_origin: String,
}

#[derive(Deserialize)]
struct PageItem {
    size: Size,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Size {
    width: f32,
    height: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Grid {
    table_cells: Vec<GridCell>,
}

#[derive(Deserialize)]
struct GridCell {
    text: String,
    start_row_offset_idx: u32,
    end_row_offset_idx: u32,
    start_col_offset_idx: u32,
    end_col_offset_idx: u32,
    #[serde(default)]
    column_header: bool,
    /// The group that holds a rich cell's paragraphs, whose words `text` repeats.
    #[serde(rename = "ref")]
    group: Option<Link>,
}

/// `None` for any other JSON.
pub(crate) fn read(json: &str, limits: &Limits) -> Option<Result<Document, Error>> {
    memchr::memmem::find(json.as_bytes(), SCHEMA_NAME.as_bytes())?;
    let root: Root = serde_json::from_str(json).ok()?;
    (root.schema_name == SCHEMA_NAME).then(|| read_root(&root, limits))
}

fn read_root(root: &Root, limits: &Limits) -> Result<Document, Error> {
    let mut document = Document::new(Format::Json, "docling-json");
    let page_count = root.pages.keys().last().copied().unwrap_or(0);
    limits.enforce(Limit::Pages, page_count.into())?;
    for number in 1..=page_count {
        let Size { width, height } = root.pages.get(&number).map(|it| it.size).unwrap_or_default();
        document.pages.push(Page::new(number, width, height));
    }
    let items = [&root.groups, &root.texts, &root.tables, &root.pictures].into_iter().flatten();
    let unread = items.map(|item| (item.self_ref.as_str(), item)).collect();
    let no_markup = Markup::default();
    let markup = root.furniture.meta.as_ref().unwrap_or(&no_markup);
    let mut reader = Reader { document, unread, markup, limits };
    for top in [&root.furniture.children, &root.body.children] {
        reader.add_linked(top, Nesting::default())?;
    }
    let Reader { mut document, unread, .. } = reader;
    let has_forms = !root.key_value_items.is_empty() || !root.form_items.is_empty();
    if has_forms || unread.values().any(|item| !item.text.is_empty() || item.data.is_some()) {
        let detail = "its form items, or items that its body does not list, were left out";
        document.warnings.push(Warning::lost(detail));
    }
    put_in_page_order(&mut document.blocks);
    Ok(document)
}

/// The rest of a paragraph then follows the footnotes of its first page, and stands alone.
fn put_in_page_order(blocks: &mut [Block]) {
    blocks.sort_by_key(|block| block.page);
    let mut before = None;
    for block in blocks.iter_mut().filter(|it| !matches!(it.content, Content::Furniture(_))) {
        if let Content::RunOn(text) = &mut block.content
            && before != block.origin
        {
            block.content = Content::Paragraph(std::mem::take(text));
        }
        before.clone_from(&block.origin);
    }
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    items: u64,
    lists: u8,
}

struct Reader<'a> {
    document: Document,
    /// An item is taken out as it is read, so no cycle can be followed.
    unread: HashMap<&'a str, &'a Item>,
    markup: &'a Markup,
    limits: &'a Limits,
}

impl<'a> Reader<'a> {
    fn take(&mut self, link: &Link) -> Option<&'a Item> {
        self.unread.remove(link.target.as_str())
    }

    fn add_linked(&mut self, links: &[Link], mut nesting: Nesting) -> Result<(), Error> {
        nesting.items += 1;
        self.limits.enforce(Limit::Depth, nesting.items)?;
        for link in links {
            if let Some(item) = self.take(link) {
                self.add(item, nesting)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, item: &'a Item, mut nesting: Nesting) -> Result<(), Error> {
        match (item.label.as_str(), &item.data) {
            ("list" | "ordered_list", _) => nesting.lists = nesting.lists.saturating_add(1),
            ("picture" | "chart", _) => self.push(Content::Picture(Picture::default()), &[item], 0),
            (_, Some(grid)) => {
                self.add_linked(&item.captions, nesting)?;
                let table = table(grid, &item.self_ref, self.markup, self.limits)?;
                self.push(Content::Table(table), &[item], 0);
                self.pass_over(grid.table_cells.iter().flat_map(|cell| &cell.group).collect());
            }
            _ => self.add_text(item, nesting),
        }
        for links in [&item.children, &item.captions, &item.footnotes] {
            self.add_linked(links, nesting)?;
        }
        Ok(())
    }

    fn pass_over(&mut self, mut links: Vec<&'a Link>) {
        while let Some(link) = links.pop() {
            links.extend(self.take(link).into_iter().flat_map(|item| &item.children));
        }
    }

    fn add_text(&mut self, item: &'a Item, nesting: Nesting) {
        let pieces = self.take_pieces(item);
        let mut parts = if pieces.is_empty() {
            parts(item, self.markup)
        } else {
            vec![joined(&pieces, self.markup)]
        };
        if parts.iter().all(Text::is_empty) {
            return;
        }
        let rest = parts.split_off(1);
        let text = parts.remove(0);
        let content = match item.label.as_str() {
            "page_header" | "page_footer" => Content::Furniture(text),
            _ if item.content_layer == "furniture" => Content::Furniture(text),
            "title" => Content::Heading { level: 1, text },
            "section_header" => Content::Heading { level: item.level.saturating_add(1), text },
            "list_item" => {
                let is_label = item.marker.contains(char::is_alphanumeric);
                let label =
                    if is_label { Text::from(&*item.marker).to_label() } else { BULLET.into() };
                Content::ListItem { depth: nesting.lists.saturating_sub(1), label, text }
            }
            "caption" => Content::Caption(text),
            "footnote" => match self.markup.of(&item.self_ref, &item.text).note_label() {
                Some((label, start)) => {
                    let text = marked(item, start..item.text.len(), self.markup);
                    Content::Footnote { label: Text::from(label).to_label(), text }
                }
                None => Content::Footnote { label: String::new(), text },
            },
            "code" if pieces.is_empty() => {
                Content::Code { language: String::new(), text: item.text.clone() }
            }
            "formula" if pieces.is_empty() => Content::Formula(item.text.clone()),
            _ => Content::Paragraph(text),
        };
        let own = Some(item).filter(|item| item.label != "inline");
        self.push(content, &own.into_iter().chain(pieces).collect::<Vec<_>>(), 0);
        for (text, place) in rest.into_iter().zip(1..) {
            self.push(Content::RunOn(text), &[item], place);
        }
    }

    /// The runs of one paragraph: an inline group's, also where that stands for an item's own text.
    fn take_pieces(&mut self, item: &'a Item) -> Vec<&'a Item> {
        let first_child = item.children.first().and_then(|link| self.unread.get(&*link.target));
        let stands_for_text =
            |child: &&Item| child.label == "inline" && item.self_ref.starts_with("#/texts/");
        let group = match first_child.copied().filter(stands_for_text) {
            _ if item.label == "inline" => item,
            Some(child) if item.text.is_empty() => child,
            _ => return Vec::new(),
        };
        let mut pieces = Vec::new();
        for link in &group.children {
            let is_run = |run: &&Item| !run.text.is_empty() && run.children.is_empty();
            if self.unread.get(&*link.target).is_some_and(is_run) {
                pieces.extend(self.take(link));
            }
        }
        pieces
    }

    /// An item with no place of its own lies on the page of the one before it.
    fn push(&mut self, content: Content, items: &[&Item], place: usize) {
        let place = items.iter().find_map(|item| item.prov.get(place));
        let placed = place.and_then(|place| Some((place, self.document.page(place.page_no)?)));
        let before = self.document.blocks.last().and_then(|block| block.page);
        let first = self.document.pages.first().map(|page| page.number);
        let names = items.iter().map(|item| item.self_ref.clone()).collect();
        self.document.blocks.push(Block {
            page: placed.map(|(_, page)| page.number).or(before).or(first),
            bounds: placed.map(|(place, page)| place.bbox.on(page)),
            origin: Some(Box::new(Origin::Items(names))),
            ..content.into()
        });
    }
}

impl BoundingBox {
    fn on(&self, page: &Page) -> Rect {
        let down = |y: f32| if self.coord_origin == "BOTTOMLEFT" { page.height - y } else { y };
        Rect::new(self.l, down(self.t), self.r, down(self.b))
    }
}

/// An item's text, cut where it moves to another place, if that is between words.
fn parts(item: &Item, markup: &Markup) -> Vec<Text> {
    let is_prose = matches!(item.label.as_str(), "text" | "paragraph" | "list_item");
    let mut letters = item.text.char_indices().enumerate();
    let mut parts = Vec::new();
    let mut start = 0;
    for place in item.prov.iter().skip(1).filter(|_| is_prose) {
        let Some((_, (at, _))) = letters.find(|(count, _)| *count >= place.charspan[0]) else {
            break;
        };
        let end = item.text[start..at].rfind(' ').map_or(start, |gap| start + gap);
        parts.push(marked(item, start..end, markup));
        start = end;
    }
    parts.push(marked(item, start..item.text.len(), markup));
    parts
}

fn marked(item: &Item, bytes: Range<usize>, markup: &Markup) -> Text {
    let is_struck = item.formatting.as_ref().is_some_and(|it| it.strikethrough);
    markup.of(&item.self_ref, &item.text).text(bytes, is_struck)
}

fn joined(pieces: &[&Item], markup: &Markup) -> Text {
    let mut text = TextBuilder::default();
    for piece in pieces {
        text.push(" ");
        text.append(&marked(piece, 0..piece.text.len(), markup));
    }
    text.finish()
}

fn table(grid: &Grid, name: &str, markup: &Markup, limits: &Limits) -> Result<Table, Error> {
    let mut cells: Vec<(usize, &GridCell)> = grid.table_cells.iter().enumerate().collect();
    cells.sort_by_key(|(_, cell)| (cell.start_row_offset_idx, cell.start_col_offset_idx));
    let (indices, cells): (Vec<usize>, Vec<&GridCell>) = cells.into_iter().unzip();
    let span = |start: u32, end: u32| end.saturating_sub(start).max(1);
    let reach = |start: u32, end: u32| u64::from(start) + u64::from(span(start, end));
    let height = cells.iter().map(|it| reach(it.start_row_offset_idx, it.end_row_offset_idx)).max();
    let width = cells.iter().map(|it| reach(it.start_col_offset_idx, it.end_col_offset_idx)).max();
    let height = height.unwrap_or(0);
    limits.enforce(Limit::Cells, height.saturating_mul(width.unwrap_or(0)))?;

    let mut rows: Vec<Vec<Cell>> = vec![Vec::new(); height as usize];
    let mut placer = quire_document::Placer::default();
    for (index, cell) in indices.into_iter().zip(&cells) {
        while placer.row() < cell.start_row_offset_idx as usize {
            placer.end_row();
        }
        let row = &mut rows[placer.row()];
        // Docling leaves empty cells out.
        let column = cell.start_col_offset_idx as usize;
        row.extend((0..placer.free_before(column)).map(|_| Cell::from("")));
        placer.move_to(column.max(placer.column()));
        let row_span = span(cell.start_row_offset_idx, cell.end_row_offset_idx);
        let column_span = span(cell.start_col_offset_idx, cell.end_col_offset_idx);
        placer.place(row_span as usize, column_span as usize);
        let written = markup.of(&format!("{name}/data/table_cells/{index}"), &cell.text);
        row.push(Cell::spanning(written.text(0..cell.text.len(), false), row_span, column_span));
    }
    let body_start =
        cells.iter().filter(|cell| cell.column_header).map(|it| it.start_row_offset_idx);
    let mut header_rows = 0;
    for row in body_start {
        header_rows += u32::from(row == header_rows);
    }
    Ok(Table::new(rows, header_rows as usize))
}
