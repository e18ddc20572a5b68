//! Decodes a program once into steps: what each instruction does, and what the checks need to know of it.

use wavescope_isa::Opcode::*;
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Class, Family, Inst, Machine, Reg};

use crate::access::Access;
use crate::access::scalar::ScalarLoad;
use crate::check::{self, Allocation, Effects};
use crate::control::{self, Control};
use crate::cross_lane::{self, CrossLane};
use crate::error::{Error, Fault, Outcome};
use crate::image::ImageOp;
use crate::message::Message;
use crate::scalar::ScalarOp;
use crate::vector::VectorOp;

pub struct Code {
    pub machine: Machine,
    pub stage: HardwareStage,
    pub allocation: Allocation,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub action: Action,
    pub effects: Effects,
    /// The step at which a branch lands, if it is one.
    pub target: Option<usize>,
    /// Its result, if that is a VGPR that the halves of the wave share.
    pub shared_result: Option<Reg>,
    pub inst: Inst,
    /// In bytes.
    pub offset: u32,
    pub words: u32,
}

/// A plain tag makes the dispatch one jump.
#[repr(u8)]
pub enum Action {
    Nothing,
    Scalar(ScalarOp),
    Vector(VectorOp),
    CrossLane(CrossLane),
    /// A move whose registers depend on M0.
    Indexed,
    Control(Control),
    Clock,
    ScalarLoad(ScalarLoad),
    Access(Access),
    Image(ImageOp),
    Export,
    Message(Message),
    /// Stops the run only if it is reached.
    Unsupported,
}

impl Code {
    pub fn new(program: &Program) -> Outcome<Self> {
        if !program.target.wave_sizes().contains(&program.wave_size) || program.code_words > program.words.len() {
            return Fault::Launch.stop("the program's wave size or length is impossible");
        }
        let machine = Machine::new(program.target, program.wave_size);
        let (mut steps, mut position) = (Vec::new(), 0);
        while position < program.code_words {
            let (inst, words) = machine.decode(&program.code()[position..]).map_err(|error| {
                Fault::Unsupported.error(format_args!("the words at offset {:#x} do not decode: {error}", 4 * position))
            })?;
            steps.push(Step::new(inst, 4 * position as u32, words as u32, machine));
            position += words;
        }
        let mut code = Code { machine, stage: program.stage, allocation: Allocation::new(program, &steps)?, steps };
        for index in 0..code.steps.len() {
            let step = &code.steps[index];
            let checked = code.allocation.check(&step.effects).and_then(|()| check::placement(&code, index));
            checked.map_err(|error| code.blame(step.offset, error))?;
            let landing = step.inst.branch_target((step.offset / 4 + step.words) as usize);
            code.steps[index].shared_result =
                step.inst.defs.first().copied().filter(|&reg| code.allocation.is_shared(reg));
            code.steps[index].target = landing.and_then(|word| code.step_at(4 * word as u64));
        }
        Ok(code)
    }

    pub fn step_at(&self, offset: u64) -> Option<usize> {
        self.steps.binary_search_by_key(&offset, |step| step.offset.into()).ok()
    }

    /// Names the instruction at an offset as the one that an error stopped.
    #[cold]
    pub fn blame(&self, offset: u32, mut error: Box<Error>) -> Box<Error> {
        let text = |index: usize| self.machine.print(&self.steps[index].inst).to_string();
        error.instruction = self.step_at(offset.into()).map(|index| (offset, text(index)));
        error
    }
}

impl Step {
    pub fn new(inst: Inst, offset: u32, words: u32, machine: Machine) -> Self {
        let action = Action::new(&inst, machine).unwrap_or(Action::Unsupported);
        Step {
            action,
            effects: Effects::new(&inst, words, machine),
            target: None,
            shared_result: None,
            inst,
            offset,
            words,
        }
    }
}

impl Action {
    fn new(inst: &Inst, machine: Machine) -> Option<Self> {
        if control::has_no_effect(inst) {
            return Some(Action::Nothing);
        }
        if crate::clock::is_read_by(inst) {
            return Some(Action::Clock);
        }
        if let Some(message) = Message::of(inst, machine.target.generation) {
            return Some(Action::Message(message));
        }
        if let Some(cross_lane) = cross_lane::find(inst.opcode) {
            return Some(Action::CrossLane(cross_lane));
        }
        if let Some(control) = control::find(inst, machine.target.generation) {
            return Some(Action::Control(control));
        }
        match (inst.opcode, inst.opcode.family()) {
            (v_movrels_b32 | v_movreld_b32 | v_movrelsd_b32, _) => Some(Action::Indexed),
            (s_movrels_b32 | s_movrels_b64 | s_movreld_b32 | s_movreld_b64, _) => Some(Action::Indexed),
            (opcode, Family::Salu) if opcode.class() != Class::Sfpu => ScalarOp::new(inst, machine).map(Action::Scalar),
            (_, Family::Salu | Family::Valu) => VectorOp::new(inst, machine).map(Action::Vector),
            (_, Family::Smem) => ScalarLoad::new(inst).map(Action::ScalarLoad),
            (_, Family::Image) => ImageOp::new(inst).map(Action::Image),
            (_, Family::Export) => (!inst.mods.row).then_some(Action::Export),
            (_, Family::Control | Family::LdsDirect) => None,
            (_, Family::Ds | Family::Buffer | Family::Flat | Family::Global | Family::Scratch) => {
                Access::new(inst).map(Action::Access)
            }
        }
    }
}
