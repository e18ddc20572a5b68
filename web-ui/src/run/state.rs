//! All that the Run view shows, and every way in which that changes. The input and the settings are the page's.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use wavescope_run::{Form, Settings};
use yew::Reducible;

use super::figures::Measure;
use super::messages::{Answer, Counters, Job, Look, Page, Progress, Ran, Wave};
use crate::compiler::Input;
use crate::overlay::Place;

/// A run that takes no longer is repeated after every edit.
const LIVE_LIMIT_MS: u32 = 1500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Results,
    Step,
    Counters,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub input: Option<Rc<Input>>,
    pub settings: Rc<Settings>,
    /// Counts the changes of those two.
    pub revision: u32,
    pub form: Option<Rc<Form>>,
    /// Why the shader cannot be run at all, or could not be with these settings.
    pub refusal: Option<Rc<str>>,
    /// Present while the worker runs the shader.
    pub progress: Option<Progress>,
    pub is_live: bool,
    pub ran: Option<Rc<Ran>>,
    /// By table, for those that do not show their first.
    pub pages: BTreeMap<usize, Rc<Page>>,
    pub counters: Rc<Counters>,
    /// The program of which a wave has been asked for.
    pub followed: Option<usize>,
    pub wave: Option<Rc<Wave>>,
    pub lane: u32,
    pub look: Look,
    pub breakpoints: BTreeSet<Place>,
    pub measure: Measure,
    pub tab: Tab,
}

pub enum Action {
    /// What to run from now on.
    Take(Rc<Input>, Rc<Settings>),
    Begin,
    Hear(Answer),
    /// The worker has been ended, by the user or for this cause.
    Lost(Option<String>),
    Refuse(String),
    Follow(usize),
    PickLane(u32),
    Look(Look),
    ToggleBreakpoint(Place),
    /// Offsets in one program mean nothing in another.
    ForgetInstructions,
    Measure(Measure),
    Show(Tab),
}

impl State {
    pub fn job(&self) -> Option<Box<Job>> {
        let input = Input::clone(self.input.as_ref()?);
        Some(Box::new(Job { revision: self.revision, input, settings: Settings::clone(&self.settings) }))
    }

    /// The last run, if nothing has changed since.
    pub fn current(&self) -> Option<&Rc<Ran>> {
        self.ran.as_ref().filter(|ran| ran.revision == self.revision)
    }

    /// The wave that is being stepped, if it is one of this program's.
    pub fn wave_of(&self, program: usize) -> Option<&Rc<Wave>> {
        self.wave.as_ref().filter(|wave| self.current().is_some() && wave.program == program)
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Take(input, settings) => self.take(input, settings),
            Action::Begin => self.progress = Some(Progress::default()),
            Action::Hear(answer) => self.hear(answer),
            Action::Lost(cause) => {
                (self.progress, self.ran, self.wave, self.is_live) = (None, None, None, false);
                self.refusal = cause.map(Rc::from);
            }
            Action::Refuse(cause) => self.refusal = Some(cause.into()),
            Action::Follow(program) => (self.followed, self.tab) = (Some(program), Tab::Step),
            Action::PickLane(lane) => self.lane = lane,
            Action::Look(look) => self.look = look,
            Action::ToggleBreakpoint(place) => {
                if !self.breakpoints.remove(&place) {
                    self.breakpoints.insert(place);
                }
            }
            Action::ForgetInstructions => self.breakpoints.retain(|place| matches!(place, Place::Line(..))),
            Action::Measure(measure) => self.measure = measure,
            Action::Show(tab) => self.tab = tab,
        }
    }

    /// Other files start afresh. An edit keeps the breakpoints on lines.
    fn take(&mut self, input: Rc<Input>, settings: Rc<Settings>) {
        let names = |input: &Input| input.request.files.iter().map(|file| file.name.clone()).collect::<Vec<_>>();
        match &self.input {
            Some(old) if *old == input && self.settings == settings => return,
            Some(old) if *old == input => {}
            Some(old) if names(old) == names(&input) => self.apply(Action::ForgetInstructions),
            _ => {
                let State { revision, progress, measure, .. } = std::mem::take(self);
                *self = State { revision, progress, measure, ..State::default() };
            }
        }
        (self.input, self.settings, self.revision) = (Some(input), settings, self.revision + 1);
    }

    fn hear(&mut self, answer: Answer) {
        match answer {
            Answer::Form(Ok(form)) => (self.form, self.refusal) = (Some(form.into()), None),
            Answer::Form(Err(cause)) => (self.form, self.refusal) = (None, Some(cause.into())),
            Answer::Progress(progress) => self.progress = Some(progress),
            Answer::Ran(Ok(ran)) => {
                (self.progress, self.refusal, self.followed, self.wave) = (None, None, None, None);
                self.is_live = ran.milliseconds <= LIVE_LIMIT_MS;
                self.pages.clear();
                self.ran = Some(ran.into());
            }
            Answer::Ran(Err(cause)) => (self.progress, self.refusal) = (None, Some(cause.into())),
            Answer::Counters(counters) => self.counters = counters.into(),
            Answer::Rows { table, page } => _ = self.pages.insert(table, page.into()),
            Answer::Wave(wave) => {
                let lane = wave.as_ref().map(|wave| wave.lane.unwrap_or(self.lane) % wave.exec.len() as u32);
                (self.progress, self.lane, self.wave) = (None, lane.unwrap_or(0), wave.map(Rc::new));
            }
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

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;
    use wavescope_core::{File, Request};

    use super::*;
    use crate::run::Runner;
    use crate::run::messages::Question;

    fn compiled(name: &str, body: &str) -> Action {
        let text = format!("#version 450\nlayout(binding = 0) buffer B {{ uint word; }};\nvoid main() {{ {body} }}");
        let request = Request { files: vec![File::new(name, text)], ..Request::default() };
        let settings = Settings { groups: Some([3, 1, 1]), ..Settings::default() };
        Action::Take(Input { request, headers: Vec::new() }.into(), settings.into())
    }

    #[wasm_bindgen_test]
    fn an_edit_outdates_the_run_and_another_file_drops_it() {
        let mut state = State::default();
        state.apply(compiled("a.comp", "word = gl_NumWorkGroups.x;"));
        state.hear(Runner::default().answer(Question::Run(state.job().unwrap()), || 0.0, drop));
        assert_eq!(state.current().unwrap().tables[0].first_page.rows, [["3"]]);

        state.apply(Action::ToggleBreakpoint(Place::Instruction(4)));
        state.apply(Action::ToggleBreakpoint(Place::Line("a.comp".into(), 3)));
        state.apply(compiled("a.comp", "word = 1;"));
        assert!(state.current().is_none() && state.is_live);
        assert_eq!(state.breakpoints.len(), 1);

        state.apply(compiled("b.comp", "word = 1;"));
        assert!(state.ran.is_none() && state.breakpoints.is_empty());
    }
}
