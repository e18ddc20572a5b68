//! Everything that the page shows, and every way in which it changes.

mod focus;
mod session;
mod swept;
mod work;

use std::rc::Rc;

use wavescope_core::explain::{Advice, Explanation};
use wavescope_core::registers::Register;
use wavescope_core::{
    Diagnostic, EntryPoint, Language, Options, Outline, PipelineState, Report, ShaderReport, Stage, Target,
};
use yew::Reducible;

use crate::compiler::{Compiled, Input, News, Task};
use crate::decoding::{Decoding, Word};
use crate::document::Document;
use crate::overlay::Overlay;

pub use focus::{Jump, Selection, Visit};
pub use session::{Comparison, Lines, Session, View};
pub use swept::{Swept, SweptKind};
pub use work::Work;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Playground,
    Decoder,
}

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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Translated {
    Awaited,
    Text { text: Rc<str>, is_stale: bool },
    Refused(Rc<str>),
}

/// A report with at least one shader. Components share the shaders, so telling that one is unchanged is free.
#[derive(Debug, PartialEq, Eq)]
pub struct GoodResult {
    /// What was compiled, with WGSL already translated.
    pub input: Rc<Input>,
    pub target: String,
    /// Absent if it was compiled when the site was built.
    pub compile_us: Option<u32>,
    pub assumptions: Vec<String>,
    pub ignored_keys: Vec<String>,
    pub shaders: Vec<Rc<ShaderReport>>,
    /// One for each shader.
    pub explanations: Vec<Rc<Explanation>>,
}

