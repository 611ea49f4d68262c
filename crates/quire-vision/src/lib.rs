//! Pixels in; words and regions out. Tesseract, the dictionaries and the models are each loaded when
//! a page first needs them, so a born-digital document pays for none.

mod cache;
mod dictionary;
mod figures;
mod first_look;
mod glyphs;
mod models;
mod polyglot;
mod recognise;
mod recognised;
mod recogniser;
mod scan;
mod second_look;
mod section_sign;
mod sheet;
mod tesseract;
mod tools;
mod units;
mod upright;

pub use cache::{Recognition, RecognitionCache};
pub use models::{Models, View};
pub use recognised::RECOGNITION_VERSION;
pub use recogniser::Recogniser;
pub use scan::Scan;
pub use sheet::Sheet;
pub use tesseract::version as tesseract_version;
pub use tools::{Tools, language_codes};
pub use units::{Pixels, PixelsPerPoint, PointsPerPixel};
