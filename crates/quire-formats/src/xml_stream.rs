//! XML that is too large for a tree, a step at a time.

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quire_document::Error;

/// Names are local. An empty element opens and closes like any other.
pub(crate) enum Step<'a> {
    Open(&'a [u8], Tag<'a>),
    Close(&'a [u8]),
    Words(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) struct Tag<'a>(pub &'a BytesStart<'a>);

impl<'a> Tag<'a> {
    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = self.0.attributes();
        let found = attributes
            .with_checks(false)
            .flatten()
            .find(|attribute| attribute.key.local_name().as_ref() == name.as_bytes())?;
        let Cow::Borrowed(value) = found.value else { return None };
        unescape(str::from_utf8(value).ok()?).ok()
    }

    pub fn number<T: std::str::FromStr>(self, name: &str) -> Option<T> {
        self.attribute(name)?.trim().parse().ok()
    }
}

/// Of an `AlternateContent`, only the first branch is visited.
pub(crate) fn walk(
    source: impl BufRead,
    mut visit: impl FnMut(Step) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut events = quick_xml::Reader::from_reader(source);
    events.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0usize;
    let mut follows_choice = false;
    loop {
        buffer.clear();
        match events.read_event_into(&mut buffer).map_err(Error::corrupt)? {
            Event::Start(start) => {
                let name = start.local_name().into_inner();
                if follows_choice && matches!(name, b"Choice" | b"Fallback") {
                    events
                        .read_to_end_into(start.name(), &mut Vec::new())
                        .map_err(Error::corrupt)?;
                    continue;
                }
                follows_choice = false;
                depth += 1;
                visit(Step::Open(name, Tag(&start)))?;
            }
            Event::End(end) => {
                let name = end.local_name().into_inner();
                follows_choice = name == b"Choice";
                depth = depth.saturating_sub(1);
                visit(Step::Close(name))?;
            }
            Event::Text(words) => visit(Step::Words(&words.decode().map_err(Error::corrupt)?))?,
            Event::CData(words) => visit(Step::Words(&words.decode().map_err(Error::corrupt)?))?,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.decode().map_err(Error::corrupt)?);
                visit(Step::Words(&unescape(&reference).map_err(Error::corrupt)?))?;
            }
            Event::Eof if depth > 0 => return Err(Error::corrupt("it is cut short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
