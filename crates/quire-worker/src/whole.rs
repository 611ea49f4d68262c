//! Reads a document in one go, with the files attached to it.

use quire_document::{Cause, Content, Document, Failure, Format, Limit, Warning, WarningKind};
use quire_formats::{Attachment, Hints, Options, Reading};
use quire_pdf::{PageOptions, Pdf};

use crate::protocol::Setup;

/// An attachment's name is a heading under its mail's subject, and its own headings lie under that.
const ATTACHMENT_LEVEL: u8 = 2;

/// `depth` counts the mails around this document.
pub(crate) fn read(
    bytes: &[u8],
    format: Format,
    hints: &Hints,
    setup: &Setup,
    depth: u64,
    progress: &mut dyn FnMut(),
) -> Result<Document, Failure> {
    if format == Format::Pdf {
        return read_pdf(bytes, setup, progress);
    }
    let options = Options { limits: setup.limits, spreadsheets: setup.spreadsheets };
    let Reading { mut document, attachments } =
        quire_formats::read(bytes, format, hints, &options)?;
    for Attachment { hints, bytes } in attachments {
        progress();
        let name = if hints.name.is_empty() { "Attachment" } else { &hints.name };
        document.push(Content::Heading { level: ATTACHMENT_LEVEL, text: name.into() });
        let format = setup
            .limits
            .check(Limit::AttachmentDepth, depth + 1)
            .and_then(|()| quire_formats::detect(&bytes, &hints, &setup.limits));
        match format.and_then(|format| read(&bytes, format, &hints, setup, depth + 1, progress)) {
            Ok(mut attached) => {
                attached.warnings.iter_mut().for_each(|warning| {
                    *warning =
                        Warning::new(warning.kind, format!("in {name:?}: {}", warning.located()))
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

fn read_pdf(bytes: &[u8], setup: &Setup, progress: &mut dyn FnMut()) -> Result<Document, Failure> {
    let mut pdf = Pdf::open(&setup.pdfium, bytes.to_vec())?;
    setup.limits.check(Limit::Pages, pdf.page_count().into())?;
    let options =
        PageOptions { plain: false, pictures: setup.wanted.pictures, limits: setup.limits };
    let pages = (0..pdf.page_count())
        .map(|index| pdf.read_page(index, options).inspect(|_| progress()))
        .collect::<Result<_, _>>()?;
    Ok(quire_pdf::assemble(pdf.facts(), pages))
}
