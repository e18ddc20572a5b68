//! Writes an allocated program as physical instructions, expanding what is not yet a single one.

mod barriers;
mod branches;
mod moves;
mod reserved;
mod spills;

use smallvec::SmallVec;
use wavescope_ir::Origin;
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::launch::Usage;
use wavescope_isa::{Inst, Operand, Reg};

use self::branches::Block;
use self::reserved::Reserved;
use crate::allocate::VCC;
use crate::config::Config;
use crate::finish::Noted;
use crate::fit::Fitted;
use crate::lower::Launched;
use crate::mir::{self, File, Fixed, Kind, Mention, Program, Shape};

pub struct Emitted {
    pub blocks: Vec<Vec<Noted>>,
    pub usage: Usage,
    /// How many instructions only move a value or set a constant.
    pub copies: u32,
}

pub fn emit(program: &Program, fitted: &Fitted, launched: &Launched, config: &Config, local_bytes: u32) -> Emitted {
    let (usage, reserved) = reserved::lay_out(program, fitted, launched, config, local_bytes);
    let mut emitter = Emitter {
        program,
        config,
        reserved,
        spare_leads_to: None,
        local_bytes,
        barriers_invalidate: barriers::must_invalidate(program, config),
        usage,
        out: Vec::new(),
        origin: Origin::NONE,
        copies: 0,
    };
    if reserved.needs_scratch_descriptor {
        emitter.set_up_scratch(launched);
    }
    let blocks = program.blocks.iter().map(|block| emitter.block(block)).collect();
    Emitted { blocks: branches::simplify(blocks), usage: emitter.usage, copies: emitter.copies }
}

struct Emitter<'a> {
    program: &'a Program,
    config: &'a Config,
    reserved: Reserved,
    /// The offset into scratch that this block has last put in the spare register.
    spare_leads_to: Option<u32>,
    /// The spill slots in scratch come after this many bytes.
    local_bytes: u32,
    barriers_invalidate: bool,
    usage: Usage,
    out: Vec<Noted>,
    origin: Origin,
    copies: u32,
}

