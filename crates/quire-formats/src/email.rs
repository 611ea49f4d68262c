//! A mail message: its headers, its body, and its attachments handed back unread.

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};
use quire_document::{
    Content, Document, Error, Format, Limits, Picture, Text, TextBuilder, Warning, WarningKind,
};

use crate::{AttachedFile, Hints, ParsedFile, decode, html, plain_text};

pub(crate) fn read(bytes: &[u8], limits: &Limits) -> Result<ParsedFile, Error> {
    let message = MessageParser::default()
        .parse(bytes)
        .ok_or_else(|| Error::corrupt("it has no mail headers"))?;
    let mut document = Document::new(Format::Eml, "mail");
    let subject = Text::from(message.subject().unwrap_or_default());
    document.metadata.title = Some(subject.to_label()).filter(|title| !title.is_empty());
    document.metadata.modified =
        message.date().filter(|date| date.is_valid()).map(|date| date.to_rfc3339());
    document.push(Content::Heading { level: 1, text: subject });
    document.push(Content::Paragraph(headers(&message, document.metadata.modified.as_deref())));

    // Of a body in both forms, this gives the HTML one, which has the tables and headings.
    for part in message.html_bodies() {
        let body = match &part.body {
            PartType::Html(markup) => {
                html::read(&undeclared(part, bytes).unwrap_or(markup.to_string()), limits)?
            }
            PartType::Text(text) => {
                plain_text::read(&undeclared(part, bytes).unwrap_or(text.replace('\r', "")))
            }
            _ => continue,
        };
        document.absorb(body, 1);
    }
    let mut attachments = Vec::new();
    for part in message.attachments() {
        let mime = part.content_type().map(|kind| {
            format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default()).to_ascii_lowercase()
        });
        let name = part
            .attachment_name()
            .or(part.message().and_then(Message::subject))
            .unwrap_or_default()
            .to_owned();
        let bytes = part.message().map_or(part.contents(), Message::raw_message).to_vec();
        match mime {
            // An attached picture may well be a scan; one within the body is an illustration.
            Some(mime)
                if mime.starts_with("image/")
                    && !(is_attached(part) && Format::named(&mime).is_some()) =>
            {
                document.push(Content::Picture(Picture { mime, data: bytes, description: name }))
            }
            _ if part.is_message() => attachments.push(AttachedFile {
                hints: Hints { name, mime: Some(Format::Eml.mime().to_owned()) },
                bytes,
            }),
            // The library has already made text parts UTF-8, by a guess if they declare nothing.
            mime => attachments.push(AttachedFile {
                hints: Hints { name, mime },
                bytes: undeclared(part, &message.raw_message).map_or(bytes, String::into_bytes),
            }),
        }
    }
    if message.parts.iter().any(|part| part.is_encoding_problem) {
        document.warnings.push(Warning::new(
            WarningKind::Damaged,
            "a part of the message is not encoded as it says",
        ));
    }
    Ok(ParsedFile { document, attachments })
}

fn is_attached(part: &MessagePart) -> bool {
    part.content_disposition().is_some_and(|disposition| disposition.is_attachment())
}

/// The text of a part that is not in the charset it declares, or declares none, as our own decoder reads it.
fn undeclared(part: &MessagePart, message: &[u8]) -> Option<String> {
    use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};
    part.text_contents()
        .filter(|text| part.is_text() && text.contains(char::REPLACEMENT_CHARACTER))?;
    let raw = message.get(part.raw_body_offset() as usize..part.raw_end_offset() as usize)?;
    let bytes = match part.encoding {
        mail_parser::Encoding::Base64 => base64_decode(raw)?,
        mail_parser::Encoding::QuotedPrintable => quoted_printable_decode(raw)?,
        mail_parser::Encoding::None => raw.to_vec(),
    };
    Some(decode::decode(&bytes, None).text.replace('\r', ""))
}

fn headers(message: &Message, date: Option<&str>) -> Text {
    let people = |addresses: &Address| {
        let person = |person: &mail_parser::Addr| match (person.name(), person.address()) {
            (Some(name), Some(address)) if name != address => format!("{name} ({address})"),
            (name, address) => address.or(name).unwrap_or_default().to_owned(),
        };
        addresses.iter().map(person).collect::<Vec<_>>().join(", ")
    };
    let lines = [
        ("From", message.from()),
        ("To", message.to()),
        ("Cc", message.cc()),
        ("Bcc", message.bcc()),
    ]
    .map(|(name, value)| (name, value.map(people)));
    let mut text = TextBuilder::default();
    for (name, value) in lines.into_iter().chain([("Date", date.map(str::to_owned))]) {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            text.push(&format!("{name}: {value}"));
            text.break_line();
        }
    }
    text.finish()
}
