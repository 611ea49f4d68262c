//! A folder that changes at random, and what an export may show of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::random::Random;

const NAMES: [&str; 9] =
    ["a.txt", "a.md", "b.rtf", "c.md", "d.txt", "in/a.md", "in/e.rtf", "in/f.txt", "in/g"];
/// Each version's text has this word before its number.
pub const WORD: &str = "Version";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Content {
    Sound(usize),
    Damaged(usize),
}

impl Content {
    fn bytes(self) -> Vec<u8> {
        let (Self::Sound(number) | Self::Damaged(number)) = self;
        let words = format!("{WORD} {number} of the lease. {}", "The rent is due. ".repeat(12));
        match (self, number % 4) {
            (Self::Sound(_), 0) => format!("{{\\rtf1\\ansi {words}\\par}}").into(),
            (Self::Sound(_), _) => format!("# Lease\n\n{words}\n").into(),
            (Self::Damaged(_), 0) => Vec::new(),
            (Self::Damaged(_), 1) => vec![0; 100 + number],
            (Self::Damaged(_), _) => format!("{{\\rtf1\\ansi {words}\\par {{\\b Cut").into(),
        }
    }
}

pub struct Files {
    folder: PathBuf,
    now: BTreeMap<&'static str, Content>,
    /// For each file that the store must have, the sound versions since the last whole ingest.
    allowed: BTreeMap<&'static str, BTreeSet<usize>>,
    versions: usize,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        fs::create_dir_all(folder.join("in")).unwrap();
        let mut files =
            Self { folder, now: BTreeMap::new(), allowed: BTreeMap::new(), versions: 0 };
        for name in &NAMES[1..7] {
            let number = files.next_number();
            files.write(name, Content::Sound(number));
        }
        files
    }

    /// Makes one change, and says which.
    pub fn change(&mut self, random: &mut Random) -> String {
        let target = random.pick(NAMES).unwrap();
        let (name, content) = random.pick(self.now.clone()).unwrap();
        let new = match random.below(10) {
            0 | 1 if name != target => {
                fs::rename(self.folder.join(name), self.folder.join(target)).unwrap();
                self.forget(name);
                self.note(target, content);
                if matches!(content, Content::Damaged(_)) {
                    // The last good version of either file may stand in for it.
                    self.allowed.remove(target);
                }
                return format!("rename {name} to {target}");
            }
            2 if self.now.len() > 1 => {
                fs::remove_file(self.folder.join(name)).unwrap();
                self.forget(name);
                return format!("delete {name}");
            }
            3 => content,
            4 => Content::Sound(random.below(self.versions)),
            5 | 6 => Content::Damaged(self.next_number()),
            _ => Content::Sound(self.next_number()),
        };
        self.write(target, new);
        format!("write {new:?} to {target}")
    }

    pub fn restore_damaged(&mut self) {
        for (name, content) in self.now.clone() {
            if matches!(content, Content::Damaged(_)) {
                let number = self.next_number();
                self.write(name, Content::Sound(number));
            }
        }
    }

    /// From now on no older version of a sound file may be exported.
    pub fn note_whole_ingest(&mut self) {
        for (name, content) in &self.now {
            if let Content::Sound(number) = content {
                self.allowed.insert(name, [*number].into());
            }
        }
    }

    /// What is wrong with an export's pages.
    pub fn fault_in(&self, pages: &[Value]) -> Option<String> {
        let mut cited: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for page in pages {
            let text = page["text"].as_str().unwrap();
            let Some((_, rest)) = text.split_once(&format!("{WORD} ")) else {
                return Some(format!("a page has the words {text:?}"));
            };
            let number = rest.split(' ').next().unwrap().parse().unwrap();
            let source = page["source"].as_str().unwrap();
            cited.entry(&source[self.folder.as_os_str().len() + 1..]).or_default().insert(number);
        }
        let is_doubled = cited.len() < pages.len();
        // A copy is cited under the name of its twin.
        let is_wrong = |(name, allowed): (&&str, &BTreeSet<usize>)| match cited.get(name) {
            Some(own) => !own.is_subset(allowed),
            None => cited.values().all(|other| other.is_disjoint(allowed)),
        };
        let has_fault = is_doubled || self.allowed.iter().any(is_wrong);
        has_fault.then(|| format!("the export has {cited:?}, and may have {:?}", self.allowed))
    }

    fn next_number(&mut self) -> usize {
        self.versions += 1;
        self.versions - 1
    }

    /// A file appears whole, so that no ingest reads a version that the test does not know.
    fn write(&mut self, name: &'static str, content: Content) {
        let unfinished = self.folder.join(".unfinished");
        fs::write(&unfinished, content.bytes()).unwrap();
        fs::rename(unfinished, self.folder.join(name)).unwrap();
        self.note(name, content);
    }

    fn note(&mut self, name: &'static str, content: Content) {
        self.now.insert(name, content);
        if let (Some(allowed), Content::Sound(number)) = (self.allowed.get_mut(name), content) {
            allowed.insert(number);
        }
    }

    fn forget(&mut self, name: &str) {
        self.now.remove(name);
        self.allowed.remove(name);
    }
}
