//! Open WebUI's external loader: a file in, its pages out.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::routing::put;
use percent_encoding::percent_decode;
use quire_engine::{Cause, Failure, PageRecord, Source, Wanted, Warning};
use serde_json::{Map, Value, json};

use crate::job::{Input, Job, Run};
use crate::json::{self, Each};
use crate::refusal::Refusal;
use crate::reply::Reply;
use crate::runner::await_job;
use crate::service::{Service, Shared};
use crate::upload::Upload;

pub(crate) fn routes() -> Router<Arc<Service>> {
    Router::new().route("/process", put(process))
}

async fn process(State(service): Shared, request: Request) -> Result<Reply, Refusal> {
    let headers = request.headers();
    let header = |name| headers.get(name).map(HeaderValue::as_bytes);
    let mime = header("content-type").map(|mime| String::from_utf8_lossy(mime).into_owned());
    let name = header("x-filename").unwrap_or_default();
    let name = percent_decode(name).decode_utf8_lossy().into_owned();
    let (bytes, held) = Upload::whole(&service, request, 1).await?;
    let source = Source { name, mime, bytes, ..Source::default() };
    let work = Box::new(|run: &Run, _held| pages(run, source));
    await_job(&service, Job { kind: "convert", documents: 1, has_urls: false, held, work }).await
}

fn pages(run: &Run, source: Source) -> Result<Reply, Refusal> {
    let mut options = run.service.defaults.clone();
    options.wanted = Wanted { pages: true, ..Wanted::default() };
    let conversion = run.convert(Input::Given(source), &options, None)?;
    let warnings = conversion.warnings.iter().map(Warning::located).collect::<Vec<_>>().join("; ");
    if conversion.pages().len() == 0 {
        return Err(Failure::new(Cause::Empty, warnings).into());
    }
    let mut body = run.buffer()?;
    let entry = |(index, page)| entry(&page, if index == 0 { &warnings } else { "" });
    json::write(&mut body, &Each(|| conversion.pages().enumerate().map(entry)))?;
    Ok(Reply::json(body.into_bytes()))
}

/// Its vector stores take only plain values, and its viewer counts pages from 0.
fn entry(page: &PageRecord, warnings: &str) -> Value {
    let own_page = page.page.filter(|_| page.attachment.is_none());
    let fields = [
        ("title", json!(page.title)),
        ("page", json!(own_page.map(|number| number - 1))),
        ("page_label", json!(own_page.map(|number| number.to_string()))),
        ("attachment", json!(page.attachment)),
        ("char_offset", json!(page.char_offset)),
        ("char_length", json!(page.char_length)),
        ("lang", json!(page.lang)),
        ("ocr", json!(page.ocr)),
        ("quality", json!(page.quality)),
        ("warnings", json!(Some(warnings).filter(|all| !all.is_empty()))),
    ];
    let stated = fields.into_iter().filter(|(_, value)| !value.is_null());
    let metadata: Map<_, _> = stated.map(|(name, value)| (name.to_owned(), value)).collect();
    json!({"page_content": page.text, "metadata": metadata})
}
