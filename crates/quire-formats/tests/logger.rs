//! The global logger is the program's to set. It has a test binary to itself, since it is set once.

use std::io::{Cursor, Seek, SeekFrom, Write};

use quire_document::{Format, WarningKind};
use quire_formats::{Hints, ReadOptions, WarningListener, read};

/// The directory at the end of the presentation's records is overwritten.
fn warnings_of_damaged_slides() -> Vec<WarningKind> {
    let whole = include_bytes!("../../../tests/cases/ppt-speaker-notes.ppt");
    let mut file = cfb::CompoundFile::open(Cursor::new(whole.to_vec())).unwrap();
    let mut records = file.open_stream("PowerPoint Document").unwrap();
    records.seek(SeekFrom::End(-64)).unwrap();
    records.write_all(&[0xff; 64]).unwrap();
    drop(records);
    let bytes = file.into_inner().into_inner();
    let file = read(&bytes, Format::Ppt, &Hints::default(), &ReadOptions::default()).unwrap();
    file.document.warnings.iter().map(|warning| warning.kind).collect()
}

#[test]
fn reading_leaves_the_logger_alone_and_the_listener_gives_warnings() {
    assert_eq!(warnings_of_damaged_slides(), []);
    assert_eq!(log::max_level(), log::LevelFilter::Off);

    log::set_logger(WarningListener::get()).expect("no logger was set by reading");
    log::set_max_level(WarningListener::LEVEL);
    assert_eq!(warnings_of_damaged_slides(), [WarningKind::Damaged]);
}
