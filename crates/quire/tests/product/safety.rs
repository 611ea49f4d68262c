//! Quire destroys only what it made, and only once its replacement is in.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::archive::{Archive, HYBRID, sample};
use crate::support::{command, quire, run, text, tree};

fn plant(store: &Path, name: &str) -> PathBuf {
    let path = store.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, "Mine.").unwrap();
    path
}

#[test]
fn no_store_is_started_where_its_names_are_taken() {
    for name in ["writing/novel.txt", "documents/2024/lease.pdf", "writing", "quire-ids.txt"] {
        let archive = Archive::with(&[("a.txt", b"Words.")]);
        plant(&archive.store, name);
        let before = tree(&archive.store);
        let refused = archive.ingest(&[]);
        assert!(
            refused.code == Some(1) && refused.err.contains("is not Quire's"),
            "{}",
            refused.err
        );
        assert_eq!(tree(&archive.store), before);
    }
}

#[test]
fn the_users_files_in_a_store_outlive_every_command() {
    let archive = Archive::with(&[("a.txt", b"Words.")]);
    let beside = plant(&archive.store, "notes.txt");
    archive.ingest(&[]);
    let document = archive.files_with(b"\"paths\"")[0].with_file_name("mine.txt");
    let names =
        ["writing/novel.txt", "documents/novel.txt/a", "quire-store.json#old", text(&document)];
    let planted = names.map(|name| plant(&archive.store, name));
    archive.write("a.txt", "Other words.");
    assert_eq!(archive.ingest(&["--prune", "--verify", "--languages", "pol"]).code, Some(0));
    assert_eq!(archive.run(&["remove", &archive.file("a.txt")]).code, Some(0));
    assert_eq!(archive.run(&["status"]).code, Some(0));
    assert!(beside.exists() && planted.iter().all(|path| path.exists()));
}

#[test]
fn the_last_good_version_stays_until_a_new_one_is_read() {
    let report = sample("samples/harbour-report.pdf");
    let archive = Archive::with(&[("a.pdf", &report), ("b.txt", b"Good words.")]);
    archive.ingest(&[]);
    let good = archive.pages();
    for (pdf, note) in [(&report[..40], ""), (&b""[..], " \n"), (&report[..50], "\n")] {
        archive.write("a.pdf", pdf);
        archive.write("b.txt", note);
        let ingest = archive.ingest(&["--prune"]);
        assert!(
            ingest.code == Some(1) && ingest.err.contains("last good version"),
            "{}",
            ingest.err
        );
        assert_eq!(archive.pages(), good);
        assert_eq!(archive.files_with(&report).len(), 1);
        assert!(archive.findings().ends_with(&["outdated file-changed"; 2].map(String::from)));
    }
    assert_eq!(archive.ingest(&["--prune"]).out.lines().count(), 1);

    // The damaged file is moved, and its good version still stands in for it.
    fs::rename(archive.file("a.pdf"), archive.file("moved.pdf")).unwrap();
    archive.write("b.txt", "Good words.");
    archive.expect(&["--prune"], "read: 0,");
    let mut moved: Vec<_> =
        good.iter().map(|page| page.replacen("a.pdf", "moved.pdf", 1)).collect();
    moved.sort();
    assert_eq!(archive.pages(), moved);

    archive.write("moved.pdf", sample("cases/pdf-two-columns.pdf"));
    assert_eq!(archive.ingest(&["--prune"]).code, Some(0));
    assert!(archive.findings().is_empty() && archive.files_with(&report).is_empty());
}

