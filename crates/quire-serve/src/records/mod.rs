//! Our own routes: Quire's records under Quire's option names, and pages drawn on demand.

mod options;
mod reply;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use crate::job::{Input, Job, Run};
use crate::memory::{Held, Purpose};
use crate::refusal::Refusal;
use crate::reply::{Drawable, Reply};
use crate::runner::await_job;
use crate::service::{Service, Shared};
use crate::task::TASK_BYTES;
use crate::task_routes::{Manner, fetch};
use crate::upload::{Form, Upload};
use options::{Asked, Output};

pub(crate) fn routes() -> Router<Arc<Service>> {
    let mut routes = Router::new().route("/quire/v1/tasks/{id}/pages/{number}", get(draw));
    for (ending, manner) in Manner::ENDINGS {
        let handler = move |State(service): Shared, request| convert(service, request, manner);
        routes = routes.route(&format!("/quire/v1/convert{ending}"), post(handler));
    }
    routes
}

async fn convert(
    service: Arc<Service>,
    request: Request,
    manner: Manner,
) -> Result<Response, Refusal> {
    let Form { files, mut fields, held } = Upload::form(&service, request).await?;
    let Ok([(field, mut source)]) = <[_; 1]>::try_from(files) else {
        return Err(Refusal::option("file", "give one file"));
    };
    // A field can hold any name, while clients escape a part's file name each in its own way.
    source.name = fields.text("name").unwrap_or(source.name);
    source.id = fields.text("id").unwrap_or_default();
    source.modified = fields.text("modified");
    let input = if field == "parsed_form" { Input::Parsed(source) } else { Input::Given(source) };
    let asked = Asked::read(fields, &service)?;
    let work = Box::new(|run: &Run, held| work(run, held, input, asked));
    manner
        .answer(&service, Job { kind: "convert", documents: 1, has_urls: false, held, work })
        .await
}

fn work(run: &Run, held: Held, input: Input, asked: Asked) -> Result<Reply, Refusal> {
    let conversion = run.convert(input, &asked.options, asked.timeout)?;
    let mut reply = reply::write(run, &conversion, &asked)?;
    if asked.wants(Output::Drawing) && conversion.format.is_drawn() {
        let source = conversion.source.clone();
        reply.drawable = Some(Arc::new(Drawable { source, options: asked.options, held }));
    }
    Ok(reply)
}

async fn draw(
    State(service): Shared,
    Path((id, number)): Path<(String, u32)>,
) -> Result<Response, Refusal> {
    let missing = || Refusal::not_found("That page cannot be drawn.");
    let drawable = fetch(&service, &id)?.drawable.ok_or_else(missing)?;
    let mut options = drawable.options.clone();
    options.pages = Some(number.to_string().parse().map_err(|_| missing())?);
    let work = Box::new(move |run: &Run, _held| {
        let drawn = run.service.engine.draw(&drawable.source, &options);
        let body = drawn.into_iter().flatten().next().ok_or_else(missing)?;
        Ok(Reply { body, is_zip: false, drawable: None })
    });
    let held = service.hold(TASK_BYTES, Purpose::Result)?;
    let reply =
        await_job(&service, Job { kind: "convert", documents: 1, has_urls: false, held, work })
            .await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], reply.body).into_response())
}
