//! What only pixel shaders have: helper lanes, kills, interpolation and derivatives.
//!
//! A shader that needs whole quads runs with its helper lanes on until the last region that needs them has ended.
//! Until then a kill only marks its lanes as helpers, unless a loop is ahead, and each store switches the helpers off
//! for a moment.

use wavescope_ir::{Effect, ImageAction, ImageOp, Op, Type, Value};
use wavescope_isa::Opcode::*;
use wavescope_isa::immediate::swizzle;
use wavescope_isa::{Dpp, Features, Modifiers};
use wavescope_source::Varying;

use super::Selector;
use super::control::Destination;
use super::instructions::EXEC;
use crate::mir::{Constraint, File, Operand, Order};

#[derive(Default)]
pub struct Helpers {
    /// While helpers run: the lanes that are not helpers.
    pub real_lanes: Option<Operand>,
    /// The first instruction that runs without them.
    until: u32,
    /// The last loop before `until` that each lane leaves in its own time.
    last_divergent_loop: Option<Value>,
    /// A kill has switched off parts of quads.
    are_quads_broken: bool,
    pub were_used: bool,
}

impl Selector<'_> {
    pub(super) fn enter_whole_quad_mode(&mut self) {
        let loads_parameters = self.config.has(lds_param_load);
        let (mut is_needed, mut is_convenient, mut has_atomics) = (false, false, false);
        let mut depth = 0;
        for value in self.body.values() {
            match self.body[value].op {
                Op::If { .. } | Op::Block { .. } | Op::Loop { .. } => depth += 1,
                Op::End { .. } => depth -= 1,
                Op::Interpolate { .. } | Op::VertexValue { .. } => is_convenient |= loads_parameters,
                Op::IsHelper => is_needed = true,
                Op::Subgroup(_) if self.shader.subgroups_include_helpers => is_needed = true,
                Op::Atomic(..) | Op::Image(ImageOp { action: ImageAction::Atomic(_), .. }) => has_atomics = true,
                op => is_needed |= op.needs_whole_quads(),
            }
            // A helper's atomic has no result, so it would never leave a loop that waits for one. Parameter loads
            // are not worth that: they can switch the helpers on for themselves.
            if depth == 0 && (is_needed || (is_convenient && !has_atomics)) {
                self.helpers.until = value.0 + 1;
                (is_needed, is_convenient) = (false, false);
            }
        }
        if self.helpers.until > 0 {
            // The switch is a fence to the scheduler, so it waits for as long as helpers cost nothing.
            let is_free = |&value: &Value| match self.body[value].op {
                Op::Load(_) => !self.banks.is_vector(value),
                op => op.effect() == Effect::Pure && !matches!(op, Op::Image(_)),
            };
            self.helpers.until += (self.helpers.until..self.body.end().0).map(Value).take_while(is_free).count() as u32;
            self.helpers.real_lanes = Some(self.new_mask(s_mov_b64, &[EXEC]));
            self.helpers.were_used = true;
            self.helpers.last_divergent_loop = self.last_divergent_loop_before(self.helpers.until);
            self.emit_mask(s_wqm_b64, EXEC, &[EXEC]);
        }
    }

    fn last_divergent_loop_before(&self, end: u32) -> Option<Value> {
        let (mut open, mut last) = (Vec::new(), None);
        for value in (0..end).map(Value) {
            match self.body[value].op {
                Op::Loop { .. } => open.push(value),
                Op::End { begin, .. } => _ = open.pop_if(|innermost| *innermost == begin),
                Op::Break { target } if self.divergence.is_divergent(value) => {
                    last = last.max(open.last().copied().filter(|&innermost| target <= innermost));
                }
                _ => {}
            }
        }
        last
    }

    pub(super) fn leave_whole_quad_mode_before(&mut self, value: Value) {
        if let Some(real_lanes) = self.helpers.real_lanes.take_if(|_| value.0 >= self.helpers.until)
            && self.flows[File::Vector]
        {
            self.emit_mask(s_mov_b64, EXEC, &[real_lanes]);
        }
    }

    /// Emits a write to memory, which helpers must not make.
    pub(super) fn without_helpers(&mut self, emit: impl FnOnce(&mut Self)) {
        let Some(real_lanes) = self.helpers.real_lanes else { return emit(self) };
        self.bundle(Order::Store, |this| {
            let saved = this.new_mask(s_and_saveexec_b64, &[real_lanes]);
            emit(this);
            this.emit_mask(s_mov_b64, EXEC, &[saved]);
        });
    }

    pub(super) fn kill(&mut self, value: Value) {
        let condition = self.arg(value, 0);
        let lanes = self.new_mask(s_and_b64, &[condition, EXEC]);
        let Some(real_lanes) = self.helpers.real_lanes else { return self.remove_lanes(condition, lanes, 0) };
        let killed = if self.is_inside_masked_region() { lanes } else { condition };
        self.emit_mask(s_andn2_b64, real_lanes, &[real_lanes, killed]).order = Order::Fence;
        self.jump(s_cbranch_scc0, Destination::NoLanesLeft);
        // A kill may be what ends a loop, or what keeps lanes out of one that they would never leave.
        if !self.is_inside_loop() && self.helpers.last_divergent_loop < Some(value) {
            return;
        }
        self.helpers.are_quads_broken = true;
        if self.body[value].op == Op::Discard {
            return self.remove_lanes(condition, lanes, 0);
        }
        // Demoted lanes go on only where their quad has a lane to help.
        let helping = self.new_mask(s_wqm_b64, &[real_lanes]);
        let idle = self.new_mask(s_not_b64, &[helping]);
        self.remove_lanes(idle, idle, 0);
    }

    pub(super) fn is_helper(&mut self, value: Value) {
        let mask = match self.helpers.real_lanes {
            Some(real_lanes) => self.new_mask(s_not_b64, &[real_lanes]),
            None => Operand::Constant(0),
        };
        self.settle(value, &[mask]);
    }

    fn attribute(&self, varying: Varying, channel: u8) -> Modifiers {
        let attribute = self.launched.layout.parameters.iter().position(|parameter| parameter.varying == varying);
        Modifiers { attribute: attribute.expect("lowering lists every input") as u8, channel, ..Modifiers::default() }
    }

    /// From gfx11 on: loads an input's three vertex values into the lanes of each quad, for `read` to use.
    fn with_parameter(&mut self, attribute: Modifiers, read: impl FnOnce(&mut Self, Operand)) {
        let has_whole_quads = self.helpers.real_lanes.is_some() && !self.helpers.are_quads_broken;
        if has_whole_quads && !self.is_inside_masked_region() && !self.is_inside_loop() {
            let parameter = self.fresh(File::Vector, 1);
            self.emit(lds_param_load, &[parameter], &[]).modifiers = attribute;
            return read(self, parameter);
        }
        let parameter = self.whole_wave(0);
        self.bundle(Order::Free, |this| {
            let saved = this.new_mask(s_mov_b64, &[EXEC]);
            this.emit_mask(s_wqm_b64, EXEC, &[EXEC]);
            this.emit(lds_param_load, &[parameter], &[]).modifiers = attribute;
            this.emit_mask(s_mov_b64, EXEC, &[saved]);
            read(this, parameter);
        });
    }

    pub(super) fn interpolate(&mut self, value: Value, varying: Varying, component: u8) {
        let attribute = self.attribute(varying, component);
        let [i, j] = [0, 1].map(|index| self.in_vgpr(self.arg(value, index)));
        let result = self.define(value);
        if self.config.has(lds_param_load) {
            return self.with_parameter(attribute, |this, parameter| {
                let partial = this.fresh(File::Vector, 1);
                this.emit(v_interp_p10_f32_inreg, &[partial], &[parameter, i, parameter]);
                this.emit(v_interp_p2_f32_inreg, &[result], &[parameter, j, partial]);
            });
        }
        // With 16 LDS banks the first step runs twice, and must find its source unchanged.
        let constraint =
            if self.config.target.has(Features::LDS_16_BANKS) { Constraint::EarlyClobber } else { Constraint::None };
        let first = self.emit(v_interp_p1_f32, &[result], &[i]);
        (first.modifiers, first.constraint) = (attribute, constraint);
        self.emit(v_interp_p2_f32, &[result], &[j, result]).modifiers = attribute;
    }

    pub(super) fn vertex_value(&mut self, value: Value, varying: Varying, component: u8, vertex: u8) {
        let (attribute, result) = (self.attribute(varying, component), self.define(value));
        if self.config.has(lds_param_load) {
            let from_one_lane = vertex * 0b01_01_01_01;
            return self.with_parameter(attribute, |this, loaded| this.permute_quad(result, loaded, from_one_lane));
        }
        // The opcode numbers its parameters P10, P20, P0.
        self.emit(v_interp_mov_f32, &[result], &[Operand::Constant((u64::from(vertex) + 2) % 3)]).modifiers = attribute;
    }

    pub(super) fn quad_dpp(&self, pattern: u8) -> Modifiers {
        let dpp = Dpp { fetch_inactive: self.config.abilities.dpp_fetches_inactive, ..Dpp::new(pattern.into()) };
        Modifiers { dpp: Some(dpp), ..Modifiers::default() }
    }

    /// Two bits of `pattern` for each lane of a quad name the lane that it reads.
    pub(super) fn permute_quad(&mut self, result: Operand, source: Operand, pattern: u8) {
        if self.config.abilities.dpp {
            self.emit(v_mov_b32, &[result], &[source]).modifiers = self.quad_dpp(pattern);
        } else {
            self.swizzle(result, source, swizzle::quad(pattern.into()));
        }
    }

    pub(super) fn derivative(&mut self, value: Value, vertical: bool, fine: bool) {
        let (from, to) = match (vertical, fine) {
            (false, false) => (0b00_00_00_00, 0b01_01_01_01),
            (true, false) => (0b00_00_00_00, 0b10_10_10_10),
            (false, true) => (0b10_10_00_00, 0b11_11_01_01),
            (true, true) => (0b01_00_01_00, 0b11_10_11_10),
        };
        let subtract = if self.body[value].ty == Type::B16 { v_sub_f16 } else { v_sub_f32 };
        let source = self.in_vgpr(self.arg(value, 0));
        let (start, result) = (self.fresh(File::Vector, 1), self.define(value));
        self.permute_quad(start, source, from);
        if self.config.abilities.dpp {
            self.emit(subtract, &[result], &[source, start]).modifiers = self.quad_dpp(to);
        } else {
            let end = self.fresh(File::Vector, 1);
            self.permute_quad(end, source, to);
            self.emit(subtract, &[result], &[end, start]);
        }
    }
}
