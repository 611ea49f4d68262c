use quire_document::{Block, Cell, Content, Picture, Table};

use crate::support::{blocks, cut, outlined};

#[test]
fn a_row_that_is_too_long_is_cut_between_cells_and_never_in_a_tag_or_a_figure() {
    let figures: Vec<String> = (0..40).map(|n| format!("{n} 407.{n}5")).collect();
    for first in [vec![Cell::spanning("Sum".into(), 1, 2)], vec!["Sum".into(), "All".into()]] {
        let head = (0..42).map(|n| format!("C{n}").as_str().into()).collect();
        let row = first.into_iter().chain(figures.iter().map(|it| it.as_str().into())).collect();
        let table = Content::Table(Table::new(vec![head, row], 1));
        let cut = cut(&outlined(vec![table.into()]), "", 64, 0);
        assert!(cut.chunks.len() > 4);
        for text in cut.chunks.iter().map(|chunk| cut.text_of(chunk)) {
            assert_eq!(text.matches('<').count(), text.matches('>').count(), "{text}");
        }
        for figure in &figures {
            assert!(cut.chunks.iter().any(|chunk| cut.text_of(chunk).contains(figure)), "{figure}");
        }
    }
}

#[test]
fn a_caption_goes_into_the_chunk_of_the_table_only_if_it_is_that_tables() {
    for (caption, is_with_table) in [("Table 1 Rents", true), ("Figure 1 Rents", false)] {
        let rows = vec![vec!["Room".into(), "Rent".into()], vec!["Studio".into(), "3100".into()]];
        let mut page = blocks(&["word"; 30].join(" "));
        let floats = [
            Content::Picture(Picture::default()),
            Content::Caption(caption.into()),
            Content::Table(Table::new(rows, 1)),
        ];
        page.extend(floats.map(Block::from));
        let cut = cut(&outlined(page), "", 40, 0);
        assert_eq!(
            cut.text_of(cut.holding("Studio")).contains(caption),
            is_with_table,
            "{caption}"
        );
    }
}
