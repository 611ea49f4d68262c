//! The model that every reader builds, and the renderer that turns it into the one canonical text.
//!
//! Nothing here does I/O.

mod failure;
mod format;
mod geometry;
mod limits;
mod model;
mod proto;
mod render;
mod table;
mod text;
mod warning;

pub use failure::{Cause, Failure};
pub use format::Format;
pub use geometry::Rect;
pub use limits::{Limit, Limits};
pub use model::{BULLET, Block, Content, Document, Metadata, Page, Picture};
pub use render::{Furniture, Rendered, Span, TableSpans, render};
pub use table::{Cell, Table};
pub use text::{Mark, MarkKind, Text, TextBuilder, superscript};
pub use warning::{Warning, WarningKind};
