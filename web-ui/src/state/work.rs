//! What the user has given the compiler: the files and every setting that decides the code.

use std::rc::Rc;

use wavescope_core::devices::Device;
use wavescope_core::{Options, Request, Target, parse_define};

use crate::compiler::{Header, Input};
use crate::document::Document;
use crate::examples::EXAMPLES;
use crate::tabs::Tabs;

const FIRST_TARGET: &str = "gfx1100";

#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    pub tabs: Tabs,
    /// Whether the open shaders form one pipeline. Otherwise only the shown one is compiled.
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
            tabs: Tabs::new(EXAMPLES[0].document()),
            linked: false,
            target: Target::find(FIRST_TARGET).expect("the first target is in the table"),
            options: Options::default(),
            defines: Rc::default(),
        }
    }
}

impl Work {
    pub fn input(&self) -> Input {
        let documents = self.compiled();
        let constants = documents.iter().flat_map(|document| &document.constants);
        let mut options = Options {
            target: Some(self.target.unique_name().into()),
            specialisation: constants.map(|(key, value)| (key.clone(), value.trim().into())).collect(),
            defines: self.macros().flatten().collect(),
            ..self.options.clone()
        };
        if let [document] = documents[..] {
            let entry_point = document.entry_point.as_ref();
            options.stage = entry_point.map(|entry| entry.stage).or(document.stage);
            options.entry_point = entry_point.map(|entry| entry.name.clone());
        }
        let headers = self.tabs.open.iter().filter_map(|header| {
            let wanted_as = self.tabs.names_for(header);
            let text = header.text().filter(|_| !wanted_as.is_empty())?.to_string();
            Some(Header { wanted_as, name: header.name.to_string(), text })
        });
        let request = Request { files: documents.into_iter().map(Document::file).collect(), options };
        Input { request, headers: headers.collect() }
    }

    /// The documents that are given to the compiler. Headers reach it through these.
    pub fn compiled(&self) -> Vec<&Document> {
        let shaders: Vec<_> = if self.linked { self.tabs.shaders().collect() } else { Vec::new() };
        if shaders.len() > 1 { shaders } else { vec![self.tabs.compiled()] }
    }

    /// The lines of `defines`, as name and value.
    pub fn macros(&self) -> impl Iterator<Item = Result<(String, String), &'static str>> {
        self.defines.lines().map(str::trim).filter(|line| !line.is_empty()).map(parse_define)
    }

    /// Options that the new target lacks go back to their defaults, since their controls are about to be disabled.
    pub fn pick_target(&mut self, target: &'static Target) {
        let device = Device::new(target);
        self.target = target;
        self.options.wave_size.take_if(|size| !device.wave_sizes.contains(size));
        self.options.wgp_mode.take_if(|_| !device.wgp);
        self.options.xnack &= device.xnack;
    }
}
