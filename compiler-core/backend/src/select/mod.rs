//! Turns lowered IR into machine instructions over temporaries.
//!
//! Analyses come first: `banks` decides between SGPRs and VGPRs, `patterns` and `parts` cover the arithmetic, and
//! `transfers` merges neighbouring loads and stores. One forward walk then emits the code. It may emit what nothing
//! ends up using, such as the lane mask of a comparison that only a branch reads; liveness analysis removes that.
//!
//! A boolean is a lane mask, of which only the active lanes mean anything. No code runs with an empty EXEC, except
//! short runs of arithmetic whose branch `emit` has removed.

mod arithmetic;
mod banks;
mod booleans;
mod cache;
mod clock;
mod control;
mod edges;
mod ends;
mod exports;
mod form;
mod image;
mod instructions;
mod legalise;
mod memory;
pub mod opcodes;
mod parts;
mod patterns;
mod pixel;
mod scan;
mod stage;
mod subgroup;
mod transfers;
mod values;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavescope_ir::{Body, Divergence, Op, Origin, Shader, Value};
use wavescope_isa::Opcode;
use wavescope_source::Diagnostic;

use self::banks::Banks;
use self::control::{Frame, Label};
use self::patterns::Cover;
use self::pixel::Helpers;
use self::transfers::Transfers;
use crate::config::Config;
use crate::lower::Launched;
use crate::mir::{Block, File, Kind, Operand, Order, PerFile, Program, Temp};

pub fn select(shader: &Shader, launched: &Launched, config: &Config) -> Result<Program, Diagnostic> {
    let body = &shader.body;
    let divergence = Divergence::analyse(body);
    let banks = Banks::assign(body, &divergence, config);
    let transfers = Transfers::find(body, &banks, config);
    let mut uses = body.use_counts();
    let mut covers = patterns::cover(body, &banks, config, &mut uses, transfers.offsets());
    parts::refine(body, &banks, config, &uses, &mut covers);

    let mut program = Program::with_capacity(body.len() + 32);
    program.blocks.push(Block::default());
    let mut selector = Selector {
        shader,
        body,
        config,
        launched,
        divergence: &divergence,
        banks: &banks,
        covers: &covers,
        uses: &uses,
        transfers: &transfers,
        used_components: used_components(body),
        program,
        places: vec![[Operand::Off; 2]; body.len()],
        origin: Origin::NONE,
        copies: FxHashMap::default(),
        addresses: VecDeque::new(),
        claimed: SmallVec::new(),
        frames: Vec::new(),
        flows: PerFile([true; 2]),
        no_lanes_left: Label::default(),
        helpers: Helpers::default(),
        keeps_lds_limit: false,
        m0: None,
    };
    selector.prologue();
    let mut at = Value(0);
    while at < body.end() {
        selector.leave_whole_quad_mode_before(at);
        selector.origin = body[at].origin;
        at = selector.instruction(at)?.next();
    }
    selector.epilogue();
    empty_unreachable_blocks(&mut selector.program);
    Ok(selector.program)
}

/// What follows an endless loop has no edges, and may read values that nothing else keeps alive.
fn empty_unreachable_blocks(program: &mut Program) {
    let mut is_reached = vec![false; program.blocks.len()];
    is_reached[0] = true;
    for (index, block) in program.blocks.iter_mut().enumerate() {
        if !is_reached[index] {
            block.insts.clear();
        }
        block.successors[File::Scalar].iter().for_each(|&next| is_reached[next] = true);
    }
}

fn used_components(body: &Body) -> Vec<u8> {
    let mut used = vec![0; body.len()];
    for value in body.values() {
        let component = if let Op::Extract(component) = body[value].op { component } else { 0 };
        body.args(value).iter().for_each(|arg| used[arg.index()] |= 1 << component);
    }
    used
}

