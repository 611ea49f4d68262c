//! `quire export`: some documents, what has changed, and the links between notes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use crate::archive::{Archive, HYBRID, apply_changes};
use crate::support::{command, records, run, text};

/// An index that is fed by `--changes`.
struct Index<'a> {
    archive: &'a Archive,
    state: String,
    records: BTreeMap<String, Value>,
    /// Only then may it be told to delete an id that it lacks.
    has_died: bool,
}

impl<'a> Index<'a> {
    fn of(archive: &'a Archive) -> Self {
        let state = text(&archive.store.with_file_name("state")).to_owned();
        Self { archive, state, records: BTreeMap::new(), has_died: false }
    }

    /// Gives how many hashes were new.
    #[track_caller]
    fn catch_up(&mut self) -> usize {
        self.archive.ingest(&[HYBRID[0], HYBRID[1], "--prune"]);
        let known = self.hashes();
        let changes = self.archive.ask(&["export", "--changes", &self.state]);
        for deletion in changes.iter().filter(|change| change["change"] == "delete") {
            assert!(self.has_died || self.records.contains_key(deletion["id"].as_str().unwrap()));
        }
        apply_changes(&mut self.records, changes);
        let whole = self.archive.ask(&["export"]).into_iter();
        let whole = whole.map(|chunk| (chunk["id"].as_str().unwrap().to_owned(), chunk));
        assert_eq!(self.records, whole.collect());
        assert_eq!(self.archive.run(&["export", "--changes", &self.state]).out, "");
        self.hashes().difference(&known).count()
    }

    fn hashes(&self) -> BTreeSet<String> {
        self.records.values().map(|chunk| chunk["embed_hash"].to_string()).collect()
    }
}

fn lease(rent: &str) -> String {
    format!("# Lease\n\n## Rent\n\nIt is {rent}.\n\n## Term\n\nA year.\n\n## Pets\n\nNone.\n")
}

#[test]
fn changes_keep_an_index_in_step_with_the_fewest_new_hashes() {
    let archive = Archive::with(&[("a.md", lease("900").as_bytes()), ("b.txt", b"Other.")]);
    let mut index = Index::of(&archive);
    assert_eq!(index.catch_up(), 4);
    archive.write("a.md", lease("nine hundred and fifty"));
    assert_eq!(index.catch_up(), 1);
    fs::rename(archive.file("a.md"), archive.file("moved.md")).unwrap();
    assert_eq!(index.catch_up(), 0);
    archive.write("moved.md", "");
    assert_eq!((index.catch_up(), index.records.len()), (0, 4));
    fs::remove_file(archive.file("moved.md")).unwrap();
    assert_eq!((index.catch_up(), index.records.len()), (0, 1));
    let chunk = index.records.values().next().unwrap();
    let id = quire_engine::content_id(chunk["embed_text"].as_str().unwrap().as_bytes());
    assert_eq!(chunk["embed_hash"], id["urn:".len()..]);
}

#[test]
fn the_state_moves_only_when_all_is_written_and_damage_deletes_nothing() {
    let archive = Archive::with(&[("a.md", lease("900").as_bytes())]);
    archive.ingest(&HYBRID);
    let mut index = Index::of(&archive);
    let export = ["export", "--store", text(&archive.store), "--changes", &index.state];
    let full_disk = fs::File::create("/dev/full").unwrap();
    assert_eq!(command(&export).stdout(full_disk).status().unwrap().code(), Some(1));
    assert_eq!(index.catch_up(), 3);

    fs::write(&archive.files_with(b"\"paths\"")[0], "{").unwrap();
    let damaged = archive.run(&["export", "--changes", &index.state]);
    assert_eq!((damaged.code, &*damaged.out), (Some(1), ""));

    let not_a_state = archive.run(&["export", "--changes", &archive.file("a.md")]);
    assert_eq!(not_a_state.code, Some(1));
    assert_eq!(fs::read_to_string(archive.file("a.md")).unwrap(), lease("900"));
}

#[test]
fn a_state_keeps_its_selection_in_another_working_folder() {
    let archive = Archive::with(&[("a/client/a.txt", b"First."), ("b/client/b.txt", b"Second.")]);
    archive.ingest(&HYBRID);
    let state = Index::of(&archive).state;
    let export = |folder: &str, names: &[&str]| {
        let flags = ["export", "--store", text(&archive.store), "--changes", &state];
        run(command(&[&flags, names].concat()).current_dir(archive.file(folder)), b"")
    };
    assert_eq!(export("a", &["client"]).out.lines().count(), 1);
    archive.write("a/client/c.txt", "Third.");
    archive.ingest(&[]);
    let [added] = records(&export("", &["client"]).out).try_into().unwrap();
    assert_eq!([&added["change"], &added["text"]], ["add", "Third."]);

    let other_client = export("b", &["client"]);
    assert_eq!((other_client.code, &*other_client.out), (Some(1), ""));
    let other_spelling = export("", &["./a/client/"]);
    assert_eq!((other_spelling.code, &*other_spelling.out), (Some(0), ""));
}

