//! The flags for OCR and models.

use std::path::PathBuf;

use anyhow::ensure;
use clap::ValueEnum;
use quire_engine::{Ocr, Reading, TableModel, Tools};

use crate::assets::{self, Asset, AssetsFolder};

const HERON: &str = "heron";
const NO_LAYOUT_MODEL: &str = "off";

#[derive(Clone, Copy, Debug, ValueEnum)]
enum OcrFlag {
    Off,
    /// Pages without a sound text layer
    Auto,
    /// Those, and the text in pictures
    Pictures,
    /// Every page, whatever its text layer
    Force,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum TableModelFlag {
    Off,
    /// On scans that look tabular, and on tables whose grid is doubtful
    Auto,
    /// On every page and table
    Always,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "OCR and models")]
pub struct VisionOptions {
    /// What is recognised from pixels
    #[arg(long, env = "QUIRE_OCR", default_value = "auto", ignore_case = true)]
    ocr: OcrFlag,
    /// When Table Transformer finds a table's grid
    #[arg(long, env = "QUIRE_TABLE_MODEL", default_value = "off", ignore_case = true)]
    table_model: TableModelFlag,
    /// A detector whose regions guide the layout: off, heron, or an ONNX file like Heron's
    #[arg(long, env = "QUIRE_LAYOUT_MODEL", value_name = "NAME|FILE", default_value = NO_LAYOUT_MODEL)]
    layout_model: PathBuf,
    /// The folder of Tesseract's language files
    #[arg(long, env = "TESSDATA_PREFIX", value_name = "DIR", default_value_os_t = Tools::default().tessdata)]
    tessdata_dir: PathBuf,
    /// The folder of Hunspell's dictionaries
    #[arg(long, env = "QUIRE_DICTIONARIES_DIR", value_name = "DIR", default_value_os_t = Tools::default().dictionaries)]
    dictionaries_dir: PathBuf,
}

impl VisionOptions {
    fn layout_model_is(&self, name: &str) -> bool {
        self.layout_model.as_os_str().eq_ignore_ascii_case(name)
    }

    /// What these flags need of `quire setup`, each with the flag that fetches it.
    pub fn assets(&self) -> Vec<(&'static Asset, &'static str)> {
        let mut needed = Vec::new();
        if self.table_model != TableModelFlag::Off {
            let files = [&assets::ONNX_RUNTIME, &assets::TABLE_DETECTION, &assets::TABLE_STRUCTURE];
            needed.extend(files.map(|asset| (asset, "--table-model auto")));
        } else if !self.layout_model_is(NO_LAYOUT_MODEL) {
            needed.push((&assets::ONNX_RUNTIME, "--layout-model FILE"));
        }
        needed.extend(
            self.layout_model_is(HERON).then_some((&assets::HERON, "--layout-model heron")),
        );
        needed
    }

    pub fn check(&self, folder: &AssetsFolder) -> anyhow::Result<()> {
        for (asset, flag) in self.assets().into_iter().rev() {
            let file = folder.path_of(asset);
            ensure!(file.is_file(), "{} is missing; run `quire setup {flag}`", file.display());
        }
        if let Some(file) = self.reading(folder).tools.layout_model {
            ensure!(
                file.is_file(),
                "--layout-model {} is neither off, heron nor a file",
                file.display()
            );
        }
        Ok(())
    }

    pub fn reading(&self, folder: &AssetsFolder) -> Reading {
        let mut tools = Tools::default();
        (tools.tessdata, tools.dictionaries) =
            (self.tessdata_dir.clone(), self.dictionaries_dir.clone());
        tools.runtime = folder.path_of(&assets::ONNX_RUNTIME);
        tools.table_detection = folder.path_of(&assets::TABLE_DETECTION);
        tools.table_structure = folder.path_of(&assets::TABLE_STRUCTURE);
        tools.layout_model = match self.layout_model_is(HERON) {
            true => Some(folder.path_of(&assets::HERON)),
            false => (!self.layout_model_is(NO_LAYOUT_MODEL)).then(|| self.layout_model.clone()),
        };
        let ocr = match self.ocr {
            OcrFlag::Off => Ocr::Off,
            OcrFlag::Auto => Ocr::Auto,
            OcrFlag::Pictures => Ocr::Pictures,
            OcrFlag::Force => Ocr::Force,
        };
        let table_model = match self.table_model {
            TableModelFlag::Off => TableModel::Off,
            TableModelFlag::Auto => TableModel::Auto,
            TableModelFlag::Always => TableModel::Always,
        };
        Reading { ocr, table_model, tools }
    }
}
