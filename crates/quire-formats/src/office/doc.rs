//! What `anydoc` misreads or leaves out of Word's binary format ([MS-DOC]): tracked deletions, hidden
//! text, raised figures, symbols, text boxes, page headers and comments.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use quire_document::{Content, SymbolFont, Text, Warning, WarningKind};

use crate::setting::Shift;
use crate::{damage, left_out};

const MAIN_STREAM: &str = "WordDocument";
/// Places in the file information block.
const FLAGS_AT: usize = 0x0a;
const STORY_LENGTHS_AT: usize = 0x4c;
const CHARACTER_PAGES_AT: usize = 0xfa;
const PARAGRAPH_PAGES_AT: usize = 0x102;
const FONT_TABLE_AT: usize = 0x112;
const PIECE_TABLE_AT: usize = 0x1a2;
const ENCRYPTED_FLAG: usize = 0x100;
const SECOND_TABLE_FLAG: usize = 0x200;
/// The stories, in their order in the text.
const HEADERS: usize = 2;
const COMMENTS: usize = 4;
const TEXT_BOXES: usize = 6;
const PAGE_BYTES: usize = 512;
/// The properties of characters.
const DELETED: usize = 0x0800;
const HIDDEN: usize = 0x083c;
const SHIFT: usize = 0x2a48;
const FONT: usize = 0x4a4f;
const SYMBOL: usize = 0x6a09;
/// Where a font's name starts in its entry.
const FONT_NAME_AT: usize = 39;
const NON_BREAKING_HYPHEN: char = '\x1e';
const COMPRESSED_FLAG: usize = 1 << 30;
/// Shows only at a line's end, and so stands in for a deleted character.
const OPTIONAL_HYPHEN: char = '\x1f';

pub(super) struct Extras {
    /// A copy of the file with each character replaced by what Word shows for it, if any differs.
    pub mended: Option<Vec<u8>>,
    pub contents: Vec<Content>,
    pub warnings: Vec<Warning>,
}

/// What a run's own properties do to its characters. Those of its style are not seen.
#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    is_deleted: bool,
    is_hidden: bool,
    shift: Shift,
    symbols: Option<SymbolFont>,
    /// The code that a run of one placeholder stands for.
    symbol: Option<char>,
}

impl Look {
    fn shown(self, typed: char) -> char {
        let code = self.symbol.unwrap_or(typed);
        let sign = self
            .symbols
            .map_or(code, |font| font.sign(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        match self.shift {
            // The marks of paragraphs, cells and fields stay, for the structure hangs on them.
            _ if typed < ' ' && typed != NON_BREAKING_HYPHEN => typed,
            _ if self.is_deleted || self.is_hidden => OPTIONAL_HYPHEN,
            _ if typed == NON_BREAKING_HYPHEN => '-',
            Shift::Level => sign,
            Shift::Raised => quire_document::Shift::Raised.apply_to_figure(sign),
            Shift::Lowered => quire_document::Shift::Lowered.apply_to_figure(sign),
        }
    }
}

/// A run of the text that lies in one place.
struct Piece {
    characters: Range<usize>,
    start: usize,
    /// Bytes to a character: Windows-1252 or UTF-16.
    width: usize,
}

fn number<const BYTES: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    Some(
        bytes
            .get(at..)?
            .first_chunk::<BYTES>()?
            .iter()
            .rev()
            .fold(0, |sum, byte| sum << 8 | usize::from(*byte)),
    )
}

/// `None` for a file that is not laid out as Word 97 and later do it; `anydoc` then says why.
pub(super) fn extras(bytes: &[u8]) -> Option<Extras> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes.to_vec())).ok()?;
    let mut stream = |name: &str| {
        let mut content = Vec::new();
        file.open_stream(name).ok()?.read_to_end(&mut content).ok().map(|_| content)
    };
    let mut main = stream(MAIN_STREAM)?;
    let flags = number::<2>(&main, FLAGS_AT).filter(|flags| flags & ENCRYPTED_FLAG == 0)?;
    let table = stream(if flags & SECOND_TABLE_FLAG == 0 { "0Table" } else { "1Table" })?;
    let in_table =
        |at: usize| table.get(number::<4>(&main, at)?..)?.get(..number::<4>(&main, at + 4)?);
    let pieces = pieces(in_table(PIECE_TABLE_AT)?)?;
    let fonts = symbol_fonts(in_table(FONT_TABLE_AT).unwrap_or_default());
    let looks = looks(&main, in_table(CHARACTER_PAGES_AT)?, &fonts);
    let lengths: Vec<usize> = (0..=TEXT_BOXES)
        .map(|story| number::<4>(&main, STORY_LENGTHS_AT + 4 * story))
        .collect::<Option<_>>()?;

    let page_lists = [CHARACTER_PAGES_AT, PARAGRAPH_PAGES_AT].into_iter().filter_map(in_table);
    // A page ends with its number of runs, which is never 0. Without it, deleted words come back.
    let lacks_runs = |page: &[u8]| page[PAGE_BYTES - 1] == 0;
    let is_damaged = has_hole(&main, &pieces)
        || page_lists.flat_map(|list| property_pages(&main, list)).any(lacks_runs);

    let original = main.clone();
    let mut warnings = mend(&mut main, &pieces, &looks);
    warnings.extend((lengths[COMMENTS] > 0).then(left_out::comments));
    warnings.extend(is_damaged.then(damage::hole));
    let story = |index: usize| {
        let start: usize = lengths[..index].iter().sum();
        paragraphs(&main, places(&pieces, start..start + lengths[index].min(main.len())))
    };
    let contents = story(TEXT_BOXES)
        .into_iter()
        .map(Content::Paragraph)
        .chain(story(HEADERS).into_iter().map(Content::Furniture))
        .collect();
    let write = || {
        file.open_stream(MAIN_STREAM).ok()?.write_all(&main).ok()?;
        file.flush().ok()?;
        Some(file.into_inner().into_inner())
    };
    Some(Extras { mended: (main != original).then(write).flatten(), contents, warnings })
}

