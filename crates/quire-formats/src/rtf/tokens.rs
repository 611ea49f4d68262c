//! RTF's bytes as braces, control words and text.

use crate::damage;

pub(super) enum Token<'a> {
    Open,
    Close,
    Word(&'a str, Option<i32>),
    /// A backslash and one sign, such as `\~`.
    Symbol(u8),
    /// From `\'e9`.
    Byte(u8),
    Text(&'a [u8]),
    Binary(&'a [u8]),
    /// A zeroed run.
    Hole,
}

pub(super) struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest;
        taken
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|byte| belongs(**byte)).count())
    }

    fn control(&mut self) -> Option<Token<'a>> {
        let word = self.take_while(|byte| byte.is_ascii_alphabetic());
        if word.is_empty() {
            return Some(match *self.take(1).first()? {
                b'\'' => Token::Byte(
                    u8::from_str_radix(str::from_utf8(self.take(2)).unwrap_or_default(), 16)
                        .unwrap_or(b'?'),
                ),
                b'\r' | b'\n' => Token::Word("par", None),
                sign @ (b'\\' | b'{' | b'}') => Token::Byte(sign),
                sign => Token::Symbol(sign),
            });
        }
        let sign_length = usize::from(matches!(self.0, [b'-', b'0'..=b'9', ..]));
        let digits = self.0[sign_length..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = str::from_utf8(self.take(sign_length + digits)).ok()?.parse().ok();
        self.take(usize::from(self.0.starts_with(b" ")));
        Some(match str::from_utf8(word).ok()? {
            "bin" => Token::Binary(self.take(usize::try_from(number.unwrap_or(0)).unwrap_or(0))),
            word => Token::Word(word, number),
        })
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        if damage::has_hole(self.take_while(|byte| matches!(byte, b'\r' | b'\n' | 0))) {
            return Some(Token::Hole);
        }
        let text = self.take_while(|byte| !matches!(byte, b'\\' | b'{' | b'}' | b'\r' | b'\n' | 0));
        if !text.is_empty() {
            return Some(Token::Text(text));
        }
        match self.take(1).first()? {
            b'{' => Some(Token::Open),
            b'}' => Some(Token::Close),
            _ => self.control(),
        }
    }
}
