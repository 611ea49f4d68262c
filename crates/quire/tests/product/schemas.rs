//! The committed JSON Schemas are those of the records that we write.

use quire_engine::{ChunkRecord, DocumentJson, PageRecord};
use schemars::generate::SchemaSettings;
use schemars::schema_for;

use crate::support::{root, updating_snapshots};

#[test]
fn record_schemas_have_not_drifted() {
    let as_written = SchemaSettings::default().for_serialize().into_generator();
    for (name, schema) in [
        ("page", schema_for!(PageRecord)),
        ("chunk", schema_for!(ChunkRecord)),
        ("document", as_written.into_root_schema_for::<DocumentJson>()),
    ] {
        let file = root().join(format!("schemas/records/{name}.json"));
        let schema = schema.to_value();
        if updating_snapshots() {
            std::fs::write(&file, format!("{schema:#}\n")).unwrap();
        }
        let committed: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        assert_eq!(committed, schema, "run the tests with UPDATE_SNAPSHOTS=1");
    }
}