fn has_hole(main: &[u8], pieces: &[Piece]) -> bool {
    let characters =
        places(pieces, 0..main.len()).filter_map(|(at, width)| main.get(at..at + width));
    damage::has_hole(&characters.flatten().copied().collect::<Vec<_>>())
}

/// Replaces each character by what is shown for it, in its own place, so that no offset moves.
fn mend(main: &mut [u8], pieces: &[Piece], looks: &[(Range<usize>, Look)]) -> Vec<Warning> {
    let mut has_hidden_words = false;
    let mut has_misread_signs = false;
    let mut in_field_code = false;
    // Pieces may overlap in a damaged file, but a real text is no longer than its stream.
    for (at, width) in places(pieces, 0..main.len()) {
        let Some(typed) = unit(main, at, width).and_then(|unit| char::from_u32(unit.into())) else {
            continue;
        };
        in_field_code = is_in_code(typed, in_field_code);
        let run = looks
            .get(looks.partition_point(|(run, _)| run.end <= at))
            .filter(|(run, _)| run.start <= at);
        let look = run.map(|(_, look)| *look).unwrap_or_default();
        let shown = look.shown(typed);
        if shown == typed || in_field_code {
            continue;
        }
        has_hidden_words |= look.is_hidden && !look.is_deleted && typed.is_alphanumeric();
        // The micro sign looks like a mu, and fits in one byte.
        let narrow = u8::try_from(if shown == 'μ' { 'µ' } else { shown });
        match (u16::try_from(shown), narrow) {
            (Ok(wide), _) if width == 2 => main[at..at + 2].copy_from_slice(&wide.to_le_bytes()),
            (_, Ok(narrow)) if width == 1 => main[at] = narrow,
            _ => has_misread_signs = true,
        }
        has_misread_signs |= shown == char::REPLACEMENT_CHARACTER;
    }
    let misread = "some raised figures, lowered figures or symbols are given as plain characters; save the file as DOCX";
    let misread = has_misread_signs.then(|| Warning::new(WarningKind::DoubtfulText, misread));
    has_hidden_words.then(left_out::hidden_text).into_iter().chain(misread).collect()
}

fn unit(main: &[u8], at: usize, width: usize) -> Option<u16> {
    match main.get(at..at + width)? {
        [low, high] => Some(u16::from_le_bytes([*low, *high])),
        [ascii @ ..0x80] => Some((*ascii).into()),
        byte => encoding_rs::WINDOWS_1252.decode_without_bom_handling(byte).0.encode_utf16().next(),
    }
}

/// A field is a start mark, its code, a separator, its result and an end mark.
fn is_in_code(letter: char, was_in_code: bool) -> bool {
    letter == '\x13' || was_in_code && !matches!(letter, '\x14' | '\x15')
}

/// For each of the file's fonts, whether it is one of signs.
fn symbol_fonts(table: &[u8]) -> Vec<Option<SymbolFont>> {
    let mut rest = table.get(4..).unwrap_or_default();
    let next = || {
        let length = *rest.split_off_first()?;
        let name = rest.split_off(..usize::from(length))?.get(FONT_NAME_AT..).unwrap_or_default();
        let name = encoding_rs::UTF_16LE.decode_without_bom_handling(name).0;
        Some(SymbolFont::named(name.split('\0').next()?))
    };
    std::iter::from_fn(next).collect()
}

