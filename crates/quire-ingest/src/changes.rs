//! What an index must add and delete to be in step with a store again.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use futures::TryStreamExt;
use quire_librarian::{Check, Damage, Manifest, Store, key};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::catalogue::Catalogue;
use crate::export::fetch;
use crate::selection::Selected;
use crate::{Exported, Form, QueryError, Selection, paths};

/// What an index holds.
#[derive(Serialize, Deserialize)]
struct State {
    form: Form,
    /// The names that the export was limited to.
    limited_to: Vec<String>,
    /// By key.
    documents: BTreeMap<String, Indexed>,
}

#[derive(Serialize, Deserialize)]
struct Indexed {
    /// It is named by its content, so the same name means the same records.
    edition: String,
    ids: Vec<String>,
}

/// Changes that have been written, and do not count until they are committed.
#[must_use]
pub struct Changes {
    pub exported: Exported,
    /// `None` if the state is the same.
    next_state: Option<NamedTempFile>,
    file: PathBuf,
}

impl Changes {
    /// Moves the state on. Call it once the output is safe.
    pub fn commit(self) -> io::Result<Exported> {
        if let Some(next_state) = self.next_state {
            next_state.persist(&self.file)?;
        }
        Ok(self.exported)
    }
}

/// Writes the records to add or replace, and then the ids to delete, since the state in `file`.
/// A damaged document stays as the index has it.
pub async fn export_changes(
    store: &Store,
    selection: &Selection,
    form: Form,
    file: &Path,
    out: &mut impl Write,
) -> Result<Changes, QueryError> {
    let limited_to = selection.names.iter().map(|name| paths::text(name)).collect();
    let mut state = read_state(file, State { form, limited_to, documents: BTreeMap::new() })?;
    let folder = std::path::absolute(file)?.with_file_name("");
    let next_state = NamedTempFile::new_in(folder).map_err(|error| unfit(file, error))?;

    let catalogue = Catalogue::of(store, Check::Manifest).await?;
    let has_state = !state.documents.is_empty();
    let Selected { mut manifests, damage } =
        selection.current(store, &catalogue, has_state).await?;
    let mut staying: HashSet<String> = manifests.iter().map(|manifest| key(&manifest.id)).collect();
    staying.extend(damage.iter().map(|damage| damage.key.clone()));
    manifests.retain(|manifest| {
        let indexed = state.documents.get(&key(&manifest.id)).map(|indexed| &*indexed.edition);
        edition_of(manifest) != indexed
    });

    let mut exported = Exported { damage, empty: 0 };
    let gone = state.documents.extract_if(.., |key, _| !staying.contains(key));
    let gone: Vec<Indexed> = gone.map(|(_, indexed)| indexed).collect();
    let has_changes = !gone.is_empty() || !manifests.is_empty();
    let mut deleted: Vec<String> = gone.into_iter().flat_map(|indexed| indexed.ids).collect();
    let mut documents = std::pin::pin!(fetch(store, manifests, form));
    while let Some(fetched) = documents.try_next().await? {
        match fetched.and_then(with_ids) {
            Ok((key, records, indexed)) => {
                exported.empty += usize::from(records.is_empty());
                write_additions(&records, out)?;
                let kept: HashSet<&String> = indexed.ids.iter().collect();
                let before = state.documents.remove(&key).into_iter().flat_map(|old| old.ids);
                deleted.extend(before.filter(|id| !kept.contains(id)));
                state.documents.insert(key, indexed);
            }
            Err(damage) => exported.damage.push(damage),
        }
    }
    // Last, so that a vector is still there when another record with its hash is added.
    for id in deleted {
        writeln!(out, "{{\"change\":\"delete\",\"id\":{}}}", serde_json::to_string(&id)?)?;
    }
    let next_state = has_changes.then(|| write_state(next_state, &state)).transpose()?;
    Ok(Changes { exported, next_state, file: file.to_owned() })
}

fn edition_of(manifest: &Manifest) -> Option<&str> {
    manifest.edition.as_ref().map(|edition| edition.folder.as_str())
}

/// The document's key, its records, and what an index then holds of it.
fn with_ids(
    (manifest, records): (Manifest, Vec<u8>),
) -> Result<(String, Vec<u8>, Indexed), Damage> {
    #[derive(Deserialize)]
    struct Identified {
        id: String,
    }
    let parsed = serde_json::Deserializer::from_slice(&records).into_iter::<Identified>();
    let ids: Result<_, _> = parsed.map(|record| record.map(|record| record.id)).collect();
    let ids =
        ids.map_err(|error| Damage::of(&manifest, format_args!("a record has no id: {error}")))?;
    let edition = edition_of(&manifest).unwrap_or_default().to_owned();
    Ok((key(&manifest.id), records, Indexed { edition, ids }))
}

fn write_additions(records: &[u8], out: &mut impl Write) -> io::Result<()> {
    for record in records.split_inclusive(|byte| *byte == b'\n') {
        out.write_all(b"{\"change\":\"add\",")?;
        out.write_all(&record[1..])?;
    }
    Ok(())
}

/// A file that is missing or empty stands for an empty index.
fn read_state(file: &Path, empty: State) -> Result<State, QueryError> {
    let json = match std::fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        json => json.map_err(|error| unfit(file, error))?,
    };
    if json.trim_ascii().is_empty() {
        return Ok(empty);
    }
    let state: State = serde_json::from_slice(&json)
        .map_err(|error| unfit(file, format_args!("it holds something else ({error})")))?;
    if state.form != empty.form || state.limited_to != empty.limited_to {
        return Err(unfit(file, "it was made for other documents, or for another form"));
    }
    Ok(state)
}

fn write_state(file: NamedTempFile, state: &State) -> Result<NamedTempFile, QueryError> {
    let mut writer = BufWriter::new(file);
    serde_json::to_writer(&mut writer, state)?;
    let file = writer.into_inner().map_err(io::Error::from)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn unfit(file: &Path, why: impl ToString) -> QueryError {
    QueryError::State { file: file.display().to_string(), why: why.to_string() }
}
