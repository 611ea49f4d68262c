//! A file has one version at a time, and a worse one never takes the place of a sound one.

use std::fs;
use std::io::Read;

use crate::archive::{Archive, HYBRID, sample, zip};
use crate::pdf_builder::{Page, pdf};
use crate::support::{command, records, text, tree};

const RTF: &[u8] = b"{\\rtf1\\ansi The rent is 900.\\par {\\b The deposit is 1800.}\\par}";
const TORN: &[u8] = b"PK\x03\x04cut short";

/// Eight pages, of which all but the first `sound` have zeros for their content.
fn report(sound: usize) -> Vec<u8> {
    let page = |n| Page::default().text(72.0, 100.0, 'R', 11.0, &format!("Item {n} costs {n}00."));
    let mut file = pdf(&Vec::from_iter((1..=8).map(page)));
    let find = |file: &[u8], word: &[u8], from| {
        from + file[from..].windows(word.len()).position(|window| window == word).unwrap()
    };
    let mut end = 0;
    for index in 0..8 {
        let start = find(&file, b"<</Length", end);
        end = find(&file, b"endstream", start);
        if index >= sound {
            file[start..end].fill(0);
        }
    }
    file
}

#[test]
fn a_reading_with_new_damage_waits_behind_the_sound_one() {
    let lease = sample("samples/umowa-najmu.docx");
    let case = zip(&[("note.txt", b"See the lease."), ("lease.docx", &lease)]);
    let kinds = [
        ("cut.rtf", RTF.to_vec(), RTF[..45].to_vec()),
        ("torn.zip", case.clone(), zip(&[("note.txt", b"Edited."), ("lease.docx", TORN)])),
        ("binary.zip", case.clone(), zip(&[("note.txt", b"Edited."), ("lease.docx", &[0; 99])])),
        ("renamed.zip", case, zip(&[("note.txt", b"Edited."), ("lease~1.docx", TORN)])),
        ("zeroed.pdf", report(8), report(1)),
    ];
    for (name, sound, damaged) in kinds {
        let archive = Archive::with(&[(name, &sound)]);
        assert_eq!(archive.ingest(&[]).code, Some(0));
        let good = archive.pages();
        archive.write(name, damaged);
        let run = archive.ingest(&["--prune"]);
        assert_eq!(archive.pages(), good, "{name}");
        assert!(run.code == Some(1) && run.err.contains("last good version"), "{}", run.err);
        assert_eq!(archive.ingest(&["--prune"]).code, Some(1));
        assert_eq!(archive.files_with(&sound).len(), 1);
        assert!(archive.findings().contains(&"outdated file-changed".to_owned()));

        // Its owner may take the damaged file after all.
        archive.run(&["remove", &archive.file(name)]);
        archive.ingest(&[]);
        archive.assert_fresh(&[]);
    }
}

#[test]
fn a_file_that_has_lost_nothing_more_is_replaced() {
    let film = &[1, 2, 3, 0, 200, 7][..];
    let archive = Archive::with(&[("a.zip", &zip(&[("note.txt", b"One."), ("b.txt", b"Old.")]))]);
    archive.ingest(&[]);
    let versions = [
        zip(&[("note.txt", b"Two."), ("film.bin", film)]),
        zip(&[("note.txt", b"Three."), ("film.bin", film), ("new.docx", TORN)]),
        zip(&[("note.txt", b"Four."), ("new.docx", TORN)]),
    ];
    for version in versions {
        archive.write("a.zip", version);
        archive.ingest(&[]);
        archive.assert_fresh(&[]);
    }
}

#[test]
fn the_last_good_version_follows_the_budget_and_no_other_empty_file() {
    let long = "Some words. ".repeat(100);
    let archive = Archive::with(&[("a.txt", long.as_bytes()), ("empty.txt", b"")]);
    archive.ingest(&HYBRID);
    archive.write("a.txt", "");
    archive.ingest(&["--chunk-max-tokens", "32"]);
    let chunks = archive.ask(&["export"]);
    assert!(chunks.len() > 9 && chunks.iter().all(|chunk| chunk["tokens"].as_u64() <= Some(32)));
    fs::remove_file(archive.file("a.txt")).unwrap();
    archive.ingest(&["--prune"]);
    assert_eq!(archive.pages(), [""; 0]);
}