#[test]
fn a_store_remembers_its_settings_until_others_are_given() {
    let archive = Archive::with(&[("a.md", "Some words. ".repeat(200).as_bytes())]);
    archive.ingest(&[HYBRID[0], HYBRID[1], "--chunk-max-tokens", "64", "--doc-type=-odd, type"]);
    let chunks = archive.ask(&["export"]);
    archive.expect(&[], "cut again: 0, unchanged: 1");
    assert!(chunks.len() > 5 && archive.ask(&["export"]) == chunks);

    let mut ingest = command(&["ingest", text(&archive.files), "--store", text(&archive.store)]);
    let told = run(ingest.env("QUIRE_CHUNK_MAX_TOKENS", "128"), b"").err;
    assert!(
        told.contains("0 documents will be read again and 1 cut again: chunk-max-tokens 64 -> 128"),
        "{told}"
    );
    archive.expect(&[], "cut again: 0, unchanged: 1");
    archive.expect(&["--ocr", "off"], "read: 0, cut again: 0, unchanged: 1");
    assert!(archive.ingest(&["--furniture", "keep"]).err.contains("furniture drop -> keep"));
    assert_eq!(archive.ask(&["export"])[0]["doc_type"], chunks[0]["doc_type"]);

    archive.ingest(&["--reset-settings"]);
    assert!(archive.ask(&["export"]).is_empty());
}

#[test]
fn damage_costs_one_document_and_ingest_mends_it() {
    type Harm = fn(&Path);
    let remove: Harm = |path| fs::remove_file(path).unwrap();
    let cut: Harm = |path| fs::write(path, &fs::read(path).unwrap()[..9]).unwrap();
    let harms = [
        ("manifest.json", cut),
        ("manifest.json", remove),
        ("chunks.jsonl", remove),
        ("chunks.jsonl", cut),
    ];
    for (part, harm) in harms {
        for has_file in [true, false] {
            let archive = Archive::with(&[("a.txt", b"Alpha."), ("b.txt", b"Beta.")]);
            archive.ingest(&HYBRID);
            let whole = archive.pages();
            harm(archive.files_with(b"a.txt").iter().find(|path| path.ends_with(part)).unwrap());

            assert_eq!(archive.run(&["status"]).code, Some(1));
            assert_eq!(archive.findings(), ["damaged damaged"]);
            let export = archive.run(&["export"]);
            assert!(export.code == Some(1) && export.err.contains("damaged"), "{}", export.err);
            assert!(export.out.contains("Beta.") && export.out.lines().count() == 1);

            if !has_file {
                fs::remove_file(archive.file("a.txt")).unwrap();
            }
            let repair = archive.ingest(&[]);
            assert!(repair.code == Some(0) && repair.err.contains("repaired"), "{}", repair.err);
            assert_eq!(archive.pages(), whole);
            assert_eq!(archive.ask(&["export"]).len(), 2);
            assert_eq!(archive.run(&["ingest", "--verify"]).err, "");
        }
    }
}

#[test]
fn verifying_finds_one_changed_byte_in_any_stored_file() {
    let archive = Archive::with(&[("a.pdf", &sample("samples/harbour-report.pdf"))]);
    archive.ingest(&[HYBRID[0], HYBRID[1], "--ocr", "off"]);
    let whole = tree(&archive.store);
    let parts = whole.iter().filter(|(path, _)| path.starts_with("documents"));
    let parts: Vec<_> = parts.filter(|(path, _)| !path.ends_with("manifest.json")).collect();
    assert!(parts.len() >= 7);
    for (path, content) in parts {
        let mut changed = content.clone();
        changed[content.len() / 2] ^= 1;
        fs::write(archive.store.join(path), changed).unwrap();
        let repair = archive.ingest(&["--verify"]);
        assert!(repair.err.contains("repaired"), "{}: {}", path.display(), repair.err);
        assert!(tree(&archive.store) == whole, "{}", path.display());
    }
}

#[test]
fn a_changed_figure_in_the_store_is_neither_exported_nor_cut_into_new_chunks() {
    let archive = Archive::with(&[("a.txt", b"The fee is 1000 PLN.")]);
    archive.ingest(&HYBRID);
    let falsify = |part: &str| {
        let file =
            archive.files_with(b"1000 PLN").into_iter().find(|path| path.ends_with(part)).unwrap();
        let mut content = fs::read(&file).unwrap();
        let at = content.windows(8).position(|window| window == b"1000 PLN").unwrap();
        content[at] = b'9';
        fs::write(file, content).unwrap();
    };
    falsify("document.pb");
    let recut = archive.ingest(&["--chunk-max-tokens", "64"]);
    assert_eq!(archive.pages(), ["a.txt: The fee is 1000 PLN."]);
    assert!(recut.code == Some(0) && recut.err.contains("repaired"), "{}", recut.err);
    assert!(archive.files_with(b"9000 PLN").is_empty());

    for (part, command) in [("chunks.jsonl", &["export"][..]), ("text.md", &["locate", "9000 PLN"])]
    {
        falsify(part);
        let run = archive.run(command);
        assert!(run.out.is_empty() && run.err.contains("has been changed"), "{}", run.err);
    }
}

