//! What `embed_text` says before a chunk's own text: the title, the headings above it, and the
//! header of the table that it starts in.

use crate::counter::{Counter, Size};

const PATH_SEPARATOR: &str = " > ";
const ELLIPSIS: &str = "…";
const BLANK_LINE: &str = "\n\n";

#[derive(Clone, Default)]
pub(crate) struct Context {
    /// Ends with the line ends that part it from the text.
    pub text: String,
    pub size: Size,
}

impl Context {
    pub fn of_path(path: &[&str], room: Size, counter: &Counter) -> Self {
        let room = room - counter.size(BLANK_LINE);
        // The title and the nearest heading say the most, so the steps between them go first.
        let without = |dropped: usize| match dropped {
            0 => path.join(PATH_SEPARATOR),
            _ => [&path[..1], &[ELLIPSIS], &path[1 + dropped..]].concat().join(PATH_SEPARATOR),
        };
        let most_dropped = path.len().saturating_sub(2);
        let whole_steps =
            (0..=most_dropped).map(without).find(|line| counter.size_within(line, room).is_some());
        let line = whole_steps.unwrap_or_else(|| shorten(&without(most_dropped), room, counter));
        Self::ending(line, BLANK_LINE, counter)
    }

    /// The header rows may take all the room that the path does not need, and at least half.
    pub fn of_table(path: &[&str], head: &str, room: Size, counter: &Counter) -> Self {
        let line_end = counter.size("\n");
        let head_size =
            counter.size_within(head, room.half()).map_or(room.half(), |size| size + line_end);
        let above = Self::of_path(path, room - head_size, counter);
        let head =
            Self::ending(shorten(head, room - above.size - line_end, counter), "\n", counter);
        Self { text: above.text + &head.text, size: above.size + head.size }
    }

    fn ending(text: String, separator: &str, counter: &Counter) -> Self {
        let text = if text.is_empty() { text } else { text + separator };
        Self { size: counter.size(&text), text }
    }
}

/// As much of both ends of `text` as fits, around an ellipsis.
fn shorten(text: &str, room: Size, counter: &Counter) -> String {
    if counter.size_within(text, room).is_some() {
        return text.to_owned();
    }
    let keeping = |bytes: usize| {
        let (start, end) = (
            &text[..text.floor_char_boundary(bytes)],
            &text[text.ceil_char_boundary(text.len() - bytes)..],
        );
        let start = start.rsplit_once(' ').map_or(start, |(whole_words, _)| whole_words);
        let end = end.split_once(' ').map_or(end, |(_, whole_words)| whole_words);
        format!("{start} {ELLIPSIS} {end}")
    };
    let (mut fitting, mut too_many) = (0, (text.len() / 2).min(room.chars) + 1);
    while too_many - fitting > 1 {
        let bytes = fitting.midpoint(too_many);
        *(if counter.size_within(&keeping(bytes), room).is_some() {
            &mut fitting
        } else {
            &mut too_many
        }) = bytes;
    }
    if fitting == 0 { String::new() } else { keeping(fitting) }
}
