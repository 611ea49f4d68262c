//! The routes as an OpenAPI description.

use serde_json::{Value, json};

use crate::docling::OPERATIONS;
use crate::task_routes::Manner;

const FORM: &str = "multipart/form-data";
const JSON: &str = "application/json";

/// Each with its method, its path and what it does.
const WITHOUT_A_FORM: &[(&str, &str, &str)] = &[
    ("get", "/v1/status/poll/{id}", "A task's status; ?wait=SECONDS waits for its end"),
    ("get", "/v1/status/ws/{id}", "A WebSocket that sends a task's status as it changes"),
    ("get", "/v1/result/{id}", "A task's result"),
    ("delete", "/v1/tasks/{id}", "Cancels a task, or forgets one that has ended"),
    ("get", "/v1/clear/results", "Forgets the results older than ?older_then=SECONDS"),
    ("get", "/v1/clear/converters", "Does nothing, since no converter is cached"),
    ("put", "/process", "The pages of the file in the body, for Open WebUI"),
    ("get", "/quire/v1/tasks/{id}/pages/{number}", "A page as a PNG"),
    ("get", "/health", "Whether the server is alive"),
    ("get", "/ready", "Fails, with the reason, while the server is full or stopping"),
    ("get", "/version", "The release"),
    ("get", "/metrics", "Metrics for Prometheus"),
];

pub(crate) fn description() -> Value {
    let binary = json!({"type": "string", "format": "binary"});
    let files = json!({"type": "array", "items": binary});
    let sources = json!({"type": "array", "items": {"type": "object", "required": ["kind"]}});
    let mut posted = vec![(
        "/quire/v1/convert".to_owned(),
        "Quire's own records of one file".to_owned(),
        body(FORM, "file", &binary),
    )];
    for (name, _) in OPERATIONS {
        let summary = |from| format!("docling-serve's {name}, from {from}");
        posted.push((format!("/v1/{name}/file"), summary("uploads"), body(FORM, "files", &files)));
        posted.push((
            format!("/v1/{name}/source"),
            summary("JSON"),
            body(JSON, "sources", &sources),
        ));
    }
    let mut paths = json!({});
    for (path, summary, body) in posted {
        for (ending, manner) in Manner::ENDINGS {
            let as_task = if matches!(manner, Manner::AsTask) { ", as a task" } else { "" };
            let mut post = operation(&path, &format!("{summary}{as_task}"));
            post["requestBody"] = body.clone();
            paths[format!("{path}{ending}")] = json!({"post": post});
        }
    }
    for (method, path, summary) in WITHOUT_A_FORM {
        paths[path] = json!({*method: operation(path, summary)});
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Quire", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Api-Key"}}},
        "security": [{}, {"key": []}],
    })
}

fn body(mime: &str, field: &str, schema: &Value) -> Value {
    let object = json!({"type": "object", "required": [field], "properties": {field: schema}});
    json!({"required": true, "content": {mime: {"schema": object}}})
}

fn operation(path: &str, summary: &str) -> Value {
    let names = path.split('/').filter_map(|step| step.strip_prefix('{')?.strip_suffix('}'));
    let parameter =
        |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
    json!({
        "summary": summary,
        "parameters": names.map(parameter).collect::<Vec<_>>(),
        "responses": {"200": {"description": "Done"}, "default": {"description": "Refused; `detail` says why"}},
    })
}
