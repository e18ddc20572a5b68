//! Everything that the page shows. Only an [`Action`] changes it.

mod action;
mod focus;
mod results;
mod running;
mod session;
mod swept;
mod work;

use std::collections::BTreeSet;
use std::rc::Rc;

use wavescope_core::explain::Explanation;
use wavescope_core::{Diagnostic, Language, Outline, ShaderReport};

use crate::compiler::{Input, Task};
use crate::decoding::Decoding;
use crate::overlay::Overlay;

pub use action::Action;
pub use focus::{Jump, Selection, Visit};
pub use results::{Fault, GoodResult, Translated};
pub use running::RunChoices;
pub use session::{Comparison, Lines, Session, Tool, View};
pub use swept::{Swept, SweptKind};
pub use work::Work;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub tool: Tool,
    pub work: Work,
    pub comparison: Option<Comparison>,
    pub view: View,
    pub selected_lines: Option<Lines>,
    /// What the Run view draws over the listing and the editor.
    pub overlay: Rc<Overlay>,
    pub swept: Vec<Swept>,
    pub selection: Option<Selection>,
    /// The line under the pointer, or that of the instruction under it.
    pub pointed_line: Option<Lines>,
    pub editor_jump: Option<Jump<Visit>>,
    /// To a row.
    pub listing_jump: Option<Jump<u32>>,
    /// Something about a file that the user should know.
    pub notice: Option<Rc<str>>,
    /// The last that was learnt, with the id of its document.
    outline: Option<(u32, Rc<Outline>)>,
    /// The other language in which the shader is shown.
    pub language: Option<Language>,
    pub translated: Translated,
    /// Those of the last compile.
    pub diagnostics: Rc<[Diagnostic]>,
    pub last_good: Option<Rc<GoodResult>>,
    /// Whether a compile has failed since `last_good`.
    pub stale: bool,
    /// Which of the result's shaders is shown. A code object can hold several.
    pub shader_index: usize,
    pub decoding: Decoding,
    pub run: RunChoices,
    /// The names of the files that the run's settings are for.
    run_files: BTreeSet<Rc<str>>,
    /// Counts the times that the page itself changed the session, to fit it to a result.
    pub fittings: u32,
    /// The last, until it is dismissed.
    pub fault: Option<Rc<Fault>>,
}

impl Default for State {
    fn default() -> Self {
        Session::default().into()
    }
}

impl From<Session> for State {
    fn from(Session { tool, work, comparison, view, selected_lines, language, swept, decoding, run }: Session) -> Self {
        State {
            run_files: running::files_of(&work),
            tool,
            work,
            comparison,
            view,
            selected_lines,
            language,
            swept,
            decoding,
            run,
            overlay: Rc::default(),
            selection: None,
            pointed_line: None,
            editor_jump: None,
            listing_jump: None,
            notice: None,
            outline: None,
            translated: Translated::Awaited,
            diagnostics: Rc::new([]),
            last_good: None,
            stale: false,
            shader_index: 0,
            fittings: 0,
            fault: None,
        }
    }
}

impl State {
    pub fn session(&self) -> Session {
        let State { tool, work, comparison, view, selected_lines, language, swept, decoding, run, .. } = self.clone();
        Session { tool, work, comparison, view, selected_lines, language, swept, decoding, run }
    }

    /// Whether the last good result is that of the work as it stands.
    pub fn is_result_current(&self) -> bool {
        self.last_good.as_ref().is_some_and(|result| self.is_current(&result.input))
    }

    fn is_current(&self, compiled: &Input) -> bool {
        let mut input = compiled.clone();
        input.request.files.iter_mut().for_each(|file| file.translation = None);
        input == self.work.input()
    }

    pub fn task(&self) -> Task {
        Task { input: self.work.input(), language: self.language }
    }

    /// What the compiled document offers to choose from.
    pub fn outline(&self) -> Option<&Rc<Outline>> {
        self.outline.as_ref().filter(|(id, _)| *id == self.work.tabs.compiled().id).map(|(_, outline)| outline)
    }

    pub fn shader(&self) -> Option<&Rc<ShaderReport>> {
        self.last_good.as_ref()?.shaders.get(self.shader_index)
    }

    pub fn explanation(&self) -> Option<&Rc<Explanation>> {
        self.last_good.as_ref()?.explanations.get(self.shader_index)
    }

    /// The input of the other side of the comparison.
    pub fn baseline(&self) -> Option<Input> {
        Some(self.comparison.as_ref()?.input(&self.last_good.as_ref()?.input))
    }

    /// The overlay, while its view is open.
    pub fn shown_overlay(&self) -> Option<Rc<Overlay>> {
        (self.view == View::Run).then(|| self.overlay.clone())
    }
}

#[cfg(test)]
mod tests;
