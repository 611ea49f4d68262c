//! What a user can do about an error. Only a front end knows which flag or field that takes.

use serde::{Deserialize, Serialize};

/// One of the [`Limits`](crate::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Limit {
    FileBytes,
    InflatedBytes,
    Depth,
    AttachmentDepth,
    Cells,
    Pages,
    Pixels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hint {
    Raise(Limit),
    RaiseStall,
    RaiseWorkerMemory,
    RaiseMemoryBudget,
    FetchAssets,
    FetchTableModel,
    FetchLayoutModel,
    FetchRuntime,
    FetchTokenizer,
    TurnOcrOff,
    GivePassword,
    KeepFurniture,
}

impl Hint {
    /// The advice, joined to the message that it follows.
    pub(crate) fn after(self, message: &str, advice: &str) -> String {
        // Turning OCR off is the second of two remedies, and the message ends with the first.
        let separator = if self == Self::TurnOcrOff { ", " } else { "; " };
        [message, separator, advice].concat()
    }

    /// The advice in words that fit any front end.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Raise(_) | Self::RaiseStall | Self::RaiseWorkerMemory => "raise the limit",
            Self::RaiseMemoryBudget => "raise the memory budget",
            Self::FetchAssets => "fetch Quire's native files",
            Self::FetchTableModel => "fetch the table model",
            Self::FetchLayoutModel => "fetch the layout model",
            Self::FetchRuntime => "fetch ONNX Runtime",
            Self::FetchTokenizer => "fetch the tokenizer",
            Self::TurnOcrOff => "or turn OCR off",
            Self::GivePassword => "give its password",
            Self::KeepFurniture => "keep furniture to have them",
        }
    }
}
