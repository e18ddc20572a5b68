//! What the user has given the compiler: the files and every setting that decides the code.

use std::rc::Rc;

use wavescope_core::devices::Device;
use wavescope_core::{Options, Request, Stage, Target, parse_define};

use super::Comparison;
use crate::compiler::{Header, Input};
use crate::document::Document;
use crate::examples::EXAMPLES;
use crate::tabs::Tabs;

const FIRST_TARGET: &str = "gfx1100";

#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    pub tabs: Tabs,
    /// Whether the shaders of [`Work::pipeline`] are compiled together. Otherwise only the shown one is compiled.
    pub linked: bool,
    pub target: &'static Target,
    /// The target, the defines and a document's own choices are kept apart, and join these in the request.
    pub options: Options,
    /// As typed, one a line.
    pub defines: Rc<str>,
}

impl Default for Work {
    fn default() -> Self {
        Work {
            tabs: Tabs::new(EXAMPLES[0].documents().remove(0)),
            linked: false,
            target: Target::find(FIRST_TARGET).expect("the first target is in the table"),
            options: Options::default(),
            defines: Rc::default(),
        }
    }
}

impl Work {
    pub fn input(&self) -> Input {
        self.input_of(&self.compiled())
    }

    pub fn input_of(&self, documents: &[&Document]) -> Input {
        let constants = documents.iter().flat_map(|document| &document.constants);
        let options = Options {
            target: Some(self.target.unique_name().into()),
            specialisation: constants.map(|(key, value)| (key.clone(), value.trim().into())).collect(),
            defines: self.macros().flatten().collect(),
            ..self.options.clone()
        };
        let headers = self.tabs.open.iter().filter_map(|header| {
            let wanted_as = self.tabs.names_for(header);
            (!wanted_as.is_empty()).then(|| Header { wanted_as, file: header.file() })
        });
        let request = Request { files: documents.iter().map(|document| document.file()).collect(), options };
        Input { request, headers: headers.collect() }
    }

    /// The documents that are given to the compiler, the one in view first. Headers reach it through these.
    pub fn compiled(&self) -> Vec<&Document> {
        let own = self.tabs.compiled();
        let others = if self.linked { self.pipeline() } else { Vec::new() };
        std::iter::once(own).chain(others.into_iter().filter(|other| other.id != own.id)).collect()
    }

    /// What linking would join: of each graphics stage, the shader that was shown last. It is empty if the shader in
    /// view is not among them, or alone.
    pub fn pipeline(&self) -> Vec<&Document> {
        let shaders = self.tabs.shaders();
        let latest = |stage| shaders.iter().find(|document| document.graphics_stage() == Some(stage)).copied();
        let mut stages: Vec<_> = Stage::ALL.into_iter().filter_map(latest).collect();
        let own = self.tabs.compiled().id;
        if stages.len() < 2 || stages.iter().all(|document| document.id != own) {
            stages.clear();
        }
        stages
    }

    /// Files that are opened together are linked if they are the stages of one pipeline.
    pub fn open(&mut self, documents: Vec<Document>) {
        let names: Vec<_> = documents.iter().map(|document| document.name.clone()).collect();
        self.tabs.open_all(documents);
        let is_new = |document: &&Document| names.contains(&document.name);
        let new_shaders = self.tabs.shaders().into_iter().filter(is_new).count();
        let pipeline = self.pipeline();
        let is_pipeline = pipeline.len() == new_shaders && pipeline.iter().all(is_new);
        self.linked = if new_shaders > 1 { is_pipeline } else { self.linked && !pipeline.is_empty() };
    }

    /// The lines of `defines`, as name and value.
    pub fn macros(&self) -> impl Iterator<Item = Result<(String, String), &'static str>> {
        self.defines.lines().map(str::trim).filter(|line| !line.is_empty()).map(parse_define)
    }

    pub fn pick_target(&mut self, target: &'static Target) {
        self.target = target;
        fit(&mut self.options, target);
    }
}

impl Comparison {
    /// What to compile for the other side, when `own` is this one.
    pub fn input(&self, own: &Input) -> Input {
        match *self {
            Comparison::Pinned(ref work) => work.input(),
            Comparison::Beside { target, wave_size } => {
                let mut input = own.clone();
                let options = &mut input.request.options;
                (options.target, options.wave_size) = (Some(target.unique_name().into()), wave_size);
                fit(options, target);
                input
            }
        }
    }
}

/// Options that the target lacks go back to their defaults.
fn fit(options: &mut Options, target: &'static Target) {
    let device = Device::new(target);
    options.wave_size.take_if(|size| !device.wave_sizes.contains(size));
    options.wgp_mode.take_if(|_| !device.wgp);
    options.xnack &= device.xnack;
}
