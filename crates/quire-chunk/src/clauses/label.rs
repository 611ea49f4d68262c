//! Reads the label of a clause, such as `§ 2¹.`, `4a)`, `(iv)` or `3.2`, as a place in a sequence.

/// A longer number is a year or an amount.
const MOST_DIGITS: usize = 3;
/// An inserted clause has at most this many letters after its number, as in `4zb)`.
const MOST_INSERT_LETTERS: usize = 2;
/// Room for `10.10.10.10.10.` or a raised insert and a footnote mark.
const LONGEST_LABEL_BYTES: usize = 24;
const ROMAN_UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

/// In the order in which they usually nest, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Numbering {
    SectionSign,
    UpperRoman,
    UpperLetter,
    Number,
    Letter,
    Roman,
}

/// Also outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Punctuation {
    Stop,
    Bracket,
    Brackets,
}

/// Outermost first, by numbering and then by punctuation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub numbering: Numbering,
    pub punctuation: Punctuation,
}

#[derive(Clone, Debug)]
pub(super) struct Label {
    /// As printed, less a final full stop.
    pub cited: String,
    pub kind: Kind,
    /// The 3 of `3.2`.
    pub outer_numbers: Vec<u32>,
    pub number: u32,
    /// The `a` of `4a)` and the `¹` of `§ 2¹`, which mark a clause that an amendment put in.
    insert: String,
}

impl Label {
    /// The ways to read the label that `text` starts with: `(i)` is a letter or a Roman number.
    pub fn candidates(text: &str) -> Vec<Self> {
        // The footnote mark of a run-in heading may be left before the first label.
        let after_mark = text.trim_start_matches(is_raised).strip_prefix([')', '⁾']);
        let text = after_mark.map_or(text, str::trim_start);
        // Consolidated statutes bracket the wording that is about to go, or to come.
        let text = text.trim_start_matches(['[', '<']);
        let signed = text.strip_prefix('§').map(str::trim_start);
        let text = signed.unwrap_or(text);
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if word.len() > LONGEST_LABEL_BYTES {
            return Vec::new();
        }
        let word = without_note_mark(word);
        let (body, punctuation) = if let Some(body) = word.strip_suffix(')') {
            let inside = body.strip_prefix('(');
            inside.map_or((body, Punctuation::Bracket), |body| (body, Punctuation::Brackets))
        } else if let Some(body) = word.strip_suffix('.') {
            (body, Punctuation::Stop)
        } else if (signed.is_some() || word.contains('.')) && !starts_in_lower_case(rest) {
            (word, Punctuation::Stop)
        } else {
            return Vec::new();
        };

        let cited = word.trim_end_matches('.');
        let label = |numbering, number, insert: &str| Self {
            cited: if signed.is_some() { format!("§ {cited}") } else { cited.to_owned() },
            kind: Kind { numbering, punctuation },
            outer_numbers: Vec::new(),
            number,
            insert: insert.to_owned(),
        };
        if let Some((mut outer_numbers, insert)) = numbers(body) {
            let numbering =
                if signed.is_some() { Numbering::SectionSign } else { Numbering::Number };
            let number = outer_numbers.pop().unwrap_or_default();
            return vec![Self { outer_numbers, ..label(numbering, number, insert) }];
        }
        if signed.is_some() {
            return Vec::new();
        }

        let (as_letter, as_roman) = if body.starts_with(char::is_uppercase) {
            (Numbering::UpperLetter, Numbering::UpperRoman)
        } else {
            (Numbering::Letter, Numbering::Roman)
        };
        let body = body.to_lowercase();
        let roman = roman(&body).map(|number| label(as_roman, number, ""));
        // Two letters are an abbreviation before a full stop, and `ii` is no insert after `i`.
        let may_be_insert = punctuation != Punctuation::Stop && roman.is_none();
        let letter = letter(&body)
            .filter(|(_, insert)| insert.is_empty() || may_be_insert)
            .map(|(number, insert)| label(as_letter, number, insert));
        roman.into_iter().chain(letter).collect()
    }

    pub fn is_first(&self) -> bool {
        self.number == 1 && self.insert.is_empty()
    }

    /// Whether both could stand in one list.
    pub fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.outer_numbers == other.outer_numbers
    }

    /// Whether no label is missing between `previous` and this one.
    pub fn follows(&self, previous: &Self) -> bool {
        let is_next = if self.insert.is_empty() {
            self.number == previous.number + 1
        } else {
            self.number == previous.number && self.insert != previous.insert
        };
        is_next && self.is_like(previous)
    }

    /// Whether this is `3.2` and `outer` is `3.`.
    pub fn extends(&self, outer: &Self) -> bool {
        self.kind == outer.kind
            && self.outer_numbers.split_last() == Some((&outer.number, &outer.outer_numbers[..]))
    }

    /// Whether it could be a person's initial.
    pub fn is_like_an_initial(&self) -> bool {
        let Kind { numbering, punctuation } = self.kind;
        punctuation == Punctuation::Stop
            && !matches!(numbering, Numbering::SectionSign | Numbering::Number)
    }
}

pub(super) fn starts_in_lower_case(text: &str) -> bool {
    text.chars().find(|letter| letter.is_alphanumeric()).is_some_and(char::is_lowercase)
}

fn is_raised(letter: char) -> bool {
    "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ".contains(letter)
}

/// `2.` of `2.⁵⁾`.
fn without_note_mark(word: &str) -> &str {
    let bare = word.trim_end_matches([')', '⁾']).trim_end_matches(is_raised);
    if bare.ends_with(['.', ')']) { bare } else { word }
}

fn is_insert(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_lowercase() || is_raised(letter))
        && text.chars().filter(char::is_ascii_lowercase).count() <= MOST_INSERT_LETTERS
}

/// The numbers of `3.2a`, and its insert.
fn numbers(body: &str) -> Option<(Vec<u32>, &str)> {
    let end = body.find(|letter: char| !letter.is_ascii_digit() && letter != '.');
    let (digits, insert) = body.split_at(end.unwrap_or(body.len()));
    let number = |digits: &str| {
        digits.parse().ok().filter(|_| digits.len() <= MOST_DIGITS && !digits.starts_with('0'))
    };
    let numbers = digits.split('.').map(number).collect::<Option<_>>()?;
    is_insert(insert).then_some((numbers, insert))
}

/// A letter's place in the alphabet, and its insert.
fn letter(body: &str) -> Option<(u32, &str)> {
    let place = |letter: char| u32::from(letter) - u32::from('a') + 1;
    if body == "ł" {
        return Some((place('l'), body));
    }
    let first = body.chars().next().filter(char::is_ascii_lowercase)?;
    is_insert(&body[1..]).then(|| (place(first), &body[1..]))
}

/// Lists stop short of `l`, which is always a letter.
fn roman(body: &str) -> Option<u32> {
    let units = body.trim_start_matches('x');
    let tens = body.len() - units.len();
    let number = 10 * tens + ROMAN_UNITS.iter().position(|known| *known == units)?;
    u32::try_from(number).ok().filter(|number| *number > 0)
}
