//! `quire ingest`, run again and again.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{QUIRE, Run, quire, records, root, text, tree};

const HYBRID: [&str; 2] = ["--chunking-mode", "hybrid"];

struct Archive {
    _scratch: tempfile::TempDir,
    files: PathBuf,
    store: PathBuf,
}

impl Archive {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("in");
        let store = scratch.path().join("store");
        fs::create_dir(&folder).unwrap();
        for (name, content) in files {
            fs::write(folder.join(name), content).unwrap();
        }
        Self { _scratch: scratch, files: folder, store }
    }

    fn ingest(&self, flags: &[&str]) -> Run {
        quire(&[&["ingest", text(&self.files), "--store", text(&self.store)], flags].concat())
    }

    #[track_caller]
    fn expect(&self, flags: &[&str], summary: &str) {
        let run = self.ingest(flags);
        assert!(run.out.contains(summary), "{}{}", run.out, run.err);
    }

    fn ask(&self, command: &[&str]) -> Vec<Value> {
        records(&quire(&[command, &["--store", text(&self.store)]].concat()).out)
    }

    /// Each page's file name and text.
    fn pages(&self) -> Vec<String> {
        let shown = |page: &Value| {
            let name = page["source"].as_str().unwrap().rsplit('/').next().unwrap();
            format!("{name}: {}", page["text"].as_str().unwrap().trim())
        };
        let mut pages: Vec<_> = self.ask(&["export", "--to", "pages"]).iter().map(shown).collect();
        pages.sort();
        pages
    }

    fn start(&self, store: &str, tokens: &str) -> Child {
        let flags =
            ["--store", store, "--ocr", "off", "--chunk-max-tokens", tokens, "--workers", "1"];
        let mut command = Command::new(QUIRE);
        command.args(["ingest", text(&self.files)]).args(HYBRID).args(flags);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }
}

fn sample(name: &str) -> Vec<u8> {
    fs::read(root().join("tests").join(name)).unwrap()
}

#[test]
fn only_new_content_is_read() {
    let archive =
        Archive::with(&[("b.txt", b"First."), ("c.txt", b"Second."), ("d.txt", b"First.")]);
    let file = |name: &str| archive.files.join(name);
    archive.expect(&[], "read: 2, cut again: 0, unchanged: 0, removed: 0, duplicates: 1");
    let first = tree(&archive.store);
    archive.expect(&[], "read: 0, cut again: 0, unchanged: 2");
    assert_eq!(tree(&archive.store), first);
    assert_eq!(archive.pages(), ["b.txt: First.", "c.txt: Second."]);

    fs::rename(file("d.txt"), file("a.txt")).unwrap();
    archive.expect(&[], "read: 0, cut again: 1, unchanged: 1");
    assert_eq!(archive.pages(), ["a.txt: First.", "c.txt: Second."]);

    // The same size and date, so only the time of the change can tell.
    let date = file("a.txt").metadata().unwrap().modified().unwrap();
    for name in ["a.txt", "c.txt"] {
        fs::write(file(name), "Third.").unwrap();
        fs::File::open(file(name)).unwrap().set_modified(date).unwrap();
    }
    archive.expect(&[], "read: 1, cut again: 1, unchanged: 0, removed: 1");
    assert_eq!(archive.pages(), ["a.txt: Third.", "b.txt: First."]);

    fs::remove_file(file("b.txt")).unwrap();
    archive.expect(&[], "removed: 0");
    assert_eq!(archive.ask(&["status", "--json"])[0]["attention"][0]["cause"], "file-gone");
    archive.expect(&["--prune"], "removed: 1");
    assert_eq!(archive.pages(), ["a.txt: Third."]);
}

#[test]
fn pruning_one_folder_leaves_the_documents_of_another() {
    let archive = Archive::with(&[("a.txt", b"Ours.")]);
    let other = Archive::with(&[("b.txt", b"Theirs.")]);
    quire(&["ingest", text(&other.files), "--store", text(&archive.store)]);
    drop(other);
    archive.expect(&["--prune"], "removed: 0");
    assert_eq!(archive.pages(), ["a.txt: Ours.", "b.txt: Theirs."]);
}

#[test]
fn a_new_budget_cuts_a_scan_again_without_reading_it() {
    let archive = Archive::with(&[("scan.pdf", &sample("cases/pdf-scan-polish.pdf"))]);
    let with =
        |tokens| [&HYBRID[..], &["--languages", "pol", "--chunk-max-tokens", tokens]].concat();
    archive.expect(&with("512"), "chunks: 1,");
    // Were the scan read again, this misprint in its parsed form would be mended.
    let (path, mut parsed) =
        tree(&archive.store).into_iter().find(|(path, _)| path.ends_with("document.pb")).unwrap();
    let at = parsed.windows(6).position(|window| window == b"Klucze").unwrap();
    parsed[at] = b'X';
    fs::write(archive.store.join(path), parsed).unwrap();

    archive.expect(&with("48"), "read: 0, cut again: 1");
    assert!(archive.ask(&["export"]).len() > 2 && archive.pages()[0].contains("Xlucze"));
    archive.expect(&["--languages", "pol,eng"], "read: 1");
    assert!(archive.pages()[0].contains("Klucze"));
}

