//! The global logger is the program's to set. It has a test binary to itself, since it is set once.

use quire_document::{Format, WarningKind};
use quire_formats::{Hints, ReadOptions, WarningListener, read};

fn warnings_of_unbalanced_rtf() -> Vec<WarningKind> {
    let rtf = br"{\rtf1\ansi{\b Rent\par";
    let file = read(rtf, Format::Rtf, &Hints::default(), &ReadOptions::default()).unwrap();
    file.document.warnings.iter().map(|warning| warning.kind).collect()
}

#[test]
fn reading_leaves_the_logger_alone_and_the_listener_gives_warnings() {
    assert_eq!(warnings_of_unbalanced_rtf(), []);
    assert_eq!(log::max_level(), log::LevelFilter::Off);

    log::set_logger(WarningListener::get()).expect("no logger was set by reading");
    log::set_max_level(WarningListener::LEVEL);
    assert_eq!(warnings_of_unbalanced_rtf(), [WarningKind::Damaged]);
}
