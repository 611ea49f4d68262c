//! Reads the parts that hold footnotes and endnotes, and the references to them.

use quire_document::{Error, MarkKind};

use super::formatting::RunFormat;
use super::notes::{Key, Note};
use super::paragraph::Paragraph;
use super::reader::Reader;
use crate::xml::Element;

impl Reader<'_> {
    pub(super) fn read_notes(&mut self) -> Result<(), Error> {
        for kind in ["footnotes", "endnotes"] {
            if let Some(part) = self.linked_or_usual(kind) {
                let read = self.in_part(&part, Self::notes_of);
                self.unless_damaged(kind, read)?;
            }
        }
        Ok(())
    }

    fn notes_of(&mut self, root: Element) -> Result<(), Error> {
        // The other types are the rules above the notes.
        let is_note = |note: &Element| matches!(note.attribute("type"), None | Some("normal"));
        for element in root.elements().filter(is_note) {
            let Some(key) = Key::of(element) else { continue };
            let mut pictures = Vec::new();
            let text = self.story(element)?.into_text(&mut pictures);
            self.notes.uncalled.insert(key, Note { text, pictures });
        }
        Ok(())
    }

    pub(super) fn note_reference(
        &mut self,
        mark: Element,
        format: &RunFormat,
        out: &mut Paragraph,
    ) {
        let Some(key) = Key::of(mark) else { return };
        if format.is_hidden() {
            self.notes.uncalled.remove(&key);
            self.skipped_hidden();
        } else if let Some(number) = self.notes.call(key) {
            out.text.push_marked(&number.to_string(), MarkKind::NoteReference);
        }
    }
}