pub enum Action {
    ShowTool(Tool),
    Show(View),
    Resume(Box<Session>),
    SetOverlay(Rc<Overlay>),
    Edit {
        text: Rc<str>,
        is_whole: bool,
    },
    Open(Vec<Document>),
    AddTab,
    // These name a document by its id.
    ShowTab(u32),
    Rename(u32, String),
    Close(u32),
    Restore(u32),
    Discard(u32),
    /// Shows the place of a message.
    Visit(Diagnostic),
    /// Shows a line in the editor, and its instructions in the listing.
    ShowLine(Lines),
    /// The cursor has moved to these lines.
    SelectLines(Lines),
    /// Typing has taken it there, which does not move the listing.
    TypeOn(Lines),
    PointAtLine(Option<Lines>),
    PointAtRow(Option<u32>),
    Select(Option<Selection>),
    /// Marks the instructions and the line that it is about.
    ShowAdvice(Advice),
    /// Scrolls the listing, and keeps the selection.
    ShowRow(u32),
    Compare(Option<Comparison>),
    /// Compares with the work as it is now.
    Pin,
    Sweep(Vec<Swept>),
    SetLinked(bool),
    SetPipelineState(PipelineState),
    Notify(Option<Rc<str>>),
    PickStage(Option<Stage>),
    PickEntryPoint(Option<EntryPoint>),
    /// By key. An empty value means the shader's own.
    SetConstant(String, String),
    EditDefines(Rc<str>),
    PickLanguage(Option<Language>),
    PickTarget(&'static Target),
    SetOptions(Options),
    Compiled(News),
    PickShader(usize),
    EditWords(Rc<str>),
    AppendWord(&'static Register),
    ChangeWord(usize, Word),
}

impl Default for State {
    fn default() -> Self {
        State {
            tool: Tool::Playground,
            work: Work::default(),
            comparison: None,
            view: View::default(),
            selected_lines: None,
            overlay: Rc::default(),
            swept: Vec::new(),
            selection: None,
            pointed_line: None,
            editor_jump: None,
            listing_jump: None,
            notice: None,
            outline: None,
            language: None,
            translated: Translated::Awaited,
            diagnostics: Rc::new([]),
            last_good: None,
            stale: false,
            shader_index: 0,
            decoding: Decoding::default(),
        }
    }
}

impl From<Session> for State {
    fn from(Session { tool, work, comparison, view, selected_lines, language, swept, decoding }: Session) -> Self {
        State { tool, work, comparison, view, selected_lines, language, swept, decoding, ..State::default() }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        Rc::make_mut(&mut self).apply(action);
        self
    }
}

impl State {
    pub fn session(&self) -> Session {
        let State { tool, work, comparison, view, selected_lines, language, swept, decoding, .. } = self.clone();
        Session { tool, work, comparison, view, selected_lines, language, swept, decoding }
    }

    /// Whether the last good result is that of the work as it stands.
    pub fn is_result_current(&self) -> bool {
        self.last_good.as_ref().is_some_and(|result| {
            let mut input = Input::clone(&result.input);
            input.request.files.iter_mut().for_each(|file| file.translation = None);
            input == self.work.input()
        })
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

    fn apply(&mut self, action: Action) {
        match action {
            Action::ShowTool(tool) => self.tool = tool,
            Action::Show(view) => self.show(view),
            Action::Resume(session) => self.resume(*session),
            Action::SetOverlay(overlay) => self.overlay = overlay,
            Action::Edit { text, is_whole } => self.work.tabs.edit(text, is_whole),
            Action::Open(documents) => self.open(documents),
            Action::AddTab => self.work.tabs.add_empty(),
            Action::ShowTab(id) => {
                self.work.tabs.show(id);
                self.follow_tab();
            }
            Action::Rename(id, name) => self.notice = self.work.tabs.rename(id, name.trim()).err().map(Into::into),
            Action::Close(id) => self.work.tabs.close(id),
            Action::Restore(id) => self.work.tabs.restore(id),
            Action::Discard(id) => drop(self.work.tabs.forget(id)),
            Action::Visit(Diagnostic { file: Some(file), line: Some(line), column, .. }) => {
                self.visit(&file, line, column.or(Some(1)))
            }
            Action::Visit(_) => {}
            Action::ShowLine(lines) => self.show_line(lines),
            Action::SelectLines(lines) => self.select_lines(lines),
            Action::TypeOn(lines) => self.selected_lines = Some(lines),
            Action::PointAtLine(line) => self.pointed_line = line,
            Action::PointAtRow(row) => self.pointed_line = row.and_then(|row| self.line_of(row)),
            Action::Select(selection) => self.select(selection),
            Action::ShowAdvice(advice) => self.show_advice(advice),
            Action::ShowRow(row) => self.listing_jump = Jump::after(self.listing_jump, row),
            Action::Compare(comparison) => self.comparison = comparison,
            Action::Pin => self.comparison = Some(Comparison::Pinned(Rc::new(self.work.clone()))),
            Action::Sweep(swept) => self.swept = swept,
            Action::SetPipelineState(state) => self.work.options.state = state,
            Action::SetLinked(linked) => self.work.linked = linked,
            Action::Notify(notice) => self.notice = notice,
            Action::PickStage(stage) => self.pick_entry(stage, None),
            Action::PickEntryPoint(entry) => {
                self.pick_entry(entry.as_ref().map(|it| it.stage), entry.map(|it| it.name))
            }
            Action::SetConstant(key, value) if value.trim().is_empty() => {
                drop(self.work.tabs.compiled_mut().constants.remove(&key))
            }
            Action::SetConstant(key, value) => drop(self.work.tabs.compiled_mut().constants.insert(key, value)),
            Action::EditDefines(text) => self.work.defines = text,
            Action::PickLanguage(language) => (self.language, self.translated) = (language, Translated::Awaited),
            Action::PickTarget(target) => self.work.pick_target(target),
            Action::SetOptions(options) => self.work.options = options,
            Action::Compiled(News::Report(input, compiled)) => self.take_report(input, *compiled),
            Action::Compiled(News::Text(text)) if self.language.is_some() => self.take_text(text),
            Action::Compiled(News::Text(_)) => {}
            Action::PickShader(index) => self.pick_shader(index),
            Action::EditWords(text) => self.decoding.text = text,
            Action::AppendWord(register) => self.decoding.append(register),
            Action::ChangeWord(position, word) => self.decoding.change(position, word),
        }
    }

    /// A sweep without axes would show nothing new, so it starts over the generations.
    fn show(&mut self, view: View) {
        if view == View::Sweep && self.swept.is_empty() {
            self.swept.push(Swept::new(SweptKind::Target));
        }
        self.view = view;
    }

    fn resume(&mut self, mut session: Session) {
        session.work.tabs.succeed(&self.work.tabs);
        *self = session.into();
    }

    fn open(&mut self, documents: Vec<Document>) {
        self.work.open(documents);
        self.selected_lines = None;
        self.listing_jump = Jump::after(self.listing_jump, 0);
        self.notice = None;
        self.tool = Tool::Playground;
    }

    fn pick_entry(&mut self, stage: Option<Stage>, entry_point: Option<String>) {
        let document = self.work.tabs.compiled_mut();
        (document.stage, document.entry_point) = (stage, entry_point);
    }

    fn take_report(&mut self, input: Rc<Input>, Compiled { report, explanations, outline, .. }: Compiled) {
        let Report { target, compile_us, cached, diagnostics, assumptions, ignored_keys, shaders, .. } = report;
        self.diagnostics = diagnostics.into();
        self.stale = shaders.is_empty();
        if !self.stale {
            self.shader_index = self.shader_index.min(shaders.len() - 1);
            let shaders = shaders.into_iter().map(Rc::new).collect();
            let explanations = explanations.into_iter().map(Rc::new).collect();
            let compile_us = (!cached).then_some(compile_us);
            let result = GoodResult { input, target, compile_us, assumptions, ignored_keys, shaders, explanations };
            let earlier = self.last_good.replace(Rc::new(result));
            self.refocus(earlier.as_deref());
        }
        self.take_outline(outline);
    }

    /// Choices that the shader no longer offers are dropped. One that cannot be read keeps its last outline.
    fn take_outline(&mut self, outline: Option<Outline>) {
        let Some(outline) = outline.or_else(|| (!self.stale).then(Outline::default)) else { return };
        let document = self.work.tabs.compiled_mut();
        if document.entry_point.is_some() && !outline.entry_points.iter().any(|entry| document.has_picked(entry)) {
            (document.stage, document.entry_point) = (None, None);
        }
        // A link may give by name a constant that has an id.
        let offered = |(key, value): (String, String)| Some((outline.constant(&key).ok()??.key(), value));
        document.constants = std::mem::take(&mut document.constants).into_iter().filter_map(offered).collect();
        self.outline = Some((document.id, Rc::new(outline)));
    }

    /// Like the results, the last text stays through the errors that come and go while a line is typed.
    fn take_text(&mut self, text: Result<String, String>) {
        match (text, &mut self.translated) {
            (Ok(text), translated) => *translated = Translated::Text { text: text.into(), is_stale: false },
            (Err(_), Translated::Text { is_stale, .. }) if self.stale => *is_stale = true,
            (Err(cause), translated) => *translated = Translated::Refused(cause.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::compiler::{Answer, Query, Worker};
    use crate::examples::EXAMPLES;

    fn pick(state: &mut State, target: &str) {
        state.apply(Action::PickTarget(Target::find(target).unwrap()));
    }

    fn compile(state: &mut State) {
        let input = state.work.input();
        let Answer::Report(compiled) = Worker::new(|| 0.0).answer((input.clone(), Query::Report(None))) else {
            panic!()
        };
        state.apply(Action::Compiled(News::Report(Rc::new(input), compiled)));
    }

    fn edit(state: &mut State, text: &str) {
        state.apply(Action::Edit { text: text.into(), is_whole: false });
    }

    #[wasm_bindgen_test]
    fn a_failure_leaves_the_last_result_as_stale() {
        let mut state = State::default();
        pick(&mut state, "gfx1030");
        compile(&mut state);
        let good = state.shader().cloned().expect("the first example compiles");

        edit(&mut state, "void main() { oops }");
        compile(&mut state);
        assert!(state.stale && !state.diagnostics.is_empty());
        assert_eq!(state.shader(), Some(&good));

        edit(&mut state, EXAMPLES[0].files[0].1);
        compile(&mut state);
        assert!(!state.stale && state.diagnostics.is_empty());
    }

    #[wasm_bindgen_test]
    fn a_constant_keeps_its_value_through_errors_but_not_once_it_is_gone() {
        let shader = "layout(constant_id = 2) const float gain = 1.5; out float level; void main() { level = gain; }";
        let mut state = State::default();
        state.apply(Action::SetConstant("2".into(), "4".into()));
        for (text, is_kept) in [(shader, true), ("oops", true), (EXAMPLES[0].files[0].1, false)] {
            edit(&mut state, text);
            compile(&mut state);
            assert_eq!(state.outline().unwrap().constants.len(), usize::from(is_kept));
            assert_eq!(state.work.input().request.options.specialisation.len(), usize::from(is_kept));
        }
    }

    #[wasm_bindgen_test]
    fn a_target_keeps_only_the_options_that_it_has() {
        let mut state = State::default();
        let shared = Options { vgpr_limit: Some(64), ..Options::default() };
        state.apply(Action::SetOptions(Options { wave_size: Some(32), wgp_mode: Some(true), ..shared.clone() }));
        pick(&mut state, "gfx1030");
        assert_eq!(state.work.options.wave_size, Some(32));
        pick(&mut state, "gfx900");
        assert_eq!(state.work.options, shared);
    }
}
