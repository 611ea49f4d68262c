//! A program written against the first release. It uses all that this crate exported then, with
//! struct literals and exhaustive matches. Never edit it: if it fails, the change is a break.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;
use quire_engine::{
    Attribute, Budget, CHUNKING_VERSION, Cause, ChunkRecord, ChunkingMode, DataTable, Document,
    Engine, Entity, Failure, Format, Furniture, Image, Librarian, LibrarianError, Limit, Limits,
    OUTPUT_VERSION, Ocr, Outputs, PageBox, PageRecord, Reading, Recipe, Record, SOURCE_GRAPH,
    Settings, Source, Spreadsheets, TableModel, Tools, Wanted, Warning, WarningKind,
    WorkerSettings, content_id, content_id_of, language_codes, now, serve_as_worker, timestamp,
};

const NOTE: &str = "---\ntags: [flat]\n---\n# Lease\n\nThe rent is due monthly. See [[Rules]].\n";
const PDF: &str = "%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
    2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
    3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R\
    /Resources<</Font<</R<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n\
    4 0 obj <</Length 51>> stream\nBT /R 10 Tf 70 500 Td (The rent is due soon.) Tj ET\nendstream endobj\n\
    trailer <</Root 1 0 R>>";

fn main() {
    if std::env::args().nth(1).as_deref() == Some("worker") {
        let served: std::io::Result<()> = serve_as_worker();
        return served.unwrap();
    }
    plain_values();
    let engine = Engine::new(settings());
    a_note(&engine);
    a_pdf(&engine);
    a_sheet(&engine);
    refusals(&engine);
    println!("the released interface works");
}

/// The file of this name that `quire setup` fetched, in a folder whose name starts so.
fn asset(folder: &str, file: &str) -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let home = std::env::home_dir().unwrap().join(".local/share");
    let data = variable("XDG_DATA_HOME").map_or(home, PathBuf::from).join("quire");
    let models = variable("QUIRE_MODELS_DIR").map_or(data, PathBuf::from);
    let folders = std::fs::read_dir(models).unwrap().map(Result::unwrap);
    let named = folders.filter(|entry| entry.file_name().to_string_lossy().starts_with(folder));
    named.map(|entry| entry.path().join(file)).max().unwrap()
}

fn settings() -> Settings {
    let arguments: Vec<OsString> = vec!["worker".into()];
    let mut workers = WorkerSettings::new(std::env::current_exe().unwrap(), arguments);
    workers.set_count(NonZeroUsize::MIN);
    workers.memory_megabytes = WorkerSettings::DEFAULT_MEMORY_MEGABYTES;
    workers.stall = Duration::from_secs(WorkerSettings::DEFAULT_STALL_SECONDS);
    let WorkerSettings { program, arguments, count, .. } = workers.clone();
    assert!(program.is_file() && arguments.len() == 1 && count.get() == 1);

    let pdfium = asset("pdfium", "libpdfium.so");
    let tokenizer = asset("all-MiniLM-L6-v2", "tokenizer.json");
    let mut settings = Settings::new(ChunkingMode::Hybrid, pdfium, tokenizer, workers);
    assert_eq!(settings.budget, Budget::new(Settings::DEFAULT_MAX_TOKENS));
    settings.wanted = Wanted { pages: true, chunks: true, pictures: true, parsed_form: true };
    settings.budget = Budget { max_tokens: 64, overlap_tokens: 8 };
    settings.furniture = Furniture::Keep;
    settings.spreadsheets = Spreadsheets::Prose;
    settings.reading =
        Reading { ocr: Ocr::Off, table_model: TableModel::Off, tools: Tools::default() };
    settings.languages = language_codes("pol,eng").unwrap();
    settings.doc_type = Some("contract".to_owned());
    settings.limits.file_megabytes = 1;
    settings.max_entity_bytes = 1_000_000;
    settings
}

fn source(name: &str, text: &str) -> Source {
    Source {
        id: content_id(text.as_bytes()),
        name: name.to_owned(),
        title: None,
        modified: Some(timestamp(UNIX_EPOCH)),
        mime: None,
        tags: Vec::new(),
        bytes: Bytes::from(text.to_owned()),
    }
}

