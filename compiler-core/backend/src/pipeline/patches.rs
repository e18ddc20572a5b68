//! Lays out patches in LDS and in the off-chip ring, and decides how many make a group.

use wavescope_ir::{Alu, Body, Builder, BuiltIn, Op, Output, Shader, Type, Value};
use wavescope_isa::pipeline::Patches;
use wavescope_isa::{Features, Target};
use wavescope_source::limits::PATCH_VERTICES;
use wavescope_source::{Diagnostic, Domain, Spacing, Stage, Tessellation};

use super::slots::{Slot, Slots, padded_bytes};
use super::{LDS_BUDGET, MAX_GROUP_THREADS, find};
use crate::Options;

/// More patches in a group leave the other shader engines waiting.
const MAX_PATCHES: u32 = 64;

/// A record for each patch of a group: its control points, then what the patch has as a whole.
#[derive(Default)]
pub struct PatchLayout {
    pub start: u32,
    pub vertex_bytes: u32,
    pub patch_bytes: u32,
    per_vertex: Slots,
    per_patch: Slots,
}

impl PatchLayout {
    fn new(slots: &Slots, points: u32, is_in_lds: bool) -> Self {
        let [per_vertex, per_patch] = [false, true].map(|kind| slots.filtered(|slot| slot.0.is_per_patch() == kind));
        let vertex_bytes = if is_in_lds { padded_bytes(per_vertex.dwords()) } else { 4 * per_vertex.dwords() };
        let patch_bytes = points * vertex_bytes + 4 * per_patch.dwords();
        PatchLayout { start: 0, vertex_bytes, patch_bytes, per_vertex, per_patch }
    }

    /// Where a slot lies for the first vertex of the first patch, if it is held here.
    pub fn offset(&self, slot: Slot) -> Option<u32> {
        Some(match slot.0.is_per_patch() {
            true => self.start + self.patch_bytes - 4 * (self.per_patch.dwords() - self.per_patch.index(slot)?),
            false => self.start + 4 * self.per_vertex.index(slot)?,
        })
    }
}

pub struct PatchPlan {
    pub state: Patches,
    /// The control shader's inputs, in LDS.
    pub inputs: PatchLayout,
    /// Its outputs in LDS: those that it reads back and, on-chip, those of the evaluation shader.
    pub on_chip: PatchLayout,
    pub off_chip: PatchLayout,
    /// The levels that are written but not kept in LDS, since invocation 0 makes every store to them.
    pub levels_in_registers: Slots,
    pub lds_bytes: u32,
}

impl PatchPlan {
    pub(super) fn new(
        shaders: &[Shader],
        options: &Options,
        wave_size: u32,
        assumptions: &mut Vec<String>,
    ) -> Result<Option<Self>, Diagnostic> {
        let (control, evaluation) =
            (find(shaders, Stage::TessellationControl), find(shaders, Stage::TessellationEvaluation));
        if control.is_none() && evaluation.is_none() {
            return Ok(None);
        }
        let of_control = |counts: fn(Op) -> bool| control.map(|shader| Slots::of(shader, counts)).unwrap_or_default();
        let written = of_control(|op| matches!(op, Op::StoreOutput { .. }));
        let mut state = settle(control, evaluation, &written, options, assumptions)?;
        state.control_wave_size = wave_size;

        let levels = written.filtered(|slot| is_level(slot.0));
        let in_registers = control.is_some_and(|shader| first_invocation_sets_levels(&shader.body));
        let passed = evaluation.map_or_else(|| written.filtered(|slot| !is_level(slot.0)), Slots::read_by);
        let read_back = of_control(|op| matches!(op, Op::LoadOutput { .. }));
        let in_lds = (read_back.iter().chain(levels.iter().filter(|_| !in_registers)))
            .chain(passed.iter().filter(|_| !state.is_off_chip))
            .collect();
        let mut plan = PatchPlan {
            state,
            inputs: PatchLayout::new(&control.map(Slots::read_by).unwrap_or_default(), state.input_points, true),
            on_chip: PatchLayout::new(&in_lds, state.output_points, true),
            off_chip: PatchLayout::new(&passed.filtered(|_| state.is_off_chip), state.output_points, false),
            levels_in_registers: levels.filtered(|_| in_registers),
            lds_bytes: 0,
        };
        plan.fill_group()?;
        Ok(Some(plan))
    }

