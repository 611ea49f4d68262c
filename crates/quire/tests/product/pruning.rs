//! `--prune` drops what was deleted, and not what is only away.

use std::fs;

use crate::archive::Archive;
use crate::support::text;

/// A folder `drive` with three files, among seven others.
fn archive_with_a_drive() -> Archive {
    let names = ["drive/a", "drive/b", "drive/deep/c", "d", "e", "f", "g", "h", "i", "j"];
    let archive = Archive::with(&names.map(|name| (name, name.as_bytes())));
    archive.ingest(&[]);
    archive
}

#[track_caller]
fn assert_refused(archive: &Archive, documents: usize) {
    let refused = archive.ingest(&["--prune"]);
    assert!(refused.code == Some(1) && refused.err.contains("--force"), "{}", refused.err);
    assert_eq!(archive.pages().len(), documents);
}

#[test]
fn an_empty_folder_is_pruned_only_if_it_is_the_one_that_was_ingested() {
    let archive = Archive::with(&[("a.txt", b"First."), ("deep/b.txt", b"Second.")]);
    archive.ingest(&[]);
    let elsewhere = archive.files.with_file_name("elsewhere");
    fs::rename(&archive.files, &elsewhere).unwrap();
    fs::create_dir(&archive.files).unwrap();
    archive.write("Thumbs.db", "");
    for _ in 0..2 {
        let refused = archive.ingest(&["--prune"]);
        assert!(refused.code == Some(1) && refused.err.contains("--force"), "{}", refused.err);
    }
    assert_eq!(archive.pages().len(), 2);
    archive.expect(&["--prune", "--force"], "removed: 2");

    archive.write("c.txt", "Third.");
    archive.ingest(&[]);
    fs::remove_file(archive.file("c.txt")).unwrap();
    archive.expect(&["--prune"], "removed: 1");
}

#[test]
fn a_folder_that_has_lost_most_files_is_kept_and_the_rest_goes_on() {
    let archive = archive_with_a_drive();
    let away = archive.files.with_file_name("away");
    fs::rename(archive.file("drive"), &away).unwrap();
    assert_refused(&archive, 10);
    fs::create_dir(archive.file("drive")).unwrap();
    fs::remove_file(archive.file("d")).unwrap();
    assert_refused(&archive, 9);

    // A program goes on writing to the mount point, until its files are most of them.
    for stray in 1..=4 {
        archive.write(&format!("drive/stray-{stray}"), format!("Stray {stray}."));
        assert_refused(&archive, 9 + stray);
    }
    fs::rename(archive.file("drive"), archive.files.with_file_name("hidden")).unwrap();
    fs::rename(&away, archive.file("drive")).unwrap();
    archive.expect(&["--prune", "--force"], "read: 0, cut again: 0, unchanged: 9, removed: 4");
    fs::remove_file(archive.file("drive/a")).unwrap();
    archive.expect(&["--prune"], "removed: 1");
}

#[test]
fn an_unmounted_folder_with_a_stray_file_is_kept() {
    for names in [&["a"][..], &["a", "b", "c"]] {
        let archive =
            Archive::with(&Vec::from_iter(names.iter().map(|name| (*name, name.as_bytes()))));
        archive.ingest(&[]);
        fs::rename(&archive.files, archive.files.with_file_name("away")).unwrap();
        fs::create_dir(&archive.files).unwrap();
        archive.write("stray.txt", "Stray.");
        archive.ingest(&[]);
        assert_refused(&archive, names.len() + 1);
    }
}

#[test]
fn a_link_to_a_drive_that_is_away_is_kept() {
    let archive = archive_with_a_drive();
    fs::rename(archive.file("drive"), archive.files.with_file_name("away")).unwrap();
    std::os::unix::fs::symlink("../absent", archive.file("drive")).unwrap();
    assert_refused(&archive, 10);
}

#[test]
fn files_that_were_moved_are_not_gone() {
    let archive = archive_with_a_drive();
    fs::rename(archive.file("drive"), archive.file("renamed")).unwrap();
    assert_eq!(archive.ingest(&["--prune"]).code, Some(0));
    archive.assert_fresh(&[]);
}

#[test]
fn what_was_deleted_from_a_moved_folder_is_pruned_by_either_name() {
    for names_the_old_folder in [false, true] {
        let mut archive = archive_with_a_drive();
        let old = archive.files.clone();
        archive.files.set_file_name("moved");
        fs::rename(&old, &archive.files).unwrap();
        fs::remove_file(archive.file("d")).unwrap();
        if names_the_old_folder {
            archive.ingest(&[]);
            assert!(archive.run(&["ingest", text(&old), "--prune"]).err.contains("--force"));
            assert_eq!(archive.run(&["ingest", text(&old), "--prune", "--force"]).code, Some(0));
        } else {
            assert_eq!(archive.ingest(&["--prune"]).code, Some(0));
        }
        archive.assert_fresh(&[]);
    }
}
