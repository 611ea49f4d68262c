//! What a user can do about an error. The libraries know the deed; only a face knows its flag or field.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Failure, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// The advice in words that fit any face.
    fn advice(self) -> &'static str {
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

/// A face's own words for hints. One that it does not word gets general advice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wording(BTreeMap<Hint, String>);

impl Wording {
    pub fn set(&mut self, hint: Hint, advice: impl Into<String>) {
        self.0.insert(hint, advice.into());
    }

    pub fn advice(&self, hint: Hint) -> &str {
        self.0.get(&hint).map_or(hint.advice(), String::as_str)
    }

    /// The message, and then the advice.
    pub fn describe(&self, error: &Error) -> String {
        match error.hint {
            // It is the second of two ways out, and the message ends with the first.
            Some(hint @ Hint::TurnOcrOff) => format!("{}, {}", error.message, self.advice(hint)),
            Some(hint) => format!("{}; {}", error.message, self.advice(hint)),
            None => error.message.clone(),
        }
    }

    pub fn failure(&self, error: &Error) -> Failure {
        Failure::new(error.cause, self.describe(error))
    }
}
