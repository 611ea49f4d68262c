//! What can be measured of one passage and its neighbour, and how much that speaks for a heading.

use quire_document::Lexicon;

use crate::labels::{Label, Scheme, ends_sentence, starts_caption};
use crate::look::is_capitals;
use crate::{Kind, Passage, Stated, Typeface};

pub(crate) const MOST_LINES: usize = 3;
/// A title that ends like a sentence and is longer than this is one. In bytes.
const LONGEST_PUNCTUATED: usize = 70;
const LONGEST_ABBREVIATION: usize = 5;
/// Multiples of the body's size.
pub(crate) const LARGER: f32 = 1.1;
pub(crate) const MUCH_LARGER: f32 = 1.3;
const SMALLER: f32 = 0.93;
const MUCH_SMALLER: f32 = 0.8;
/// More space than lies between the lines of a paragraph. In ems of the body.
const SPACED: f32 = 0.6;
/// A heading is at least this many times further from the text above than from its own.
const NEARER_BELOW: f32 = 1.15;
/// The evidence that makes a heading. One strong sign, such as bold type, needs weak ones beside it.
pub(crate) const ENOUGH: f32 = 3.0;

/// Declares each sign once: its field, its weight, and its name in a reason.
macro_rules! features {
    ($($field:ident: $weight:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct Features {
            $(pub(crate) $field: bool,)*
        }

        impl Features {
            /// The name and weight of each sign that holds.
            pub(crate) fn signs(&self) -> impl Iterator<Item = (&'static str, f32)> {
                let all = [$((self.$field, $name, $weight),)*];
                all.into_iter().filter(|(holds, ..)| *holds).map(|(_, name, weight)| (name, weight))
            }
        }
    };
}

features! {
    seen_by_model: 3.0 "seen by the layout model",
    tagged: 1.5 "tagged as a heading",
    above_body_size: 1.0 "above the body's size",
    larger: 1.0 "larger",
    much_larger: 1.5 "much larger",
    bold: 2.0 "bold",
    capitals: 1.5 "capitals",
    underlined: 1.5 "underlined",
    italic: 0.5 "italic",
    colored: 1.0 "coloured",
    own_font: 0.5 "a font of its own",
    centered: 0.25 "centred",
    numbered: 0.5 "numbered",
    subsection_number: 1.0 "a subsection's number",
    usual_name: 1.0 "a usual name",
    spaced_above: 0.5 "space above",
    nearer_below: 0.5 "nearer to the text below",
    opens_text: 0.5 "text follows",
    before_provision: 2.0 "it stands over an article",
    clause: -9.0 "a numbered sentence of an article",
    in_sequence: 1.0 "its number is in sequence",
    heading_style: 1.0 "its style makes headings here",
    lone_sign: 0.5 "italics alone make that style",
    text_style: -1.5 "its style is that of text here",
    wordless: -5.0 "no words",
    formula_or_address: -3.0 "a formula or an address",
    admonition: -9.0 "a note's label",
    repeated: -9.0 "repeated from the page before",
    byline: -9.0 "names an author",
    after_caption_label: -9.0 "the words of a caption",
    over_columns: -9.0 "part of a table's header",
    abbreviation: -2.0 "one short word in capitals",
    smaller: -1.0 "smaller",
    much_smaller: -1.5 "much smaller",
    lower_case: -2.0 "starts in lower case",
    punctuated: -1.5 "ends like a sentence",
    long_sentence: -1.0 "a long sentence",
    in_brackets: -3.0 "in brackets",
    many_lines: -1.0 "many lines",
    opens_nothing: -1.0 "nothing follows",
    like_next_paragraph: -2.0 "set like the paragraph after it",
}

impl Features {
    pub(crate) fn evidence(&self) -> f32 {
        self.signs().map(|(_, weight)| weight).sum()
    }

    pub(crate) fn of(
        passage: &Passage,
        before: Option<&Passage>,
        next: Option<&Passage>,
        body: &Typeface,
    ) -> Self {
        let text = &*passage.text;
        let cues = &passage.cues;
        let typeface = &cues.typeface;
        let ratio = typeface.ratio_to(body);
        let label = Label::of(text).filter(|label| !matches!(label.scheme, Scheme::Named(_)));
        let title = label.map_or(text, |label| label.rest);
        let name = title.trim_end_matches([':', '：', '!', '.']).to_lowercase();
        let is_pure = !cues.is_mixed;
        let next_prose = next.filter(|next| next.kind == Kind::Prose);
        let letters = title.chars().filter(|letter| letter.is_alphabetic()).count();
        let visible = title.chars().filter(|letter| !letter.is_whitespace()).count();
        let heads_small_print = label.is_some()
            && next_prose.is_some_and(|next| {
                next.cues.typeface.same_size(typeface) && !next.cues.typeface.bold
            });
        let is_subsection = |label: Label| {
            label.scheme == Scheme::Decimal && label.number.is_some_and(|number| number.depth() > 1)
        };
        Self {
            seen_by_model: cues.stated == Stated::Seen,
            tagged: matches!(cues.stated, Stated::Tag(_)),
            above_body_size: ratio > 1.0 && !typeface.same_size(body),
            larger: ratio >= LARGER,
            much_larger: ratio >= MUCH_LARGER,
            bold: typeface.bold && !body.bold && is_pure,
            capitals: is_capitals(title),
            underlined: typeface.underlined && !body.underlined && is_pure,
            italic: typeface.italic && !body.italic && is_pure,
            colored: !typeface.same_color(body) && is_pure,
            own_font: typeface.font != body.font && !typeface.bold && !typeface.italic && is_pure,
            centered: cues.is_centered,
            numbered: label.is_some_and(|label| label.scheme != Scheme::Bracketed),
            subsection_number: label.is_some_and(is_subsection)
                && title.starts_with(char::is_uppercase),
            usual_name: Lexicon::has(|lexicon| lexicon.usual_headings, &name),
            spaced_above: cues.space_above > SPACED * body.size,
            nearer_below: cues.space_above > cues.space_below * NEARER_BELOW,
            opens_text: next_prose.is_some_and(|next| {
                next.cues.typeface.looks_like(body) && next.text.len() > text.len()
            }),
            wordless: letters < 2 || letters * 2 <= visible,
            formula_or_address: typeface.math
                || text.contains(['=', '@'])
                || text.contains("://")
                || text.contains("www.")
                || ends_in_postcode(text),
            admonition: label.is_none() && Lexicon::has(|lexicon| lexicon.admonitions, &name),
            repeated: is_continuation(text),
            byline: is_byline(text),
            after_caption_label: before.is_some_and(|before| {
                before.text.split(' ').count() == 2
                    && starts_caption(&before.text)
                    && before.cues.typeface.looks_like(typeface)
            }),
            over_columns: cues.is_over_columns && ratio < LARGER,
            abbreviation: is_capitals(text)
                && text.chars().count() <= LONGEST_ABBREVIATION
                && !typeface.stands_out_of(body),
            smaller: ratio < SMALLER && !heads_small_print,
            much_smaller: ratio < MUCH_SMALLER,
            lower_case: title.starts_with(char::is_lowercase),
            punctuated: title.ends_with(['.', ',', ';']),
            long_sentence: ends_sentence(title) && title.len() > LONGEST_PUNCTUATED,
            in_brackets: title.starts_with('(') && title.ends_with(')'),
            many_lines: passage.lines() >= MOST_LINES && ratio < MUCH_LARGER,
            opens_nothing: next.is_none() && ratio < MUCH_LARGER,
            like_next_paragraph: !typeface.looks_like(body)
                && next_prose.is_some_and(|next| {
                    next.cues.typeface.looks_like(typeface)
                        && next.cues.typeface.font == typeface.font
                        && next.lines() > MOST_LINES
                }),
            before_provision: false,
            clause: false,
            in_sequence: false,
            heading_style: false,
            lone_sign: false,
            text_style: false,
        }
    }
}

/// Whether a line ends as an American address does: a comma, and then a ZIP code.
fn ends_in_postcode(text: &str) -> bool {
    let last = text.rsplit([' ', '\n']).next().unwrap_or_default();
    last.len() == 5 && last.bytes().all(|byte| byte.is_ascii_digit()) && text.contains(',')
}

/// A word such as "By", and a name of two or three.
fn is_byline(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [first, name @ ..] = &words[..] else { return false };
    (2..=3).contains(&name.len())
        && name.iter().all(|word| word.starts_with(char::is_uppercase))
        && !is_capitals(text)
        && Lexicon::has(|lexicon| lexicon.bylines, &first.trim_end_matches(':').to_lowercase())
}

/// As in "Part 2. Address (continued)".
pub(crate) fn is_continuation(text: &str) -> bool {
    let aside = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
    aside.is_some_and(|(_, words)| {
        Lexicon::has(|lexicon| lexicon.continued, &words.trim_end_matches('.').to_lowercase())
    })
}
