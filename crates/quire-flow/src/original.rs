//! A rejected input, kept so that it can be sent again: inside its failure record, or in the librarian.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use quire_engine::{Librarian, LibrarianError, Source, content_id};

use crate::bus::{BusError, Message};
use crate::job::LANGUAGE_PROPERTY;
use crate::wire::Original;

const PART_MIME: &str = "application/octet-stream";
/// More than any list of languages. A longer property could crowd the rest out of its record.
const MOST_PROPERTY_BYTES: usize = 256;

pub(crate) fn describe(input: &Message) -> Original {
    let text = str::from_utf8(&input.body).ok();
    let mut properties = input.properties.clone();
    properties
        .retain(|name, value| name == LANGUAGE_PROPERTY && value.len() <= MOST_PROPERTY_BYTES);
    Original {
        text: text.map(str::to_owned),
        base64: text.is_none().then(|| BASE64_STANDARD.encode(&input.body)),
        omitted: false,
        stored: None,
        properties,
        bytes: input.body.len(),
        hash: content_id(&input.body),
        message_id: input.message_id.clone(),
    }
}

/// Saves a body in parts that each fit a librarian request, and gives their ids.
pub(crate) async fn save(
    body: &[u8],
    part_bytes: usize,
    librarian: &dyn Librarian,
) -> Result<Vec<String>, LibrarianError> {
    let mut ids = Vec::new();
    for (part, number) in body.chunks(part_bytes).zip(1..) {
        let name = format!("Part {number} of a message that could not be decoded");
        let source =
            Source { id: content_id(part), name, bytes: part.to_vec().into(), ..Source::default() };
        librarian.add_source(&source, PART_MIME).await?;
        ids.push(source.id);
    }
    Ok(ids)
}

/// Why the input of a failure record cannot be sent again.
#[derive(Debug, thiserror::Error)]
pub enum Unsendable {
    #[error("it is one piece of a message")]
    Piece,
    #[error("its message was never unpacked")]
    Compressed,
    #[error("it stands for messages that the broker has deleted")]
    Expired,
    /// It can be, by a replay that is given that store.
    #[error("its message is in the processor's store")]
    InStore,
    #[error("its message was not kept")]
    NotKept,
    #[error("its message has been changed")]
    Changed,
    #[error(transparent)]
    Base64(#[from] base64::DecodeError),
    #[error("the librarian: {0}")]
    Librarian(#[from] LibrarianError),
    #[error(transparent)]
    Bus(#[from] BusError),
}

/// The input's body.
pub(crate) async fn recover(
    original: &Original,
    librarian: Option<&dyn Librarian>,
) -> Result<Vec<u8>, Unsendable> {
    let body = match original {
        Original { text: Some(text), .. } => text.clone().into_bytes(),
        Original { base64: Some(encoded), .. } => BASE64_STANDARD.decode(encoded)?,
        Original { stored: Some(stored), .. } => {
            let librarian = librarian.ok_or(Unsendable::InStore)?;
            let mut body = Vec::new();
            for id in &stored.parts {
                body.extend_from_slice(&librarian.fetch(id).await?.bytes);
            }
            body
        }
        _ => return Err(Unsendable::NotKept),
    };
    if content_id(&body) == original.hash { Ok(body) } else { Err(Unsendable::Changed) }
}