#[test]
fn a_state_is_refused_for_a_store_that_was_made_anew() {
    let archive = Archive::with(&[("a.txt", b"First."), ("b.txt", b"Second.")]);
    let mut index = Index::of(&archive);
    index.catch_up();
    let with_id = fs::read_to_string(&index.state).unwrap();
    let mut without_id: Value = serde_json::from_str(&with_id).unwrap();
    let first_fields = ["form", "limited_to", "documents"];
    without_id.as_object_mut().unwrap().retain(|name, _| first_fields.contains(&name.as_str()));
    let export = ["export", "--changes", &index.state];
    fs::write(&index.state, without_id.to_string()).unwrap();
    let continued = archive.run(&export);
    assert_eq!((continued.code, &*continued.out), (Some(0), ""));

    fs::remove_dir_all(&archive.store).unwrap();
    fs::remove_dir_all(&archive.files).unwrap();
    fs::create_dir(&archive.files).unwrap();
    archive.write("stray.txt", "Stray.");
    archive.ingest(&HYBRID);
    for state in [without_id.to_string(), with_id] {
        fs::write(&index.state, state).unwrap();
        let refused = archive.run(&export);
        assert_eq!((refused.code, &*refused.out), (Some(1), ""));
        assert!(refused.err.contains("another store"), "{}", refused.err);
    }
    assert_eq!(archive.ask(&[&export[..], &["--force"]].concat()).len(), 3);
    assert_eq!(archive.run(&export).code, Some(0));
}

#[test]
fn an_index_that_died_halfway_catches_up_from_its_earlier_state() {
    for [has_caught_up, is_reverted] in [[false, false], [true, false], [true, true]] {
        let archive = Archive::with(&[("a.md", lease("900").as_bytes())]);
        let mut index = Index::of(&archive);
        if has_caught_up {
            index.catch_up();
        }
        archive.write("a.md", lease("950"));
        archive.ingest(&HYBRID);
        let copy = format!("{}.copy", index.state);
        fs::write(&copy, fs::read(&index.state).unwrap_or_default()).unwrap();
        let mut changes = archive.ask(&["export", "--changes", &copy]);
        changes.pop();
        apply_changes(&mut index.records, changes);
        index.has_died = true;

        archive.write("a.md", lease(if is_reverted { "900" } else { "990" }));
        index.catch_up();
        let beside = fs::read_dir(archive.store.with_file_name("")).unwrap();
        let is_hidden = |name: std::ffi::OsString| name.as_encoded_bytes().starts_with(b".");
        assert!(!beside.map(|entry| entry.unwrap().file_name()).any(is_hidden));
    }
}

#[test]
fn an_export_is_limited_by_path_folder_or_id() {
    let archive =
        Archive::with(&[("a.txt", b"First."), ("in/b.txt", b"Second."), ("inner.txt", b"Third.")]);
    archive.ingest(&HYBRID);
    let texts = |names: &[&str]| {
        let chunks = archive.ask(&[&["export"], names].concat());
        Vec::from_iter(chunks.iter().map(|chunk| chunk["text"].as_str().unwrap().to_owned()))
    };
    assert_eq!(texts(&[&archive.file("a.txt")]), ["First."]);
    assert_eq!(texts(&[&archive.file("in/")]), ["Second."]);
    assert_eq!(texts(&[&quire_engine::content_id(b"Third.")]), ["Third."]);
    assert_eq!(archive.run(&["export", "absent"]).code, Some(1));

    let state = Index::of(&archive).state;
    let limited = ["export", "--changes", &state, &archive.file("in")];
    assert_eq!(archive.ask(&limited).len(), 1);
    assert!(archive.run(&limited[..3]).err.contains("other documents"));
    archive.run(&["remove", &archive.file("in")]);
    assert_eq!(records(&archive.run(&limited).out)[0]["change"], "delete");
}

#[test]
fn a_wiki_link_points_at_the_nearest_note_of_that_name() {
    let notes: [(&str, &[u8]); 6] = [
        (
            "home/Start.md",
            "[[żółw#Food|it]], [[Plan]], [[work/plan]], [[Twin]], [[Absent]]".as_bytes(),
        ),
        ("Żółw.md", b"A tortoise."),
        ("home/Plan.md", b"At home."),
        ("work/Plan.md", b"At work."),
        ("a/Twin.md", b"One."),
        ("b/Twin.md", b"Two."),
    ];
    let archive = Archive::with(&notes);
    archive.ingest(&[]);
    let id = |index: usize| format!("<{}>", quire_engine::content_id(notes[index].1));
    let turtle = archive.run(&["export", "--to", "turtle", &archive.file(notes[0].0)]).out;
    let triples: Vec<_> =
        oxttl::TurtleParser::new().for_slice(&turtle).map(Result::unwrap).collect();
    let objects = |predicate: &str| {
        let stated = triples.iter().filter(|triple| triple.predicate == predicate);
        BTreeSet::from_iter(stated.map(|triple| triple.object.to_string()))
    };
    assert_eq!(objects("http://purl.org/dc/terms/references"), [1, 2, 3].map(id).into());
    assert_eq!(objects("urn:quire:ns:path"), [format!("{:?}", archive.file(notes[0].0))].into());
}
