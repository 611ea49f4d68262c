//! The wire types against messages captured from TrustGraph 2.11.1, and against `schemas/bus`.

use std::fs;
use std::path::Path;

use quire_flow::wire::{self, *};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

fn captured<T: serde::de::DeserializeOwned>(name: &str) -> T {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/wire/{name}.json"));
    wire::decode(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn documents_are_read_in_both_forms() {
    let inline: Document = captured("document-inline");
    assert_eq!(inline.metadata.id, "https://example.org/doc/inl2");
    assert!(inline.data.starts_with("PCFET0NUWVBF") && inline.document_id.is_empty());
    let reference: Document = captured("document-by-reference");
    assert_eq!(reference.document_id, "https://example.org/doc/notes");
}

#[test]
fn service_replies_are_read() {
    let push: ConfigPush = captured("config-push-flow");
    assert_eq!(push.changes["processor:document-decoder"], ["default"]);
    let config: ConfigResponse = captured("config-getvalues.response");
    let flow: FlowConfig = wire::decode(config.values[0].value.as_bytes()).unwrap();
    assert_eq!(flow.topics["input"], "flow:tg:document-load:default:default");
    let reply: LibrarianResponse = captured("librarian-get-document-metadata.response");
    assert_eq!(reply.document_metadata.unwrap().time, 1_700_000_000.0);
}

#[test]
fn null_is_a_default_and_unknown_fields_are_ignored() {
    let body =
        br#"{"metadata": {"id": null, "user": 1}, "data": null, "document_id": "d", "x": []}"#;
    let document: Document = wire::decode(body).unwrap();
    assert_eq!((document.metadata, &*document.document_id), (Metadata::default(), "d"));
}

#[test]
fn only_an_object_with_the_right_types_is_a_message() {
    for body in ["", "[]", "null", "7", r#"{"data": 7}"#, r#"{"metadata": "m"}"#] {
        assert!(wire::decode::<Document>(body.as_bytes()).is_err(), "{body}");
    }
}

/// Whether Python's message has every field of ours, with the same value.
fn agrees(ours: &Value, pythons: &Value) -> bool {
    match ours.as_object() {
        Some(fields) => fields.iter().all(|(name, value)| agrees(value, &pythons[name])),
        None => ours == pythons,
    }
}

#[test]
fn what_we_write_agrees_with_what_python_writes() {
    let pythons: Value = captured("librarian-add-page.request");
    let ours = json!(LibrarianRequest {
        operation: "add-child-document",
        document_id: "",
        document_metadata: serde_json::from_value(pythons["document_metadata"].clone()).unwrap(),
        content: pythons["content"].as_str().unwrap().into(),
        chunk_size: None,
    });
    assert!(agrees(&ours, &pythons), "{ours}");

    let pythons: Value = captured("triples-page");
    let node = |term: &Value| oxrdf::NamedNode::new(term["iri"].as_str().unwrap()).unwrap();
    for triple in pythons["triples"].as_array().unwrap() {
        let object: oxrdf::Term = match triple["o"]["value"].as_str().unwrap() {
            "" => node(&triple["o"]).into(),
            value => oxrdf::Literal::from(value).into(),
        };
        let statement = oxrdf::Triple::new(node(&triple["s"]), node(&triple["p"]), object);
        let ours = json!(Triple::new(statement, Some(quire_engine::SOURCE_GRAPH)));
        assert!(agrees(&ours, triple), "{ours}");
    }
}

fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>()
}

/// `wire::decode` takes `null` for any field, which the types alone do not show.
fn read<T: JsonSchema>() -> Schema {
    let allow_null = |schema: &mut Schema| {
        let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
        for field in fields.into_iter().flat_map(|fields| fields.values_mut()) {
            if let Some(kind) = field["type"].as_str() {
                field["type"] = json!([kind, "null"]);
            } else if let Some(target) = field.as_object_mut().unwrap().remove("$ref") {
                field["anyOf"] = json!([{"$ref": target}, {"type": "null"}]);
            }
        }
    };
    let settings = SchemaSettings::default().with_transform(RecursiveTransform(allow_null));
    settings.into_generator().into_root_schema_for::<T>()
}

#[test]
fn the_published_schemas_match_the_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas/bus");
    let schemas = [
        ("document", read::<Document>()),
        ("text-document", written::<TextDocument>()),
        ("chunk", written::<Chunk>()),
        ("triples", written::<Triples>()),
        ("failure-record", written::<FailureRecord>()),
        ("status", written::<quire_flow::wire::Status>()),
        ("config-request", written::<ConfigRequest>()),
        ("config-response", read::<ConfigResponse>()),
        ("config-push", read::<ConfigPush>()),
        ("flow-config", read::<FlowConfig>()),
        ("librarian-request", written::<LibrarianRequest>()),
        ("librarian-response", read::<LibrarianResponse>()),
    ];
    for (name, schema) in &schemas {
        let path = folder.join(format!("{name}.json"));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::write(&path, serde_json::to_string_pretty(schema).unwrap() + "\n").unwrap();
        }
        let published: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert_eq!(&published, schema.as_value(), "{name}: run with UPDATE_SNAPSHOTS=1");
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), schemas.len(), "a schema has no type");
}
