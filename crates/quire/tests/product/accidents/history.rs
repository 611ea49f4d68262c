//! One store, its index and the accidents that befall them.

use std::collections::BTreeMap;
use std::fs;
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::files::{Files, WORD};
use super::random::Random;
use crate::archive::{Archive, HYBRID, apply_changes, contents};
use crate::support::{Run, command, quire, records, text, tree};

const BUDGETS: [&str; 3] = ["32", "48", "256"];
const DOC_TYPES: [&str; 2] = ["lease", "note"];

/// A first ingest that is slower than this has waited for something, and says nothing of later ones.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct History {
    archive: Archive,
    store: String,
    files: Files,
    random: Random,
    /// The chunks that the index holds, by id.
    index: BTreeMap<String, Value>,
    /// How long a whole ingest took. Kills and rivals are spread over that time.
    ingest_time: Duration,
    /// All that has happened, for the message of a failure.
    log: Vec<String>,
}

impl History {
    pub fn new(seed: u64, prefix: Option<&str>) -> Self {
        let archive = Archive::with(&[]);
        let in_bucket = prefix.map(|prefix| format!("{prefix}/{seed}"));
        let mut history = Self {
            store: in_bucket.unwrap_or_else(|| text(&archive.store).to_owned()),
            files: Files::new(archive.files.clone()),
            archive,
            random: Random::new(seed),
            index: BTreeMap::new(),
            ingest_time: Duration::ZERO,
            log: vec![format!("seed {seed}")],
        };
        let versions = format!("--keep-versions={}", history.random.one_in(3));
        history.ingest_whole(&[HYBRID[0], HYBRID[1], "--ocr", "off", &versions]);
        history
    }

    pub fn round(&mut self) {
        self.change_files();
        let flags = self.random_flags();
        match self.random.below(7) {
            0 => self.ingest_whole(&flags),
            1 if self.archive.store.exists() => self.damage_store(&flags),
            1..=3 => {
                let run = self.start(&flags);
                self.kill(run);
            }
            _ => self.ingest_with_a_rival(&flags),
        }
        self.check_export();
        let dies = self.random.one_in(3);
        self.feed_index(dies);
    }

    pub fn finish(mut self) {
        self.files.restore_damaged();
        let settings = ["--chunk-max-tokens", BUDGETS[0], "--doc-type", DOC_TYPES[0]];
        self.ingest_whole(&[&settings[..], &["--prune", "--force"]].concat());
        self.feed_index(false);
        let fresh = self.archive.store.with_file_name("fresh");
        let ingest = ["ingest", text(&self.archive.files), "--store", text(&fresh), "--ocr", "off"];
        assert_eq!(quire(&[&ingest[..], &HYBRID, &settings].concat()).code, Some(0));

        let log = self.log.join("\n");
        assert_eq!(contents(&self.store), contents(text(&fresh)), "{log}");
        let by_id = |chunk: Value| (chunk["id"].as_str().unwrap().to_owned(), chunk);
        let chunks = records(&self.ask(&["export"]).out).into_iter().map(by_id);
        assert_eq!(self.index, chunks.collect(), "{log}");
        let status = records(&self.ask(&["status", "--json"]).out).remove(0);
        assert_eq!(status["attention"], Value::Array(Vec::new()), "{log}");
        if self.archive.store.exists() && status["versions"] == 0 {
            let names = |store| Vec::from_iter(tree(store).into_iter().map(|(name, _)| name));
            assert_eq!(names(&self.archive.store), names(&fresh), "{log}");
        }
    }

    fn change_files(&mut self) {
        for _ in 0..=self.random.below(4) {
            self.log.push(self.files.change(&mut self.random));
        }
    }

