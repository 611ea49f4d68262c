//! What `anydoc` misreads or leaves out of Word's binary format ([MS-DOC]): tracked deletions, text
//! boxes, page headers and comments.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use quire_document::{Content, Text};

const MAIN_STREAM: &str = "WordDocument";
/// Places in the file information block.
const FLAGS_AT: usize = 0x0a;
const STORY_LENGTHS_AT: usize = 0x4c;
const CHARACTER_PAGES_AT: usize = 0xfa;
const PIECE_TABLE_AT: usize = 0x1a2;
const ENCRYPTED_FLAG: usize = 0x100;
const SECOND_TABLE_FLAG: usize = 0x200;
/// The stories, in their order in the text.
const HEADERS: usize = 2;
const COMMENTS: usize = 4;
const TEXT_BOXES: usize = 6;
const PAGE_BYTES: usize = 512;
const DELETED_PROPERTY: usize = 0x0800;
const COMPRESSED_FLAG: usize = 1 << 30;
/// Shows only at a line's end, and so stands in for a deleted character.
const OPTIONAL_HYPHEN: u8 = 0x1f;

pub(super) struct Extras {
    /// A copy of the file with its tracked deletions accepted, if it has any.
    pub mended: Option<Vec<u8>>,
    pub contents: Vec<Content>,
    pub has_comments: bool,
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
    let deleted = deleted_bytes(&main, in_table(CHARACTER_PAGES_AT)?);
    let lengths: Vec<usize> = (0..=TEXT_BOXES)
        .map(|story| number::<4>(&main, STORY_LENGTHS_AT + 4 * story))
        .collect::<Option<_>>()?;

    // Pieces may overlap in a damaged file, but a real text is no longer than its stream.
    for (at, width) in
        places(&pieces, 0..main.len()).filter(|(at, _)| deleted.get(*at) == Some(&true))
    {
        // The marks of paragraphs, cells and fields stay, for the structure hangs on them.
        if let Some(letter) =
            main.get_mut(at..at + width).filter(|letter| letter[0] >= b' ' || letter[1..] > [0][..])
        {
            letter.copy_from_slice(&[OPTIONAL_HYPHEN, 0][..width]);
        }
    }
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
    Some(Extras {
        mended: deleted.contains(&true).then(write).flatten(),
        contents,
        has_comments: lengths[COMMENTS] > 0,
    })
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

/// For each byte of the main stream, whether it is marked as deleted.
fn deleted_bytes(main: &[u8], page_list: &[u8]) -> Vec<bool> {
    let mut deleted = vec![false; main.len()];
    let count = page_list.len().saturating_sub(4) / 8;
    let pages = (0..count).filter_map(|index| {
        main.get(number::<4>(page_list, 4 * (count + 1 + index))? * PAGE_BYTES..)?.get(..PAGE_BYTES)
    });
    for page in pages {
        let runs = usize::from(page[PAGE_BYTES - 1]);
        let deleted_run = |run: usize| {
            let at = 2 * number::<1>(page, 4 * (runs + 1) + run).filter(|at| *at > 0)?;
            let properties = page.get(at + 1..)?.get(..number::<1>(page, at)?)?;
            is_deleted(properties)
                .then_some(number::<4>(page, 4 * run)?..number::<4>(page, 4 * run + 4)?)
        };
        for run in (0..runs).filter_map(deleted_run) {
            deleted.get_mut(run).unwrap_or_default().fill(true);
        }
    }
    deleted
}

fn is_deleted(mut properties: &[u8]) -> bool {
    while let Some((property, value)) = number::<2>(properties, 0).zip(number::<1>(properties, 2)) {
        if property == DELETED_PROPERTY {
            return value & 1 == 1;
        }
        // A property's top three bits give the size of its value.
        let size = [1, 1, 2, 4, 2, 2, 1 + value, 3][property >> 13];
        properties = properties.get(2 + size..).unwrap_or_default();
    }
    false
}

/// A story's paragraphs, with each field's result and not its code.
fn paragraphs(main: &[u8], places: impl Iterator<Item = (usize, usize)>) -> Vec<Text> {
    let unit = |(at, width): (usize, usize)| match main.get(at..at + width)? {
        [low, high] => Some(u16::from_le_bytes([*low, *high])),
        byte => encoding_rs::WINDOWS_1252.decode_without_bom_handling(byte).0.encode_utf16().next(),
    };
    let mut in_code = false;
    let mut story = String::from_utf16_lossy(&places.map_while(unit).collect::<Vec<_>>());
    story.retain(|letter| {
        in_code = letter == '\x13' || in_code && !matches!(letter, '\x14' | '\x15');
        !in_code
    });
    story.split(['\r', '\x07']).map(Text::from).filter(|text| !text.is_empty()).collect()
}
