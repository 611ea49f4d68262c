//! The model that every reader builds, and the renderer that turns it into the one canonical text.
//!
//! Nothing here does I/O.

mod attachment;
mod error;
mod flatten;
mod format;
mod geometry;
mod hint;

mod lexicon;
mod limits;
mod matrix;
mod model;
mod origin;
mod page_number;
mod placer;
mod polish;
mod printed;
mod proto;
mod raised;
mod render;
mod symbol_font;
mod table;
mod text;
mod warning;
mod wording;
mod xy_cut;

pub use attachment::{Attachment, AttachmentIndex};
pub use error::{Cause, Error, Failure};
pub use flatten::flatten;
pub use format::Format;
pub use geometry::Rect;
pub use hint::{Hint, Limit};

pub use lexicon::{Division, Lexicon};
pub use limits::Limits;
pub use matrix::Matrix;
pub use model::{BULLET, Block, Content, Document, Metadata, Page, Picture};
pub use origin::{Origin, SheetCells, cell_address};
pub use page_number::{PageIndex, PageNumber};
pub use placer::Placer;
pub use polish::lacks_polish_letters;
pub use printed::PrintedWords;
pub use raised::{lowered, push_raised, raised, superscript, unraised};
pub use render::{Furniture, Rendered, Span, TableSpans, render};
pub use symbol_font::SymbolFont;
pub use table::{Cell, Table};
pub use text::{Mark, MarkKind, Text, TextBuilder};
pub use warning::{Severity, Warning, WarningKind};
pub use wording::Wording;
pub use xy_cut::Cut;
