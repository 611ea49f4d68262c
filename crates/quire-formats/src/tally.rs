//! Sums up how a paragraph's runs are set, as evidence for the outline.

use quire_outline::{Cues, Lead, Typeface};

/// A block is mixed when more than one in this many of its letters is set otherwise.
const MIXED_ONE_IN: usize = 5;
/// A paragraph in more typefaces than this is mixed whichever they are.
const MOST_TYPEFACES: usize = 16;

#[derive(Default)]
pub(crate) struct Tally {
    /// The letters and figures in each typeface, in the order of first use.
    typefaces: Vec<(Typeface, usize)>,
    letters: usize,
    words: usize,
    in_word: bool,
    /// The words before the typeface first changed.
    lead_words: Option<usize>,
}

impl Tally {
    /// Spaces and punctuation have no say in the typeface: authors leave them in any.
    pub fn add(&mut self, words: &str, typeface: Typeface) {
        let letters = words.chars().filter(|letter| letter.is_alphanumeric()).count();
        self.letters += letters;
        if letters > 0 {
            let is_full = self.typefaces.len() == MOST_TYPEFACES;
            match self.typefaces.iter_mut().find(|(other, _)| *other == typeface) {
                Some((_, count)) => *count += letters,
                None if is_full => {}
                None => self.typefaces.push((typeface, letters)),
            }
        }
        if self.typefaces.len() > 1 {
            self.lead_words.get_or_insert(self.words);
            return;
        }
        for letter in words.chars() {
            self.words += usize::from(!self.in_word && !letter.is_whitespace());
            self.in_word = !letter.is_whitespace();
        }
    }

    pub fn end_word(&mut self) {
        self.in_word = false;
    }

    /// `label` is the list label before the words. `unset` is the typeface of a block without letters.
    pub fn cues(&self, label: &str, unset: Typeface) -> Cues {
        let commonest = self.typefaces.iter().rev().max_by_key(|(_, letters)| *letters);
        let (typeface, letters) = commonest.copied().unwrap_or((unset, 0));
        let lead = self.lead_words.map(|words| Lead {
            words: words + label.split_whitespace().count(),
            typeface: self.typefaces[0].0,
        });
        let is_mixed = (self.letters - letters) * MIXED_ONE_IN > self.letters;
        Cues { typeface, is_mixed, lead, ..Cues::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bold_opening_words_are_a_lead_with_the_label() {
        let plain = Typeface::default();
        let bold = Typeface { bold: true, ..plain };
        let mut tally = Tally::default();
        for (words, typeface) in [("Kary um", bold), ("owne", bold), (". ", plain)] {
            tally.add(words, typeface);
        }
        assert_eq!(tally.cues("§ 4.", plain), Cues { typeface: bold, ..Cues::default() });
        tally.add("Najemca płaci je bez wezwania.", plain);
        let cues = tally.cues("§ 4.", plain);
        assert_eq!(cues.lead, Some(Lead { words: 4, typeface: bold }));
        assert!(cues.is_mixed && !cues.typeface.bold);
    }
}
