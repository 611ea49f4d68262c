//! A folder of files and its store.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{QUIRE, Run, quire, records, root, text, tree};

pub const HYBRID: [&str; 2] = ["--chunking-mode", "hybrid"];

pub struct Archive {
    _scratch: tempfile::TempDir,
    pub files: PathBuf,
    pub store: PathBuf,
}

impl Archive {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("in");
        let store = scratch.path().join("store");
        fs::create_dir(&folder).unwrap();
        for (name, content) in files {
            fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            fs::write(folder.join(name), content).unwrap();
        }
        Self { _scratch: scratch, files: folder, store }
    }

    pub fn ingest(&self, flags: &[&str]) -> Run {
        quire(&[&["ingest", text(&self.files), "--store", text(&self.store)], flags].concat())
    }

    #[track_caller]
    pub fn expect(&self, flags: &[&str], summary: &str) {
        let run = self.ingest(flags);
        assert!(run.out.contains(summary), "{}{}", run.out, run.err);
    }

    pub fn ask(&self, command: &[&str]) -> Vec<Value> {
        records(&self.run(command).out)
    }

    pub fn run(&self, command: &[&str]) -> Run {
        quire(&[command, &["--store", text(&self.store)]].concat())
    }

    pub fn file(&self, name: &str) -> String {
        text(&self.files.join(name)).to_owned()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.file(name), content).unwrap();
    }

    /// The state and the cause of each of `status`'s findings.
    pub fn findings(&self) -> Vec<String> {
        let status = self.ask(&["status", "--json"]).remove(0);
        let shown =
            |one: &Value| ["state", "cause"].map(|field| one[field].as_str().unwrap()).join(" ");
        status["attention"].as_array().unwrap().iter().map(shown).collect()
    }

    /// The store's files that hold these bytes.
    pub fn files_with(&self, bytes: &[u8]) -> Vec<PathBuf> {
        let holds = |content: &[u8]| content.windows(bytes.len()).any(|window| window == bytes);
        let files = tree(&self.store).into_iter().filter(|(_, content)| holds(content));
        files.map(|(path, _)| self.store.join(path)).collect()
    }

    /// Each page's file name and text.
    pub fn pages(&self) -> Vec<String> {
        let shown = |page: &Value| {
            let name = page["source"].as_str().unwrap().rsplit('/').next().unwrap();
            format!("{name}: {}", page["text"].as_str().unwrap().trim())
        };
        let mut pages: Vec<_> = self.ask(&["export", "--to", "pages"]).iter().map(shown).collect();
        pages.sort();
        pages
    }

    /// Fails unless a new store of the same files, made with `flags`, gives the same exports.
    #[track_caller]
    pub fn assert_fresh(&self, flags: &[&str]) {
        let fresh = tempfile::tempdir().unwrap();
        quire(&[&["ingest", text(&self.files), "--store", text(fresh.path())], flags].concat());
        assert_eq!(contents(text(&self.store)), contents(text(fresh.path())));
    }

    pub fn start(&self, store: &str, tokens: &str) -> Child {
        let flags =
            ["--store", store, "--ocr", "off", "--chunk-max-tokens", tokens, "--workers", "1"];
        let mut command = Command::new(QUIRE);
        command.args(["ingest", text(&self.files)]).args(HYBRID).args(flags);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }
}

pub fn sample(name: &str) -> Vec<u8> {
    fs::read(root().join("tests").join(name)).unwrap()
}

/// A store's chunks, pages and triples, less the times of ingestion.
pub fn contents(store: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for form in ["chunks", "pages", "nquads"] {
        let export = quire(&["export", "--to", form, "--store", store]);
        assert_eq!(export.code, Some(0), "{}", export.err);
        if form == "nquads" {
            let timeless = export.out.lines().filter(|quad| !quad.contains("startedAtTime"));
            lines.extend(timeless.map(str::to_owned));
            continue;
        }
        for mut record in records(&export.out) {
            record.as_object_mut().unwrap().remove("ingested");
            lines.push(record.to_string());
        }
    }
    lines
}

/// Feeds the lines of `export --changes` to an index of records by id.
pub fn apply_changes(index: &mut BTreeMap<String, Value>, changes: Vec<Value>) {
    for mut change in changes {
        let id = change["id"].as_str().unwrap().to_owned();
        if change.as_object_mut().unwrap().remove("change").unwrap() == "add" {
            index.insert(id, change);
        } else {
            index.remove(&id);
        }
    }
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
