//! Law 5: a crash, a hang or a runaway allocation costs one page or one document, and says so.
//!
//! The workers are this same program, running the real worker with a fault before a chosen job.

#[allow(dead_code, reason = "shared with the product tests, which use the rest")]
#[path = "product/pdf_builder.rs"]
mod pdf_builder;
#[allow(dead_code, reason = "shared with the product tests, which use the rest")]
#[path = "product/support.rs"]
mod support;

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use libtest_mimic::{Arguments, Trial};
use pdf_builder::{Page, pdf};
use quire_document::PageIndex;
use quire_engine::{
    Assets, Cause, Configuration, Control, Conversion, Engine, Error, Hint, Options, Source,
    Tokenizer, WarningKind, WorkerSettings,
};
use quire_worker::pipe;
use quire_worker::protocol::{Effort, Job};

/// Each fault, its cause, and what the message about it must hold.
const FAULTS: [(&str, Cause, &str); 3] = [
    ("crash", Cause::Crash, r#"(SIGABRT)), saying "glyph 7 is out of range", in each of 3 tries"#),
    ("hang", Cause::Timeout, "no progress for 3 s; be patient"),
    ("allocate", Cause::OutOfMemory, "more than 200 MB; buy memory"),
];

fn main() {
    if let [_, worker, fault, when] = &std::env::args().collect::<Vec<_>>()[..]
        && worker == "faulty-worker"
    {
        if fault == "version" {
            pipe::receive::<String>(&mut std::io::stdin()).unwrap();
            return pipe::send(&mut std::io::stdout(), when.clone()).unwrap();
        }
        // Opened now, since a confined worker could not.
        let token = when.strip_prefix("once:").map(|path| File::options().write(true).open(path));
        let token = token.transpose().unwrap();
        return quire_worker::serve_with(|job| {
            if is_due(job, when, token.as_ref()) {
                commit(fault)
            }
        })
        .unwrap();
    }
    let mut trials = Vec::new();
    let mut add = |name: String, test: Box<dyn FnOnce() + Send>| {
        trials.push(Trial::test(name, || {
            test();
            Ok(())
        }));
    };
    for (fault, cause, message) in FAULTS {
        add(
            format!("a_{fault}_on_a_page_gives_its_plain_text"),
            Box::new(move || page_is_read_as_plain_text(fault, message)),
        );
        add(
            format!("a_{fault}_in_a_document_costs_only_that_one"),
            Box::new(move || document_fails_alone(fault, cause, message)),
        );
    }
    add("a_page_that_cannot_be_read_at_all_is_named".into(), Box::new(page_is_left_out));
    add("a_crash_in_a_model_leaves_the_page_to_geometry".into(), Box::new(model_crashes));
    add("a_worker_killed_once_costs_nothing".into(), Box::new(worker_is_killed_once));
    add("a_deadline_ends_a_hung_worker".into(), Box::new(deadline_ends_a_hung_worker));
    add("a_worker_of_another_version_is_refused".into(), Box::new(other_version_is_refused));
    add("a_crash_in_an_attachment_costs_only_its_page".into(), Box::new(attachment_page_crashes));
    add("workers_can_open_no_socket".into(), Box::new(workers_can_open_no_socket));
    add("workers_read_only_their_tools_and_change_nothing".into(), Box::new(workers_are_confined));
    add("a_file_that_is_named_or_replaced_later_is_read".into(), Box::new(later_files_are_read));
    add("workers_inherit_no_variables".into(), Box::new(workers_inherit_no_variables));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn is_due(job: &Job, when: &str, token: Option<&File>) -> bool {
    match job {
        // Whoever finds the file empty is the only one to fail.
        Job::Page { index: PageIndex(1), .. } if let Some(token) = token => {
            token.metadata().unwrap().len() == 0 && token.set_len(1).is_ok()
        }
        Job::Open { .. } if let Some(folder) = when.strip_prefix("files:") => {
            let allowed = allowed_actions(Path::new(folder), std::os::unix::process::parent_id());
            eprintln!("{allowed:?}");
            !allowed.is_empty()
        }
        Job::Open { .. } if when == "socket" => std::net::UdpSocket::bind("127.0.0.1:0").is_ok(),
        Job::Page { index: PageIndex(1), effort, .. } => match effort {
            Effort::Full => matches!(when, "any-reading" | "layout" | "model"),
            Effort::WithoutModels | Effort::Plain => when == "any-reading",
        },
        Job::Open { file, .. } => file.hints.name == when || std::env::var_os(when).is_some(),
        _ => false,
    }
}

fn commit(fault: &str) -> ! {
    let _held = match fault {
        "crash" => {
            eprintln!("glyph 7 is out of range");
            std::process::abort()
        }
        "allocate" => std::hint::black_box(vec![1u8; 300_000_000]),
        _ => Vec::new(),
    };
    loop {
        std::thread::park();
    }
}

fn engine(fault: &str, when: &str) -> Engine {
    Engine::start(configuration(fault, when))
}

fn configuration(fault: &str, when: &str) -> Configuration {
    let mut workers = WorkerSettings::new(std::env::current_exe().unwrap());
    workers.arguments = ["faulty-worker", fault, when].map(Into::into).into();
    workers.memory_megabytes = 200;
    if fault == "hang" {
        workers.stall = Duration::from_secs(3);
    }
    let mut configuration = Configuration::new(Assets::in_folder(support::asset("")), workers);
    configuration.wording.set(Hint::RaiseStall, "be patient");
    configuration.wording.set(Hint::RaiseWorkerMemory, "buy memory");
    configuration
}

fn convert(engine: &Engine, name: &str) -> Result<Conversion, Error> {
    engine.run(&three_pages(name), &Options::default(), &Control::default())
}

fn parsers(conversion: &Conversion) -> Vec<String> {
    conversion.pages().map(|page| page.parser.clone()).collect()
}

fn three_pages(name: &str) -> Source {
    let pages = ["The first page.", "The second page.", "The third page."]
        .map(|words| Page::default().text(70.0, 200.0, 'R', 11.0, words));
    Source { name: name.into(), bytes: pdf(&pages).into(), ..Source::default() }
}

fn page_is_read_as_plain_text(fault: &str, message: &str) {
    let conversion = convert(&engine(fault, "layout"), "a.pdf").unwrap();
    assert_eq!(conversion.text(), "The first page.\n\nThe second page.\n\nThe third page.\n");
    assert_eq!(parsers(&conversion), ["pdfium+layout", "pdfium+plain", "pdfium+layout"]);
    let [warning] = &conversion.warnings[..] else { panic!("{:?}", conversion.warnings) };
    assert!(
        warning.kind == WarningKind::PlainText
            && warning.page == Some(2)
            && warning.detail.contains(message),
        "{warning}"
    );
}

fn worker_is_killed_once() {
    let token = tempfile::NamedTempFile::new().unwrap();
    let engine = engine("crash", &format!("once:{}", token.path().display()));
    let conversion = convert(&engine, "a.pdf").unwrap();
    assert!(conversion.warnings.is_empty() && parsers(&conversion)[1] == "pdfium+layout");
    assert_eq!(engine.take_worker_deaths(), 1);
}

/// The worker would crash if it could do what this process can.
fn workers_can_open_no_socket() {
    std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    convert(&engine("crash", "socket"), "a.pdf").unwrap();
}

/// `folder` holds the files `secret` and `en_US.dic`.
fn allowed_actions(folder: &Path, process: u32) -> Vec<&'static str> {
    let secret = folder.join("secret");
    let owner_only = fs::Permissions::from_mode(0o600);
    let outcomes = [
        ("read", fs::read(&secret).is_ok()),
        ("list", fs::read_dir(folder).is_ok()),
        ("read a command line", fs::read(format!("/proc/{process}/cmdline")).is_ok()),
        ("read an environment", fs::read(format!("/proc/{process}/environ")).is_ok()),
        ("change a mode", fs::set_permissions(&secret, owner_only).is_ok()),
        ("change an owner", std::os::unix::fs::chown(&secret, None, None).is_ok()),
        ("write a tool", fs::write(folder.join("en_US.dic"), "0").is_ok()),
        ("create", fs::write(folder.join("new"), "").is_ok()),
        ("link", fs::hard_link(&secret, folder.join("link")).is_ok()),
        ("remove", fs::remove_file(&secret).is_ok()),
    ];
    outcomes.into_iter().filter(|(_, is_allowed)| *is_allowed).map(|(action, _)| action).collect()
}

/// The worker would crash if it could do any of what this process can, even in a folder of its tools.
fn workers_are_confined() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["secret", "en_US.dic"] {
        fs::write(folder.path().join(name), "0").unwrap();
    }
    let mut configuration = configuration("crash", &format!("files:{}", folder.path().display()));
    configuration.tools.dictionaries = folder.path().into();
    convert(&Engine::start(configuration), "a.pdf").unwrap();
    assert_eq!(allowed_actions(folder.path(), std::process::id()).len(), 10);
}

