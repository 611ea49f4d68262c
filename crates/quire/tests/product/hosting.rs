//! The engine inside another program: options for each document, control, and the memory budget.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use quire_engine::{Cause, ChunkingMode, Control, Engine, Furniture, Hint, Ocr, Options, Source};

use crate::pdf_builder::{Page, pdf};
use crate::support::{QUIRE, asset, configuration, convert, root};

fn source(name: &str, bytes: Vec<u8>) -> Source {
    Source { id: name.into(), name: name.into(), bytes: bytes.into(), ..Source::default() }
}

fn book(pages: usize) -> Source {
    let page = |number| {
        let line = format!("The keeper lit the lamp and wrote entry {number} in the log.\n");
        Page::default().text(70.0, 200.0, 'R', 11.0, &line.repeat(12))
    };
    source("book.pdf", pdf(&(1..=pages).map(page).collect::<Vec<_>>()))
}

fn note(bytes: usize) -> Source {
    let sentence = "The tide turned at noon.\n\n";
    source("note.txt", sentence.repeat(bytes / sentence.len()).into_bytes())
}

fn chunk_lines(engine: &Engine, source: &Source, options: &Options) -> Vec<u8> {
    let mut lines = Vec::new();
    let conversion = engine.run(source, options, &Control::default()).unwrap();
    conversion.write_chunks(&mut lines, None).unwrap();
    lines
}

#[test]
fn one_pool_serves_two_sets_of_options_at_once() {
    let report = Source::from_file(root().join("tests/samples/harbour-report.pdf")).unwrap();
    let usual = Options::new(ChunkingMode::Hybrid);
    let mut other = usual.clone();
    other.chunk_max_tokens = Some(64);
    other.furniture = Furniture::Keep;
    other.ocr = Ocr::Off;
    other.pages = Some("2".parse().unwrap());
    let alone = |options| chunk_lines(&Engine::start(configuration(1)), &report, options);
    let expected = [&usual, &other].map(|options| (options, alone(options)));
    assert_ne!(expected[0].1, expected[1].1);

    for workers in [1, 2] {
        let engine = Engine::start(configuration(workers));
        std::thread::scope(|scope| {
            for (options, lines) in &expected {
                scope.spawn(|| {
                    for _ in 0..4 {
                        assert!(chunk_lines(&engine, &report, options) == *lines);
                    }
                });
            }
        });
    }
}

#[test]
fn a_cancelled_scan_stops_and_leaves_its_workers_to_the_next_document() {
    let engine = Engine::start(configuration(2));
    let options = Options { ocr: Ocr::Force, ..Options::default() };
    let pages_read = Arc::new(Mutex::new(0));
    let heard = Arc::clone(&pages_read);
    let canceller = Control::default();
    let control = canceller.clone().on_progress(move |progress| {
        *heard.lock().unwrap() = progress.pages_read;
        if progress.pages_read > 0 {
            canceller.cancel();
        }
    });
    let error = engine.run(&book(300), &options, &control).unwrap_err();
    assert!(error.is_cancelled(), "{error}");
    // The other worker may have ended its page at the same moment.
    assert!(*pages_read.lock().unwrap() <= 2);
    assert_eq!(engine.take_worker_deaths(), 0);

    let next = engine.run(&book(2), &Options::default(), &Control::default()).unwrap();
    assert_eq!(next.pages().len(), 2);
}

#[test]
fn a_passed_deadline_is_a_timeout() {
    let control = Control::default().with_deadline(Instant::now());
    let outcome = Engine::start(configuration(1)).run(&book(2), &Options::default(), &control);
    assert_eq!(outcome.unwrap_err().cause, Cause::Timeout);
}

#[test]
fn progress_counts_the_pages_that_were_asked_for() {
    let steps = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&steps);
    let control = Control::default().on_progress(move |progress| {
        heard.lock().unwrap().push((progress.pages_read, progress.pages));
    });
    let options = Options { pages: Some("3-5".parse().unwrap()), ..Options::default() };
    Engine::start(configuration(2)).run(&book(9), &options, &control).unwrap();
    assert_eq!(*steps.lock().unwrap(), [(0, 3), (1, 3), (2, 3), (3, 3)]);
}

#[test]
fn a_document_that_can_never_fit_is_refused_and_those_that_can_take_turns() {
    let mut configuration = configuration(2);
    configuration.memory_budget_megabytes = 1;
    let engine = Engine::start(configuration);
    let run = |bytes| engine.run(&note(bytes), &Options::default(), &Control::default());
    // The first is too large itself, and the second only with its outputs.
    for bytes in [900_000, 400_000] {
        let error = run(bytes).unwrap_err();
        assert_eq!((error.cause, error.hint), (Cause::Limit, Some(Hint::RaiseMemoryBudget)));
    }
    std::thread::scope(|scope| {
        for bytes in [150_000, 100_000, 150_000, 20_000, 1_000] {
            scope.spawn(move || {
                assert_eq!(run(bytes).unwrap().text().len() + 1, note(bytes).bytes.len())
            });
        }
    });
}

#[test]
fn the_documented_example_prints_what_the_command_does() {
    let read = |file| std::fs::read_to_string(root().join(file)).unwrap();
    assert!(read("docs/library.md").contains(&read("crates/quire-engine/examples/convert.rs")));

    let data = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(asset(""), data.path().join("quire")).unwrap();
    let example = Path::new(QUIRE).with_file_name("examples").join("convert");
    let output = Command::new(example)
        .current_dir(root())
        .env("XDG_DATA_HOME", data.path())
        .output()
        .expect("`cargo test --workspace` builds the example");
    let report = std::fs::read(root().join("tests/samples/harbour-report.pdf")).unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), convert(&report, &[]));
}
