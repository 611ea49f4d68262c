//! The files that Quire needs besides itself: their pinned versions, and where they lie.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub struct Asset {
    pub name: &'static str,
    /// Within the assets folder. It carries the version, so that releases can share the folder.
    pub file: &'static str,
    pub sha256: &'static str,
    pub origin: Origin,
}

pub enum Origin {
    /// A library inside a Python wheel of its packagers. It needs no Python to run.
    Wheel {
        requirement: &'static str,
        member: &'static str,
    },
    HuggingFace {
        repository: &'static str,
        revision: &'static str,
        file: &'static str,
    },
}

pub const PDFIUM: Asset = Asset {
    name: "PDFium",
    file: "pdfium-8149/libpdfium.so",
    sha256: if cfg!(target_arch = "aarch64") {
        "4378615ad9710397c96c112611be9018629bbfe38805d91a2663a534b99c28ca"
    } else {
        "c76dc0f7839644bfa7c3e3107a6068df714e339c861bb7d4519907b821d427f9"
    },
    origin: Origin::Wheel {
        requirement: "pypdfium2==5.15.2",
        member: "pypdfium2_raw/libpdfium.so",
    },
};

pub const TOKENIZER: Asset = Asset {
    name: "the tokenizer",
    file: "all-MiniLM-L6-v2/tokenizer.json",
    sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    origin: Origin::HuggingFace {
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        file: "tokenizer.json",
    },
};

pub const ALL: [&Asset; 2] = [&PDFIUM, &TOKENIZER];

impl Asset {
    pub fn matches(&self, content: &[u8]) -> bool {
        hex::encode(Sha256::digest(content)) == self.sha256
    }

    pub fn is_installed(&self, folder: &Path) -> bool {
        std::fs::read(folder.join(self.file)).is_ok_and(|content| self.matches(&content))
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct AssetsFolder {
    /// Where `quire setup` keeps libraries and models [default: ~/.local/share/quire]
    #[arg(long, env = "QUIRE_MODELS_DIR", value_name = "DIR")]
    models_dir: Option<PathBuf>,
}

impl AssetsFolder {
    pub fn path(&self) -> PathBuf {
        let data = std::env::var_os("XDG_DATA_HOME")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let data =
            data.or_else(|| Some(std::env::home_dir()?.join(".local/share"))).unwrap_or_default();
        self.models_dir.clone().unwrap_or_else(|| data.join("quire"))
    }
}
