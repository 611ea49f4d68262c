//! The two bodies that a request may have, read into one order.

use std::borrow::Cow;
use std::collections::BTreeMap;

use axum::extract::Request;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use quire_engine::Source;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::options::{Chunker, Plan};
use crate::fetch::Remote;
use crate::fields::Fields;
use crate::job::Input;
use crate::memory::Held;
use crate::refusal::Refusal;
use crate::service::Service;
use crate::upload::{Form, Upload};

/// The body, its base64 again if that has escapes, and the decoded files.
const COPIES_OF_JSON: u64 = 3;
/// A tiny value takes many times its bytes once it is read. Base64 has no commas.
const MOST_COMMAS: usize = 100_000;
const VERSION_HEADER: &str = "accept-docling-document-version";

#[derive(Clone, Copy)]
pub(super) enum Carrier {
    Form,
    Json,
}

pub(super) struct Order {
    pub inputs: Vec<Input>,
    pub plan: Plan,
    pub held: Held,
}

/// What both bodies say.
struct Stated {
    inputs: Vec<Input>,
    conversion: Fields,
    chunking: Fields,
    target: Option<String>,
    includes_document: bool,
    has_callbacks: bool,
}

#[derive(Deserialize)]
struct JsonBody<'a> {
    #[serde(borrow)]
    sources: Vec<JsonSource<'a>>,
    #[serde(default, alias = "convert_options")]
    options: Fields,
    #[serde(default)]
    chunking_options: Fields,
    #[serde(default)]
    target: Fields,
    include_converted_doc: Option<bool>,
    callbacks: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct JsonSource<'a> {
    kind: String,
    #[serde(default)]
    filename: String,
    #[serde(default, borrow)]
    base64_string: Cow<'a, str>,
    #[serde(default)]
    url: String,
    headers: Option<BTreeMap<String, String>>,
}

impl Order {
    pub async fn read(
        service: &Service,
        request: Request,
        carrier: Carrier,
        chunker: Option<Chunker>,
    ) -> Result<Self, Refusal> {
        let version = request.headers().get(VERSION_HEADER).cloned();
        let (stated, held) = match carrier {
            Carrier::Form => {
                let Form { files, fields, held } = Upload::form(service, request).await?;
                (from_form(files, fields, chunker.is_some())?, held)
            }
            Carrier::Json => {
                let (body, held) = Upload::whole(service, request, COPIES_OF_JSON).await?;
                (tokio::task::block_in_place(|| from_json(&body, service))?, held)
            }
        };
        if let Some(version) = version {
            super::document::check_version(&String::from_utf8_lossy(version.as_bytes()))?;
        }
        let Stated { inputs, conversion, chunking, .. } = stated;
        check_count(inputs.len(), service.settings.most_sources)?;
        if stated.has_callbacks {
            return Err(Refusal::option("callbacks", "Quire calls nobody back; poll the task"));
        }
        let is_zip = is_zip(stated.target.as_deref())?;
        if is_zip && chunker.is_some() {
            return Err(Refusal::option("target", "chunks come only in the body"));
        }
        let is_zip = chunker.is_none() && (is_zip || inputs.len() > 1);
        let mut plan = Plan::read(conversion, is_zip, service)?;
        if let Some(chunker) = chunker {
            plan.read_chunking(chunking, chunker, stated.includes_document, service)?;
        }
        service.check_installed(&plan.options)?;
        Ok(Self { inputs, plan, held })
    }
}

fn from_form(
    files: Vec<(String, Source)>,
    mut fields: Fields,
    is_chunking: bool,
) -> Result<Stated, Refusal> {
    Ok(Stated {
        inputs: files.into_iter().map(|(_, source)| Input::Given(source)).collect(),
        target: fields.text("target_type"),
        includes_document: fields.flag("include_converted_doc")?.unwrap_or(false),
        has_callbacks: fields.list("callbacks").iter().any(|list| list != "[]"),
        chunking: if is_chunking { fields.prefixed("chunking_") } else { Fields::default() },
        conversion: if is_chunking { fields.prefixed("convert_") } else { fields },
    })
}

fn from_json(body: &[u8], service: &Service) -> Result<Stated, Refusal> {
    if body.iter().filter(|byte| **byte == b',').count() > MOST_COMMAS {
        return Err(Refusal::malformed("it has too many values"));
    }
    let mut body: JsonBody = serde_json::from_slice(body).map_err(Refusal::malformed)?;
    let inputs = body.sources.into_iter().map(|source| input(source, service));
    Ok(Stated {
        inputs: inputs.collect::<Result<_, _>>()?,
        conversion: body.options,
        chunking: body.chunking_options,
        target: body.target.text("kind"),
        includes_document: body.include_converted_doc.unwrap_or(false),
        has_callbacks: body.callbacks.is_some_and(|callbacks| !callbacks.is_empty()),
    })
}

fn input(source: JsonSource, service: &Service) -> Result<Input, Refusal> {
    match source.kind.as_str() {
        "file" => {
            let mut encoded = source.base64_string;
            // The `base64` command breaks its lines.
            if encoded.contains(['\n', '\r']) {
                encoded.to_mut().retain(|letter| !letter.is_ascii_whitespace());
            }
            let bytes = STANDARD.decode(&*encoded);
            let bytes = bytes.map_err(|why| Refusal::option("base64_string", why))?.into();
            Ok(Input::Given(Source { name: source.filename, bytes, ..Source::default() }))
        }
        "http" => {
            let headers = source.headers.unwrap_or_default();
            Remote::new(&source.url, headers, &service.settings.allowed_hosts).map(Input::Remote)
        }
        other => Err(Refusal::option("sources", format!("Quire reads no {other:?} source"))),
    }
}

fn check_count(count: usize, most: usize) -> Result<(), Refusal> {
    if count == 0 {
        return Err(Refusal::option("files", "no file was given"));
    }
    if count > most {
        let why = format!("Too many files: {count} exceeds the maximum of {most}.");
        return Err(Refusal::unprocessable(why));
    }
    Ok(())
}

fn is_zip(target: Option<&str>) -> Result<bool, Refusal> {
    match target {
        None | Some("inbody") => Ok(false),
        Some("zip") => Ok(true),
        // Docling's client asks for this first, and falls back only on the words after "needs".
        Some("presigned_url") => Err(Refusal::unprocessable(
            "that target needs artifact storage to be configured, and Quire has none",
        )),
        Some(other) => {
            Err(Refusal::option("target", format!("Quire has no {other:?}; it has inbody, zip")))
        }
    }
}
