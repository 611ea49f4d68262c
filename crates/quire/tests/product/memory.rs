//! `--memory-budget-mb`: files wait for room, and one that can never fit is refused.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::support::{command, quire, records, text};

/// Small documents share an eighth of it, which is less than one of the logs below.
const BUDGET: [&str; 2] = ["--memory-budget-mb", "4"];
const LOG_BYTES: usize = 600_000;

fn log(name: &str, bytes: usize) -> String {
    let line = format!("The pump {name} ran all night, and nothing was found wrong with it.\n");
    (line.repeat(20) + "\n").repeat(bytes / (20 * line.len()))
}

/// Only a deadlock takes this long.
fn expect_success(mut child: Child) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn write_logs(folder: &Path, names: &[&str]) {
    for name in names {
        fs::write(folder.join(format!("{name}.txt")), log(name, LOG_BYTES)).unwrap();
    }
}

#[test]
fn a_result_that_waits_for_its_turn_holds_no_room() {
    let scratch = tempfile::tempdir().unwrap();
    write_logs(scratch.path(), &["second"]);
    let [second, third, out] = ["second.txt", "third", "out"].map(|name| scratch.path().join(name));
    assert!(Command::new("mkfifo").arg(&third).status().unwrap().success());
    let mut child = command(&["convert", "-", text(&second), text(&third), "--workers", "1"])
        .args(BUDGET)
        .stdout(fs::File::create(&out).unwrap())
        .spawn()
        .unwrap();
    // One thread waits for standard input. The other opens the pipe once the second file is done.
    let mut input = child.stdin.take().unwrap();
    let feeder = std::thread::spawn(move || {
        fs::write(third, "The third.").unwrap();
        input.write_all(log("first", LOG_BYTES).as_bytes()).unwrap();
    });
    expect_success(child);
    feeder.join().unwrap();

    let printed = fs::read_to_string(out).unwrap();
    assert!(printed.starts_with("The pump first") && printed.ends_with("\nThe third.\n"));
    for name in ["first", "second"] {
        assert_eq!(printed.matches(name).count(), log(name, LOG_BYTES).matches(name).count());
    }
}

#[test]
fn files_that_do_not_fit_together_are_read_and_cut_again_in_turn() {
    let files = tempfile::tempdir().unwrap();
    let store = tempfile::tempdir().unwrap();
    write_logs(files.path(), &["a", "b", "c", "d", "e"]);
    let ingest = ["ingest", text(files.path()), "--store", text(store.path()), "--workers", "2"];
    let summary = tempfile::NamedTempFile::new().unwrap();
    for (doc_type, expected) in [("log", "read: 5"), ("record", "cut again: 5")] {
        let mut run = command(&ingest);
        run.args(BUDGET).args(["--doc-type", doc_type]).stdout(fs::File::create(&summary).unwrap());
        expect_success(run.spawn().unwrap());
        assert!(fs::read_to_string(&summary).unwrap().contains(expected));
    }
}

#[test]
fn a_file_that_can_never_fit_is_refused_and_the_rest_go_on() {
    let files = tempfile::tempdir().unwrap();
    // The first is larger than the budget. The second is so only with its outputs.
    fs::write(files.path().join("a.txt"), log("a", 5_000_000)).unwrap();
    fs::write(files.path().join("b.txt"), log("b", 2_000_000)).unwrap();
    fs::write(files.path().join("c.txt"), "A note.").unwrap();
    let converted = quire(&[&["convert", text(files.path())], &BUDGET[..]].concat());
    assert_eq!((converted.code, converted.out.as_str()), (Some(1), "A note.\n"));
    assert_eq!(converted.err.matches("--memory-budget-mb").count(), 2, "{}", converted.err);

    let store = tempfile::tempdir().unwrap();
    let ingest = ["ingest", text(files.path()), "--store", text(store.path())];
    assert_eq!(quire(&[&ingest[..], &BUDGET].concat()).code, Some(1));
    let status =
        records(&quire(&["status", "--json", "--store", text(store.path())]).out).remove(0);
    assert_eq!([&status["documents"], &status["failed"]], [3, 2]);
    assert_eq!(status["attention"][0]["cause"], "limit");
    let retried = quire(&[&ingest[..], &["--retry-failed"]].concat());
    assert!(retried.code == Some(0) && retried.out.contains("read: 2"), "{}", retried.out);
}