fn a_note(engine: &Engine) {
    let mut note = source("lease.md", NOTE);
    note.set_languages("eng");
    assert_eq!(note.id, content_id_of(NOTE.as_bytes()).unwrap());
    let outputs: Outputs = engine.convert(&note).unwrap();
    let Outputs { source, format, mime, title, page_count, warnings, text, .. } = outputs.clone();
    assert_eq!((source.name.as_str(), format, mime), ("lease.md", Format::Markdown, format.mime()));
    assert_eq!((title.as_str(), page_count, warnings), ("Lease", 0, Vec::<Warning>::new()));
    assert_eq!(outputs.metadata.tags, ["flat", "lang:eng"]);
    assert!(outputs.images.is_empty() && outputs.data_tables.is_empty());

    let PageRecord { record, .. } = outputs.pages[0].clone();
    let Record { id, char_offset, char_length, page, lang, doc_type, modified, .. } = record;
    assert_eq!((char_offset, char_length, page), (0, text.chars().count(), None));
    assert_eq!((lang.as_str(), doc_type.as_str()), ("eng", "contract"));
    assert_eq!(modified.as_deref(), Some("1970-01-01T00:00:00Z"));

    let chunk: &ChunkRecord = &outputs.chunks[0];
    let Record { source, title, parser, ocr, quality, doubts, ingested, .. } = &chunk.record;
    assert_eq!((source.as_str(), title.as_str()), ("lease.md", "Lease"));
    assert!(!parser.is_empty() && !ocr && *quality == 1.0 && doubts.is_empty());
    assert_eq!((&chunk.content_hash, ingested), (&outputs.content_hash, &None));
    assert_eq!((chunk.output_version, chunk.chunking_version), (OUTPUT_VERSION, CHUNKING_VERSION));
    assert!(text.contains(&chunk.text) && chunk.embed_text.ends_with(&chunk.text));
    assert!(chunk.tokens <= 64 && chunk.index == 1 && chunk.pages.is_empty());
    assert_eq!((&chunk.parent_id, &chunk.heading_path[..]), (&id, &["Lease".to_owned()][..]));
    assert!(chunk.tags.contains(&"flat".to_owned()) && chunk.links == ["Rules"]);
    let attributes: BTreeMap<String, Attribute> = chunk.attributes();
    match &attributes["title"] {
        Attribute::One(title) => assert_eq!(title, "Lease"),
        Attribute::Many(titles) => panic!("{titles:?}"),
    }

    let (mut pages, mut chunks, mut turtle) = (Vec::new(), Vec::new(), Vec::new());
    outputs.write_pages(&mut pages, None).unwrap();
    outputs.write_chunks(&mut chunks, Some(&now())).unwrap();
    outputs.write_turtle(&mut turtle, None).unwrap();
    assert_eq!(serde_json::from_slice::<PageRecord>(&pages).unwrap().id, id);
    assert!(serde_json::from_slice::<ChunkRecord>(&chunks).unwrap().ingested.is_some());
    assert!(String::from_utf8(turtle).unwrap().contains(&chunk.id));
    assert!(!outputs.source_triples().is_empty() && !outputs.note_triples().is_empty());

    let Document { format, parser, metadata, pages, blocks, warnings } =
        outputs.document().unwrap();
    let document = Document { format, parser, metadata, pages, blocks, warnings };
    let stored: Result<Document, Failure> =
        Document::from_protobuf(&document.clone().into_protobuf());
    assert_eq!(stored.unwrap(), document);
    assert!(document.blocks.len() == 2 && document.page(1).is_none());
    assert!(Document::new(Format::Text, "own").blocks.is_empty());

    let recut = engine.recut(&note, outputs.content_hash.clone(), outputs.parsed_form.clone());
    assert_eq!(recut.unwrap().chunks, outputs.chunks);
    let Recipe { reading, cutting, .. } = engine.recipe().unwrap();
    assert!(reading != Recipe::default().reading && !cutting.is_empty());

    let shelf = Shelf::default();
    let librarian: &dyn Librarian = &shelf;
    assert_eq!(ready(librarian.add_source(&note, outputs.mime)), Ok(()));
    assert_eq!(ready(librarian.commit(&outputs)), Ok(()));
    assert_eq!(*shelf.0.lock().unwrap(), ["lease.md", "Section 1", "Chunk 1"]);
    match ready(librarian.fetch("urn:none")).unwrap_err() {
        LibrarianError::NotFound(id) => assert_eq!(id, "urn:none"),
        LibrarianError::Refused(why) | LibrarianError::Unavailable(why) => panic!("{why}"),
    }
}

