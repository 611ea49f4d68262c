//! `quire ingest`, run again and again.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::archive::{Archive, HYBRID, sample};
use crate::support::{command, quire, quire_with, text, tree};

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
    archive.expect(&with("48"), "read: 0, cut again: 1");
    assert!(archive.ask(&["export"]).len() > 2);
    archive.expect(&["--languages", "pol,eng"], "read: 1");
    assert!(archive.pages()[0].contains("Klucze"));
}

/// A store's files, less its id, the time of ingestion and the hashes that depend on that.
fn timeless(store: &std::path::Path) -> Vec<(PathBuf, String)> {
    let without_times = |content: &[u8]| {
        let mut content = String::from_utf8_lossy(content).into_owned();
        if let Ok(Value::Object(mut file)) = serde_json::from_str(&content) {
            if file.contains_key("format") {
                file.remove("id");
            }
            if let Some(Value::Object(seal)) =
                file.get_mut("edition").and_then(|one| one.get_mut("seal"))
            {
                seal.retain(|name, _| name == "part_bytes");
            }
            content = Value::Object(file).to_string();
        }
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
        assert!(read.code == Some(0) || !read.err.contains("damaged"), "{}", read.err);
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
    assert_eq!(archive.findings(), ["doubtful doubtful-text", "empty no-text", "failed limit"]);
    assert!(
        quire(&["status", "--store", text(&archive.store)])
            .out
            .contains("raise it with --max-pages [limit]")
    );

    let unchanged = archive.ingest(&["--max-pages", "1"]);
    assert_eq!((unchanged.code, unchanged.out.lines().count(), &*unchanged.err), (Some(1), 1, ""));
    assert!(unchanged.out.contains("read: 0") && unchanged.out.contains("failed: 1"));
    archive.expect(&["--max-pages", "1", "--retry-failed"], "read: 1");
    archive.expect(&[], "read: 1");
    let one = archive.files.join("plain.txt");
    quire(&["ingest", text(&one), "--store", text(&archive.store), HYBRID[0], HYBRID[1]]);
    let status = archive.ask(&["status", "--json"]).remove(0);
    assert_eq!([&status["failed"], &status["stale"]], [0, 2]);
}

#[test]
fn litter_and_exclusions_are_passed_over_and_exclusions_are_remembered() {
    let names = [
        "Thumbs.db",
        "a/DESKTOP.INI",
        "a/b/x.TMP",
        "a/old/y.txt",
        "b/a/old/kept.txt",
        "Drafts/z.txt",
    ];
    let archive = Archive::with(&names.map(|name| (name, name.as_bytes())));
    archive
        .expect(&["--exclude", "*.tmp", "--exclude", "a/old/", "--exclude", "drafts"], "read: 1,");
    archive.expect(&[], "read: 0,");
    assert_eq!(archive.pages(), ["kept.txt: b/a/old/kept.txt"]);
    archive.expect(&["--exclude", ""], "read: 3,");
}

#[test]
fn standard_input_takes_a_name_and_is_no_title_without_one() {
    let archive = Archive::with(&[]);
    let ingest = ["ingest", "-", "--store", text(&archive.store)];
    quire_with(&ingest, b"No name.");
    quire_with(&[&ingest[..], &["--name", "rents.tsv"]].concat(), b"room\trent\nstore\t900\n");
    let mut pages = archive.ask(&["export", "--to", "pages"]);
    pages.sort_by_key(|page| page["source"].to_string());
    let fields =
        |index: usize| ["source", "title", "doc_type"].map(|field| pages[index][field].clone());
    assert_eq!(fields(0), ["rents.tsv", "rents", "tsv"]);
    assert_eq!(fields(1)[..2], ["stdin", ""]);
}

#[test]
fn watching_follows_new_changed_and_removed_files() {
    let archive = Archive::with(&[]);
    let flags = ["--watch", "--watch-seconds", "1", "--prune", "--ocr", "off"];
    let ingest = ["ingest", text(&archive.files), "--store", text(&archive.store)];
    let mut watcher = command(&[&ingest[..], &flags].concat()).spawn().unwrap();
    let becomes = |expected: &[&str]| {
        let deadline = Instant::now() + Duration::from_secs(120);
        while archive.pages() != expected && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(200));
        }
        archive.pages() == expected
    };
    archive.write("a.txt", "First.");
    archive.write("b.txt", "Second.");
    let has_added = becomes(&["a.txt: First.", "b.txt: Second."]);
    archive.write("a.txt", "Third.");
    fs::remove_file(archive.file("b.txt")).unwrap();
    let has_followed = becomes(&["a.txt: Third."]);
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(has_added && has_followed);
}

#[test]
fn a_running_watch_follows_settings_that_were_given_after_it() {
    let archive = Archive::with(&[("a.txt", b"First.")]);
    let flags = ["--watch", "--watch-seconds", "1", "--exclude", "*.tmp", "--doc-type", "old"];
    let ingest = ["ingest", text(&archive.files), "--store", text(&archive.store)];
    let mut watcher = command(&[&ingest[..], &flags].concat()).spawn().unwrap();
    let mut summaries = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut next_run = || summaries.find(|line| line.contains("documents in")).unwrap();
    next_run();
    archive.ingest(&["--exclude", "private*", "--doc-type", "new"]);
    archive.write("private.txt", "A secret.");
    archive.write("b.tmp", "Second.");
    next_run();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    archive.expect(&[], "read: 0, cut again: 0");
    assert_eq!(archive.pages(), ["a.txt: First.", "b.tmp: Second."]);
    assert!(archive.ask(&["export", "--to", "pages"]).iter().all(|page| page["doc_type"] == "new"));
}

#[test]
fn a_refused_file_is_not_copied_into_the_store() {
    let video = [&b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom"[..], &[0; 5000], b"last frame"].concat();
    let archive = Archive::with(&[("film.mp4", &video), ("a.txt", b"First.")]);
    archive.ingest(&[]);
    fs::rename(archive.file("film.mp4"), archive.file("film.pdf.mp4")).unwrap();
    archive.expect(&["--verify"], "read: 0,");
    archive.expect(&["--retry-failed"], "read: 1,");
    assert_eq!(archive.findings(), ["failed unknown-format"]);
    assert!(archive.files_with(b"last frame").is_empty());
}

#[test]
fn links_that_lead_nowhere_are_passed_over_unless_they_are_named() {
    let archive = Archive::with(&[("deep/a.txt", b"First.")]);
    let links =
        [("gone.pdf", "absent.pdf"), ("self", "self"), ("deep/up", ".."), ("in", "deep/a.txt/b")];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, archive.file(link)).unwrap();
    }
    let run = archive.ingest(&[]);
    assert_eq!((run.code, &*run.err), (Some(0), ""));
    assert_eq!(archive.pages(), ["a.txt: First."]);
    assert_eq!(archive.run(&["ingest", &archive.file("gone.pdf")]).code, Some(1));
}

#[test]
fn convert_writes_the_pictures_that_a_store_would_hold() {
    let archive = Archive::with(&[("a/report.pdf", &sample("samples/harbour-report.pdf"))]);
    let out = archive.store.with_file_name("out");
    assert_eq!(
        quire(&["convert", text(&archive.files), "--out", text(&out), "--images"]).code,
        Some(0)
    );
    archive.ingest(&[]);
    let pictures = tree(&out.join("a/report.pdf.images"));
    assert!(!pictures.is_empty() && out.join("a/report.pdf.md").exists());
    for (name, content) in pictures {
        assert!(archive.files_with(&content).iter().any(|stored| stored.ends_with(&name)));
    }
}
