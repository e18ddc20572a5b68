//! What comes back from the workers, and how the state takes it in.

use std::rc::Rc;

use wavescope_core::explain::Explanation;
use wavescope_core::{Outline, Report, ShaderReport};

use super::{Session, State};
use crate::compiler::{Compiled, Input};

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

/// A crash, a hang or an internal error.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub message: String,
    /// As it was then.
    pub session: Session,
}

impl State {
    pub(super) fn take_report(&mut self, input: Rc<Input>, Compiled { report, explanations, outline, .. }: Compiled) {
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
            self.fit_run();
        }
        self.take_outline(outline);
    }

    /// Choices that the shader no longer offers are dropped. One that cannot be read keeps its last outline.
    fn take_outline(&mut self, outline: Option<Outline>) {
        let Some(outline) = outline.or_else(|| (!self.stale).then(Outline::default)) else { return };
        let document = self.work.tabs.compiled_mut();
        let before = document.clone();
        if document.entry_point.is_some() && !outline.entry_points.iter().any(|entry| document.has_picked(entry)) {
            (document.stage, document.entry_point) = (None, None);
        }
        // A link may give by name a constant that has an id.
        let offered = |(key, value): (String, String)| Some((outline.constant(&key).ok()??.key(), value));
        document.constants = std::mem::take(&mut document.constants).into_iter().filter_map(offered).collect();
        self.fittings += u32::from(*document != before);
        self.outline = Some((document.id, Rc::new(outline)));
    }

    /// Like the results, the last text stays through the errors that come and go while a line is typed.
    pub(super) fn take_text(&mut self, text: Result<String, String>) {
        match (text, &mut self.translated) {
            (Ok(text), translated) => *translated = Translated::Text { text: text.into(), is_stale: false },
            (Err(_), Translated::Text { is_stale, .. }) if self.stale => *is_stale = true,
            (Err(cause), translated) => *translated = Translated::Refused(cause.into()),
        }
    }
}