    fn fill_group(&mut self) -> Result<(), Diagnostic> {
        let state = &mut self.state;
        let (lds, ring) = (self.inputs.patch_bytes + self.on_chip.patch_bytes, self.off_chip.patch_bytes);
        if lds > Target::LDS_BYTES_PER_CU || ring > Patches::OFF_CHIP_BYTES {
            return Err(Diagnostic::error(format!("a patch of {} bytes is too large for the hardware", lds.max(ring))));
        }
        let points = state.input_points.max(state.output_points);
        let limits =
            [MAX_GROUP_THREADS / points, LDS_BUDGET / 2 / lds.max(1), Patches::OFF_CHIP_BYTES / 2 / ring.max(1)];
        let most = limits.into_iter().fold(MAX_PATCHES, u32::min).max(1);
        // A last wave that would be far from full is left out.
        let (threads, wave_size) = (most * points, state.control_wave_size);
        let idle_lanes = threads.next_multiple_of(wave_size) - threads;
        let is_wasteful = threads > wave_size && idle_lanes >= points.max(8);
        state.per_group = if is_wasteful { threads / wave_size * wave_size / points } else { most };
        self.on_chip.start = state.per_group * self.inputs.patch_bytes;
        self.lds_bytes = state.per_group * lds;
        Ok(())
    }
}

/// Joins what the two shaders and the pipeline say, and assumes the rest.
fn settle(
    control: Option<&Shader>,
    evaluation: Option<&Shader>,
    written: &Slots,
    options: &Options,
    assumptions: &mut Vec<String>,
) -> Result<Patches, Diagnostic> {
    let [first, second] = [control, evaluation].map(|shader| shader.map(|it| it.tessellation).unwrap_or_default());
    let Tessellation { domain, spacing, counter_clockwise, point_mode, output_vertices } = joined(first, second)?;
    let domain = domain.unwrap_or_else(|| {
        let has = |output, component| written.index((output, component)).is_some();
        let is_quad = has(Output::TessLevelOuter, 3) || has(Output::TessLevelInner, 1);
        let (domain, name) = if is_quad { (Domain::Quads, "quads") } else { (Domain::Triangles, "triangles") };
        assumptions.push(format!("The tessellator makes {name}, since no shader says what it makes."));
        domain
    });
    let mut assume = |reader: Option<&Shader>, least: u32, what: &str| {
        let points = reader.map_or(0, |shader| vertices_read(&shader.body)).clamp(least, PATCH_VERTICES);
        assumptions.push(format!("{what} has {points} control points."));
        points
    };
    let corners = if domain == Domain::Triangles { 3 } else { 4 };
    let given = options.state.patch_control_points.filter(|&points| points > 0);
    let output_points = output_vertices.or(given).unwrap_or_else(|| assume(evaluation, corners, "The evaluated patch"));
    let input_points = match (given, control) {
        (Some(points), _) => points,
        (None, Some(_)) => assume(control, output_points.min(PATCH_VERTICES), "The input patch"),
        (None, None) => output_points,
    };
    if let Some(points) = [input_points, output_points].into_iter().find(|n| !(1..=PATCH_VERTICES).contains(n)) {
        let message = format!("a patch has {points} control points; the hardware takes 1 to {PATCH_VERTICES}");
        return Err(Diagnostic::error(message));
    }
    Ok(Patches {
        per_group: 1,
        input_points,
        output_points,
        domain,
        spacing: spacing.unwrap_or(Spacing::Equal),
        counter_clockwise: counter_clockwise.unwrap_or(true) != options.state.switch_winding,
        point_mode,
        is_off_chip: options.tess_off_chip || options.target.has(Features::MERGED_STAGES),
        control_wave_size: 64,
    })
}

