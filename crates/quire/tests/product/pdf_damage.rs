//! A PDF that is cut short, has a bit flipped or has a hole in it never loses words in silence.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use quire_engine::{Control, Engine, Ocr, Options, Source, Warning, WarningKind};

use crate::support::{configuration, files_in};

const DAMAGES_PER_FILE: u32 = 45;
/// A disk's sector, and its block.
const HOLE_BYTES: [usize; 2] = [512, 4096];
const MOST_WORDS_LOST_IN_SILENCE: usize = 9;

#[derive(Clone, Debug)]
enum Damage {
    Cut(Index),
    Flip(Index, u8),
    Hole(Index, usize),
}

impl Damage {
    fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let length = bytes.len();
        match *self {
            Self::Cut(at) => bytes.truncate(at.index(length)),
            Self::Flip(at, bit) => bytes[at.index(length)] ^= 1 << bit,
            Self::Hole(at, size) => {
                bytes[at.index(length)..length.min(at.index(length) + size)].fill(0)
            }
        }
        bytes
    }
}

fn lost_words(whole: &str, damaged: &str) -> usize {
    let mut left: Vec<&str> = damaged.split_whitespace().collect();
    let is_lost = |word: &&str| {
        left.iter().position(|other| other == word).map(|at| left.swap_remove(at)).is_none()
    };
    whole
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphanumeric))
        .filter(is_lost)
        .count()
}

struct Read {
    text: String,
    warnings: Vec<Warning>,
}

#[test]
fn no_damaged_pdf_loses_ten_words_without_a_warning() {
    let options = Options { ocr: Ocr::Off, ..Options::default() };
    let engine = Engine::start(configuration(1));
    let convert = |bytes: Vec<u8>| {
        let source = Source { name: "a.pdf".into(), bytes: bytes.into(), ..Source::default() };
        let conversion = engine.run(&source, &options, &Control::default());
        conversion.map(|read| Read { text: read.text().to_owned(), warnings: read.warnings })
    };
    let damage = prop_oneof![
        any::<Index>().prop_map(Damage::Cut),
        (any::<Index>(), 0..8u8).prop_map(|(at, bit)| Damage::Flip(at, bit)),
        (any::<Index>(), prop::sample::select(&HOLE_BYTES[..]))
            .prop_map(|(at, size)| Damage::Hole(at, size)),
    ];
    let files = [files_in("tests/samples"), files_in("tests/cases")].concat();
    let pdfs = files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "pdf"));
    let mut faults = Vec::new();
    for (file, seed) in pdfs.zip(0..) {
        let bytes = std::fs::read(file).unwrap();
        let Ok(whole) = convert(bytes.clone()) else { continue };
        assert!(
            whole.warnings.iter().all(|warning| warning.kind != WarningKind::Damaged),
            "{file:?}"
        );
        if lost_words(&whole.text, "") <= MOST_WORDS_LOST_IN_SILENCE {
            continue;
        }
        let config = ProptestConfig {
            cases: DAMAGES_PER_FILE,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            max_shrink_iters: 0,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&damage, |damage| {
            // A refusal is no silence.
            let Ok(read) = convert(damage.apply(bytes.clone())) else { return Ok(()) };
            // A flipped bit may leave a sound file of other content, which gets at most a note.
            let is_flip = matches!(damage, Damage::Flip(..));
            let mut new = read.warnings.iter().filter(|warning| !whole.warnings.contains(warning));
            let warns = new.any(|warning| warning.is_loss() || is_flip);
            let lost = lost_words(&whole.text, &read.text);
            let (Damage::Cut(at) | Damage::Flip(at, _) | Damage::Hole(at, _)) = damage;
            prop_assert!(
                warns || lost <= MOST_WORDS_LOST_IN_SILENCE,
                "{lost} words, at byte {}",
                at.index(bytes.len())
            );
            Ok(())
        });
        faults.extend(outcome.err().map(|fault| format!("{}: {fault}", file.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
