//! Running the binary, and finding the project's files.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use quire_engine::{Assets, Configuration, WorkerSettings};

pub const QUIRE: &str = env!("CARGO_BIN_EXE_quire");

pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Where `quire setup` has put a file.
pub fn asset(file: &str) -> PathBuf {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let data = variable("XDG_DATA_HOME")
        .unwrap_or_else(|| std::env::home_dir().unwrap().join(".local/share"));
    variable("QUIRE_MODELS_DIR").unwrap_or_else(|| data.join("quire")).join(file)
}

/// Copies of `quire` as workers, and the files of `quire setup`.
pub fn configuration(workers: usize) -> Configuration {
    let mut settings = WorkerSettings::new(QUIRE.into());
    settings.set_count(NonZeroUsize::new(workers).unwrap());
    Configuration::new(Assets::in_folder(asset("")), settings)
}

/// `quire` in the project's root, with all three streams piped. The variable `QUIRE` names another build.
pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("QUIRE").unwrap_or(QUIRE.into()));
    command.args(arguments).current_dir(root());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs `quire` with `input` on its standard input.
pub fn quire_with(arguments: &[&str], input: &[u8]) -> Run {
    run(&mut command(arguments), input)
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.spawn().unwrap();
    // A refusal may come before all of the input is read.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    Run {
        code: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn quire(arguments: &[&str]) -> Run {
    quire_with(arguments, b"")
}

/// What `quire convert` prints for a document, which must convert.
pub fn convert(document: &[u8], flags: &[&str]) -> String {
    let run = quire_with(&[&["convert", "-"], flags].concat(), document);
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.out
}

pub fn records(lines: &str) -> Vec<serde_json::Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = std::fs::read_dir(root().join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files
}

pub fn updating_snapshots() -> bool {
    std::env::var_os("UPDATE_SNAPSHOTS").is_some()
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn tree(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path().strip_prefix(folder).unwrap().to_owned(),
                std::fs::read(file.path()).unwrap(),
            )
        })
        .collect()
}
