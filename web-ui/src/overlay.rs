//! What a view may draw over the listing and the editor's gutter: measured figures, a position and breakpoints.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use yew::Callback;

/// Instructions are named by their byte offset in the shown shader, as in `CodeLine::offset`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    pub instructions: BTreeMap<u32, Figure>,
    /// By file name and line. While there are any, they stand in the gutter in place of the estimates.
    pub lines: BTreeMap<(Rc<str>, u32), Figure>,
    /// The instruction that runs next. The listing scrolls to it, and the editor marks its line.
    pub current: Option<u32>,
    pub breakpoints: BTreeSet<Place>,
    /// Gets the place whose breakpoint the user wants set or cleared. Without it there is nowhere to click.
    pub on_breakpoint: Option<Callback<Place>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    /// Up to about ten characters.
    pub text: String,
    /// What the text means, shown on pointing at it.
    pub title: String,
    /// From 0 to 100: the length of the bar behind the text.
    pub heat: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Instruction(u32),
    /// A file name and a line.
    Line(Rc<str>, u32),
}
