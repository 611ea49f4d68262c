//! The state of a group, which is what stands between two braces.

use std::rc::Rc;

use super::format::{Characters, Paragraph};

/// Where a group's text goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Sink {
    #[default]
    Text,
    /// Nowhere, and its control words mean nothing either.
    Skipped,
    /// Nowhere, but groups within it may have their own.
    Silent,
    Captured,
    Fonts,
    Styles,
    Picture,
    Math,
}

#[derive(Clone, Default)]
pub(super) struct Group<'a> {
    pub sink: Sink,
    /// Of the group around a text that is given in two encodings.
    pub outer_sink: Sink,
    pub characters: Characters,
    pub paragraph: Paragraph,
    pub link: Option<Rc<str>>,
    /// The characters that stand in for each `\u`, if not one.
    pub stand_ins: Option<usize>,
    /// These are not inherited.
    pub destination: Destination<'a>,
    pub has_capture: bool,
    pub is_fresh: bool,
    pub is_optional: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Destination<'a> {
    #[default]
    None,
    Title,
    Date,
    Label,
    LevelText,
    Field,
    Instruction,
    Choice,
    Picture,
    Note,
    TextBox,
    Margin,
    FirstHeader,
    NestedRow,
    Equation,
    /// With its name in Office's XML.
    MathPart(&'a str),
}

/// What a field's groups have said so far.
#[derive(Default)]
pub(super) struct Field {
    pub instruction: String,
    pub choices: Vec<String>,
    pub chosen: Option<i32>,
    pub default: Option<i32>,
    pub has_result: bool,
}
