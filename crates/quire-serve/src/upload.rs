//! Reads a request's body, having first found room for it.

use std::time::Duration;

use axum::body::{BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use bytes::Bytes;
use futures::StreamExt;
use quire_engine::Source;
use tokio::time::timeout;

use crate::disposition::Disposition;
use crate::fields::Fields;
use crate::memory::{Held, Purpose};
use crate::pace::Pace;
use crate::probes::Health;
use crate::refusal::Refusal;
use crate::service::Service;
use crate::task::TASK_BYTES;
use crate::time_limit::within;

/// A client that sends nothing for this long loses the room that it took.
const SILENCE_TIME: Duration = Duration::from_secs(30);
/// A browser reads a refusal only once it has sent its whole body.
const DISCARDING_TIME: Duration = Duration::from_secs(10);
/// Far above any client's options, and each part costs more memory than its bytes.
const MOST_FIELDS: usize = 1000;
/// A part of one of these fields is a file, even if it has no file name.
const FILE_FIELDS: [&str; 3] = ["files", "file", "parsed_form"];

pub(crate) struct Upload<'a> {
    service: &'a Service,
    /// `None` once it has ended.
    stream: Option<BodyDataStream>,
    stated_bytes: u64,
    received_bytes: u64,
    /// How many times the body will be in memory at once.
    copies: u64,
    held: Held,
    pace: Pace<'a>,
}

pub(crate) struct Form {
    /// Each with the name of its field.
    pub files: Vec<(String, Source)>,
    pub fields: Fields,
    pub held: Held,
}

impl<'a> Upload<'a> {
    fn admit(service: &'a Service, request: Request, copies: u64) -> Result<Self, Refusal> {
        let stated_bytes = request.body().size_hint().lower();
        let stream = Some(request.into_body().into_data_stream());
        let held = service.hold(0, Purpose::Request)?;
        let pace = Pace::new(&service.memory, "upload");
        let mut upload =
            Self { service, stream, stated_bytes, received_bytes: 0, copies, held, pace };
        if !service.is_ready() {
            return Err(Refusal::busy("the server is stopping"));
        }
        upload.make_room(stated_bytes)?;
        Ok(upload)
    }

    /// The whole body. `copies` counts it and what will be made of it.
    pub async fn whole(
        service: &'a Service,
        request: Request,
        copies: u64,
    ) -> Result<(Bytes, Held), Refusal> {
        let mut upload = Self::admit(service, request, copies)?;
        let mut body = Vec::with_capacity(upload.stated_bytes as usize);
        while let Some(piece) = upload.next().await? {
            body.extend_from_slice(&piece);
        }
        Ok((body.into(), upload.held.split_off(u64::MAX)))
    }

    pub async fn form(service: &'a Service, request: Request) -> Result<Form, Refusal> {
        let mime = request.headers().get(header::CONTENT_TYPE).and_then(|mime| mime.to_str().ok());
        let boundary = multer::parse_boundary(mime.unwrap_or_default());
        let mut upload = Self::admit(service, request, 1)?;
        let boundary = boundary.map_err(|_| Refusal::malformed("it is not multipart/form-data"))?;
        let pieces = futures::stream::try_unfold(&mut upload, async |upload| {
            Ok::<_, Refusal>(upload.next().await?.map(|piece| (piece, upload)))
        });
        let (files, fields) = read_parts(multer::Multipart::new(pieces, boundary), service).await?;
        Ok(Form { files, fields, held: upload.held.split_off(u64::MAX) })
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        let Some(stream) = &mut self.stream else { return Ok(None) };
        let late = |why| Refusal::new(StatusCode::REQUEST_TIMEOUT, why);
        let piece = self.pace.wait(self.held.bytes(), within(SILENCE_TIME, stream.next())).await;
        let piece = piece.ok_or_else(|| late("the upload is slow, and the server is full"))?;
        let Some(piece) = piece.ok_or_else(|| late("the upload stopped"))? else {
            self.stream = None;
            return Ok(None);
        };
        let piece = piece.map_err(Refusal::malformed)?;
        self.pace.count(piece.len());
        self.received_bytes += piece.len() as u64;
        self.make_room(self.received_bytes)?;
        Ok(Some(piece))
    }

    fn make_room(&mut self, body_bytes: u64) -> Result<(), Refusal> {
        let bytes = body_bytes.saturating_mul(self.copies).saturating_add(TASK_BYTES);
        self.service.grow(&mut self.held, bytes, Purpose::Request)
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        if let Some(rest) = self.stream.take() {
            discard(rest);
        }
    }
}

/// Reads the rest of a refused body for a while, and keeps none of it.
pub(crate) fn discard(mut rest: BodyDataStream) {
    let read = async move { while let Some(Ok(_)) = rest.next().await {} };
    tokio::spawn(timeout(DISCARDING_TIME, read));
}

async fn read_parts(
    mut parts: multer::Multipart<'_>,
    service: &Service,
) -> Result<(Vec<(String, Source)>, Fields), Refusal> {
    let mut files = Vec::new();
    let mut fields = Fields::default();
    for _ in 0..MOST_FIELDS + service.settings.most_sources {
        let Some(mut part) = parts.next_field().await.map_err(refusal)? else {
            return Ok((files, fields));
        };
        let disposition = part.headers().get(header::CONTENT_DISPOSITION);
        let Disposition { field, file_name } =
            Disposition::read(disposition.map(HeaderValue::as_bytes).unwrap_or_default());
        if field.is_none() && file_name.is_none() {
            return Err(Refusal::malformed("one of its parts has no name"));
        }
        let field = field.unwrap_or_default();
        if file_name.is_none() && !FILE_FIELDS.contains(&&*field) {
            fields.add(field, part.text().await.map_err(refusal)?);
            continue;
        }
        let name = file_name.unwrap_or_default();
        let mut bytes = Vec::new();
        while let Some(piece) = part.chunk().await.map_err(refusal)? {
            bytes.extend_from_slice(&piece);
        }
        bytes.shrink_to_fit();
        let mime = part.content_type().map(ToString::to_string);
        files.push((field, Source { name, mime, bytes: bytes.into(), ..Source::default() }));
    }
    Err(Refusal::malformed("it has too many parts"))
}

fn refusal(error: multer::Error) -> Refusal {
    match error {
        multer::Error::StreamReadFailed(inner) => {
            inner.downcast().map_or_else(Refusal::malformed, |own| *own)
        }
        other => Refusal::malformed(other),
    }
}