/// A store's files, less the lines and fields that hold the time of ingestion.
fn timeless(store: &std::path::Path) -> Vec<(PathBuf, String)> {
    let without_times = |content: &[u8]| {
        let content = String::from_utf8_lossy(content).into_owned();
        let mut pieces =
            content.split("ingested\":").flat_map(|piece| piece.split("startedAtTime"));
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |kept, piece| kept + piece.split_once("Z\"").unwrap().1)
    };
    tree(store).into_iter().map(|(path, content)| (path, without_times(&content))).collect()
}

fn mixed_archive() -> Archive {
    let archive = Archive::with(&[("torn.pdf", b"%PDF-1.7")]);
    for name in [
        "samples/harbour-report.pdf",
        "samples/umowa-najmu.docx",
        "samples/notatka.md",
        "cases/pptx-speaker-notes.pptx",
    ] {
        fs::write(archive.files.join(name.replace('/', "-")), sample(name)).unwrap();
    }
    for n in 0..120 {
        fs::write(
            archive.files.join(format!("{n}.md")),
            format!("# Note {n}\n\n{}", "Some words. ".repeat(40)),
        )
        .unwrap();
    }
    archive
}

#[test]
fn a_run_that_is_killed_twenty_times_ends_as_a_calm_one() {
    let archive = mixed_archive();
    let calm = archive.store.with_file_name("calm");
    archive.start(text(&calm), "64").wait().unwrap();

    let is_writing = || {
        fs::read_dir(archive.store.join("writing")).is_ok_and(|mut claims| claims.next().is_some())
    };
    let changed =
        || archive.store.join("writing").metadata().and_then(|facts| facts.modified()).ok();
    let mut seed = 7u64;
    let mut cut_short = 0;
    for round in 0..20 {
        // Two budgets in turn, so that outputs are replaced as well as added.
        let before = changed();
        let mut run = archive.start(text(&archive.store), ["48", "64"][round % 2]);
        let deadline = Instant::now() + Duration::from_secs(60);
        while changed() == before && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        std::thread::sleep(Duration::from_millis((seed >> 33) % 600));
        let deadline = Instant::now() + Duration::from_secs(5);
        while round % 4 > 0
            && !is_writing()
            && Instant::now() < deadline
            && run.try_wait().unwrap().is_none()
        {
            std::thread::yield_now();
        }
        run.kill().unwrap();
        run.wait().unwrap();
        cut_short += usize::from(is_writing());
        assert_eq!(quire(&["export", "--store", text(&archive.store)]).code, Some(0));
    }
    archive.start(text(&archive.store), "64").wait().unwrap();

    assert!(cut_short > 0);
    assert!(timeless(&archive.store) == timeless(&calm));
}

#[test]
fn two_writers_and_a_reader_share_a_store() {
    let archive = mixed_archive();
    let mut writers = ["48", "64"].map(|tokens| archive.start(text(&archive.store), tokens));
    while writers.iter_mut().any(|writer| writer.try_wait().unwrap().is_none()) {
        let read = quire(&["export", "--store", text(&archive.store)]);
        assert!(read.code == Some(0) || !read.err.contains("not found"), "{}", read.err);
    }
    assert_eq!(archive.pages().len(), 126);
    let calm = archive.store.with_file_name("calm");
    for store in [&calm, &archive.store] {
        archive.start(text(store), "64").wait().unwrap();
    }
    assert!(timeless(&archive.store) == timeless(&calm));
}

#[test]
fn status_gives_causes_and_failures_wait_to_be_retried() {
    let unspelt = "Najemca placi czynsz z gory i nie zalega z oplatami za prad oraz przez caly rok dba o czesci wspolne. ".repeat(3);
    let report = sample("samples/harbour-report.pdf");
    let archive = Archive::with(&[
        ("long.pdf", &report),
        ("blank.txt", b" \n"),
        ("plain.txt", unspelt.as_bytes()),
    ]);
    assert_eq!(archive.ingest(&["--max-pages", "1"]).code, Some(1));
    let status = archive.ask(&["status", "--json"]).remove(0);
    let found: Vec<_> = status["attention"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["state"], it["cause"]))
        .collect();
    assert_eq!(
        found,
        [r#""doubtful" "doubtful-text""#, r#""empty" "no-text""#, r#""failed" "limit""#]
    );
    assert!(
        quire(&["status", "--store", text(&archive.store)])
            .out
            .contains("raise it with --max-pages [limit]")
    );

    archive.expect(&[], "read: 0");
    archive.expect(&["--retry-failed"], "read: 1");
    let one = archive.files.join("plain.txt");
    quire(&["ingest", text(&one), "--store", text(&archive.store), HYBRID[0], HYBRID[1]]);
    let status = archive.ask(&["status", "--json"]).remove(0);
    assert_eq!([&status["failed"], &status["stale"]], [0, 2]);
}