fn a_pdf(engine: &Engine) {
    let pdf = source("lease.pdf", PDF);
    let outputs = engine.convert(&pdf).unwrap();
    assert_eq!((outputs.text.as_str(), outputs.page_count), ("The rent is due soon.\n", 1));
    let PageBox { page, left, top, right, bottom } = outputs.chunks[0].boxes[0];
    assert!(page == 1 && left < right && top < 300.0 && 300.0 < bottom);
    assert_eq!(PageBox { page, left, top, right, bottom }, outputs.chunks[0].boxes[0]);
    let pictures: Vec<Option<Bytes>> = engine.draw_pages(&pdf);
    assert!(pictures[0].as_ref().unwrap().starts_with(b"\x89PNG"));
    assert_eq!((engine.mode(), engine.take_worker_deaths()), (ChunkingMode::Hybrid, 0));
    assert!(engine.settings().pdfium.is_file() && engine.settings().tokenizer.is_file());
}

fn a_sheet(engine: &Engine) {
    let outputs = engine.convert(&source("rents.csv", "Room,Rent\nStudio,3100\n")).unwrap();
    let DataTable { id, parent_id, index, json, .. } = &outputs.data_tables[0];
    assert!(id != parent_id && *index == 1 && json.contains("3100"));
    for entity in outputs.entities() {
        let id = match entity {
            Entity::Page(page) => &page.id,
            Entity::Chunk(chunk) => &chunk.id,
            Entity::Table(table) => &table.id,
            Entity::Image(Image { id, parent_id, page, mime, data, description, .. }) => {
                panic!("{id} {parent_id} {page:?} {mime} {data:?} {description}")
            }
        };
        assert_eq!(entity.id(), id);
        assert!(!entity.document_type().is_empty() && !entity.content().is_empty());
        assert!(entity.mime().contains('/') && !outputs.triples(&entity, None).is_empty());
    }
}

fn refusals(engine: &Engine) {
    let Failure { cause, message } =
        engine.convert(&source("long.txt", &"word ".repeat(300_000))).unwrap_err();
    assert!(cause == Cause::Limit && message.contains("1 MB"), "{message}");
    let failure: Failure = engine.convert(&source("cut.pdf", "%PDF-1.7\n")).unwrap_err();
    assert_eq!(failure.cause, Failure::corrupt("cut short").cause);
    let error: Box<dyn std::error::Error> = Box::new(Failure { cause, message: "no".to_owned() });
    assert_eq!(error.to_string(), Failure::new(cause, "no").message);
}

