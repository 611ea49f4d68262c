//! Reads a picture from the cache if it is there, and else with Tesseract.

use quire_document::Error;

use crate::cache::{self, RecognitionCache};
use crate::dictionary::Dictionaries;
use crate::polyglot::{Monoglot, Polyglot};
use crate::units::PointsPerPixel;
use crate::{Scan, Sheet, Tools, recognise};

/// Keeps Tesseract loaded with the languages that were last asked for.
pub struct Recogniser {
    tools: Tools,
    selected: Option<Selection>,
    dictionaries: Dictionaries,
}

struct Selection {
    languages: Vec<String>,
    name: String,
    /// Empty until a picture is not in the cache.
    readers: Vec<Monoglot>,
}

impl Recogniser {
    pub fn new(tools: Tools) -> Self {
        Self { tools, selected: None, dictionaries: Dictionaries::default() }
    }

    /// The share of a text's words that are in the languages' dictionaries, if that can be told.
    pub fn known_share(
        &mut self,
        text: &str,
        languages: &[String],
        cache: &mut RecognitionCache,
    ) -> Option<f32> {
        cache.mark_consulted();
        self.dictionaries.known_share(text, languages, &self.tools)
    }

    /// `stated_scale` is that of the original picture, as far as its file says.
    pub fn read(
        &mut self,
        sheet: &Sheet,
        stated_scale: PointsPerPixel,
        languages: &[String],
        cache: &mut RecognitionCache,
        progress: &mut dyn FnMut(),
    ) -> Result<Scan, Error> {
        cache.mark_consulted();
        let selection = match self.selected.take().filter(|last| last.languages == languages) {
            Some(last) => last,
            None => Selection {
                languages: languages.to_vec(),
                name: self.tools.name_recogniser(languages)?,
                readers: Vec::new(),
            },
        };
        let Selection { name, readers, .. } = self.selected.insert(selection);
        let key = cache::key(sheet.pixels(), name);
        if let Some(text) = cache.reuse(&key) {
            let straightened = sheet.straighten(text.extra_turns);
            return Ok(Scan::new(straightened, text, stated_scale, name.clone()));
        }

        if readers.is_empty() {
            *readers = Monoglot::load_all(&self.tools, languages)?;
        }
        let dictionaries = &mut self.dictionaries;
        let mut polyglot = Polyglot { readers, dictionaries, tools: &self.tools, progress };
        let (straightened, text) = recognise::read(sheet, languages, &mut polyglot)?;
        let scan = Scan::new(straightened, &text, stated_scale, name.clone());
        cache.insert(key, text);
        Ok(scan)
    }
}