fn joined(control: Tessellation, evaluation: Tessellation) -> Result<Tessellation, Diagnostic> {
    fn either<T: PartialEq + std::fmt::Debug>(what: &str, a: Option<T>, b: Option<T>) -> Result<Option<T>, Diagnostic> {
        match (a, b) {
            (Some(a), Some(b)) if a != b => Err(Diagnostic::error(format!(
                "the tessellation shaders disagree on the {what}: the control shader has {a:?} and the evaluation \
                 shader {b:?}"
            ))),
            (a, b) => Ok(a.or(b)),
        }
    }
    Ok(Tessellation {
        domain: either("domain", control.domain, evaluation.domain)?,
        // Compilers give an evaluation shader these two whether its source does or not.
        spacing: control.spacing.or(evaluation.spacing),
        counter_clockwise: control.counter_clockwise.or(evaluation.counter_clockwise),
        point_mode: control.point_mode || evaluation.point_mode,
        output_vertices: either("number of control points", control.output_vertices, evaluation.output_vertices)?,
    })
}

/// One more than the highest constant index of an input vertex.
fn vertices_read(body: &Body) -> u32 {
    let inputs = body.values().filter(|&value| matches!(body[value].op, Op::StageInput { .. }));
    inputs
        .filter_map(|value| body.constant(body.args(value)[0]))
        .map(|index| index as u32)
        .fold(0, |most, index| most.max(index.saturating_add(1)))
}

fn is_level(output: Output) -> bool {
    matches!(output, Output::TessLevelOuter | Output::TessLevelInner)
}

/// Whether each store to a level lies outside every region, or in one that only invocation 0 enters.
fn first_invocation_sets_levels(body: &Body) -> bool {
    let is_first = |condition| {
        let is_test = |[id, zero]: [Value; 2]| {
            body[id].op == Op::BuiltIn(BuiltIn::InvocationId) && body.constant(zero) == Some(0)
        };
        body.matches(condition, Alu::IEq).is_some_and(is_test)
    };
    let (mut at, mut region_end) = (Value(0), Value(0));
    while at < body.end() {
        let is_outermost = at >= region_end;
        match body[at].op {
            Op::StoreOutput { output, .. } if is_level(output) && !is_outermost => return false,
            Op::If { .. } | Op::Block { .. } | Op::Loop { .. } if is_outermost => {
                region_end = body.region_end(at);
                if let (Op::If { otherwise }, true) =
                    (body[at].op, body.args(at).first().copied().is_some_and(is_first))
                {
                    at = otherwise;
                }
            }
            _ => {}
        }
        at = at.next();
    }
    true
}

/// The control shader of a pipeline that has none: it copies what the evaluation shader reads, at level 1.
pub fn pass_through(evaluation: &Shader) -> Shader {
    let mut builder = Builder::new(64);
    let (id, zero) = (builder.emit(Op::BuiltIn(BuiltIn::InvocationId), Type::B32, &[]), builder.u32(0));
    for (output, component) in Slots::read_by(evaluation).iter().filter(|slot| !slot.0.is_per_patch()) {
        let value = builder.emit(Op::StageInput { output, component }, Type::B32, &[id]);
        builder.emit(Op::StoreOutput { output, component }, Type::Void, &[id, value]);
    }
    let one = builder.float(Type::B32, 1.0);
    for (output, count) in [(Output::TessLevelOuter, 4), (Output::TessLevelInner, 2)] {
        for component in 0..count {
            builder.emit(Op::StoreOutput { output, component }, Type::Void, &[zero, one]);
        }
    }
    let assumptions = vec!["There is no control shader, so one is made that copies its inputs, at level 1.".into()];
    Shader { body: builder.finish(), assumptions, ..Shader::new(Stage::TessellationControl) }
}
