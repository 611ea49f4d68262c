//! The items of a DoclingDocument, as its JSON spells them. Its reader refuses any other key.

use std::borrow::Cow;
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
