//! `quire setup` and a model's tokenizer, against a hub and a mirror on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use quire_engine::assets::{PDFIUM, TOKENIZER};
use serde_json::Value;
use zip::write::SimpleFileOptions;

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
        "/harbour/cased/resolve/main/tokenizer_config.json" => {
            ("200 OK", br#"{"model_max_length": 64}"#.to_vec())
        }
        "/harbour/gated/resolve/main/tokenizer.json" => ("200 OK", b"<html>Sign in".to_vec()),
        _ if path.starts_with("/mirror/") => {
            ("200 OK", wheel(&fs::read(asset(PDFIUM.file)).unwrap()))
        }
        _ if path.starts_with("/forged/") => ("200 OK", wheel(b"another library")),
        _ => ("404 Not Found", Vec::new()),
    };
    write!(connection, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    connection.write_all(&body).unwrap();
}

fn wheel(library: &[u8]) -> Vec<u8> {
    let mut wheel = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    wheel.start_file("pypdfium2_raw/libpdfium.so", stored).unwrap();
    wheel.write_all(library).unwrap();
    wheel.finish().unwrap().into_inner()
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
    let files = machine.requests.try_iter().map(|path| path.rsplit('/').next().unwrap().to_owned());
    let fetched_once = ["tokenizer.json", "sentence_bert_config.json", "tokenizer_config.json"];
    assert_eq!(files.collect::<Vec<_>>(), fetched_once);
    assert_eq!(doctor().code, Some(0));
    let file = machine.folder.path().join("cased.json");
    write_cased_tokenizer(&file);
    let by_name = machine.tokens(&["--tokenizer", MODEL]);
    assert_eq!(by_name, machine.tokens(&["--tokenizer", text(&file)]));
    assert_ne!(by_name, machine.tokens(&[]));
}

#[test]
fn with_no_flag_the_budget_is_what_the_model_reads_and_a_store_keeps_its_own() {
    let machine = Machine::new();
    machine.quire(&["setup", "--tokenizer", MODEL]);
    fs::write(machine.folder.path().join("long.txt"), "The tide turned at noon. ".repeat(300))
        .unwrap();
    let most_tokens = |chunks: Run| {
        let tokens =
            records(&chunks.out).into_iter().map(|chunk| chunk["tokens"].as_u64().unwrap());
        tokens.max().unwrap()
    };
    let converted = |flags: &[&str]| {
        most_tokens(machine.quire(&[&["convert", "long.txt", "--to", "chunks"], flags].concat()))
    };
    assert!((240..=256).contains(&converted(&[])));
    assert!((50..=64).contains(&converted(&["--tokenizer", MODEL])));
    assert!((240..=256).contains(&converted(&["--tokenizer", text(&asset(TOKENIZER.file))])));

    let stored = |flags: &[&str]| {
        let ingest = ["ingest", "long.txt", "--store", "store", "--chunking-mode", "hybrid"];
        assert_eq!(machine.quire(&[&ingest, flags].concat()).code, Some(0));
        most_tokens(machine.quire(&["export", "--store", "store"]))
    };
    assert!((240..=256).contains(&stored(&[])));
    // Another model brings its own budget. The store then keeps that, whatever the model says later.
    assert!((50..=64).contains(&stored(&["--tokenizer", MODEL])));
    let configuration = "models/tokenizers/harbour/cased/tokenizer_config.json";
    fs::write(machine.folder.path().join(configuration), r#"{"model_max_length": 128}"#).unwrap();
    assert!((50..=64).contains(&stored(&[])));
    assert!((110..=128).contains(&stored(&["--reset-settings", "--tokenizer", MODEL])));
}

#[test]
fn setup_fetches_a_wheel_with_no_python_and_keeps_only_the_pinned_library() {
    let machine = Machine::new();
    let library = machine.folder.path().join("models").join(PDFIUM.file);
    fs::remove_file(&library).unwrap();
    let setup = |mirror: &str| {
        let mut command = command(&["setup"]);
        command.env("PATH", "").env("QUIRE_MODELS_DIR", machine.folder.path().join("models"));
        run(command.env("QUIRE_WHEELS_URL", format!("{}/{mirror}", machine.hub)), b"")
    };
    let forged = setup("forged");
    assert!(forged.err.contains("does not have the pinned SHA-256") && !library.exists());
    assert_eq!(setup("mirror").code, Some(0));
    assert!(PDFIUM.is_in(&library));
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
    assert!(setup.code == Some(1) && setup.err.contains("timed out"), "{}", setup.err);
}