#[test]
fn a_damaged_source_is_never_read_in_place_of_its_file() {
    let archive = Archive::with(&[("a.txt", b"Rent: 900.")]);
    archive.ingest(&[]);
    let is_source = |path: &&PathBuf| text(path).contains("/source-");
    fs::write(archive.files_with(b"900").iter().find(is_source).unwrap(), "Rent: 100.").unwrap();
    let verified = archive.run(&["ingest", "--verify"]);
    assert!(
        verified.code == Some(1) && verified.err.contains("ingest its file"),
        "{}",
        verified.err
    );
    assert_eq!(archive.pages(), ["a.txt: Rent: 900."]);
}

#[test]
fn what_a_limit_has_cost_is_listed_and_read_once_the_limit_is_raised() {
    let mail = |body: &str| format!("From: a@example.org\nContent-Type: message/rfc822\n\n{body}");
    let nested = mail(&mail("From: b@example.org\nSubject: Deep\n\nThe rent is 900."));
    let archive = Archive::with(&[("a.eml", nested.as_bytes())]);
    let low = ["--max-attachment-depth", "1"];
    archive.ingest(&low);
    assert_eq!(archive.findings(), ["incomplete limit"]);
    archive.expect(&[low[0], low[1], HYBRID[0], HYBRID[1]], "read: 0, cut again: 1");
    archive.expect(&low, "read: 0,");
    archive.expect(&[], "read: 1,");
    assert!(archive.findings().is_empty() && archive.pages().concat().contains("The rent is 900."));
}

#[test]
fn a_name_that_is_not_utf_8_is_neither_gone_nor_another_file() {
    let archive = Archive::with(&[("other/c.txt", b"Third.")]);
    let file = |name: &[u8]| archive.files.join(OsStr::from_bytes(name));
    fs::write(file(b"\xbf\xf3\xb3w.txt"), "First.").unwrap();
    fs::write(file(b"\xbf\xf3\xb3\xe6.txt"), "Second.").unwrap();
    archive.expect(&[], "read: 3,");
    assert!(archive.findings().is_empty());
    archive.expect(&["--prune", "--exclude", "*.txt"], "removed: 0");
    fs::remove_file(file(b"\xbf\xf3\xb3w.txt")).unwrap();
    archive.expect(&["--prune"], "removed: 1");
}

#[test]
fn the_summary_counts_the_whole_store() {
    let archive = Archive::with(&[("a.txt", b"First."), ("b.txt", b"Second.")]);
    archive.ingest(&[]);
    let one = quire(&["ingest", &archive.file("a.txt"), "--store", text(&archive.store)]);
    assert!(one.out.starts_with("2 documents") && one.out.contains("unchanged: 1"), "{}", one.out);
}

#[test]
fn machines_with_the_same_path_keep_each_others_documents() {
    let archive = Archive::with(&[("a.txt", b"North."), ("b.txt", b"Only north.")]);
    archive.ingest(&["--machine", "north"]);
    archive.write("a.txt", "South.");
    fs::remove_file(archive.file("b.txt")).unwrap();
    let south = archive.ingest(&["--machine", "south", "--prune"]);
    assert!(south.err.contains("--machine north"), "{}", south.err);
    archive.write("a.txt", "South again.");
    archive.ingest(&["--machine", "south", "--prune"]);
    assert_eq!(archive.pages(), ["a.txt: North.", "a.txt: South again.", "b.txt: Only north."]);
}
