//! The committed JSON Schemas are those of the records that we write.

use quire_engine::{ChunkRecord, PageRecord};
use schemars::schema_for;

use crate::support::{root, updating_snapshots};

#[test]
fn record_schemas_have_not_drifted() {
    for (name, schema) in [("page", schema_for!(PageRecord)), ("chunk", schema_for!(ChunkRecord))] {
        let (file, schema) =
            (root().join(format!("schemas/records/{name}.json")), schema.to_value());
        if updating_snapshots() {
            std::fs::write(&file, format!("{schema:#}\n")).unwrap();
        }
        let committed: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        assert_eq!(committed, schema, "run the tests with UPDATE_SNAPSHOTS=1");
    }
}
