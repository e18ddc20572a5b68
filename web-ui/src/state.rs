//! Everything that the page shows, and every way in which it changes.

use std::rc::Rc;

use wavescope_core::devices::Device;
use wavescope_core::registers::Register;
use wavescope_core::{Diagnostic, Options, Report, Request, ShaderReport, Stage, Target};
use yew::Reducible;

use crate::compiler::Outcome;
use crate::decoding::{Decoding, Word};
use crate::document::{Body, Document};
use crate::examples::EXAMPLES;

const FIRST_TARGET: &str = "gfx1100";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Playground,
    Decoder,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub view: View,
    pub document: Document,
    /// Counts the documents that have been opened, which tells the editor an opening from its own edits.
    pub openings: u32,
    /// Edited documents that others have replaced, oldest first.
    pub set_aside: Vec<Document>,
    /// Something about opening a file that the user should know.
    pub notice: Option<Rc<str>>,
    pub target: &'static Target,
    /// Target and stage are kept above, and join these in the request.
    pub options: Options,
    /// Those of the last compile.
    pub diagnostics: Rc<[Diagnostic]>,
    pub last_good: Option<Rc<GoodResult>>,
    /// Whether a compile has failed since `last_good`.
    pub stale: bool,
    /// Which of the result's shaders is shown. A code object can hold several.
    pub shader_index: usize,
    pub decoding: Decoding,
}

/// A report with at least one shader. Components share the shaders, so telling that one is unchanged is free.
#[derive(Debug, PartialEq, Eq)]
pub struct GoodResult {
    pub target: String,
    pub compile_us: u32,
    pub assumptions: Rc<[String]>,
    pub shaders: Vec<Rc<ShaderReport>>,
}