impl Emitter<'_> {
    fn block(&mut self, block: &mir::Block) -> Block {
        self.spare_leads_to = None;
        self.out.reserve(block.insts.len() + 8);
        for &id in &block.insts {
            self.instruction(&self.program.insts[id as usize], None);
        }
        let note = block.branch_origin.unwrap_or(Origin::NONE).0;
        Block { insts: std::mem::take(&mut self.out), branch: block.branch, note }
    }

    fn push(&mut self, inst: Inst) {
        self.out.push(Noted { inst, note: self.origin.0 });
    }

    fn plain(&mut self, opcode: Opcode, results: &[Reg], sources: &[Operand]) {
        self.push(Inst::new(opcode, results, sources));
    }

    fn register(&mut self, file: File, number: u8, dwords: u8) -> Reg {
        self.usage.uses_vcc |= file == File::Scalar && usize::from(number) >= VCC;
        if file == File::Scalar { Reg::sgpr(number.into(), dwords) } else { Reg::vgpr(number.into(), dwords) }
    }

    fn use_spare(&mut self) -> Reg {
        self.spare_leads_to = None;
        self.usage.sgprs = self.usage.sgprs.max(u32::from(self.reserved.spare.index) + 1);
        self.reserved.spare
    }

    fn fixed(&self, fixed: Fixed) -> Reg {
        match fixed {
            Fixed::Exec => Reg::exec(self.config.wave_size),
            Fixed::ExecPair => Reg::exec(64),
            Fixed::ExecLow => Reg::EXEC_LO,
            Fixed::ExecHigh => Reg::EXEC_HI,
            Fixed::M0 => Reg::M0,
            Fixed::Ttmp(number) => Reg::ttmp(number.into(), 1),
            Fixed::ScratchDescriptor => self.reserved.scratch_descriptor,
            Fixed::ScratchOffset => self.reserved.scratch_offset,
            Fixed::SharedVgpr(index) => Reg::vgpr(self.usage.vgprs as u16 + u16::from(index), 1),
            Fixed::WholeWave(index) => Reg::vgpr(self.reserved.first_whole_wave + u16::from(index), 1),
        }
    }

    /// `bundle` has the mentions of the bundle that the instruction is part of.
    fn instruction(&mut self, inst: &mir::Inst, bundle: Option<&[Mention]>) {
        let program = self.program;
        self.origin = inst.origin;
        match &inst.kind {
            Kind::Argument(_) => {}
            Kind::Moves(range) => self.parallel_moves(&program.moves[range.start as usize..range.end as usize]),
            Kind::Barrier(barrier) => self.barrier(*barrier),
            Kind::Bundle(members) => {
                for member in &program.insts[members.start as usize..members.end as usize] {
                    self.instruction(member, Some(&program.mentions[inst.mentions()]));
                }
            }
            kind => {
                let opcode = if let Kind::Machine(opcode) = *kind { opcode } else { s_nop };
                let mut physical = self.physical(opcode, inst, bundle);
                match *kind {
                    Kind::Copy => self.copy(physical.defs[0], physical.srcs[0]),
                    Kind::ConstantData => self.constant_data(physical.defs[0]),
                    Kind::Spill(slot) => self.spill(slot, physical.source_regs().next().expect("it stores a register")),
                    Kind::Reload(slot) => self.reload(slot, physical.defs[0]),
                    Kind::Machine(s_getpc_b64) => self.program_counter(physical.defs[0]),
                    _ => {
                        self.shorten(&mut physical);
                        self.push(physical);
                    }
                }
            }
        }
    }

    fn physical(&mut self, opcode: Opcode, inst: &mir::Inst, bundle: Option<&[Mention]>) -> Inst {
        let mut physical = Inst { opcode, defs: Default::default(), srcs: SmallVec::new(), mods: inst.modifiers };
        for (position, (shape, mentions)) in inst.operands().enumerate() {
            let mentions = &self.program.mentions[mentions];
            let mut register = |mention: &Mention, dwords| {
                let number = bundle.map_or(mention.register, |outer| outer[usize::from(mention.register)].register);
                Operand::Reg(self.register(mention.temp.file(), number, dwords))
            };
            let operand = match shape {
                Shape::Off => Operand::Off,
                Shape::Constant(bits) => Operand::Const(bits),
                Shape::Tuple(dwords) => register(&mentions[0], dwords),
                Shape::Updated(_) => continue,
                Shape::Scattered(_) => {
                    physical.srcs.extend(mentions.iter().map(|mention| register(mention, 1)));
                    continue;
                }
                Shape::Fixed(fixed) => Operand::Reg(self.fixed(fixed)),
            };
            if position < inst.result_count.into() {
                physical.defs.extend(operand.reg())
            } else {
                physical.srcs.push(operand)
            }
        }
        physical
    }

    /// A multiply-add that replaces its addend has a short encoding.
    fn shorten(&self, inst: &mut Inst) {
        let opcode = match inst.opcode {
            v_mad_f32 => v_mac_f32,
            v_fma_f32 => v_fmac_f32,
            v_fma_f16 => v_fmac_f16,
            _ => return,
        };

        let fits = inst.srcs[2] == inst.defs[0].into() && inst.srcs[1].is_vgpr() && inst.mods.is_plain();
        if fits && self.config.has(opcode) {
            inst.opcode = opcode;
        }
    }

    fn program_counter(&mut self, address: Reg) {
        self.plain(s_getpc_b64, &[address], &[]);
        if self.config.abilities.program_counter_lacks_sign {
            self.plain(s_sext_i32_i16, &[address.part(1)], &[address.part(1).into()]);
        }
    }

    /// `finish` adds the distance to the data to the literal.
    fn constant_data(&mut self, address: Reg) {
        let [low, high] = [0, 1].map(|half| address.part(half));
        self.program_counter(address);
        self.plain(s_add_u32, &[low], &[low.into(), Operand::Literal(0)]);
        self.plain(s_addc_u32, &[high], &[high.into(), Operand::Const(0)]);
    }
}
