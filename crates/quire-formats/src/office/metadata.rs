//! A package's own title and date.

use quire_document::{Metadata, Text};

use crate::package::Package;

pub(crate) fn read(package: &mut Package) -> Metadata {
    let xml = package.text("docProps/core.xml").unwrap_or_default();
    let Ok(tree) = roxmltree::Document::parse(&xml) else { return Metadata::default() };
    let field = |name: &str| {
        let element = tree.descendants().find(|node| node.tag_name().name() == name)?;
        Some(Text::from(element.text()?).to_label()).filter(|value| !value.is_empty())
    };
    Metadata { title: field("title"), modified: field("modified"), ..Metadata::default() }
}