struct Selector<'a> {
    shader: &'a Shader,
    body: &'a Body,
    config: &'a Config,
    launched: &'a Launched,
    divergence: &'a Divergence,
    banks: &'a Banks,
    covers: &'a [Cover],
    uses: &'a [u32],
    transfers: &'a Transfers,
    /// A bit for each component of a tuple that is extracted. Any other value has bit 0 if it is used.
    used_components: Vec<u8>,
    program: Program,
    /// Where each value is: its low and high dword, or in the first place its lane mask or its tuple.
    places: Vec<[Operand; 2]>,
    origin: Origin,
    /// The constants and SGPRs that this block has copied into a file.
    copies: FxHashMap<values::CopyKey, Temp>,
    /// The latest image addresses of this block, each with its tuple.
    addresses: VecDeque<(SmallVec<[Operand; 16]>, Operand)>,
    /// The temporaries that are already in a tuple of the instruction being put together.
    claimed: SmallVec<[Temp; 16]>,
    /// The open regions, outermost first.
    frames: Vec<Frame>,
    /// Whether the current point can be reached, in each file's graph.
    flows: PerFile<bool>,
    /// Where the wave goes when all its lanes have been killed.
    no_lanes_left: Label,
    helpers: Helpers,
    /// M0 must hold the limit of LDS addresses, whenever no message needs it.
    keeps_lds_limit: bool,
    /// The last message's payload, and the number of blocks when it was put in M0.
    m0: Option<(Value, usize)>,
}

impl Selector<'_> {
    /// Selects the instruction at `value`. Returns the last one that this covered.
    fn instruction(&mut self, value: Value) -> Result<Value, Diagnostic> {
        match &self.covers[value.index()] {
            Cover::Single(form) => self.single(value, form),
            Cover::Same(other) => self.settle(value, &[self.get(*other)]),
            Cover::Packed(halves) => {
                let pair = self.packed(*halves);
                self.settle(value, &[pair]);
            }
            Cover::HighHalf(pair) => {
                let half = self.compute(Opcode::v_lshrrev_b32, &[Operand::Constant(16), self.get(*pair)]);
                self.settle(value, &[half]);
            }
            // A merged access goes where its first load is, whether or not that one is needed.
            Cover::Unneeded if !matches!(self.body[value].op, Op::Load(_)) => {}
            _ => return self.operation(value),
        }
        Ok(value)
    }

    fn operation(&mut self, value: Value) -> Result<Value, Diagnostic> {
        match self.body[value].op {
            // The prologue has placed them all.
            Op::Const(_) => {}
            Op::Alu(alu) => self.arithmetic(value, alu)?,
            Op::Extract(component) => self.extract(value, component),
            Op::Tuple => self.descriptor(value),
            Op::If { otherwise } => return Ok(self.begin_if(value, otherwise)),
            Op::Else { .. } => self.begin_else(value),
            Op::Block { .. } | Op::Loop { .. } => self.begin_region(value),
            Op::End { .. } => self.end_region(value),
            Op::Break { target } => self.break_to(value, target),
            Op::Phi { .. } => self.phi(value),
            Op::Load(_) | Op::Store(_) => self.transfer(value),
            Op::Atomic(atomic, access) => self.atomic(value, atomic, access),
            Op::Barrier(barrier) => self.emit_kind(Kind::Barrier(barrier), &[], &[]).order = Order::Fence,
            Op::Image(image) => self.image(value, image)?,
            Op::Interpolate { varying, component } => self.interpolate(value, varying, component),
            Op::VertexValue { varying, component, vertex } => self.vertex_value(value, varying, component, vertex),
            Op::Derivative { vertical, fine } => self.derivative(value, vertical, fine),
            Op::Discard | Op::Demote => self.kill(value),
            Op::IsHelper => self.is_helper(value),
            Op::Subgroup(operation) => self.subgroup(value, operation)?,
            Op::Clock { real_time } => self.clock(value, real_time)?,
            Op::Launch(launch) => self.launch(value, launch),
            op => return Err(self.unsupported(format_args!("the operation {op:?}"))),
        }
        Ok(value)
    }

    fn unsupported(&self, what: std::fmt::Arguments) -> Diagnostic {
        self.shader.error(self.origin, format!("{what} is not supported on {}", self.config.target.name))
    }
}