/// The one worker is confined before each of these files exists.
fn later_files_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut configuration = configuration("crash", "never");
    configuration.workers.count = std::num::NonZeroUsize::MIN;
    let tokenizer = configuration.tokenizer_file(&Options::default());
    let pdfium = std::mem::replace(&mut configuration.pdfium, folder.path().join("pdfium.so"));
    let engine = Engine::start(configuration);
    assert_eq!(convert(&engine, "a.pdf").unwrap_err().cause, Cause::Unavailable);

    std::os::unix::fs::symlink(pdfium, folder.path().join("pdfium.so")).unwrap();
    let own = folder.path().join("own.json");
    fs::write(&own, "cut short").unwrap();
    let mut options = Options::new(quire_engine::ChunkingMode::Hybrid);
    options.tokenizer = Tokenizer::File(own.clone());
    let run = || engine.run(&three_pages("a.pdf"), &options, &Control::default());
    assert!(convert(&engine, "a.pdf").is_ok() && run().is_err());

    fs::copy(tokenizer, folder.path().join("whole.json")).unwrap();
    fs::rename(folder.path().join("whole.json"), own).unwrap();
    assert_eq!(run().unwrap().chunks().len(), 1);
    assert_eq!(engine.take_worker_deaths(), 0);
}

fn model_crashes() {
    let options = Options { table_model: quire_engine::TableModel::Auto, ..Options::default() };
    let conversion =
        engine("crash", "model").run(&three_pages("a.pdf"), &options, &Control::default()).unwrap();
    assert_eq!(parsers(&conversion)[1], "pdfium+layout+fallback");
    assert_eq!(conversion.warnings[0].kind, WarningKind::ModelFailed);
}

