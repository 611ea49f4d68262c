//! `--tokenizer` with a model's name, against a hub on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use quire_engine::assets::{PDFIUM, TOKENIZER};
use serde_json::Value;

use crate::support::{Run, asset, command, records, run, text};

const MODEL: &str = "harbour/cased";
const SENTENCE: &[u8] = b"Unloading Refrigerated Trawlers is slow.";

/// The default tokenizer without its lower-casing, which counts capitalised words otherwise.
fn cased_tokenizer() -> Vec<u8> {
    let mut tokenizer: Value =
        serde_json::from_slice(&fs::read(asset(TOKENIZER.file)).unwrap()).unwrap();
    tokenizer["normalizer"]["lowercase"] = false.into();
    serde_json::to_vec(&tokenizer).unwrap()
}

/// A machine after a plain `quire setup`, and its hub.
struct Machine {
    folder: tempfile::TempDir,
    hub: String,
    requests: Receiver<String>,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for pinned in [PDFIUM.file, TOKENIZER.file] {
            let link = folder.path().join("models").join(pinned);
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(asset(pinned), link).unwrap();
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = format!("http://{}", listener.local_addr().unwrap());
        let (log, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for connection in listener.incoming() {
                answer(connection.unwrap(), &log);
            }
        });
        Self { folder, hub, requests }
    }

    fn quire(&self, arguments: &[&str]) -> Run {
        let mut command = command(arguments);
        command.current_dir(self.folder.path());
        command.env("QUIRE_MODELS_DIR", self.folder.path().join("models"));
        command.env("HF_ENDPOINT", &self.hub);
        for proxy in ["all_proxy", "http_proxy", "https_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        run(&mut command, SENTENCE)
    }

    fn tokens(&self, flags: &[&str]) -> Value {
        let run = self.quire(&[&["convert", "-", "--to", "chunks"], flags].concat());
        assert_eq!(run.code, Some(0), "{}", run.err);
        records(&run.out)[0]["tokens"].clone()
    }
}

fn answer(mut connection: TcpStream, log: &mpsc::Sender<String>) {
    let lines = BufReader::new(&connection).lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    log.send(path.to_owned()).unwrap();
    let (status, body) = match path {
        "/harbour/cased/resolve/main/tokenizer.json" => ("200 OK", cased_tokenizer()),
        "/harbour/gated/resolve/main/tokenizer.json" => ("200 OK", b"<html>Sign in".to_vec()),
        _ => ("404 Not Found", Vec::new()),
    };
    write!(connection, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    connection.write_all(&body).unwrap();
}

fn write_cased_tokenizer(file: &Path) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, cased_tokenizer()).unwrap();
}

#[test]
fn setup_fetches_it_once_and_doctor_and_convert_then_find_it() {
    let machine = Machine::new();
    let advice = "is missing; run `quire setup --tokenizer harbour/cased`";
    let refused = machine.quire(&["convert", "-", "--to", "chunks", "--tokenizer", MODEL]);
    assert!(refused.code == Some(1) && refused.err.contains(advice), "{}", refused.err);
    let doctor = || machine.quire(&["doctor", "--ocr", "off", "--tokenizer", MODEL]);
    let before = doctor();
    assert!(before.code == Some(1) && before.out.contains(advice), "{}", before.out);
    assert_eq!(machine.requests.try_iter().count(), 0);

    for _ in 0..2 {
        let setup = machine.quire(&["setup", "--tokenizer", MODEL]);
        assert_eq!(setup.code, Some(0), "{}", setup.err);
    }
    assert_eq!(machine.requests.try_iter().count(), 1);
    assert_eq!(doctor().code, Some(0));
    let file = machine.folder.path().join("cased.json");
    write_cased_tokenizer(&file);
    let by_name = machine.tokens(&["--tokenizer", MODEL]);
    assert_eq!(by_name, machine.tokens(&["--tokenizer", text(&file)]));
    assert_ne!(by_name, machine.tokens(&[]));
}

#[test]
fn a_file_of_that_name_wins() {
    let machine = Machine::new();
    write_cased_tokenizer(&machine.folder.path().join(MODEL));
    assert_eq!(machine.quire(&["setup", "--tokenizer", MODEL]).code, Some(0));
    assert_ne!(machine.tokens(&["--tokenizer", MODEL]), machine.tokens(&[]));
    assert_eq!(machine.requests.try_iter().count(), 0);
}

#[test]
fn what_is_no_tokenizer_is_not_kept() {
    let machine = Machine::new();
    for (model, cause) in [("harbour/gated", "cannot be used"), ("harbour/absent", "404")] {
        let setup = machine.quire(&["setup", "--tokenizer", model]);
        assert!(setup.code == Some(1) && setup.err.contains(cause), "{}", setup.err);
        assert!(machine.quire(&["convert", "-", "--tokenizer", model]).err.contains("is missing"));
    }
    for neither in ["models/tokenizer.json", "cased", "../cased"] {
        let refused = machine.quire(&["convert", "-", "--tokenizer", neither]);
        assert!(refused.err.contains("is not a file; give the path"), "{}", refused.err);
    }
}

#[test]
fn setup_gives_up_on_a_hub_that_never_answers() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let machine =
        Machine { hub: format!("http://{}", silent.local_addr().unwrap()), ..Machine::new() };
    let setup = machine.quire(&["setup", "--tokenizer", MODEL]);
    assert!(setup.code == Some(1) && setup.err.contains("timeout"), "{}", setup.err);
}
