//! The panes of each [`View`](crate::state::View). They draw what the core's analyses give, and work nothing out.

mod chart;
mod code;
mod compare;
mod downloads;
mod graph;
mod inspector;
mod occupancy;
mod passes;
mod search;
mod sweep;

pub(super) use code::Code;
pub(super) use compare::Compare;
pub(super) use graph::Graph;
pub(super) use occupancy::Occupancy;
pub(super) use passes::Passes;
pub(super) use sweep::Sweep;

use wavescope_core::explain::{Explanation, Part};
use yew::prelude::*;

use super::Store;
use super::hooks::{about_shader, use_answer};
use crate::compiler::{Answer, Query};

/// The answer with these analyses of the shown shader. Without parts, nothing is asked.
#[hook]
fn use_parts(store: &Store, parts: &'static [Part]) -> Option<std::rc::Rc<Answer>> {
    use_answer(about_shader(store, |shader| Query::Explanation(shader, parts.to_vec())).filter(|_| !parts.is_empty()))
}

fn explanation(answer: Option<&Answer>) -> Option<&Explanation> {
    if let Answer::Explanation(explanation) = answer? { Some(explanation) } else { None }
}

/// Such as `1 wave` or `3 waves`.
fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