fn pieces(mut table: &[u8]) -> Option<Vec<Piece>> {
    // Property lists, each marked 1, come before the pieces, marked 2.
    while *table.first()? == 1 {
        table = table.get(3 + number::<2>(table, 1)?..)?;
    }
    let table = table.get(5..)?.get(..number::<4>(table, 1)?)?;
    let count = table.len().checked_sub(4)? / 12;
    let piece = |index: usize| {
        let place = number::<4>(table, 4 * (count + 1) + 8 * index + 2)?;
        let (start, width) = if place & COMPRESSED_FLAG == 0 {
            (place, 2)
        } else {
            ((place ^ COMPRESSED_FLAG) / 2, 1)
        };
        Some(Piece {
            characters: number::<4>(table, 4 * index)?..number::<4>(table, 4 * index + 4)?,
            start,
            width,
        })
    };
    (0..count).map(piece).collect()
}

/// The offset and width of each of some characters.
fn places(pieces: &[Piece], wanted: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let most = wanted.len();
    let of_piece = move |piece: &Piece| {
        let Piece { start, width, characters: Range { start: first, end } } = *piece;
        (first.max(wanted.start)..end.min(wanted.end))
            .map(move |character| (start + (character - first) * width, width))
    };
    pieces.iter().flat_map(of_piece).take(most)
}

/// The pages that hold the properties of characters, or of paragraphs.
fn property_pages<'a>(main: &'a [u8], page_list: &[u8]) -> impl Iterator<Item = &'a [u8]> {
    let count = page_list.len().saturating_sub(4) / 8;
    (0..count).filter_map(move |index| {
        main.get(number::<4>(page_list, 4 * (count + 1 + index))? * PAGE_BYTES..)?.get(..PAGE_BYTES)
    })
}

/// The runs of the main stream that are not plain, in order.
fn looks(main: &[u8], page_list: &[u8], fonts: &[Option<SymbolFont>]) -> Vec<(Range<usize>, Look)> {
    let mut looks = Vec::new();
    for page in property_pages(main, page_list) {
        let runs = usize::from(page[PAGE_BYTES - 1]);
        let run = |run: usize| {
            let at = 2 * number::<1>(page, 4 * (runs + 1) + run).filter(|at| *at > 0)?;
            let properties = page.get(at + 1..)?.get(..number::<1>(page, at)?)?;
            Some((
                number::<4>(page, 4 * run)?..number::<4>(page, 4 * run + 4)?,
                look(properties, fonts),
            ))
        };
        looks.extend((0..runs).filter_map(run).filter(|(_, look)| *look != Look::default()));
    }
    looks.sort_by_key(|(run, _)| run.start);
    looks
}

fn look(mut properties: &[u8], fonts: &[Option<SymbolFont>]) -> Look {
    let mut look = Look::default();
    while let Some((property, value)) = number::<2>(properties, 0).zip(number::<1>(properties, 2)) {
        let font = || *fonts.get(number::<2>(properties, 2)?)?;
        match property {
            DELETED => look.is_deleted = value & 1 == 1,
            HIDDEN => look.is_hidden = value & 1 == 1,
            SHIFT if value == 1 => look.shift = Shift::Raised,
            SHIFT if value == 2 => look.shift = Shift::Lowered,
            FONT if look.symbol.is_none() => look.symbols = font(),
            SYMBOL => {
                look.symbols = font();
                look.symbol =
                    number::<2>(properties, 4).and_then(|code| char::from_u32(code as u32));
            }
            _ => {}
        }
        // A property's top three bits give the size of its value.
        let size = [1, 1, 2, 4, 2, 2, 1 + value, 3][property >> 13];
        properties = properties.get(2 + size..).unwrap_or_default();
    }
    look
}

/// A story's paragraphs, with each field's result and not its code.
fn paragraphs(main: &[u8], places: impl Iterator<Item = (usize, usize)>) -> Vec<Text> {
    let mut in_code = false;
    let mut story = String::from_utf16_lossy(
        &places.map_while(|(at, width)| unit(main, at, width)).collect::<Vec<_>>(),
    );
    story.retain(|letter| {
        in_code = is_in_code(letter, in_code);
        !in_code
    });
    story.split(['\r', '\x07']).map(Text::from).filter(|text| !text.is_empty()).collect()
}
