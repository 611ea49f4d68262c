//! An engine with one set of settings for all of its documents.

use std::path::PathBuf;

use bytes::Bytes;

use crate::{
    Assets, Budget, ChunkingMode, Configuration, Control, Engine, Failure, Furniture, LayoutModel,
    Limits, Options, Outputs, Reading, Recipe, Source, Spreadsheets, Tokenizer, Wanted,
    WorkerSettings,
};

/// A [`Configuration`] and [`Options`] in one.
#[derive(Clone, Debug)]
pub struct Settings {
    pub wanted: Wanted,
    pub budget: Budget,
    pub furniture: Furniture,
    pub spreadsheets: Spreadsheets,
    /// OCR and models.
    pub reading: Reading,
    /// Tesseract's codes, which are those of ISO 639-3. A source's `lang:` tags override them.
    pub languages: Vec<String>,
    /// For documents that name no type of their own.
    pub doc_type: Option<String>,
    pub limits: Limits,
    /// The most that a page, image or table may hold. Pages are cut, and images shrunk, to fit.
    pub max_entity_bytes: usize,
    /// The PDFium library.
    pub pdfium: PathBuf,
    /// A Hugging Face `tokenizer.json`.
    pub tokenizer: PathBuf,
    pub workers: WorkerSettings,
}

impl Settings {
    pub const DEFAULT_MAX_TOKENS: usize = Options::DEFAULT_MAX_TOKENS;

    pub fn new(
        mode: ChunkingMode,
        pdfium: PathBuf,
        tokenizer: PathBuf,
        workers: WorkerSettings,
    ) -> Self {
        Self {
            wanted: mode.wanted(),
            budget: Budget::new(Self::DEFAULT_MAX_TOKENS),
            furniture: Furniture::Drop,
            spreadsheets: Spreadsheets::Tables,
            languages: vec!["eng".to_owned()],
            reading: Reading::default(),
            doc_type: None,
            limits: Limits::DEFAULT,
            max_entity_bytes: usize::MAX,
            pdfium,
            tokenizer,
            workers,
        }
    }

    fn configuration(&self) -> Configuration {
        Configuration {
            pdfium: self.pdfium.clone(),
            tools: self.reading.tools.clone(),
            limits: self.limits,
            // These programs were promised no refusal for want of room.
            memory_budget_megabytes: u64::MAX,
            ..Configuration::new(Assets::default(), self.workers.clone())
        }
    }

    fn options(&self) -> Options {
        let layout_model = self.reading.tools.layout_model.clone();
        Options {
            ocr: self.reading.ocr,
            table_model: self.reading.table_model,
            layout_model: layout_model.map_or(LayoutModel::Off, LayoutModel::File),
            languages: self.languages.clone(),
            spreadsheets: self.spreadsheets,
            wanted: self.wanted,
            budget: self.budget,
            tokenizer: Tokenizer::File(self.tokenizer.clone()),
            furniture: self.furniture,
            doc_type: self.doc_type.clone(),
            max_entity_bytes: self.max_entity_bytes,
            ..Options::default()
        }
    }

    /// The default options, on this configuration.
    pub(crate) fn of(configuration: &Configuration) -> Self {
        let options = Options::default();
        let tokenizer = configuration.tokenizer_file(&options);
        let workers = configuration.workers.clone();
        Self {
            reading: configuration.reading(&options),
            limits: configuration.limits,
            ..Self::new(options.mode(), configuration.pdfium.clone(), tokenizer, workers)
        }
    }
}

/// The first release's way to use an engine. New programs call [`Engine::start`] and [`Engine::run`].
impl Engine {
    pub fn new(settings: Settings) -> Self {
        let mut engine = Self::start(settings.configuration());
        engine.settings = settings;
        engine
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn mode(&self) -> ChunkingMode {
        self.settings.options().mode()
    }

    /// As [`Engine::draw`].
    pub fn draw_pages(&self, source: &Source) -> Vec<Option<Bytes>> {
        self.draw(source, &self.settings.options())
    }

    /// As [`Engine::run`], but every record is made at once.
    pub fn convert(&self, source: &Source) -> Result<Outputs, Failure> {
        let control = Control::default();
        let reservation = self.reserve(source.bytes.len() as u64, &control)?;
        let conversion = self.read(&reservation, source, &self.settings.options(), &control)?;
        Ok(Outputs::from(&conversion))
    }

    /// As [`Engine::run_parsed`], but every record is made at once.
    pub fn recut(
        &self,
        source: &Source,
        content_hash: String,
        parsed_form: Bytes,
    ) -> Result<Outputs, Failure> {
        let control = Control::default();
        let options = self.settings.options();
        let reservation = self.reserve(parsed_form.len() as u64, &control)?;
        let conversion =
            self.cut(&reservation, source, content_hash, parsed_form, &options, &control)?;
        Ok(Outputs::from(&conversion))
    }

    /// As [`Engine::recipe_for`].
    pub fn recipe(&self) -> Result<Recipe, Failure> {
        Ok(self.recipe_for(&self.settings.options())?)
    }
}