fn page_is_left_out() {
    let conversion = convert(&engine("crash", "any-reading"), "a.pdf").unwrap();
    assert_eq!(conversion.text(), "The first page.\n\nThe third page.\n");
    assert_eq!(
        (conversion.warnings[0].kind, conversion.warnings[0].page),
        (WarningKind::SkippedContent, Some(2))
    );
    assert_eq!(
        conversion.losses().map(|loss| loss.cause).collect::<Vec<_>>(),
        [Some(Cause::Crash)]
    );
}

fn document_fails_alone(fault: &str, cause: Cause, message: &str) {
    let engine = engine(fault, "bad.pdf");
    let failure = engine.failure(&convert(&engine, "bad.pdf").unwrap_err());
    assert!(failure.cause == cause && failure.message.contains(message), "{failure:?}");
    assert_eq!(convert(&engine, "good.pdf").unwrap().pages().len(), 3);
}

/// The worker would crash if it saw the variable, as it does for one that the pool sets itself.
fn workers_inherit_no_variables() {
    assert!(std::env::var_os("PATH").is_some());
    assert!(convert(&engine("crash", "PATH"), "a.pdf").is_ok());
    assert!(convert(&engine("crash", "OMP_THREAD_LIMIT"), "a.pdf").is_err());
}

fn deadline_ends_a_hung_worker() {
    let engine = engine("wait", "bad.pdf");
    let control = Control::default().with_deadline(Instant::now() + Duration::from_millis(500));
    let error = engine.run(&three_pages("bad.pdf"), &Options::default(), &control).unwrap_err();
    assert!(error.cause == Cause::Timeout && error.message.contains("deadline"), "{error}");
    assert_eq!(convert(&engine, "good.pdf").unwrap().pages().len(), 3);
}

fn other_version_is_refused() {
    let error = convert(&engine("version", "Quire 9.0.0"), "a.pdf").unwrap_err();
    assert_eq!(error.cause, Cause::Unavailable);
    assert!(error.message.contains("it is Quire 9.0.0, but this is Quire "), "{error}");
}

fn attachment_page_crashes() {
    let attached = BASE64_STANDARD.encode(three_pages("").bytes);
    let mail = format!(
        "From: office@example.org\nSubject: Pages\nMIME-Version: 1.0\n\
         Content-Type: multipart/mixed; boundary=part\n\n--part\n\nSee the file.\n--part\n\
         Content-Type: application/pdf\nContent-Disposition: attachment; filename=a.pdf\n\
         Content-Transfer-Encoding: base64\n\n\
         {attached}\n--part--\n"
    );
    let mail = Source { name: "a.eml".into(), bytes: mail.into(), ..Source::default() };
    let engine = engine("crash", "any-reading");
    let conversion = engine.run(&mail, &Options::default(), &Control::default()).unwrap();
    assert!(conversion.text().contains("See the file."));
    assert!(conversion.text().ends_with("The first page.\n\nThe third page.\n"));
    let [warning] = &conversion.warnings[..] else { panic!("{:?}", conversion.warnings) };
    assert!(warning.detail.starts_with(r#"in "a.pdf": page 2"#), "{warning}");
    assert!(warning.is_loss() && warning.attachment.as_deref() == Some("a.pdf"));
}
