//! Keeps track of the IR's open regions: which constructs can be broken out of, which values are in scope, and
//! whether any lane can get to the point in hand.

use wavescope_ir::{Hint, Origin, Value};

use super::Translator;
use crate::binary::Id;
use crate::error::{Result, ensure};
use crate::limits;
use crate::module::Marks;
use crate::term::Term;

/// No id is 0.
pub const NOWHERE: Id = 0;

pub struct Regions {
    /// The ends of the open constructs, outermost first, over all the calls in hand.
    exits: Vec<Exit>,
    /// One for each open region or arm of the IR, and for each call; outermost first.
    scopes: Vec<Scope>,
    scope_is_open: Vec<bool>,
    /// False after a discard too, where the builder goes on.
    has_lanes: bool,
}

struct Exit {
    label: Id,
    region: Region,
    is_broken_to: bool,
    /// Of a loop: the source position of its `OpLoopMerge`.
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Region {
    /// Nothing is expected to break to it.
    None,
    /// It gets a block as late as possible, so that what comes before stays in scope afterwards.
    Wanted,
    Block(Value),
    Loop(Value),
}

struct Scope {
    number: u32,
    /// Lanes get to the region's end some other way than through this scope.
    is_bypassed: bool,
}

impl Regions {
    pub fn new() -> Self {
        Regions { exits: Vec::new(), scopes: Vec::new(), scope_is_open: vec![true], has_lanes: true }
    }

    /// 0 outside every function.
    pub fn scope(&self) -> u32 {
        self.scopes.last().map_or(0, |scope| scope.number)
    }

    pub fn is_open(&self, scope: u32) -> bool {
        self.scope_is_open[scope as usize]
    }

    pub fn has_lanes(&self) -> bool {
        self.has_lanes
    }

    pub fn lose_lanes(&mut self) {
        self.has_lanes = false;
    }

    pub fn exit_count(&self) -> usize {
        self.exits.len()
    }

    pub fn is_inside(&self, function: Id) -> bool {
        self.exits.iter().any(|exit| exit.label == function)
    }

    pub fn note_loop_position(&mut self, origin: Origin) {
        if let Some(exit) = self.exits.iter_mut().rfind(|exit| matches!(exit.region, Region::Loop(_))) {
            exit.origin = origin;
        }
    }

    /// Of the innermost construct, which is a loop.
    pub fn loop_position(&self) -> Origin {
        self.exits.last().map_or(Origin::NONE, |exit| exit.origin)
    }

    pub fn open_scope(&mut self, is_bypassed: bool) {
        self.scopes.push(Scope { number: self.scope_is_open.len() as u32, is_bypassed });
        self.scope_is_open.push(true);
    }

    pub fn close_scope(&mut self) {
        let scope = self.scopes.pop().expect("a scope is open");
        self.scope_is_open[scope.number as usize] = false;
        self.has_lanes |= scope.is_bypassed;
    }
}

/// The hint in a selection's or a loop's control mask, whose two lowest bits agree.
pub fn hint(control: u32) -> Hint {
    match control & 3 {
        1 => Hint::Remove,
        2 => Hint::Keep,
        _ => Hint::None,
    }
}

impl Translator<'_> {
    fn find_exit(&self, label: Id) -> Option<usize> {
        let found = self.regions.exits.iter().rposition(|exit| exit.label == label);
        found.filter(|&index| index >= self.frame.first_exit && label != NOWHERE)
    }

    /// Whether the label ends an open construct of the call in hand.
    pub(super) fn is_exit(&self, label: Id) -> bool {
        self.find_exit(label).is_some()
    }

    pub(super) fn break_to(&mut self, label: Id) {
        self.prepare_break(label);
        let index = self.find_exit(label).expect("the label is an exit");
        let exit = &mut self.regions.exits[index];
        exit.is_broken_to = true;
        match exit.region {
            Region::Block(target) | Region::Loop(target) => self.code.builder().break_to(target),
            Region::None | Region::Wanted => self.lessons.push((label, Marks::BREAK_TARGET)),
        }
        self.regions.lose_lanes();
    }

    fn prepare_break(&mut self, label: Id) {
        if self.regions.exits.last().is_some_and(|exit| exit.label == label) {
            self.open_wanted_block();
        }
    }

    pub(super) fn push_exit(&mut self, label: Id, expects_breaks: bool) -> Result<()> {
        let depth = self.regions.exits.len().max(self.regions.scopes.len());
        ensure!(depth < limits::NESTING, "control flow and calls nest more than {} deep", limits::NESTING);
        self.open_wanted_block();
        let wanted = label != NOWHERE && (expects_breaks || self.module.is(label, Marks::BREAK_TARGET));
        let region = if wanted { Region::Wanted } else { Region::None };
        self.regions.exits.push(Exit { label, region, is_broken_to: false, origin: Origin::NONE });
        Ok(())
    }

    /// Ends with `pop_exit`.
    pub(super) fn begin_loop(&mut self, merge: Id, hint: Hint) -> Result<()> {
        self.push_exit(merge, false)?;
        let begin = self.code.builder().begin_loop();
        self.code.builder().hint(begin, hint);
        self.regions.open_scope(false);
        self.regions.exits.last_mut().expect("it was just pushed").region = Region::Loop(begin);
        Ok(())
    }

    pub(super) fn pop_exit(&mut self) {
        let exit = self.regions.exits.pop().expect("a construct is open");
        if let Region::Block(_) | Region::Loop(_) = exit.region {
            self.end_region();
        }
        let runs_off_end = self.regions.has_lanes && !matches!(exit.region, Region::Loop(_));
        // A break that found no region is only a lesson: the builder has not seen it, and may think the end unreachable.
        self.regions.has_lanes = (runs_off_end || exit.is_broken_to) && self.code.builder().is_reachable();
    }

    /// Only the innermost exit of a call can still be waiting for its block.
    fn open_wanted_block(&mut self) {
        let innermost = self.regions.exits[self.frame.first_exit..].last_mut();
        if let Some(exit) = innermost.filter(|exit| exit.region == Region::Wanted) {
            exit.region = Region::Block(self.code.builder().begin_block());
            self.regions.open_scope(false);
        }
    }

    pub(super) fn begin_if(&mut self, condition: Term, hint: Hint) {
        self.open_wanted_block();
        let begin = self.code.builder().begin_if(condition.value);
        self.code.builder().hint(begin, hint);
        self.regions.open_scope(true);
    }

    /// An `if` that will hold only a break to this label, and so needs no other construct's block.
    pub(super) fn begin_break_if(&mut self, condition: Term, label: Id) {
        self.prepare_break(label);
        self.code.builder().begin_if(condition.value);
        self.regions.open_scope(true);
    }

    pub(super) fn begin_else(&mut self) {
        let first_arm_ends = self.regions.has_lanes;
        self.regions.close_scope();
        self.code.builder().begin_else();
        self.regions.open_scope(first_arm_ends);
    }

    pub(super) fn end_region(&mut self) {
        self.regions.close_scope();
        self.code.builder().end();
    }
}