/// Leaves the store as a run does that is cut short once the new versions are in.
fn ingest_and_leave_the_old(archive: &Archive) {
    let before = tree(&archive.store.join("documents"));
    archive.ingest(&[]);
    for (path, content) in before {
        let path = archive.store.join("documents").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

#[test]
fn an_old_version_that_is_still_stored_is_neither_exported_nor_found() {
    let archive = Archive::with(&[("a.txt", b"The rent is 900.")]);
    archive.ingest(&[]);
    archive.write("a.txt", "The rent is 950.");
    ingest_and_leave_the_old(&archive);
    assert_eq!(archive.pages(), ["a.txt: The rent is 950."]);
    assert_eq!(archive.run(&["locate", "rent is 900"]).code, Some(1));

    fs::rename(archive.file("a.txt"), archive.file("b.txt")).unwrap();
    archive.ingest(&[]);
    archive.assert_fresh(&[]);
}

#[test]
fn an_old_version_that_a_copy_still_has_is_cited_as_that_copy() {
    let archive = Archive::with(&[("a.txt", b"The rent is 900."), ("b.txt", b"The rent is 900.")]);
    archive.ingest(&[]);
    archive.write("a.txt", "The rent is 950.");
    ingest_and_leave_the_old(&archive);
    assert_eq!(archive.pages(), ["a.txt: The rent is 950.", "b.txt: The rent is 900."]);
    assert_eq!(archive.ask(&["export", "--to", "pages", &archive.file("a.txt")]).len(), 1);
    let place = archive.ask(&["locate", "--json", "rent is 900"]).remove(0);
    assert_eq!(place["source"], archive.file("b.txt"));
}

#[test]
fn a_slow_export_has_every_file_once_although_all_are_replaced_meanwhile() {
    const FILES: usize = 24;
    let archive = Archive::with(&[]);
    let write_all = |version: &str| {
        for n in 0..FILES {
            // Together they are far more than a pipe holds.
            archive.write(&format!("{n}.txt"), format!("{version} {n} {}", "word ".repeat(8000)));
        }
        archive.ingest(&[]);
    };
    write_all("old");
    let export = ["export", "--to", "pages", "--store", text(&archive.store)];
    let mut export = command(&export).spawn().unwrap();
    let mut output = export.stdout.take().unwrap();
    let mut lines = String::new();
    (&mut output).take(1).read_to_string(&mut lines).unwrap();
    write_all("new");
    output.read_to_string(&mut lines).unwrap();
    assert!(export.wait().unwrap().success());

    let mut starts = records(&lines);
    starts.retain(|page| page["char_offset"] == 0);
    let sources =
        std::collections::BTreeSet::from_iter(starts.iter().map(|page| page["source"].to_string()));
    assert_eq!([starts.len(), sources.len()], [FILES; 2]);
    assert!(lines.contains("\"old ") && lines.contains("\"new "));
}

#[test]
fn a_new_ending_gives_what_a_new_store_would() {
    let archive = Archive::with(&[("x.txt", b"# Rent, due\n\n900, *May*\n")]);
    archive.ingest(&HYBRID);
    for [from, to] in [["x.txt", "x.md"], ["x.md", "x.csv"], ["x.csv", "x"], ["x", "x.TXT"]] {
        fs::rename(archive.file(from), archive.file(to)).unwrap();
        archive.ingest(&[]);
        archive.assert_fresh(&HYBRID);
    }
    // The copy in the store is read under the name of the file that is left.
    archive.write("a.md", fs::read(archive.file("x.TXT")).unwrap());
    archive.ingest(&[]);
    archive.write("a.md", "Other words.");
    archive.run(&["ingest", &archive.file("a.md")]);
    archive.assert_fresh(&HYBRID);
}

#[test]
fn an_edition_that_outlives_a_failure_follows_its_file_and_the_budget() {
    let archive = Archive::with(&[("a.pdf", &sample("samples/harbour-report.pdf"))]);
    let flags = [HYBRID[0], HYBRID[1], "--ocr", "off"];
    archive.ingest(&flags);
    let failing = ["--pages", "1-99", "--max-pages", "1"];
    assert_eq!(archive.ingest(&failing).code, Some(1));
    fs::rename(archive.file("a.pdf"), archive.file("b.pdf")).unwrap();
    archive.ingest(&failing);
    archive.assert_fresh(&flags);

    // Here the failure and the new budget come in one run.
    let budget = ["--chunk-max-tokens", "48"];
    archive.ingest(&[&failing[..], &budget, &["--retry-failed"]].concat());
    archive.assert_fresh(&[&flags[..], &budget].concat());
    assert_eq!(archive.findings()[0], "failed limit");
}

#[test]
fn a_second_reading_that_loses_text_to_a_limit_leaves_the_first() {
    let inner = zip(&[("a.pdf", &report(8))]);
    let archive =
        Archive::with(&[("a.zip", &zip(&[("note.txt", b"See."), ("inner.zip", &inner)]))]);
    archive.ingest(&[]);
    let whole = archive.pages();
    assert_eq!(archive.ingest(&["--ocr", "off", "--max-attachment-depth", "1"]).code, Some(1));
    assert_eq!(archive.pages(), whole);
    assert_eq!(archive.ingest(&[]).code, Some(0));
}
