//! The libraries' hints, in terms of this program's flags.

use quire_engine::{Hint, Limit, Wording};

/// Each limit, with what its advice says and the flag that sets it.
const LIMITS: &[(Hint, &str, &str)] = &[
    (Hint::Raise(Limit::FileBytes), "raise it", "max-file-mb"),
    (Hint::Raise(Limit::InflatedBytes), "raise it", "max-inflated-mb"),
    (Hint::Raise(Limit::Depth), "raise it", "max-depth"),
    (Hint::Raise(Limit::AttachmentDepth), "raise it", "max-attachment-depth"),
    (Hint::Raise(Limit::Cells), "raise it", "max-cells"),
    (Hint::Raise(Limit::Pages), "raise it", "max-pages"),
    (Hint::Raise(Limit::Pixels), "raise it", "max-megapixels"),
    (Hint::RaiseStall, "raise the limit", "stall-seconds"),
    (Hint::RaiseWorkerMemory, "raise the limit", "worker-memory-mb"),
    (Hint::RaiseMemoryBudget, "raise the budget", "memory-budget-mb"),
];

/// `tokenizer` is the name of the model whose tokenizer was asked for.
pub fn wording(tokenizer: Option<&str>) -> Wording {
    let mut wording = Wording::default();
    for (hint, advice, flag) in LIMITS {
        wording.set(*hint, format!("{advice} with --{flag}"));
    }
    advise_setup(&mut wording, "quire", tokenizer);
    wording.set(Hint::TurnOcrOff, "or use --ocr off");
    let password = "save a copy without one, or give it with --password-file or --password";
    wording.set(Hint::GivePassword, password);
    wording.set(Hint::KeepFurniture, "`--furniture keep` keeps them");
    wording
}

fn advise_setup(wording: &mut Wording, program: &str, tokenizer: Option<&str>) {
    let tokenizer = format!(" --tokenizer {}", tokenizer.unwrap_or("NAME"));
    for (hint, flags) in [
        (Hint::FetchAssets, ""),
        (Hint::FetchTableModel, " --table-model auto"),
        (Hint::FetchLayoutModel, " --layout-model heron"),
        (Hint::FetchRuntime, " --layout-model FILE"),
        (Hint::FetchTokenizer, &tokenizer),
    ] {
        wording.set(hint, format!("run `{program} setup{flags}`"));
    }
}

/// What a request can change is named as its field, and the rest as the server's flags.
pub fn for_http() -> Wording {
    let mut wording = wording(None);
    wording.set(Hint::GivePassword, "save a copy without one, or give it as `password`");
    wording.set(Hint::TurnOcrOff, "or turn OCR off");
    wording
}

/// In Python a flag is an argument of `Converter`, and the command is run through Python.
pub fn for_python() -> Wording {
    let mut wording = for_http();
    for (hint, advice, flag) in LIMITS {
        wording.set(*hint, format!("{advice} with Converter({}=...)", flag.replace('-', "_")));
    }
    advise_setup(&mut wording, "python -m quire_convert", None);
    wording.set(Hint::KeepFurniture, "furniture=\"keep\" keeps them");
    wording
}
