//! What the user has chosen in the Run view. It is here, and not with that view's state, because it is saved.

use std::collections::BTreeSet;
use std::rc::Rc;

use wavescope_run::Settings;

use super::{State, View, Work};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunChoices {
    pub settings: Rc<Settings>,
    /// Definitions of counters. Without them, those that the browser remembers are used.
    pub counters: Option<Rc<str>>,
}

impl State {
    /// Uploads go by binding, so they are dropped once the Run view shows other files. What was typed stays.
    pub(super) fn fit_run(&mut self) {
        let Some(result) = self.last_good.as_ref().filter(|_| self.view == View::Run) else { return };
        let files = result.input.request.files.iter().map(|file| file.name.as_str().into()).collect();
        if self.run_files != files {
            Rc::make_mut(&mut self.run.settings).uploads.clear();
            self.run_files = files;
            self.fittings += 1;
        }
    }
}

pub(super) fn files_of(work: &Work) -> BTreeSet<Rc<str>> {
    work.compiled().iter().map(|document| document.name.clone()).collect()
}