pub enum Action {
    Show(View),
    Edit(Rc<str>),
    Open(Document),
    /// Reopens the document at this position of `set_aside`.
    Restore(usize),
    Discard(usize),
    Notify(Option<Rc<str>>),
    PickStage(Option<Stage>),
    PickTarget(&'static Target),
    SetOptions(Options),
    Compiled(Outcome),
    PickShader(usize),
    EditWords(Rc<str>),
    AppendWord(&'static Register),
    ChangeWord(usize, Word),
}

impl Default for State {
    fn default() -> Self {
        State {
            view: View::Playground,
            document: EXAMPLES[0].document(),
            openings: 0,
            set_aside: Vec::new(),
            notice: None,
            target: Target::find(FIRST_TARGET).expect("the first target is in the table"),
            options: Options::default(),
            diagnostics: Rc::new([]),
            last_good: None,
            stale: false,
            shader_index: 0,
            decoding: Decoding::default(),
        }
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
    pub fn request(&self) -> Request {
        let target = Some(self.target.unique_name().into());
        let options = Options { target, stage: self.document.stage, ..self.options.clone() };
        Request { files: vec![self.document.file()], options }
    }

    pub fn shader(&self) -> Option<&Rc<ShaderReport>> {
        self.last_good.as_ref()?.shaders.get(self.shader_index)
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Show(view) => self.view = view,
            Action::Edit(text) => {
                self.document.edited = !text.trim().is_empty();
                self.document.body = Body::Text(text);
            }
            Action::Open(document) => self.open(document),
            Action::Restore(position) => {
                if let Some(document) = self.take_back(position) {
                    self.open(document);
                }
            }
            Action::Discard(position) => drop(self.take_back(position)),
            Action::Notify(notice) => self.notice = notice,
            Action::PickStage(stage) => self.document.stage = stage,
            Action::PickTarget(target) => self.pick_target(target),
            Action::SetOptions(options) => self.options = options,
            Action::Compiled(Ok(report)) => self.take_report(report),
            Action::Compiled(Err(cause)) => {
                self.take_report(Report { diagnostics: vec![Diagnostic::error(cause)], ..Report::default() });
            }
            Action::PickShader(index) => self.shader_index = index,
            Action::EditWords(text) => self.decoding.text = text,
            Action::AppendWord(register) => self.decoding.append(register),
            Action::ChangeWord(position, word) => self.decoding.change(position, word),
        }
    }

    fn open(&mut self, document: Document) {
        let replaced = std::mem::replace(&mut self.document, document);
        if replaced.edited {
            self.set_aside.push(replaced);
        }
        self.openings += 1;
        self.notice = None;
        self.view = View::Playground;
    }

    fn take_back(&mut self, position: usize) -> Option<Document> {
        (position < self.set_aside.len()).then(|| self.set_aside.remove(position))
    }

    /// Options that the new target lacks go back to their defaults, since their controls are about to be disabled.
    fn pick_target(&mut self, target: &'static Target) {
        let device = Device::new(target);
        self.target = target;
        self.options.wave_size.take_if(|size| !device.wave_sizes.contains(size));
        self.options.wgp_mode.take_if(|_| !device.wgp);
        self.options.xnack &= device.xnack;
    }

    fn take_report(&mut self, report: Report) {
        let Report { target, compile_us, diagnostics, assumptions, shaders, .. } = report;
        self.diagnostics = diagnostics.into();
        self.stale = shaders.is_empty();
        if !self.stale {
            self.shader_index = self.shader_index.min(shaders.len() - 1);
            let shaders = shaders.into_iter().map(Rc::new).collect();
            self.last_good = Some(Rc::new(GoodResult { target, compile_us, assumptions: assumptions.into(), shaders }));
        }
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn pick(state: &mut State, target: &str) {
        state.apply(Action::PickTarget(Target::find(target).unwrap()));
    }

    fn compile(state: &mut State) {
        state.apply(Action::Compiled(Ok(wavescope_core::compile(&state.request()).report(0))));
    }

    #[wasm_bindgen_test]
    fn a_failure_leaves_the_last_result_as_stale() {
        let mut state = State::default();
        pick(&mut state, "gfx1030");
        compile(&mut state);
        let good = state.shader().cloned().expect("the first example compiles");

        state.apply(Action::Edit("void main() { oops }".into()));
        compile(&mut state);
        assert!(state.stale && !state.diagnostics.is_empty());
        state.apply(Action::Compiled(Err("crashed".into())));
        assert_eq!(*state.diagnostics, [Diagnostic::error("crashed")]);
        assert_eq!(state.shader(), Some(&good));

        state.apply(Action::Edit(EXAMPLES[0].text.into()));
        compile(&mut state);
        assert!(!state.stale && state.diagnostics.is_empty());
    }

    #[wasm_bindgen_test]
    fn typed_text_survives_any_number_of_openings() {
        let mut state = State::default();
        state.apply(Action::Edit("first".into()));
        state.apply(Action::PickStage(Some(Stage::Compute)));
        state.apply(Action::Open(EXAMPLES[1].document()));
        state.apply(Action::Open(EXAMPLES[2].document()));
        assert_eq!((state.set_aside.len(), state.request().options.stage), (1, None));

        state.apply(Action::Edit("second".into()));
        state.apply(Action::Restore(0));
        assert_eq!((state.document.bytes(), state.document.stage), (&b"first"[..], Some(Stage::Compute)));
        state.apply(Action::Restore(0));
        assert_eq!(state.document.bytes(), b"second");
    }

    #[wasm_bindgen_test]
    fn a_target_keeps_only_the_options_that_it_has() {
        let mut state = State::default();
        let shared = Options { vgpr_limit: Some(64), ..Options::default() };
        state.apply(Action::SetOptions(Options { wave_size: Some(32), wgp_mode: Some(true), ..shared.clone() }));
        pick(&mut state, "gfx1030");
        assert_eq!(state.options.wave_size, Some(32));
        pick(&mut state, "gfx900");
        assert_eq!(state.options, shared);
    }
}
