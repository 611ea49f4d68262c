//! The properties of runs and paragraphs that bear on meaning or on the outline.
//! Each is `None` until a style or the author sets it.

use quire_document::SymbolFont;
use quire_outline::{Stated, Typeface};

use super::markup::{is_on, number};
use crate::setting::Shift;
use crate::xml::Element;

/// What Word sets text in when nothing names a size. In points.
const DEFAULT_SIZE: f32 = 10.0;
const HALF_POINTS: f32 = 2.0;
const TWIPS_PER_POINT: f32 = 20.0;
/// Outline levels run from 0, and this one means body text.
const BODY_LEVEL: u8 = 9;
const MONOSPACE_NAMES: [&str; 4] = ["Courier", "Consolas", " Mono", "Lucida Console"];

#[derive(Clone, Copy, Default)]
pub(super) struct Font {
    hash: u32,
    is_monospace: bool,
    pub symbols: Option<SymbolFont>,
}

impl Font {
    pub fn named(name: &str) -> Self {
        // FNV-1a, which is the same in every build.
        let hash = name.bytes().fold(0x811c_9dc5, |hash: u32, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        let is_monospace = MONOSPACE_NAMES.iter().any(|part| name.contains(part));
        Self { hash, is_monospace, symbols: SymbolFont::named(name) }
    }
}

/// The two fonts that text may name by their role.
#[derive(Clone, Copy, Default)]
pub(super) struct Theme {
    pub major: Font,
    pub minor: Font,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RunFormat {
    size: Option<f32>,
    pub font: Option<Font>,
    color: Option<[u8; 3]>,
    bold: Option<bool>,
    italic: Option<bool>,
    underlined: Option<bool>,
    struck: Option<bool>,
    struck_twice: Option<bool>,
    hidden: Option<bool>,
    pub shift: Option<Shift>,
    /// Above the line, in points.
    pub rise: Option<f32>,
}

impl RunFormat {
    /// With the properties of an `rPr` laid over it.
    pub fn with(mut self, properties: Option<Element>, theme: &Theme) -> Self {
        for property in properties.into_iter().flat_map(Element::elements) {
            let value = property.attribute("val");
            match property.name() {
                "sz" => self.size = points(value, HALF_POINTS).or(self.size),
                "rFonts" => self.font = font(property, theme).or(self.font),
                "color" => self.color = Some(color(value.unwrap_or_default())),
                "b" => self.bold = Some(is_on(property)),
                "i" => self.italic = Some(is_on(property)),
                "u" if value.is_some() => self.underlined = Some(is_on(property)),
                "strike" => self.struck = Some(is_on(property)),
                "dstrike" => self.struck_twice = Some(is_on(property)),
                "vanish" => self.hidden = Some(is_on(property)),
                "position" => self.rise = points(value, HALF_POINTS),
                "vertAlign" => {
                    self.shift = Some(match value {
                        Some("superscript") => Shift::Raised,
                        Some("subscript") => Shift::Lowered,
                        _ => Shift::Level,
                    });
                }
                _ => {}
            }
        }
        self
    }

    /// With a character style laid over it. Such a style toggles: italic within italic is upright.
    pub fn with_style(self, style: &Self) -> Self {
        let toggled = |own: Option<bool>, style| Some((own == Some(true)) != (style == Some(true)));
        Self {
            size: style.size.or(self.size),
            font: style.font.or(self.font),
            color: style.color.or(self.color),
            bold: toggled(self.bold, style.bold),
            italic: toggled(self.italic, style.italic),
            underlined: style.underlined.or(self.underlined),
            struck: toggled(self.struck, style.struck),
            struck_twice: style.struck_twice.or(self.struck_twice),
            hidden: toggled(self.hidden, style.hidden),
            shift: style.shift.or(self.shift),
            rise: style.rise.or(self.rise),
        }
    }

    pub fn is_struck(&self) -> bool {
        self.struck == Some(true) || self.struck_twice == Some(true)
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden == Some(true)
    }

    pub fn typeface(&self) -> Typeface {
        let font = self.font.unwrap_or_default();
        Typeface {
            size: self.size.unwrap_or(DEFAULT_SIZE),
            font: font.hash,
            color: self.color.unwrap_or_default(),
            bold: self.bold == Some(true),
            italic: self.italic == Some(true),
            underlined: self.underlined == Some(true),
            monospace: font.is_monospace,
            ..Typeface::default()
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Prose,
    Quote,
    Code,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ParagraphFormat {
    pub kind: Kind,
    pub stated: Stated,
    /// The id of its list, where 0 takes it out of its style's.
    pub list: Option<u32>,
    pub list_level: Option<usize>,
    pub is_centered: bool,
    /// In points.
    pub space_before: f32,
    pub space_after: f32,
    pub opens_page: bool,
    pub is_drop_cap: bool,
}

impl ParagraphFormat {
    /// With the properties of a `pPr` laid over it.
    pub fn with(mut self, properties: Option<Element>) -> Self {
        for property in properties.into_iter().flat_map(Element::elements) {
            let space = |side| points(property.attribute(side), TWIPS_PER_POINT);
            match property.name() {
                "jc" => self.is_centered = property.attribute("val") == Some("center"),
                "pageBreakBefore" => self.opens_page = is_on(property),
                "spacing" => {
                    self.space_before = space("before").unwrap_or(self.space_before);
                    self.space_after = space("after").unwrap_or(self.space_after);
                }
                "numPr" => {
                    self.list = number(property, &["numId"]).or(self.list);
                    self.list_level = number(property, &["ilvl"]).or(self.list_level);
                }
                "framePr" => {
                    self.is_drop_cap =
                        matches!(property.attribute("dropCap"), Some("drop" | "margin"));
                }
                "outlineLvl" => {
                    self.stated = match (self.stated, property.number::<u8>("val")) {
                        (Stated::Title | Stated::Contents, _) | (_, None) => self.stated,
                        (_, Some(level @ ..BODY_LEVEL)) => Stated::Style(level + 1),
                        _ => Stated::Nothing,
                    };
                }
                _ => {}
            }
        }
        self
    }
}

/// A bare number counts in parts of a point. The strict form may write `12pt`.
fn points(measure: Option<&str>, parts_per_point: f32) -> Option<f32> {
    let points = match measure?.strip_suffix("pt") {
        Some(points) => points.parse().ok()?,
        None => measure?.parse::<f32>().ok()? / parts_per_point,
    };
    Some(points).filter(|points| points.is_finite())
}

/// The font of Latin text.
fn font(fonts: Element, theme: &Theme) -> Option<Font> {
    match fonts.attribute("asciiTheme") {
        Some(role) if role.starts_with("major") => Some(theme.major),
        Some(_) => Some(theme.minor),
        None => fonts.attribute("ascii").or(fonts.attribute("hAnsi")).map(Font::named),
    }
}

/// `auto` is black.
fn color(hex: &str) -> [u8; 3] {
    let [_, red, green, blue] = u32::from_str_radix(hex, 16).unwrap_or(0).to_be_bytes();
    [red, green, blue]
}
