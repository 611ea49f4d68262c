//! How a picture appears in an export.

use std::io::Cursor;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use image::{ImageFormat, ImageReader};
use quire_document::Picture;
use quire_engine::content_id;
use serde_json::{Value, json};

/// Docling takes only the types in Python's own table, which lacks WebP.
const TYPES_IN_JSON: [ImageFormat; 4] =
    [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::Bmp];
/// The field is required, and a picture that keeps its own pixels has no other.
const DOTS_PER_INCH: u32 = 72;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Pictures {
    #[default]
    Placeholder,
    Embedded,
    /// As files in the zip.
    Referenced,
}

impl Pictures {
    /// `None` where a placeholder stands for it.
    pub(super) fn uri(self, picture: &Picture) -> Option<String> {
        // The file states the type, so it could hold anything.
        let subtype = picture.mime.trim_start_matches("image/");
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "+-".contains(*letter);
        let subtype: String = subtype.chars().take_while(is_plain).collect();
        match self {
            _ if picture.data.is_empty() => None,
            Self::Placeholder => None,
            Self::Embedded => {
                Some(format!("data:image/{subtype};base64,{}", STANDARD.encode(&picture.data)))
            }
            Self::Referenced => {
                let id = content_id(&picture.data);
                let hash = id.rsplit(':').next().unwrap_or_default();
                let extension = subtype.trim_start_matches("x-").trim_end_matches("+xml");
                Some(format!("artifacts/image_{hash}.{extension}"))
            }
        }
    }

    /// Docling's `ImageRef`.
    pub(super) fn image(self, picture: &Picture) -> Option<Value> {
        let (width, height) = size_in_json(picture)?;
        Some(json!({
            "mimetype": picture.mime,
            "dpi": DOTS_PER_INCH,
            "size": {"width": width, "height": height},
            "uri": self.uri(picture)?,
        }))
    }
}

/// `None` for a picture that a DoclingDocument cannot hold. Only its header is read.
pub(super) fn size_in_json(picture: &Picture) -> Option<(u32, u32)> {
    let format = TYPES_IN_JSON.into_iter().find(|format| format.to_mime_type() == picture.mime)?;
    ImageReader::with_format(Cursor::new(&picture.data), format).into_dimensions().ok()
}
