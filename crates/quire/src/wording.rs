//! The libraries' hints, in terms of this program's flags.

use quire_engine::{Hint, Limit, Wording};

const ADVICE: &[(Hint, &str)] = &[
    (Hint::Raise(Limit::FileBytes), "raise it with --max-file-mb"),
    (Hint::Raise(Limit::InflatedBytes), "raise it with --max-inflated-mb"),
    (Hint::Raise(Limit::Depth), "raise it with --max-depth"),
    (Hint::Raise(Limit::AttachmentDepth), "raise it with --max-attachment-depth"),
    (Hint::Raise(Limit::Cells), "raise it with --max-cells"),
    (Hint::Raise(Limit::Pages), "raise it with --max-pages"),
    (Hint::Raise(Limit::Pixels), "raise it with --max-megapixels"),
    (Hint::RaiseStall, "raise the limit with --stall-seconds"),
    (Hint::RaiseWorkerMemory, "raise the limit with --worker-memory-mb"),
    (Hint::RaiseMemoryBudget, "raise the budget with --memory-budget-mb"),
    (Hint::FetchAssets, "run `quire setup`"),
    (Hint::FetchTableModel, "run `quire setup --table-model auto`"),
    (Hint::FetchLayoutModel, "run `quire setup --layout-model heron`"),
    (Hint::FetchRuntime, "run `quire setup --layout-model FILE`"),
    (Hint::FetchTokenizer, "run `quire setup --tokenizer NAME`"),
    (Hint::TurnOcrOff, "or use --ocr off"),
    (Hint::GivePassword, "save a copy without one, or give it with --password-file or --password"),
    (Hint::KeepFurniture, "`--furniture keep` keeps them"),
];

/// `tokenizer` is the name of the model whose tokenizer was asked for.
pub fn wording(tokenizer: Option<&str>) -> Wording {
    let mut wording = Wording::default();
    for (hint, advice) in ADVICE {
        wording.set(*hint, advice.replace("NAME", tokenizer.unwrap_or("NAME")));
    }
    wording
}

/// What a request can change is named as its field, and the rest as the server's flags.
pub fn for_http() -> Wording {
    let mut wording = wording(None);
    wording.set(Hint::GivePassword, "save a copy without one, or give it as `password`");
    wording.set(Hint::TurnOcrOff, "or turn OCR off");
    wording
}

/// A flag is an argument of `Converter` there, and the command is run through Python.
pub fn for_python() -> Wording {
    let mut wording = for_http();
    for (hint, _) in ADVICE {
        let advice = wording.advice(*hint).replace("`quire ", "`python -m quire_convert ");
        match advice.split_once(" with --") {
            Some((deed, flag)) => {
                wording.set(*hint, format!("{deed} with Converter({}=...)", flag.replace('-', "_")))
            }
            None => wording.set(*hint, advice),
        }
    }
    wording.set(Hint::KeepFurniture, "furniture=\"keep\" keeps them");
    wording
}
