//! Regions as blocks, branches and changes to EXEC.
//!
//! A region that lanes may leave apart is masked: it saves EXEC on entry and restores it at its end. Lanes that break
//! out of it early strike themselves from that saved mask, and the wave goes on with the others. When none are left,
//! it jumps to where some are waiting: the second arm or the end of the innermost masked region.

use smallvec::SmallVec;
use wavescope_ir::{Launch, Op, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_source::Stage;

use super::instructions::EXEC;
use super::patterns::Cover;
use super::{Selector, opcodes};
use crate::mir::{Block, File, Fixed, Operand, PerFile};

/// The edges and branches that lead to a block which has not begun yet.
#[derive(Default)]
pub struct Label {
    sources: PerFile<SmallVec<[usize; 2]>>,
}

impl Label {
    pub fn is_used(&self) -> bool {
        !self.sources[File::Scalar].is_empty()
    }
}

pub struct Frame {
    begin: Value,
    is_masked: bool,
    /// The lanes that go on after it. A masked region that sets EXEC outright has none.
    saved: Option<Operand>,
    /// Some lanes may have left for somewhere further out.
    has_escapes: bool,
    /// The second arm of an `if`, while the first is being selected. An arm with nothing to do has none.
    otherwise: Option<Label>,
    end: Label,
    /// A loop's first block.
    head: usize,
}

/// Which of the labels an edge leads to.
#[derive(Clone, Copy)]
pub enum Destination {
    /// Of this frame.
    End(usize),
    /// Where this frame's waiting lanes are.
    Waiting(usize),
    NoLanesLeft,
}

impl Selector<'_> {
    fn current_block(&self) -> usize {
        self.program.blocks.len() - 1
    }

    pub(super) fn start_block(&mut self) {
        let block = self.current_block();
        for file in File::BOTH.into_iter().filter(|&file| self.flows[file]) {
            self.program.blocks[block].successors[file].push(block + 1);
        }
        self.program.blocks.push(Block::default());
        self.copies.clear();
        self.addresses.clear();
    }

    fn add_edge(&mut self, file: File, destination: Destination) {
        let (block, flows) = (self.current_block(), self.flows[file]);
        let label = match destination {
            Destination::End(frame) => &mut self.frames[frame].end,
            Destination::Waiting(frame) => {
                let Frame { otherwise, end, .. } = &mut self.frames[frame];
                otherwise.as_mut().unwrap_or(end)
            }
            Destination::NoLanesLeft => &mut self.no_lanes_left,
        };
        label.sources[file].extend(flows.then_some(block));
    }

    pub(super) fn end_block_with(&mut self, opcode: Opcode, target: usize) {
        let block = self.current_block();
        if self.flows[File::Scalar] {
            self.program.blocks[block].branch = Some((opcode, target));
            self.program.blocks[block].branch_origin = Some(self.origin);
        }
        if matches!(opcode, s_branch | s_endpgm) {
            self.flows = PerFile([false; 2]);
        }
    }

    pub(super) fn jump(&mut self, opcode: Opcode, destination: Destination) {
        self.add_edge(File::Scalar, destination);
        self.end_block_with(opcode, usize::MAX);
        self.start_block();
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.start_block();
        let here = self.current_block();
        for file in File::BOTH {
            for &source in &label.sources[file] {
                let block = &mut self.program.blocks[source];
                block.successors[file].push(here);
                if let (File::Scalar, Some((_, target))) = (file, &mut block.branch) {
                    *target = here;
                }
                self.flows[file] = true;
            }
        }
    }

    pub(super) fn is_inside_masked_region(&self) -> bool {
        self.frames.iter().any(|frame| frame.is_masked)
    }

    pub(super) fn is_inside_loop(&self) -> bool {
        self.frames.iter().any(|frame| matches!(self.body[frame.begin].op, Op::Loop { .. }))
    }

    fn waiting_lanes(&self) -> Destination {
        self.frames.iter().rposition(|frame| frame.is_masked).map_or(Destination::NoLanesLeft, Destination::Waiting)
    }

    fn open(&mut self, begin: Value, saved: Option<Operand>, otherwise: Option<Label>) -> usize {
        let (is_masked, head) = (self.divergence.is_masked(begin), self.current_block() + 1);
        self.frames.push(Frame { begin, is_masked, saved, has_escapes: false, otherwise, end: Label::default(), head });
        self.frames.len() - 1
    }

    /// Returns the last instruction that this covered.
    pub(super) fn begin_if(&mut self, begin: Value, otherwise: Value) -> Value {
        let (condition, end) = (self.body.args(begin)[0], self.body.region_end(begin));
        let is_masked = self.divergence.is_masked(begin);
        let has_second_arm = self.has_second_arm(begin);
        if is_masked && !has_second_arm && self.break_if(condition, begin, otherwise) {
            self.body.phis(end).for_each(|phi| self.phi(phi));
            return self.body.phis(end).last().unwrap_or(end);
        }
        self.prepare_phis(end, is_masked);
        let (saved, skip) = if !is_masked {
            let test = self.test(condition);
            self.emit_test(&test);
            (None, if test.is_negated { s_cbranch_scc1 } else { s_cbranch_scc0 })
        } else if self.body[condition].op == Op::Launch(Launch::LanesBelow) {
            let sources = self.scalar_sources(s_bfe_u64, &[Operand::Constant(u64::MAX), self.arg(condition, 0)]);
            self.emit(s_bfe_u64, &[Operand::Fixed(Fixed::ExecPair)], &sources);
            (self.launched.starts_with_lanes().then(|| self.all_lanes()), s_cbranch_execz)
        } else if self.has_all_lanes() {
            self.narrow_all_lanes(condition);
            (Some(self.all_lanes()), s_cbranch_execz)
        } else {
            (Some(self.new_mask(s_and_saveexec_b64, &[self.get(condition)])), s_cbranch_execz)
        };
        let frame = self.open(begin, saved, has_second_arm.then(Label::default));
        self.add_edge(File::Vector, Destination::Waiting(frame));
        self.jump(skip, Destination::Waiting(frame));
        begin
    }

    /// Then EXEC need not be saved.
    fn has_all_lanes(&self) -> bool {
        let fills_its_waves = self.config.workgroup_threads.is_multiple_of(self.config.wave_size);
        self.shader.stage == Stage::Compute && fills_its_waves && !self.is_inside_masked_region()
    }

    /// A comparison that nothing else reads sets EXEC itself.
    fn narrow_all_lanes(&mut self, condition: Value) {
        if let Cover::Single(form) = &self.covers[condition.index()]
            && let Some(opcode) = opcodes::masking_comparison(form.opcode)
            && self.uses[condition.index()] == 1
            && form.sdwa.is_none()
        {
            let result = if self.config.abilities.cmpx_writes_only_exec { EXEC } else { self.fresh_mask() };
            let sources = self.sources_of(form);
            self.compute_into(opcode, result, &sources, form.modifiers());
        } else {
            self.emit_mask(s_mov_b64, EXEC, &[self.get(condition)]);
        }
    }

    /// Selects a masked `if` that holds nothing but a break without opening a region, if its edge allows. The edge's
    /// copies then run in the lanes that stay too, which is harmless but for the time they take.
    fn break_if(&mut self, condition: Value, begin: Value, otherwise: Value) -> bool {
        let edge = Value(otherwise.0 - 1);
        let Op::Break { target } = self.body[edge].op else { return false };
        if edge != begin.next() || self.edge_has_copies(edge, |arg| self.body.constant(arg).is_none()) {
            return false;
        }
        let target = self.frame_of(target);
        let lanes = self.new_mask(s_and_b64, &[self.get(condition), EXEC]);
        self.take_edge(edge, lanes);
        self.add_edge(File::Vector, Destination::End(target));
        self.start_block();
        self.remove_lanes(self.get(condition), lanes, target + 1);
        true
    }

    /// Stops the active lanes in `condition`, which are `lanes`, until the frames from `outermost` on have ended.
    pub(super) fn remove_lanes(&mut self, condition: Operand, lanes: Operand, outermost: usize) {
        self.strike_out(lanes, outermost);
        self.emit_mask(s_andn2_b64, EXEC, &[EXEC, condition]);
        self.jump(s_cbranch_execz, self.waiting_lanes());
    }

    fn strike_out(&mut self, lanes: Operand, outermost: usize) {
        for frame in outermost..self.frames.len() {
            self.frames[frame].has_escapes = true;
            if let Some(saved) = self.frames[frame].saved {
                self.emit_mask(s_andn2_b64, saved, &[saved, lanes]);
            }
        }
    }

    fn frame_of(&self, begin: Value) -> usize {
        self.frames.iter().rposition(|frame| frame.begin == begin).expect("a break's target encloses it")
    }

    pub(super) fn break_to(&mut self, edge: Value, target: Value) {
        let target = self.frame_of(target);
        self.take_edge(edge, EXEC);
        self.add_edge(File::Vector, Destination::End(target));
        if self.frames[target + 1..].iter().any(|frame| frame.is_masked) {
            self.strike_out(EXEC, target + 1);
            self.jump(s_branch, self.waiting_lanes());
        } else {
            self.jump(s_branch, Destination::End(target));
        }
    }

    /// Follows the edge at the end of an arm or a region.
    fn run_off(&mut self, marker: Value) {
        if self.body.edge_destination(marker).is_some() && self.flows[File::Vector] {
            self.take_edge(marker, EXEC);
        } else if self.flows[File::Vector] {
            // Only an endless loop with no effect led here, and it has been removed.
            self.jump(s_branch, Destination::NoLanesLeft);
        }
    }

    pub(super) fn begin_else(&mut self, marker: Value) {
        self.run_off(marker);
        let frame = self.frames.len() - 1;
        let Some(otherwise) = self.frames[frame].otherwise.take() else { return };
        self.add_edge(File::Vector, Destination::End(frame));
        let Frame { begin, saved, has_escapes, .. } = self.frames[frame];
        match saved {
            Some(saved) => {
                self.flows[File::Vector] = false;
                self.bind(otherwise);
                let first_arm = if has_escapes { self.arg(begin, 0) } else { EXEC };
                self.emit_mask(s_andn2_b64, EXEC, &[saved, first_arm]);
                self.jump(s_cbranch_execz, Destination::End(frame));
            }
            None => {
                self.jump(s_branch, Destination::End(frame));
                self.bind(otherwise);
            }
        }
    }

    pub(super) fn begin_region(&mut self, begin: Value) {
        let is_masked = self.divergence.is_masked(begin);
        self.prepare_phis(self.body.region_end(begin), is_masked);
        let is_loop = matches!(self.body[begin].op, Op::Loop { .. });
        if is_loop {
            self.prepare_phis(begin, false);
            self.take_edge(begin, EXEC);
        }
        let saved = is_masked.then(|| self.new_mask(s_mov_b64, &[EXEC]));
        self.open(begin, saved, None);
        if is_loop {
            self.start_block();
        }
    }

    pub(super) fn end_region(&mut self, marker: Value) {
        let Frame { begin, head, .. } = self.frames[self.frames.len() - 1];
        let has_own_edge = !matches!(self.body[begin].op, Op::If { .. }) || self.has_second_arm(begin);
        if has_own_edge {
            self.run_off(marker);
        }
        if matches!(self.body[begin].op, Op::Loop { .. }) {
            let block = self.current_block();
            for file in File::BOTH.into_iter().filter(|&file| self.flows[file]) {
                self.program.blocks[block].successors[file].push(head);
            }
            self.end_block_with(s_branch, head);
        }
        let frame = self.frames.pop().expect("a region is open");
        self.bind(frame.end);
        let Some(saved) = frame.saved.filter(|_| self.flows[File::Scalar]) else { return };
        if self.flows[File::Vector] {
            self.emit_mask(s_mov_b64, EXEC, &[saved]);
            if frame.has_escapes {
                self.jump(s_cbranch_execz, self.waiting_lanes());
            }
        } else {
            self.emit_mask(s_mov_b64, EXEC, &[Operand::Constant(0)]);
            self.jump(s_branch, self.waiting_lanes());
        }
    }

    fn has_second_arm(&self, begin: Value) -> bool {
        let (Op::If { otherwise }, end) = (self.body[begin].op, self.body.region_end(begin)) else { return false };
        end != otherwise.next() || self.edge_has_copies(end, |_| true)
    }
}
