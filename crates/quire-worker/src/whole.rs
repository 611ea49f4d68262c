//! Reads a document in one go, with the files attached to it.

use quire_document::{
    Cause, Content, Document, Error, Format, Limit, PageIndex, Warning, WarningKind,
};
use quire_formats::{Attachment, Hints, Options, Reading};
use quire_pdf::{Effort, Paged, Reader};

use crate::protocol::Setup;

/// An attachment's name is a heading under its mail's subject, and its own headings lie under that.
const ATTACHMENT_LEVEL: u8 = 2;

pub(crate) struct Whole<'a> {
    pub setup: &'a Setup,
    pub reader: &'a mut Reader,
    pub progress: &'a mut dyn FnMut(),
}

impl Whole<'_> {
    /// `depth` counts the mails around this document.
    pub fn read(
        &mut self,
        bytes: &[u8],
        format: Format,
        hints: &Hints,
        depth: u64,
    ) -> Result<Document, Error> {
        if format.is_drawn() {
            return self.read_pages(bytes, format);
        }
        let limits = self.setup.limits;
        let options = Options { limits, spreadsheets: self.setup.spreadsheets };
        let Reading { mut document, attachments } =
            quire_formats::read(bytes, format, hints, &options)?;
        self.reader.read_pictures(&mut document, self.progress)?;
        for Attachment { hints, bytes } in attachments {
            (self.progress)();
            let name = if hints.name.is_empty() { "Attachment" } else { &hints.name };
            document.push(Content::Heading { level: ATTACHMENT_LEVEL, text: name.into() });
            let format = limits
                .enforce(Limit::AttachmentDepth, depth + 1)
                .and_then(|()| quire_formats::detect(&bytes, &hints, &limits));
            match format.and_then(|format| self.read(&bytes, format, &hints, depth + 1)) {
                Ok(mut attached) => {
                    attached.warnings.iter_mut().for_each(|warning| {
                        *warning = Warning::new(
                            warning.kind,
                            format!("in {name:?}: {}", warning.located()),
                        )
                    });
                    document.absorb(attached, ATTACHMENT_LEVEL);
                }
                Err(failure) if failure.cause == Cause::Unavailable => return Err(failure),
                Err(failure) => document.warnings.push(Warning::new(
                    WarningKind::SkippedContent,
                    format!("the attachment {name:?} was not read: {failure}"),
                )),
            }
        }
        Ok(document)
    }

    fn read_pages(&mut self, bytes: &[u8], format: Format) -> Result<Document, Error> {
        let mut file = Paged::open(bytes.to_vec(), format, &self.setup.pdfium)?;
        file.check(&self.setup.limits)?;
        let mut pages = Vec::new();
        for index in (0..file.page_count()).map(PageIndex) {
            pages.push(self.reader.read_page(&mut file, index, Effort::Full, self.progress)?);
            (self.progress)();
        }
        Ok(quire_pdf::assemble(format, file.facts(), pages))
    }
}
