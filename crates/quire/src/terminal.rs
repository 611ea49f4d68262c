//! Keeps a document's words and names from steering a terminal.
//!
//! A control character is shown as `\u001b`. JSON, N-Quads and Turtle read that as the character.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, StdoutLock, Write};

/// Replaces the standard macro in all of this program, so that no message can leave [`line()`] out.
macro_rules! eprintln {
    ($($message:tt)+) => {
        $crate::terminal::say(format_args!($($message)+))
    };
}

/// Writes one line to standard error.
pub fn say(message: impl Display) {
    // Nobody reading is no reason to stop.
    let _ = io::stderr().write_all(format!("{}\n", line(message)).as_bytes());
}

/// For people to read. Its line breaks become spaces, so that no part passes for a line of ours.
pub fn line(words: impl Display) -> String {
    escaped(&words.to_string().replace(['\n', '\r', '\t'], " ")).into_owned()
}

/// Keeps line feeds and tabs.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if steers(letter) {
            shown += &format!("\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown.into()
}

/// The marks U+200E, U+200F and U+061C are ordinary in Hebrew and Arabic, and override nothing.
fn steers(letter: char) -> bool {
    match letter {
        '\n' | '\t' => false,
        // The separators of lines and paragraphs; bidirectional embeddings, overrides and isolates.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => letter.is_control(),
    }
}

/// Standard output for data: exact in a file or a pipe, and [`escaped`] on a terminal.
pub fn stdout() -> DataOutput<StdoutLock<'static>> {
    let out = io::stdout().lock();
    DataOutput { is_terminal: out.is_terminal(), out, unfinished: Vec::new() }
}

pub struct DataOutput<W> {
    out: W,
    is_terminal: bool,
    /// The first bytes of a character whose rest is yet to come.
    unfinished: Vec<u8>,
}

impl<W: Write> Write for DataOutput<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.out.write(bytes);
        }
        let mut text = std::mem::take(&mut self.unfinished);
        text.extend_from_slice(bytes);
        let last_invalid = text.utf8_chunks().last().map_or(0, |piece| piece.invalid().len());
        self.unfinished = text.split_off(text.len() - last_invalid);
        self.out.write_all(escaped(&String::from_utf8_lossy(&text)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_is_escaped_however_the_writes_divide_it() {
        for piece_bytes in 1..8 {
            let mut shown = DataOutput { out: vec![], is_terminal: true, unfinished: vec![] };
            for piece in "żółw\u{202e}\t🐢\u{9b}\u{200f}\r\n".as_bytes().chunks(piece_bytes) {
                shown.write_all(piece).unwrap();
            }
            let shown = String::from_utf8(shown.out).unwrap();
            assert_eq!(shown, "żółw\\u202e\t🐢\\u009b\u{200f}\\u000d\n");
        }
    }
}
