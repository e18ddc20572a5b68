//! Every way in which the page's state changes.

use std::rc::Rc;

use wavescope_core::explain::Advice;
use wavescope_core::registers::Register;
use wavescope_core::{Diagnostic, EntryPoint, Language, Options, PipelineState, Stage, Target};
use wavescope_run::Settings;
use yew::Reducible;

use super::{Comparison, Fault, Jump, Lines, Selection, Session, State, Swept, SweptKind, Tool, Translated, View};
use crate::compiler::News;
use crate::decoding::Word;
use crate::document::Document;
use crate::overlay::Overlay;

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
    /// By its message.
    NoteFault(String),
    DismissFault,
    EditRun(Box<dyn FnOnce(&mut Settings)>),
    DefineCounters(Rc<str>),
    PickShader(usize),
    EditWords(Rc<str>),
    AppendWord(&'static Register),
    ChangeWord(usize, Word),
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        Rc::make_mut(&mut self).apply(action);
        self
    }
}

impl State {
    pub(super) fn apply(&mut self, action: Action) {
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
            // The workers learn of a change only once it is rendered, and may answer before that.
            Action::Compiled(News::Report(input, _)) if !self.is_current(&input) => {}
            Action::Compiled(News::Report(input, compiled)) => self.take_report(input, *compiled),
            Action::Compiled(News::Text(text)) if self.language.is_some() => self.take_text(text),
            Action::Compiled(News::Text(_)) => {}
            Action::NoteFault(message) => self.fault = Some(Rc::new(Fault { message, session: self.session() })),
            Action::DismissFault => self.fault = None,
            Action::EditRun(edit) => edit(Rc::make_mut(&mut self.run.settings)),
            Action::DefineCounters(text) => self.run.counters = Some(text),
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
        self.fit_run();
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
}
