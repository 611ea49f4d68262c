//! The fields of our own route. They are named as the command line's flags are.

use std::time::Duration;

use quire_engine::{
    Budget, Furniture, InvalidOption, Ocr, Options, Password, Quotation, Spreadsheets, TableModel,
    Tokenizer, Wanted, language_codes,
};

use crate::fields::Fields;
use crate::refusal::Refusal;
use crate::service::Service;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Output {
    Markdown,
    Pages,
    Chunks,
    Images,
    Outline,
    Docling,
    ParsedForm,
    /// The source stays with the task, for its pages to be drawn.
    Drawing,
}

const OUTPUTS: &[(&str, Output)] = &[
    ("markdown", Output::Markdown),
    ("pages", Output::Pages),
    ("chunks", Output::Chunks),
    ("images", Output::Images),
    ("outline", Output::Outline),
    ("docling", Output::Docling),
    ("parsed_form", Output::ParsedForm),
    ("drawing", Output::Drawing),
];
const OCR: &[(&str, Ocr)] =
    &[("off", Ocr::Off), ("auto", Ocr::Auto), ("pictures", Ocr::Pictures), ("force", Ocr::Force)];
const TABLE_MODELS: &[(&str, TableModel)] =
    &[("off", TableModel::Off), ("auto", TableModel::Auto), ("always", TableModel::Always)];
const FURNITURE: &[(&str, Furniture)] = &[("drop", Furniture::Drop), ("keep", Furniture::Keep)];
const SPREADSHEETS: &[(&str, Spreadsheets)] =
    &[("tables", Spreadsheets::Tables), ("prose", Spreadsheets::Prose)];

pub(super) struct Asked {
    pub options: Options,
    pub timeout: Option<Duration>,
    pub quotation: Option<Quotation>,
    outputs: Vec<Output>,
}

impl Asked {
    pub fn read(mut fields: Fields, service: &Service) -> Result<Self, Refusal> {
        let no_words = || Refusal::option("quotation", "it has no words");
        let quotation = fields.text("quotation");
        let quotation = quotation.map(|words| Quotation::new(&words).ok_or_else(no_words));
        let mut asked = Self {
            options: service.defaults.clone(),
            timeout: fields.seconds("timeout")?,
            quotation: quotation.transpose()?,
            outputs: fields.choices("outputs", OUTPUTS)?,
        };
        if asked.outputs.is_empty() && asked.quotation.is_none() {
            asked.outputs = vec![Output::Markdown, Output::Pages, Output::Chunks];
        }
        read_reading(&mut fields, &mut asked.options)?;
        read_cutting(&mut fields, &mut asked.options)?;
        if let Some(name) = fields.first_unread() {
            return Err(Refusal::option(name, "there is no such option"));
        }
        asked.options.wanted = Wanted {
            // A picture's id derives from its page's.
            pages: asked.wants(Output::Pages) || asked.wants(Output::Images),
            chunks: asked.wants(Output::Chunks),
            pictures: asked.wants(Output::Images),
            parsed_form: asked.needs_blocks() || asked.wants(Output::ParsedForm),
        };
        asked
            .options
            .validate()
            .map_err(|invalid| Refusal::option(field_of(&invalid), &invalid))?;
        service.check_installed(&asked.options)?;
        Ok(asked)
    }

    pub fn wants(&self, output: Output) -> bool {
        self.outputs.contains(&output)
    }

    pub fn needs_blocks(&self) -> bool {
        self.quotation.is_some() || self.wants(Output::Outline) || self.wants(Output::Docling)
    }
}

fn read_reading(fields: &mut Fields, options: &mut Options) -> Result<(), Refusal> {
    options.ocr = fields.choice("ocr", OCR)?.unwrap_or(options.ocr);
    options.table_model =
        fields.choice("table_model", TABLE_MODELS)?.unwrap_or(options.table_model);
    options.furniture = fields.choice("furniture", FURNITURE)?.unwrap_or(options.furniture);
    options.spreadsheets =
        fields.choice("spreadsheets", SPREADSHEETS)?.unwrap_or(options.spreadsheets);
    options.pages = fields.parsed("pages")?.or(options.pages);
    options.password = fields.text("password").map(Password::new).or(options.password.take());
    options.doc_type = fields.text("doc_type").or(options.doc_type.take());
    let languages = fields.list("languages");
    if !languages.is_empty() {
        let codes = language_codes(&languages.join(","));
        options.languages = codes.map_err(|why| Refusal::option("languages", why))?;
    }
    Ok(())
}

fn read_cutting(fields: &mut Fields, options: &mut Options) -> Result<(), Refusal> {
    if let Some(most) = fields.parsed::<u32>("chunk_max_tokens")? {
        options.budget = Budget::new(most as usize);
        options.chunk_min_tokens = options.chunk_min_tokens.min(most as usize);
    }
    if let Some(overlap) = fields.text("chunk_overlap") {
        let tokens = options.budget.overlap_of(&overlap);
        let why = "it is a number of tokens, or a share such as 10%";
        options.budget.overlap_tokens =
            tokens.ok_or_else(|| Refusal::option("chunk_overlap", why))?;
    }
    options.chunk_min_tokens =
        fields.parsed("chunk_min_tokens")?.unwrap_or(options.chunk_min_tokens);
    if let Some(model) = fields.text("tokenizer") {
        options.tokenizer = Tokenizer::Named(model);
    }
    Ok(())
}

fn field_of(invalid: &InvalidOption) -> &'static str {
    match invalid {
        InvalidOption::MaxTokens => "chunk_max_tokens",
        InvalidOption::Overlap => "chunk_overlap",
        InvalidOption::MinTokens => "chunk_min_tokens",
        InvalidOption::TokenizerName(_) => "tokenizer",
        _ => "languages",
    }
}
