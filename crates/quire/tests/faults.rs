//! Law 5: a crash, a hang or a runaway allocation costs one page or one document, and says so.
//!
//! The workers are this same program, running the real worker with a fault before a chosen job.

#[allow(dead_code, reason = "shared with the product tests, which use the rest")]
#[path = "product/pdf_builder.rs"]
mod pdf_builder;
#[allow(dead_code, reason = "shared with the product tests, which use the rest")]
#[path = "product/support.rs"]
mod support;

use std::time::Duration;

use libtest_mimic::{Arguments, Trial};
use pdf_builder::{Page, pdf};
use quire_engine::{Cause, ChunkingMode, Engine, Settings, Source, WarningKind, WorkerSettings};
use quire_worker::protocol::{Effort, Job};

/// Each fault, its cause, and what the message about it must hold.
const FAULTS: [(&str, Cause, &str); 3] = [
    ("crash", Cause::Crash, "(SIGABRT)), in each of 3 tries"),
    ("hang", Cause::Timeout, "--stall-seconds"),
    ("allocate", Cause::OutOfMemory, "--worker-memory-mb"),
];

fn main() {
    if let [_, worker, fault, when] = &std::env::args().collect::<Vec<_>>()[..]
        && worker == "faulty-worker"
    {
        return quire_worker::serve_with(|job| {
            if is_due(job, when) {
                commit(fault)
            }
        })
        .unwrap();
    }
    let mut trials = Vec::new();
    let mut add = |name: String, test: Box<dyn FnOnce() + Send>| {
        trials.push(Trial::test(name, || {
            test();
            Ok(())
        }));
    };
    for (fault, cause, message) in FAULTS {
        add(
            format!("a_{fault}_on_a_page_gives_its_plain_text"),
            Box::new(move || page_is_read_as_plain_text(fault, message)),
        );
        add(
            format!("a_{fault}_in_a_document_costs_only_that_one"),
            Box::new(move || document_fails_alone(fault, cause, message)),
        );
    }
    add("a_page_that_cannot_be_read_at_all_is_named".into(), Box::new(page_is_left_out));
    add("a_crash_in_a_model_leaves_the_page_to_geometry".into(), Box::new(model_crashes));
    add("a_worker_killed_once_costs_nothing".into(), Box::new(worker_is_killed_once));
    add("workers_can_open_no_socket".into(), Box::new(workers_can_open_no_socket));
    add("workers_inherit_no_variables".into(), Box::new(workers_inherit_no_variables));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn is_due(job: &Job, when: &str) -> bool {
    match job {
        // Whoever removes the file is the only one to fail.
        Job::Page { index: 1, .. } if when.starts_with('/') => std::fs::remove_file(when).is_ok(),
        Job::Open { .. } if when == "socket" => std::net::UdpSocket::bind("127.0.0.1:0").is_ok(),
        Job::Page { index: 1, effort } => match effort {
            Effort::Full => matches!(when, "any-reading" | "layout" | "model"),
            Effort::WithoutModels | Effort::Plain => when == "any-reading",
        },
        Job::Open { hints, .. } => hints.name == when || std::env::var_os(when).is_some(),
        _ => false,
    }
}

fn commit(fault: &str) -> ! {
    let _held = match fault {
        "crash" => std::process::abort(),
        "allocate" => std::hint::black_box(vec![1u8; 300_000_000]),
        _ => Vec::new(),
    };
    loop {
        std::thread::park();
    }
}

fn engine(fault: &str, when: &str) -> Engine {
    Engine::new(settings(fault, when))
}

fn settings(fault: &str, when: &str) -> Settings {
    let mut workers = WorkerSettings::new(
        std::env::current_exe().unwrap(),
        ["faulty-worker", fault, when].map(Into::into).into(),
    );
    workers.memory_megabytes = 200;
    if fault == "hang" {
        workers.stall = Duration::from_secs(3);
    }
    Settings::new(
        ChunkingMode::Page,
        support::asset("pdfium-8149/libpdfium.so"),
        Default::default(),
        workers,
    )
}

fn three_pages(name: &str) -> Source {
    let pages = ["The first page.", "The second page.", "The third page."]
        .map(|words| Page::default().text(70.0, 200.0, 'R', 11.0, words));
    Source { name: name.into(), bytes: pdf(&pages).into(), ..Source::default() }
}

fn page_is_read_as_plain_text(fault: &str, message: &str) {
    let outputs = engine(fault, "layout").convert(&three_pages("a.pdf")).unwrap();
    assert_eq!(outputs.text, "The first page.\n\nThe second page.\n\nThe third page.\n");
    let parsers: Vec<_> = outputs.pages.iter().map(|page| page.parser.as_str()).collect();
    assert_eq!(parsers, ["pdfium+layout", "pdfium+plain", "pdfium+layout"]);
    let [warning] = &outputs.warnings[..] else { panic!("{:?}", outputs.warnings) };
    assert!(
        warning.kind == WarningKind::PlainText
            && warning.page == Some(2)
            && warning.detail.contains(message),
        "{warning}"
    );
}

fn worker_is_killed_once() {
    let token = tempfile::NamedTempFile::new().unwrap();
    let engine = engine("crash", token.path().to_str().unwrap());
    let outputs = engine.convert(&three_pages("a.pdf")).unwrap();
    assert!(outputs.warnings.is_empty() && outputs.pages[1].parser == "pdfium+layout");
    assert_eq!(engine.take_worker_deaths(), 1);
}

/// The worker would crash if it could do what this process can.
fn workers_can_open_no_socket() {
    std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    engine("crash", "socket").convert(&three_pages("a.pdf")).unwrap();
}

fn model_crashes() {
    let mut settings = settings("crash", "model");
    settings.reading.table_model = quire_engine::TableModel::Auto;
    let outputs = Engine::new(settings).convert(&three_pages("a.pdf")).unwrap();
    assert_eq!(outputs.pages[1].parser, "pdfium+layout+fallback");
    assert_eq!(outputs.warnings[0].kind, WarningKind::ModelFailed);
}

fn page_is_left_out() {
    let outputs = engine("crash", "any-reading").convert(&three_pages("a.pdf")).unwrap();
    assert_eq!(outputs.text, "The first page.\n\nThe third page.\n");
    assert_eq!(
        (outputs.warnings[0].kind, outputs.warnings[0].page),
        (WarningKind::SkippedContent, Some(2))
    );
}

fn document_fails_alone(fault: &str, cause: Cause, message: &str) {
    let engine = engine(fault, "bad.pdf");
    let failure = engine.convert(&three_pages("bad.pdf")).unwrap_err();
    assert!(failure.cause == cause && failure.message.contains(message), "{failure:?}");
    assert_eq!(engine.convert(&three_pages("good.pdf")).unwrap().pages.len(), 3);
}

/// The worker would crash if it saw the variable, as it does for one that the pool sets itself.
fn workers_inherit_no_variables() {
    assert!(std::env::var_os("PATH").is_some());
    assert!(engine("crash", "PATH").convert(&three_pages("a.pdf")).is_ok());
    assert!(engine("crash", "OMP_THREAD_LIMIT").convert(&three_pages("a.pdf")).is_err());
}
