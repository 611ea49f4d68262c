//! The items of a DoclingDocument, as its JSON spells them. Its reader refuses any other key.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::table::TableData;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ref {
    Body,
    Group(usize),
    Text(usize),
    Table(usize),
    Picture(usize),
}

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Body => write!(out, "#/body"),
            Self::Group(index) => write!(out, "#/groups/{index}"),
            Self::Text(index) => write!(out, "#/texts/{index}"),
            Self::Table(index) => write!(out, "#/tables/{index}"),
            Self::Picture(index) => write!(out, "#/pictures/{index}"),
        }
    }
}

impl Serialize for Ref {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut link = serializer.serialize_map(Some(1))?;
        link.serialize_entry("$ref", &format_args!("{self}"))?;
        link.end()
    }
}

#[derive(Serialize)]
pub(super) struct Node {
    self_ref: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<Ref>,
    pub children: Vec<Ref>,
    pub content_layer: &'static str,
    label: &'static str,
}

impl Node {
    pub fn new(itself: Ref, parent: Option<Ref>, label: &'static str) -> Self {
        let self_ref = itself.to_string();
        Self { self_ref, parent, children: Vec::new(), content_layer: "body", label }
    }
}

#[derive(Serialize)]
pub(super) struct Group {
    #[serde(flatten)]
    pub node: Node,
    pub name: &'static str,
}

/// Where the signs in each text are our markup and not the document's words, for when it is sent back.
///
/// It is the `meta` of the root `furniture` group. Docling keeps that, and prints the `meta` of any item.
#[derive(Default)]
pub(super) struct Markup(BTreeMap<String, Vec<[usize; 2]>>);

impl Markup {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `spans` count from the byte `offset` of the text of the item or cell at `pointer`.
    pub fn add(&mut self, pointer: impl fmt::Display, offset: usize, spans: &[[usize; 2]]) {
        if !spans.is_empty() {
            let moved = spans.iter().map(|span| span.map(|at| offset + at));
            self.0.entry(pointer.to_string()).or_default().extend(moved);
        }
    }
}

impl Serialize for Markup {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut group = serializer.serialize_map(None)?;
        group.serialize_entry("self_ref", "#/furniture")?;
        group.serialize_entry("children", &[(); 0])?;
        group.serialize_entry("content_layer", "furniture")?;
        group.serialize_entry("label", "unspecified")?;
        group.serialize_entry("name", "_root_")?;
        group.serialize_entry("meta", &BTreeMap::from([("quire__markup", &self.0)]))?;
        group.end()
    }
}

#[derive(Serialize)]
pub(super) struct TextItem<'a> {
    #[serde(flatten)]
    pub node: Node,
    pub prov: Vec<Provenance>,
    pub orig: Cow<'a, str>,
    pub text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u8>,
    #[serde(flatten)]
    pub list_mark: Option<ListMark<'a>>,
}

#[derive(Serialize)]
pub(super) struct ListMark<'a> {
    pub marker: &'a str,
    pub enumerated: bool,
}

/// A table or a picture.
#[derive(Serialize)]
pub(super) struct Float<'a> {
    #[serde(flatten)]
    pub node: Node,
    pub prov: Vec<Provenance>,
    pub captions: Vec<Ref>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<TableData<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meta: Option<serde_json::Value>,
}

#[derive(Serialize)]
pub(super) struct Provenance {
    pub page_no: u32,
    pub bbox: BoundingBox,
    /// In code points of the item's text.
    pub charspan: [usize; 2],
}

#[derive(Serialize)]
pub(super) struct BoundingBox {
    pub l: f32,
    pub t: f32,
    pub r: f32,
    pub b: f32,
    pub coord_origin: &'static str,
}
