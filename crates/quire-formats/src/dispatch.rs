//! Hands a file to the reader of its format.

use quire_document::{Cause, Document, Error, Format};

use crate::{
    Hints, ParsedFile, ReadOptions, archive, data, decode, epub, html, mail, markdown, office,
    open_document, plain_text, rst, rtf, sheets, slides, word,
};

type TextReader<'a> = &'a dyn Fn(&str) -> Result<Document, Error>;

pub fn read(
    bytes: &[u8],
    format: Format,
    hints: &Hints,
    options: &ReadOptions,
) -> Result<ParsedFile, Error> {
    let limits = &options.limits;
    let alone = |document: Result<Document, Error>| {
        Ok(ParsedFile { document: document?, attachments: Vec::new() })
    };
    let text = |reader: TextReader| alone(decode::read_text(bytes, hints.charset(), reader));
    let data = |reader: TextReader| {
        let charset = html::declared_charset(bytes).or(hints.charset());
        alone(decode::read_text(bytes, charset, reader))
    };
    let mut parsed = match format {
        Format::Docx => alone(word::read(bytes, limits)),
        Format::Doc | Format::Ppt => alone(office::read(bytes, format, limits)),
        Format::Odt => alone(open_document::read_text(bytes, limits)),
        Format::Rtf => alone(rtf::read(bytes, limits)),
        Format::Epub => alone(epub::read(bytes, limits)),
        Format::Pptx => alone(slides::read_pptx(bytes, limits)),
        Format::Odp => alone(slides::read_odp(bytes, limits)),
        Format::Xlsx => alone(sheets::read_xlsx(bytes, options)),
        // Excel saved workbooks under this name in two ways: as a compound file, and as XML.
        Format::Xls if !bytes.starts_with(crate::detect::COMPOUND_FILE_SIGNATURE) => {
            data(&|text| sheets::read_xml_sheet(text, options))
        }
        Format::Xls | Format::Xlsb => alone(sheets::read_binary(bytes, format, options)),
        Format::Ods => alone(sheets::read_ods(bytes, options)),
        Format::Csv | Format::Tsv => text(&|text| sheets::read_separated(text, format, options)),
        Format::Html => {
            let charset = hints.charset().or(html::declared_charset(bytes));
            alone(decode::read_text(bytes, charset, |text| html::read(text, limits)))
        }
        Format::Markdown => text(&|text| markdown::read(text, limits)),
        Format::Rst => text(&|text| rst::read(text, limits)),
        Format::Text => text(&|text| Ok(plain_text::read(text))),
        Format::Xml => data(&|text| data::or_as_text(data::read_xml(text, limits), text)),
        Format::Json => data(&|text| data::or_as_text(data::read_json(text, limits), text)),
        Format::Eml => mail::read_eml(bytes, limits),
        Format::Msg => mail::read_msg(bytes, limits),
        Format::Tnef => mail::read_tnef(bytes, limits),
        Format::Mbox => mail::read_mbox(bytes, limits),
        Format::Zip => archive::read_zip(bytes, limits),
        Format::Tar => archive::read_tar(bytes, limits),
        Format::Gzip => archive::read_gzip(bytes, hints, limits),
        Format::Pdf
        | Format::Png
        | Format::Jpeg
        | Format::Webp
        | Format::Tiff
        | Format::Bmp
        | Format::Gif
        | Format::Jpeg2000 => Err(Error::new(
            Cause::UnknownFormat,
            "a PDF or a scan is read page by page, and not here",
        )),
    }?;
    // Some readers serve several formats, or fall back on plain text.
    parsed.document.format = format;
    Ok(parsed)
}
