//! What `anydoc` misreads in RTF, mended in a copy of the bytes.

/// Outline levels count from 0, and this one means none.
const BODY_OUTLINE_LEVEL: i64 = 9;
/// As long as `\listtext`, and changes nothing.
const NEUTRAL_WORD: &[u8] = b"\\noproof0";

/// A copy with tracked deletions accepted. If the file spells out its list labels, as every word
/// processor's does, its list table is hidden too, so that those labels are read and none is computed.
pub(super) fn mended(rtf: &[u8]) -> Vec<u8> {
    let spells_labels = rtf.windows(b"\\listtext".len()).any(|window| window == b"\\listtext");
    let mut out = Vec::with_capacity(rtf.len());
    let mut is_deleted = false;
    // Whether the text was deleted in each group around this one.
    let mut outer = Vec::new();
    let mut label_at = None;
    let mut is_heading = false;
    let mut rest = rtf;
    while !rest.is_empty() {
        let (token, word, number) = next_token(rest);
        rest = &rest[token.len()..];
        match (token, word) {
            (b"{", _) => outer.push(is_deleted),
            (b"}", _) => is_deleted = outer.pop().unwrap_or(false),
            (_, b"deleted") => is_deleted = number != Some(0),
            (_, b"plain") => is_deleted = false,
            (_, b"listtext") => label_at = Some(out.len()),
            (_, b"outlinelevel") => {
                is_heading = number.is_some_and(|level| level < BODY_OUTLINE_LEVEL)
            }
            (_, b"pard") if outer.len() <= 1 => is_heading = false,
            // A heading would lose its spelt-out label, so that becomes ordinary text.
            (_, b"par") => {
                if let Some(at) = label_at.take()
                    && is_heading
                {
                    out[at..][..NEUTRAL_WORD.len()].copy_from_slice(NEUTRAL_WORD);
                }
            }
            (_, b"listoverridetable") if spells_labels => {
                out.extend(b"\\*\\unusedoverrides ");
                continue;
            }
            (b"\\*", _) => {}
            (
                _,
                b"" | b"u" | b"tab" | b"line" | b"emdash" | b"endash" | b"bullet" | b"lquote"
                | b"rquote" | b"ldblquote" | b"rdblquote",
            ) if is_deleted => {
                // An empty group still ends the control word before it.
                if !out.ends_with(b"{}") {
                    out.extend(b"{}");
                }
                continue;
            }
            _ => {}
        }
        out.extend(token);
    }
    out
}

/// The first token, with its control word and number if it has them.
fn next_token(rtf: &[u8]) -> (&[u8], &[u8], Option<i64>) {
    let take = |length: usize| &rtf[..length.min(rtf.len())];
    let run = |from: usize, belongs: fn(&u8) -> bool| {
        from + rtf[from..].iter().take_while(|byte| belongs(byte)).count()
    };
    match rtf {
        [b'\\', b'\'', ..] => (take(4), b"", None),
        [b'\\', letter, ..] if letter.is_ascii_alphabetic() => {
            let word_end = run(1, u8::is_ascii_alphabetic);
            let number_end =
                run(word_end + usize::from(rtf.get(word_end) == Some(&b'-')), u8::is_ascii_digit);
            let word = &rtf[1..word_end];
            let digits = str::from_utf8(&rtf[word_end..number_end]).unwrap_or_default();
            let number = digits.parse::<i64>().ok();
            let binary = number
                .filter(|_| word == b"bin")
                .and_then(|length| usize::try_from(length).ok())
                .unwrap_or(0);
            let end = number_end + usize::from(rtf.get(number_end) == Some(&b' '));
            (take(end.saturating_add(binary)), word, number)
        }
        [b'\\', ..] => (take(2), b"", None),
        [b'{' | b'}', ..] => (take(1), b"", None),
        _ => (take(run(0, |byte| !b"\\{}".contains(byte))), b"", None),
    }
}