    fn random_flags(&mut self) -> Vec<&'static str> {
        let mut flags = Vec::new();
        if self.random.one_in(3) {
            flags.extend(["--chunk-max-tokens", self.random.pick(BUDGETS).unwrap()]);
        }
        if self.random.one_in(6) {
            flags.extend(["--doc-type", self.random.pick(DOC_TYPES).unwrap()]);
        }
        if self.random.one_in(2) {
            flags.push("--prune");
        }
        flags
    }

    fn ask(&self, arguments: &[&str]) -> Run {
        quire(&[arguments, &["--store", &self.store]].concat())
    }

    #[track_caller]
    fn fail(&self, fault: &str) -> ! {
        panic!("{fault}\n{}", self.log.join("\n"));
    }

    fn start(&mut self, flags: &[&str]) -> Child {
        self.log.push(format!("start an ingest with {flags:?}"));
        let ingest =
            ["ingest", text(&self.archive.files), "--store", &self.store, "--workers", "1"];
        command(&[&ingest, flags].concat()).spawn().unwrap()
    }

    /// Exports all the while. A run may find damaged files, but it must reach its summary.
    fn wait_for(&mut self, mut run: Child) {
        let started = Instant::now();
        let mut next_export = Duration::ZERO;
        while run.try_wait().unwrap().is_none() {
            if started.elapsed() >= next_export {
                self.check_export();
                // A run that takes long is waiting for a lease, so it is looked at ever less often.
                next_export = started.elapsed() * 3 / 2;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        let output = run.wait_with_output().unwrap();
        self.log.push(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into());
        if !self.log.last().unwrap().contains("documents in") {
            self.fail("an ingest stopped");
        }
    }

    fn ingest_whole(&mut self, flags: &[&str]) {
        let started = Instant::now();
        let mut run = self.start(flags);
        if self.ingest_time.is_zero() {
            run.wait().unwrap();
            self.ingest_time = started.elapsed().min(LONGEST_PAUSE);
        }
        self.wait_for(run);
        self.files.note_whole_ingest();
    }

    fn pause(&mut self) {
        std::thread::sleep(self.ingest_time * self.random.below(100) as u32 / 100);
    }

    fn kill(&mut self, mut run: Child) {
        self.pause();
        run.kill().unwrap();
        let status = run.wait().unwrap();
        self.log.push(format!("kill it: {status}"));
    }

    fn ingest_with_a_rival(&mut self, flags: &[&str]) {
        let first = self.start(flags);
        self.pause();
        self.change_files();
        let flags = self.random_flags();
        let second = self.start(&flags);
        if self.random.one_in(3) {
            self.kill(second);
        } else {
            self.wait_for(second);
        }
        self.wait_for(first);
    }

    /// Changes a letter in a stored output. No ingest may pass it on, and verifying must repair it.
    fn damage_store(&mut self, flags: &[&str]) {
        let has_word = |(path, mut content): (std::path::PathBuf, Vec<u8>)| {
            let at = content.windows(WORD.len()).position(|window| window == WORD.as_bytes())?;
            content[at] = b'W';
            (path.components().count() > 3).then_some((path, content))
        };
        let outputs = tree(&self.archive.store).into_iter().filter_map(has_word);
        let (path, content) = self.random.pick(outputs).unwrap();
        self.log.push(format!("change a letter in {}", path.display()));
        fs::write(self.archive.store.join(path), content).unwrap();
        for flags in [flags, &["--verify"]] {
            self.start(flags).wait().unwrap();
            if self.ask(&["export"]).out.contains(&WORD.replacen('V', "W", 1)) {
                self.fail("the changed letter was exported");
            }
        }
        self.files.note_whole_ingest();
    }

    fn check_export(&self) {
        let export = self.ask(&["export", "--to", "pages"]);
        if export.code != Some(0) {
            self.fail(&export.err);
        }
        if let Some(fault) = self.files.fault_in(&records(&export.out)) {
            self.fail(&fault);
        }
    }

    /// An index that dies applies only some of the changes, and keeps its earlier state.
    fn feed_index(&mut self, dies: bool) {
        let [state, copy] = ["state", "copy"].map(|name| self.archive.store.with_file_name(name));
        fs::write(&copy, fs::read(&state).unwrap_or_default()).unwrap();
        let export = self.ask(&["export", "--changes", text(&copy)]);
        if export.code != Some(0) {
            self.fail(&export.err);
        }
        let mut changes = records(&export.out);
        if dies {
            changes.truncate(self.random.below(changes.len() + 1));
        } else {
            fs::rename(copy, state).unwrap();
        }
        self.log.push(format!("the index takes {} changes; dies: {dies}", changes.len()));
        apply_changes(&mut self.index, changes);
    }
}
