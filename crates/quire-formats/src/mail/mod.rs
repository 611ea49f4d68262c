//! Mail in each form that it is saved in: its headers, its body, and its attachments handed back unread.

mod mime;
mod msg;
mod outlook;
mod signature;
mod tnef;

use std::borrow::Cow;

pub(crate) use mime::read as read_eml;
pub(crate) use msg::{is_message as is_msg, read as read_msg};
use quire_document::{Content, Document, Error, Format, Limits, Text, TextBuilder};
pub(crate) use tnef::{SIGNATURE as TNEF_SIGNATURE, read as read_tnef};

use crate::archive::Members;
use crate::{Hints, ParsedFile, decode, plain_text};

/// Scheduled jobs mail what they printed, colour codes and all.
fn plain_body(text: &str) -> Document {
    plain_text::read(&decode::without_colour_codes(text))
}

/// A message's subject, and under it those of its headers that have a value.
fn heading(subject: &str, headers: [(&str, Option<String>); 4], date: Option<String>) -> Document {
    let mut document = Document::new(Format::Eml, "mail");
    let subject = Text::from(subject);
    document.metadata.title = Some(subject.to_label()).filter(|title| !title.is_empty());
    document.metadata.modified = date.clone();
    document.push(Content::Heading { level: 1, text: subject });
    let mut text = TextBuilder::default();
    for (name, value) in headers.into_iter().chain([("Date", date)]) {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            text.push(&format!("{name}: {value}"));
            text.break_line();
        }
    }
    document.push(Content::Paragraph(text.finish()));
    document
}

fn person(name: Option<&str>, address: Option<&str>) -> String {
    match (name, address) {
        (Some(name), Some(address)) if name != address => format!("{name} ({address})"),
        (name, address) => address.or(name).unwrap_or_default().to_owned(),
    }
}

/// Mail programs of the classic Mac OS end each line with a carriage return alone.
fn with_line_feeds(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.contains(&b'\n') {
        return Cow::Borrowed(bytes);
    }
    bytes.iter().map(|byte| if *byte == b'\r' { b'\n' } else { *byte }).collect()
}

pub(crate) fn read_mbox(bytes: &[u8], limits: &Limits) -> Result<ParsedFile, Error> {
    let bytes = &*with_line_feeds(bytes);
    let mut members = Members::new(Format::Mbox, "mail", limits);
    let starts = memchr::memmem::find_iter(bytes, b"\nFrom ").map(|at| at + 1);
    // Not every writer escapes a line of the body that starts with "From ".
    let ends = starts.filter(|at| starts_mbox(&bytes[*at..])).chain([bytes.len()]);
    let mut start = 0;
    for (end, number) in ends.zip(1..) {
        let mut lines = bytes[start..end].split_inclusive(|byte| *byte == b'\n');
        lines.next();
        let message: Vec<u8> = lines.flat_map(unescaped).copied().collect();
        let hints =
            Hints { name: format!("Message {number}"), mime: Some(Format::Eml.mime().to_owned()) };
        members.add(hints, &message[..])?;
        start = end;
    }
    Ok(members.finish())
}

/// Whether some bytes start with the line that parts a mailbox's messages, and then a header.
pub(crate) fn starts_mbox(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|byte| b"\r\n".contains(byte));
    let is_parting = lines
        .next()
        .is_some_and(|line| line.starts_with(b"From ") && line.iter().any(u8::is_ascii_digit));
    // Between the two bytes of a Windows line end lies an empty piece.
    let header = lines.take(2).find(|line| !line.is_empty()).unwrap_or_default();
    let name_length =
        header.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'-').count();
    is_parting && name_length > 0 && header.get(name_length) == Some(&b':')
}

fn unescaped(line: &[u8]) -> &[u8] {
    let quotes = line.iter().take_while(|byte| **byte == b'>').count();
    if quotes > 0 && line[quotes..].starts_with(b"From ") { &line[1..] } else { line }
}
