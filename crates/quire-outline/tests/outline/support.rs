use quire_document::{
    Block, Content, Document, Format, Furniture, HeadingSearch, MarkKind, Text, TextBuilder, render,
};
use quire_outline::CuedBlocks;

/// `{…}` is raised, and `[…]` refers to a note.
pub fn text(source: &str) -> Text {
    let mut text = TextBuilder::default();
    for part in source.split_inclusive(['}', ']']) {
        let (plain, marked) = part.split_once(['{', '[']).unwrap_or((part, ""));
        text.push_lines(plain);
        let kind = if marked.ends_with('}') { MarkKind::Raised } else { MarkKind::NoteReference };
        text.push_marked(marked.trim_end_matches(['}', ']']), kind);
    }
    text.finish()
}

/// `## Words` is a stated heading, `^1 Words` a note, `^ Words` a note without a label, and
/// `: Words` a caption.
pub fn block(source: &str) -> Block {
    let content = match source.split_once(' ').unwrap_or(("", source)) {
        (hashes, words) if hashes.starts_with('#') => {
            Content::Heading { level: hashes.len() as u8, text: text(words) }
        }
        (label, words) if label.starts_with('^') => {
            Content::Footnote { label: label[1..].into(), text: text(words) }
        }
        (":", words) => Content::Caption(text(words)),
        _ => Content::Paragraph(text(source)),
    };
    content.into()
}

pub fn blocks(sources: &[&str]) -> Vec<Block> {
    sources.iter().copied().map(block).collect()
}

pub fn outlined(heading_search: HeadingSearch, blocks: Vec<Block>) -> Document {
    let document = Document { blocks, heading_search, ..Document::new(Format::Text, "test") };
    quire_outline::outline(CuedBlocks::from(document))
}

pub fn markdown(document: &Document) -> String {
    render(document, Furniture::Drop).text
}

pub fn headings(document: &Document) -> Vec<String> {
    markdown(document).lines().filter(|line| line.starts_with('#')).map(str::to_owned).collect()
}

/// The headings and clauses that the block with these words is cited under.
#[track_caller]
pub fn address(document: &Document, words: &str) -> String {
    let holds =
        |block: &Block| block.content.text().is_some_and(|text| text.as_str().contains(words));
    let block = document.blocks.iter().position(holds).unwrap();
    let label = |heading: usize| document.blocks[heading].content.text().unwrap().to_label();
    let headings = document.headings_of(document.section_of(block)).into_iter().map(label);
    headings.chain(document.clause_at(block)).collect::<Vec<_>>().join(" > ")
}