fn plain_values() {
    let is_the_documents_fault = match Failure::encrypted().cause {
        Cause::Corrupt | Cause::Encrypted | Cause::Empty | Cause::UnknownFormat => true,
        Cause::Limit | Cause::Crash | Cause::Timeout | Cause::OutOfMemory => false,
        Cause::Unavailable => false,
    };
    assert!(is_the_documents_fault && Cause::OutOfMemory.as_str() == "out-of-memory");

    for format in Format::ALL {
        let (is_drawn, is_workbook) = match format {
            Format::Pdf | Format::Png | Format::Jpeg | Format::Webp | Format::Tiff => (true, false),
            Format::Xlsx | Format::Xlsb | Format::Xls | Format::Ods => (false, true),
            Format::Docx | Format::Doc | Format::Odt | Format::Rtf | Format::Epub => (false, false),
            Format::Pptx | Format::Ppt | Format::Odp | Format::Csv | Format::Tsv => (false, false),
            Format::Html | Format::Rst | Format::Eml => (false, false),
            Format::Markdown | Format::Text => (false, false),
        };
        assert_eq!((format.is_drawn(), format.is_workbook()), (is_drawn, is_workbook));
        assert_eq!(format.is_image(), is_drawn && *format != Format::Pdf);
        assert_eq!(Format::named(format.name()), Some(*format));
    }

    let warning = Warning { kind: WarningKind::Damaged, page: Some(2), detail: "torn".to_owned() };
    assert_eq!(warning, Warning::new(WarningKind::Damaged, "torn").on_page(2));
    let is_loss = match warning.kind {
        WarningKind::NoText | WarningKind::SkippedContent | WarningKind::Damaged => true,
        WarningKind::DoubtfulText | WarningKind::PlainText | WarningKind::ModelFailed => false,
    };
    assert!(is_loss && warning.located() == "page 2: torn" && warning.kind.as_str() == "damaged");

    let limits = Limits::DEFAULT;
    for limit in [Limit::FileBytes, Limit::Depth, Limit::Cells, Limit::Pixels] {
        let setting = match limit {
            Limit::FileBytes => limits.file_megabytes * 1_000_000,
            Limit::InflatedBytes => limits.inflated_megabytes * 1_000_000,
            Limit::Depth => limits.depth,
            Limit::AttachmentDepth => limits.attachment_depth,
            Limit::Cells => limits.cells,
            Limit::Pages => limits.pages,
            Limit::Pixels => limits.megapixels * 1_000_000,
        };
        let past: Result<(), Failure> = Limits::default().check(limit, setting + 1);
        assert!(limits.most(limit) == setting && past.is_err());
    }

    let Reading { ocr, table_model, mut tools } = Reading::default();
    match ocr {
        Ocr::Auto => {}
        Ocr::Off | Ocr::Pictures | Ocr::Force => panic!("{ocr:?}"),
    }
    match table_model {
        TableModel::Off => assert!(!Reading::default().uses_models()),
        TableModel::Auto | TableModel::Always => panic!("{table_model:?}"),
    }
    match (Furniture::default(), Spreadsheets::default()) {
        (Furniture::Drop, Spreadsheets::Tables) => {}
        (Furniture::Keep, _) | (_, Spreadsheets::Prose) => panic!("a default has changed"),
    }
    for mode in [ChunkingMode::Page, ChunkingMode::Hybrid] {
        let Wanted { pages, chunks, pictures, parsed_form } = mode.wanted();
        match mode {
            ChunkingMode::Page => assert!(pages && !chunks && pictures && parsed_form),
            ChunkingMode::Hybrid => assert!(pages && chunks && pictures && parsed_form),
        }
    }

    let nowhere = PathBuf::from("/nonexistent");
    for path in [&mut tools.tessdata, &mut tools.dictionaries, &mut tools.runtime] {
        path.clone_from(&nowhere);
    }
    tools.table_detection.clone_from(&nowhere);
    tools.table_structure.clone_from(&nowhere);
    tools.layout_model = Some(nowhere);
    let english = ["eng".to_owned()];
    let checked: Result<(), Failure> = tools.check_languages(&english);
    assert_eq!(checked.unwrap_err().cause, Cause::Unavailable);
    assert_eq!(tools.missing_dictionaries(&english).len(), 1);
    let names: [Result<String, Failure>; 3] =
        [tools.recogniser_name(&english), tools.table_model_name(), tools.layout_model_name()];
    assert!(names.iter().all(Result::is_err));

    assert_eq!((Budget::MIN_TOKENS, SOURCE_GRAPH), (16, "urn:graph:source"));
    assert_eq!(Budget::new(Budget::MAX_TOKENS).max_tokens, 32_768);
}

/// Notes the names of what it is given.
#[derive(Default)]
struct Shelf(Mutex<Vec<String>>);

#[async_trait::async_trait]
impl Librarian for Shelf {
    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError> {
        Err(LibrarianError::NotFound(id.to_owned()))
    }

    async fn add_source(&self, source: &Source, _mime: &str) -> Result<(), LibrarianError> {
        self.0.lock().unwrap().push(source.name.clone());
        Ok(())
    }

    async fn commit(&self, outputs: &Outputs) -> Result<(), LibrarianError> {
        self.0.lock().unwrap().extend(outputs.entities().iter().map(Entity::label));
        Ok(())
    }
}

fn ready<T>(future: impl Future<Output = T>) -> T {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the shelf never waits"),
    }
}
