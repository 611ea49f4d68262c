//! No name or word of a document steers the terminal, and data stays exact.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{QUIRE, Run, command, records, run};

/// It sets the window's title, clears the screen by a C1 control, and reverses what follows.
const STEERING: &str = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}";
const SHOWN: &str = r"\u001b]0;x\u0007\u009b2J\u202e";

fn assert_harmless(output: &str) {
    let steers = |letter: char| letter != '\n' && (letter.is_control() || letter == '\u{202e}');
    assert!(!output.contains(steers), "{output:?}");
}

fn quire_in(folder: &Path, arguments: &[&str]) -> Run {
    run(command(arguments).current_dir(folder), b"")
}

/// `in/` holds a note, an archive with a sound and a broken member, and a broken file.
fn archive() -> tempfile::TempDir {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("in");
    std::fs::create_dir(&folder).unwrap();
    // So many controls in a shorter text would mark it as binary data.
    let filler = "Plain words. ".repeat(100);
    let note = format!("# Title{STEERING}\n\nPay within 14 days {STEERING}.\n\n{filler}");
    std::fs::write(folder.join(format!("note{STEERING}.md")), &note).unwrap();
    std::fs::write(folder.join(format!("broken{STEERING}\nforged.pdf")), "%PDF-1.7\n").unwrap();
    let mut zip = ZipWriter::new(std::fs::File::create(folder.join("all.zip")).unwrap());
    for (ending, content) in [("txt", "Zipped words."), ("pdf", "%PDF-1.7\n")] {
        zip.start_file(format!("member{STEERING}.{ending}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    top
}

#[test]
fn what_people_read_shows_controls_as_escapes() {
    let top = archive();
    let store = format!("--store=store{STEERING}");
    let note = format!("in/note{STEERING}.md");
    let check = |arguments: &[&str], expected: &str| {
        let Run { out, err, .. } = quire_in(top.path(), arguments);
        let output = out + &err;
        assert_harmless(&output);
        assert!(output.contains(&format!("{expected}{SHOWN}")), "{arguments:?}: {output}");
        assert!(!output.contains("\nforged"), "{arguments:?}: {output}");
    };
    check(&["convert", "in", "--out", "out"], "broken");
    check(&["convert", &format!("--flag{STEERING}")], "--flag");
    check(&["inspect", &format!("absent{STEERING}")], "absent");
    check(&["ingest", "in", &store, "--chunking-mode", "hybrid", "--show-chunk"], "broken");
    check(&["status", &store], "broken");
    check(&["locate", "within 14 days", &store], "note");
    check(&["locate", "within 14 days", &note], "note");
    let chunks = records(&quire_in(top.path(), &["export", &store]).out);
    assert!(chunks.len() > 1);
    for chunk in chunks {
        assert_harmless(
            &quire_in(top.path(), &["trace", chunk["id"].as_str().unwrap(), &store]).out,
        );
    }
    check(&["remove", &note, &store], "note");
}

#[test]
fn data_is_exact_unless_it_goes_to_a_terminal() {
    let top = archive();
    quire_in(top.path(), &["ingest", "in", "--store", "store", "--chunking-mode", "hybrid"]);
    let output_of = |program: &str, flags: &[&str], line: &str| {
        let mut shell = Command::new(program);
        shell.args(flags).arg(format!("\"$QUIRE\" {line} 2>/dev/null")).current_dir(top.path());
        let output = shell.env("QUIRE", QUIRE).env("QUIRE_STORE", "store").output().unwrap();
        String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n")
    };
    for line in ["convert in/note* --to pages", "status --json", "locate within --json", "export"] {
        let piped = output_of("sh", &["-c"], line);
        let on_terminal = output_of("script", &["-qO", "/dev/null", "-c"], line);
        assert!(piped.contains("\u{9b}2J\u{202e}"), "{line}: {piped}");
        assert_harmless(&on_terminal);
        assert_eq!(records(&on_terminal), records(&piped), "{line}");
    }
}

#[test]
fn a_log_line_shows_controls_as_escapes() {
    for format in ["plain", "json"] {
        // The server first warns of what it lacks, and names this folder.
        let models = format!("--models-dir=absent{STEERING}");
        let mut server = command(&["serve", "--for-python", "--log-format", format, &models]);
        let mut server = server.stdout(Stdio::null()).spawn().unwrap();
        drop(server.stdin.take());
        let log = BufReader::new(server.stderr.take().unwrap());
        let log = Vec::from_iter(log.lines().map(Result::unwrap)).join("\n");
        server.wait().unwrap();
        assert_harmless(&log);
        assert!(log.contains(&format!("absent{SHOWN}")), "{log}");
    }
}
