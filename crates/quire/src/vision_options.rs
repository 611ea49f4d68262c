//! The flags for OCR and models.

use std::path::PathBuf;

use clap::ValueEnum;
use quire_engine::{LayoutModel, Ocr, Options, TableModel, Tools};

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

#[derive(Clone, Copy, Debug, ValueEnum)]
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
    pub fn set_folders(&self, tools: &mut Tools) {
        tools.tessdata.clone_from(&self.tessdata_dir);
        tools.dictionaries.clone_from(&self.dictionaries_dir);
    }

    pub fn set_models(&self, options: &mut Options) {
        options.ocr = match self.ocr {
            OcrFlag::Off => Ocr::Off,
            OcrFlag::Auto => Ocr::Auto,
            OcrFlag::Pictures => Ocr::Pictures,
            OcrFlag::Force => Ocr::Force,
        };
        options.table_model = match self.table_model {
            TableModelFlag::Off => TableModel::Off,
            TableModelFlag::Auto => TableModel::Auto,
            TableModelFlag::Always => TableModel::Always,
        };
        options.layout_model = match self.layout_model.as_os_str() {
            name if name.eq_ignore_ascii_case(NO_LAYOUT_MODEL) => LayoutModel::Off,
            name if name.eq_ignore_ascii_case(HERON) => LayoutModel::Heron,
            file => LayoutModel::File(file.into()),
        };
    }
}
