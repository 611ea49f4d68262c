//! Puts together the messages that a producer has cut into pieces, which Pulsar calls chunks.
//!
//! A broker sends all pieces of a message to one consumer, perhaps mixed with those of others.
//! A compressed message also waits here for room to be unpacked in, even if it is one piece.

use std::collections::{BTreeMap, VecDeque};

use crate::bus::{Fault, Message, Piece, PieceFault};

/// Periods in which nothing at all arrives, after which a message's missing pieces are given up.
const MOST_SILENCES: u32 = 2;

/// What a piece says of itself.
pub(super) struct Label {
    /// The producer's name for the whole message.
    pub whole: String,
    /// From 0.
    pub index: i32,
    pub count: i32,
    /// The size of the message when it is joined and unpacked.
    pub whole_bytes: usize,
}

/// Messages, and the entries of the log that acknowledge them.
pub(super) struct Taken<Entry> {
    pub messages: Vec<Message>,
    pub entries: Vec<Entry>,
    /// To be released once they are acknowledged.
    pub joined_bytes: usize,
}

struct Partial<Entry> {
    count: i32,
    whole_bytes: usize,
    pieces: BTreeMap<i32, Message>,
    /// A piece that came twice may be two entries.
    entries: Vec<Entry>,
    silences: u32,
    /// Without room the pieces are only counted. They are recalled together, so that all go to one consumer.
    has_room: bool,
}

pub(super) struct Joiner<Entry> {
    limit_bytes: usize,
    /// The whole size of each message that is being joined, or is joined and not yet released.
    held_bytes: usize,
    partials: BTreeMap<String, Partial<Entry>>,
    /// Pieces that were dropped for want of room.
    put_off: VecDeque<Entry>,
}

impl<Entry> Joiner<Entry> {
    pub fn new(limit_bytes: usize) -> Self {
        Self { limit_bytes, held_bytes: 0, partials: BTreeMap::new(), put_off: VecDeque::new() }
    }

    /// Gives the whole message once it has every piece, or the piece itself if the whole can never fit.
    pub fn add(
        &mut self,
        label: Label,
        mut message: Message,
        entry: Entry,
    ) -> Option<Taken<Entry>> {
        let Label { whole, index, count, whole_bytes } = label;
        if whole_bytes > self.limit_bytes {
            let (bytes, limit) = (whole_bytes, self.limit_bytes);
            let fault = PieceFault::TooLarge { bytes, limit };
            message.fault = Some(match count {
                1 => Fault::TooLargeUnpacked { bytes, limit },
                _ => Fault::Piece(Piece { number: index + 1, count, fault }),
            });
            return Some(Taken { messages: vec![message], entries: vec![entry], joined_bytes: 0 });
        }
        let partial = self.partials.entry(whole.clone()).or_insert_with(|| {
            let has_room =
                self.put_off.is_empty() && self.held_bytes + whole_bytes <= self.limit_bytes;
            if has_room {
                self.held_bytes += whole_bytes;
            }
            Partial {
                count,
                whole_bytes,
                pieces: BTreeMap::new(),
                entries: Vec::new(),
                silences: 0,
                has_room,
            }
        });
        partial.pieces.insert(index, if partial.has_room { message } else { Message::default() });
        partial.entries.push(entry);
        partial.silences = 0;
        if (partial.pieces.len() as i32) < partial.count {
            return None;
        }
        self.take_unless_put_off(&whole).map(Partial::join)
    }

    fn take_unless_put_off(&mut self, whole: &str) -> Option<Partial<Entry>> {
        let partial = self.partials.remove(whole)?;
        if partial.has_room {
            return Some(partial);
        }
        self.put_off.extend(partial.entries);
        None
    }

    pub fn release(&mut self, joined_bytes: usize) {
        self.held_bytes -= joined_bytes;
    }

    /// Whether reading on would only put off more pieces.
    pub fn awaits_room(&self) -> bool {
        !self.put_off.is_empty() && self.partials.is_empty()
    }

    /// A piece that was put off, once there is room for any message.
    pub fn next_to_recall(&mut self) -> Option<Entry> {
        if self.held_bytes == 0 { self.put_off.pop_front() } else { None }
    }

