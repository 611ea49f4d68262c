//! Fonts that draw signs in the places of letters: `m` in Symbol is `μ`, and `þ` in Wingdings is `☑`.

/// Windows also gives these fonts' codes in the private use area, from here.
const PRIVATE_USE_START: u32 = 0xf000;
/// Stands in the tables for a code that has no sign.
const NONE: char = '\0';

/// From 0x20, sixteen codes a row.
const SYMBOL: [&str; 14] = [
    " !∀#∃%&∋()∗+,−./",
    "0123456789:;<=>?",
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟ",
    "ΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    "‾αβχδεφγηιϕκλμνο",
    "πθρστυϖωξψζ{|}∼\0",
    "",
    "",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓",
    "°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉",
    "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    "\0⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭\0",
];

/// Likewise. Of signs that differ only in weight, each is given as the one that most fonts have.
const WINGDINGS: [&str; 14] = [
    " ✏✂✁👓🔔📖🕯☎✆✉🖃📪📫📬📭",
    "📁📂📄🗏🗐🗄⌛⌨🖱🖲💻🖴🖫🖬✇✍",
    "🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣☠🏳",
    "🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸♈♉",
    "♊♋♌♍♎♏♐♑♒♓&&●❍■☐",
    "☐❑❒⬧⧫◆❖⬥⌧⮹⌘❀✿❝❞\0",
    "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹",
    "❺❻❼❽❾❿❧❧❧❧❧❧❧❧·•",
    "▪○○○◉◎○▪☐✦✦★✶✴✹✵",
    "⯐⌖⟡⌑⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘",
    "🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷❦❦❦❦❦",
    "❦❦❦❦❦⌫⌦⮘➢⮙⮛⮈➲⮉⮋←",
    "→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦",
    "⇨⇧⇩⬄⇳⬀⬁⬃⬂▭▫✗✓☒☑\0",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolFont {
    Symbol,
    Wingdings,
    /// Only its ticks, boxes and bullets are known.
    Wingdings2,
    /// A font of pictures, none of which is known.
    Other,
}

impl SymbolFont {
    /// `None` for a font of letters.
    pub fn named(name: &str) -> Option<Self> {
        let is = |other: &str| name.eq_ignore_ascii_case(other);
        if is("Symbol") || is("SymbolMT") {
            Some(Self::Symbol)
        } else if is("Wingdings") || is("Wingdings-Regular") {
            Some(Self::Wingdings)
        } else if is("Wingdings 2") || is("Wingdings2") {
            Some(Self::Wingdings2)
        } else if is("Wingdings 3") || is("Wingdings3") || is("Webdings") {
            Some(Self::Other)
        } else {
            None
        }
    }

    /// What the font draws for a character; `None` where that is not known. A character that is
    /// not one of the font's 256 codes is drawn by another font, and so stays as it is.
    pub fn sign(self, character: char) -> Option<char> {
        let code = u32::from(character);
        let code = u8::try_from(code.checked_sub(PRIVATE_USE_START).unwrap_or(code));
        let Ok(code) = code else { return Some(character) };
        let table = match (self, code) {
            (_, ..=b' ') => return Some(char::from(code)),
            _ if character == '\u{a0}' => return Some(character),
            (Self::Symbol, _) => SYMBOL,
            (Self::Wingdings, _) => WINGDINGS,
            (Self::Wingdings2, 0x4f) => return Some('✗'),
            (Self::Wingdings2, 0x50) => return Some('✓'),
            (Self::Wingdings2, 0x52) => return Some('☑'),
            (Self::Wingdings2, 0x51 | 0x53 | 0x54) => return Some('☒'),
            (Self::Wingdings2, 0x95..=0x98) => return Some('•'),
            (Self::Wingdings2, 0x2a | 0xa3) => return Some('☐'),
            (Self::Wingdings2 | Self::Other, _) => return None,
        };
        let place = usize::from(code - b' ');
        table[place / 16].chars().nth(place % 16).filter(|sign| *sign != NONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_code_keeps_its_place_in_its_row() {
        for row in SYMBOL.iter().chain(&WINGDINGS).filter(|row| !row.is_empty()) {
            assert_eq!(row.chars().count(), 16, "{row}");
        }
    }

    #[test]
    fn a_code_is_read_as_a_letter_or_from_the_private_use_area() {
        assert_eq!(SymbolFont::Symbol.sign('m'), Some('μ'));
        assert_eq!(SymbolFont::Symbol.sign('\u{f0b3}'), Some('≥'));
        assert_eq!(SymbolFont::Symbol.sign('ł'), Some('ł'));
        assert_eq!(SymbolFont::Wingdings.sign('\u{f0fe}'), Some('☑'));
        assert_eq!(SymbolFont::Other.sign('a'), None);
    }
}
