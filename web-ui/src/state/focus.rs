//! What the user attends to, and how the editor and the listing follow each other.

use std::rc::Rc;

use wavescope_core::ShaderReport;
use wavescope_core::explain::{Advice, SourceLine, SourceMap};

use super::{GoodResult, Lines, State};
use crate::source_map;

/// A part of the shown shader's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    Instruction(u32),
    /// An operand, as it is spelt in this row.
    Register(u32, Rc<str>),
    /// A block, or what some advice is about.
    Rows(Rc<[u32]>),
}

impl Selection {
    pub fn row(&self) -> Option<u32> {
        match self {
            Selection::Instruction(row) | Selection::Register(row, _) => Some(*row),
            Selection::Rows(_) => None,
        }
    }
}

/// A place to scroll to. Each request is a new one, even if it names the place of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump<T> {
    serial: u32,
    pub to: T,
}

impl<T> Jump<T> {
    pub fn after(last: Option<Self>, to: T) -> Option<Self> {
        Some(Jump { serial: last.map_or(0, |last| last.serial.wrapping_add(1)), to })
    }
}

/// A line of the shown document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub line: u32,
    /// With one, the cursor goes there and the editor takes the keyboard.
    pub column: Option<u32>,
}

impl State {
    pub fn source_map(&self) -> Option<&SourceMap> {
        self.explanation()?.source.as_ref()
    }

    /// The line to show for a row: in the shown document if it has a part in it, or else in the nearest open one.
    pub fn line_of(&self, row: u32) -> Option<Lines> {
        let (map, tabs) = (self.source_map()?, &self.work.tabs);
        let open =
            map.chain(row as usize).map(|place| source_map::file_of(map, place)).filter(|it| tabs.named(it).is_some());
        let mut files = std::iter::once(&*tabs.shown().name).chain(open);
        files.find_map(|file| Some(Lines::one(file, source_map::place_in(map, row, file)?.line)))
    }

    pub(super) fn select(&mut self, selection: Option<Selection>) {
        let row = match &selection {
            Some(Selection::Rows(rows)) => rows.first().copied(),
            other => other.as_ref().and_then(Selection::row),
        };
        self.selected_lines = None;
        if let Some(row) = row {
            self.listing_jump = Jump::after(self.listing_jump, row);
        }
        if let Some(lines) = selection.as_ref().and_then(Selection::row).and_then(|row| self.line_of(row)) {
            self.visit(&lines.file, lines.first, None);
            self.selected_lines = Some(lines);
        }
        self.selection = selection;
    }

    /// The listing turns to the lines' first instruction, in another stage if the shown one has none.
    pub(super) fn select_lines(&mut self, lines: Lines) {
        if let Some(row) = self.turn_to(|map| source_map::first_row(map, &lines)) {
            self.listing_jump = Jump::after(self.listing_jump, row);
        }
        (self.selection, self.selected_lines) = (None, Some(lines));
    }

    pub(super) fn show_line(&mut self, lines: Lines) {
        self.visit(&lines.file, lines.first, None);
        self.select_lines(lines);
    }

    pub(super) fn show_advice(&mut self, Advice { source, rows, .. }: Advice) {
        self.select(Some(Selection::Rows(rows.into())));
        if let Some(SourceLine { file, line }) = source {
            self.visit(&file, line, None);
            self.selected_lines = Some(Lines::one(&file, line));
        }
    }

    /// Rows mean nothing in other code. The first result also turns to the lines that a link came with.
    pub(super) fn refocus(&mut self, earlier: Option<&GoodResult>) {
        let hash = |shader: &Rc<ShaderReport>| shader.statistics.hash.clone();
        if earlier.and_then(|earlier| earlier.shaders.get(self.shader_index)).map(hash) != self.shader().map(hash) {
            self.selection = None;
        }
        self.follow_tab();
        if let Some(lines) = self.selected_lines.clone().filter(|_| earlier.is_none()) {
            self.show_line(lines);
        }
    }

    pub(super) fn visit(&mut self, file: &str, line: u32, column: Option<u32>) {
        if let Some(id) = self.work.tabs.named(file).map(|document| document.id) {
            self.work.tabs.show(id);
            self.editor_jump = Jump::after(self.editor_jump, Visit { line, column });
        }
    }

    /// In a pipeline, the listing follows the editor to the shown file's stage.
    pub(super) fn follow_tab(&mut self) {
        let name = self.work.tabs.shown().name.clone();
        self.turn_to(|map| source_map::costs_in(map, &name).next().map(drop));
    }

    /// And the editor follows the listing, unless the shown file has a part in that stage too.
    pub(super) fn pick_shader(&mut self, index: usize) {
        (self.shader_index, self.selection) = (index, None);
        self.listing_jump = Jump::after(self.listing_jump, 0);
        let Some(map) = self.source_map() else { return };
        let has_part = |name: &str| source_map::costs_in(map, name).next().is_some();
        let owner = self.work.pipeline().into_iter().rev().find(|document| has_part(&document.name));
        if let Some(id) = owner.filter(|_| !has_part(&self.work.tabs.shown().name)).map(|document| document.id) {
            self.work.tabs.show(id);
        }
    }

    /// Shows the first shader in whose map something is found, and tries the shown one before the others.
    fn turn_to<T>(&mut self, find: impl Fn(&SourceMap) -> Option<T>) -> Option<T> {
        let explanations = &self.last_good.as_ref()?.explanations;
        let mut indices = std::iter::once(self.shader_index).chain(0..explanations.len());
        let (index, found) = indices.find_map(|index| Some((index, find(explanations[index].source.as_ref()?)?)))?;
        if index != self.shader_index {
            (self.shader_index, self.selection) = (index, None);
        }
        Some(found)
    }
}