    /// Gives the pieces of a message that has waited too long for the rest.
    pub fn note_silence(&mut self) -> Option<Taken<Entry>> {
        self.partials.values_mut().for_each(|partial| partial.silences += 1);
        let (overdue, _) =
            self.partials.iter().find(|(_, partial)| partial.silences >= MOST_SILENCES)?;
        self.take_unless_put_off(&overdue.clone()).map(Partial::give_up)
    }
}

impl<Entry> Partial<Entry> {
    fn join(self) -> Taken<Entry> {
        let length = self.pieces.values().map(|piece| piece.body.len()).sum();
        let mut whole = Message { body: Vec::with_capacity(length), ..Message::default() };
        for piece in self.pieces.into_values() {
            whole.body.extend(piece.body);
            whole.properties = piece.properties;
            whole.message_id = piece.message_id;
        }
        Taken { messages: vec![whole], entries: self.entries, joined_bytes: self.whole_bytes }
    }

    fn give_up(self) -> Taken<Entry> {
        let Self { count, whole_bytes, pieces, entries, .. } = self;
        let marked = |(index, message): (i32, Message)| Message {
            fault: Some(Fault::Piece(Piece {
                number: index + 1,
                count,
                fault: PieceFault::Incomplete,
            })),
            ..message
        };
        Taken {
            messages: pieces.into_iter().map(marked).collect(),
            entries,
            joined_bytes: whole_bytes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds letter `index` of `whole`, which is cut into its letters. The entry is that letter too.
    fn add(joiner: &mut Joiner<char>, whole: &str, index: usize) -> Option<Taken<char>> {
        let letter = whole.as_bytes()[index];
        let label = Label {
            whole: whole.into(),
            index: index as i32,
            count: whole.len() as i32,
            whole_bytes: whole.len(),
        };
        joiner.add(label, Message { body: vec![letter], ..Message::default() }, letter.into())
    }

    #[test]
    fn pieces_are_joined_though_mixed_repeated_and_out_of_order() {
        let mut joiner = Joiner::new(5);
        for (whole, index) in [("abc", 2), ("xy", 0), ("abc", 0), ("abc", 0)] {
            assert!(add(&mut joiner, whole, index).is_none());
        }

        assert_eq!(add(&mut joiner, "xy", 1).unwrap().messages[0].body, b"xy");
        let taken = add(&mut joiner, "abc", 1).unwrap();
        assert_eq!(taken.messages[0].body, b"abc");
        assert_eq!(taken.entries, ['c', 'a', 'a', 'b']);
    }

    #[test]
    fn a_message_without_room_is_recalled_once_the_one_before_it_is_released() {
        let mut joiner = Joiner::new(3);
        add(&mut joiner, "ab", 0);
        add(&mut joiner, "xy", 0);
        assert!(add(&mut joiner, "xy", 1).is_none());
        assert!(!joiner.awaits_room(), "the first message still needs a piece");
        let first = add(&mut joiner, "ab", 1).unwrap();
        assert!(joiner.awaits_room());
        assert_eq!(joiner.next_to_recall(), None);

        joiner.release(first.joined_bytes);

        assert_eq!(String::from_iter(std::iter::from_fn(|| joiner.next_to_recall())), "xy");
        add(&mut joiner, "xy", 0);
        assert_eq!(add(&mut joiner, "xy", 1).unwrap().messages[0].body, b"xy");
    }

    #[test]
    fn pieces_that_cannot_be_joined_are_handed_over_with_the_reason() {
        let mut joiner = Joiner::new(3);
        let piece = |taken: Option<Taken<char>>| taken.unwrap().messages.remove(0).fault.unwrap();
        let fault = PieceFault::TooLarge { bytes: 4, limit: 3 };
        assert_eq!(
            piece(add(&mut joiner, "long", 1)),
            Fault::Piece(Piece { number: 2, count: 4, fault })
        );

        add(&mut joiner, "abc", 0);
        assert!(joiner.note_silence().is_none());
        let fault = PieceFault::Incomplete;
        assert_eq!(
            piece(joiner.note_silence()),
            Fault::Piece(Piece { number: 1, count: 3, fault })
        );
    }
}
