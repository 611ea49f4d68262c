//! A recipe in the words that stores of format 1 hold. For the options that the first release
//! had, they must stay letter for letter.

use crate::recipe::{CuttingRecipe, ReadingRecipe};
use crate::{Furniture, Ocr, Spreadsheets, TableModel};

pub(crate) fn reading(recipe: ReadingRecipe) -> String {
    let ReadingRecipe { output_version, ocr, table_model, spreadsheets, pages, tools } = recipe;
    let ocr = match ocr {
        Ocr::Off => "no ocr",
        Ocr::Auto => "ocr auto",
        Ocr::Pictures => "ocr pictures",
        Ocr::Force => "ocr force",
    };
    let table_model = match table_model {
        TableModel::Off => "table model off",
        TableModel::Auto => "table model auto",
        TableModel::Always => "table model always",
    };
    let spreadsheets = match spreadsheets {
        Spreadsheets::Tables => "spreadsheets tables",
        Spreadsheets::Prose => "spreadsheets prose",
    };
    let mut words = vec![format!("version {output_version}, {ocr}, {table_model}, {spreadsheets}")];
    words.extend(tools);
    words.extend(pages.map(|range| format!("pages {range}")));
    words.join(", ")
}

pub(crate) fn cutting(recipe: CuttingRecipe) -> String {
    let CuttingRecipe { furniture, languages, doc_type, chunks } = recipe;
    let furniture = match furniture {
        Furniture::Drop => "drop",
        Furniture::Keep => "keep",
    };
    let mut words = vec![format!("furniture {furniture}, languages {}", languages.join("+"))];
    words.extend(doc_type.map(|name| format!("type {name:?}")));
    if let Some(chunks) = chunks {
        words.push(format!("chunking {}", chunks.chunking_version));
        words.push(format!("{} tokens", chunks.budget.max_tokens));
        words.push(format!("overlap {}", chunks.budget.overlap_tokens));
        words.push(format!("tokenizer {}", chunks.tokenizer));
        if chunks.min_tokens > 0 {
            words.push(format!("merging under {} tokens", chunks.min_tokens));
        }
    }
    words.join(", ")
}
