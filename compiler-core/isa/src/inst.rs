//! A machine instruction with physical registers, in a form that is the same on every generation.
//!
//! `defs` and `srcs` follow [`Opcode::results`] and [`Opcode::sources`]. An absent source is [`Operand::Off`].
//! SCC, EXEC and M0 are not operands where the opcode implies them; see [`Flags`].
//!
//! | Family | `defs` | `srcs` | Modifiers |
//! |---|---|---|---|
//! | Scalar ALU | result | in order | `imm` for SOPK |
//! | Control | | | `imm` |
//! | Vector ALU | result, then any carry or other lane mask; a comparison has only its mask | in order, then any lane mask | `neg` to `sdwa` |
//! | Scalar memory | loaded data | base or descriptor, offset SGPR or `Off`, stored data | `offset`, `cache` |
//! | DS | loaded data | address, data 0, data 1 | `offset`, `offset1`, `gds` |
//! | Buffer | loaded data | descriptor, index and offset VGPRs or `Off`, offset SGPR or constant, stored data | `offset` to `format` |
//! | Image | loaded data | descriptor, sampler or `Off`, stored data or `Off`, then the addresses | `dmask` to `r128`, `cache`, `tfe` |
//! | Flat, global, scratch | loaded data | VGPR address or `Off`, SGPR base or `Off`, stored data | `offset`, `cache` |
//! | Export | | four VGPRs or `Off`; with `compressed`, only the first two | `export_target`, `dmask` to `row` |
//! | Parameter load | result | | `attribute`, `channel`, `wait` |
//!
//! - VCC is an operand like any other; the encoder falls back on the long form for another lane mask.
//!   `v_div_fmas` must have VCC as its fourth source. From gfx10 on, the result of `v_cmpx` must be EXEC.
//! - A [tied](Flags::TIED) opcode (`v_mac`, `v_fmac`, `v_writelane`, `v_interp_p2_f32`, `s_addk`, `s_cmov`) repeats
//!   its result as its last source. `v_swap_b32` has the results `a, b` and the sources `b, a`.
//! - `v_madak`, `v_madmk` and their like compute source 0 times source 1 plus source 2, as they are printed.
//! - `s_cmpk`, `s_setreg` and `s_waitcnt_vscnt` have their register as a source.
//! - `v_interp_p1_f32` reads I, `v_interp_p2_f32` reads J, and `v_interp_mov_f32` a constant: 0 is P10, 1 P20, 2 P0.
//! - An atomic returns the old value if it has a result. In buffers, images and scalar memory the result must start
//!   at the data's first register.
//! - Image addresses may be tuples or single registers. Where they are not consecutive, the encoder uses NSA. Before
//!   gfx10 the words do not say how many there are, so the decoder gives the fewest that the opcode can have.
//! - A VOPD pair is one instruction: see [`Inst::pair`].

use arrayvec::ArrayVec;
use smallvec::SmallVec;

use crate::modifiers::Modifiers;
use crate::opcode::{Flags, Opcode};
use crate::operand::{Operand, Reg};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    pub defs: ArrayVec<Reg, 2>,
    pub srcs: SmallVec<[Operand; 4]>,
    pub mods: Modifiers,
}

impl Inst {
    /// Where the addresses start among the sources of an image instruction.
    pub const FIRST_IMAGE_ADDRESS: usize = 3;

    #[inline]
    pub fn new(opcode: Opcode, defs: &[Reg], srcs: &[Operand]) -> Self {
        Self { opcode, defs: defs.iter().copied().collect(), srcs: srcs.into(), mods: Modifiers::default() }
    }

    /// Something for the decoder to overwrite.
    #[inline]
    pub(crate) fn blank() -> Self {
        Self { opcode: Opcode::s_nop, defs: ArrayVec::new(), srcs: SmallVec::new(), mods: Modifiers::default() }
    }

    /// An instruction that has nothing but an immediate, such as a branch or a wait.
    #[inline]
    pub fn control(opcode: Opcode, imm: u32) -> Self {
        Self::new(opcode, &[], &[]).with(Modifiers { imm, ..Modifiers::default() })
    }

    #[inline]
    pub fn with(self, mods: Modifiers) -> Self {
        Self { mods, ..self }
    }

    /// Two instructions that issue together as VOPD. Both read their sources before either writes.
    pub fn pair(x: &Inst, y: &Inst) -> Self {
        Self {
            opcode: x.opcode,
            defs: x.defs.iter().chain(&y.defs).copied().collect(),
            srcs: x.srcs.iter().chain(&y.srcs).copied().collect(),
            mods: Modifiers { dual: Some(y.opcode), ..Modifiers::default() },
        }
    }

    /// The two instructions of a VOPD pair.
    pub fn halves(&self) -> Option<[Inst; 2]> {
        let second = self.mods.dual?;
        let (x_defs, y_defs) = self.defs.split_at_checked(1)?;
        let (x_srcs, y_srcs) = self.srcs.split_at_checked(self.opcode.sources().len())?;
        Some([Self::new(self.opcode, x_defs, x_srcs), Self::new(second, y_defs, y_srcs)])
    }

    /// A source, or `Off` beyond the last.
    #[inline]
    pub fn src(&self, index: usize) -> Operand {
        self.srcs.get(index).copied().unwrap_or(Operand::Off)
    }

    /// The registers among the sources.
    #[inline]
    pub fn source_regs(&self) -> impl Iterator<Item = Reg> + '_ {
        self.srcs.iter().filter_map(|source| source.reg())
    }

    /// Every register that it reads, but for EXEC as the mask of a vector instruction. SCC is [`Reg::SCC`].
    #[inline]
    pub fn reads(&self, wave_size: u32) -> impl Iterator<Item = Reg> + '_ {
        let implied = |flag, reg| self.opcode.is(flag).then_some(reg);
        // No opcode implies more than one of these.
        let m0 = (self.opcode.is(Flags::READS_M0) || self.mods.gds || self.mods.lds).then_some(Reg::M0);
        let mask = implied(Flags::READS_EXEC, Reg::exec(wave_size)).or(implied(Flags::READS_VCC, Reg::vcc(wave_size)));
        self.source_regs().chain(m0.or(mask).or(implied(Flags::READS_SCC, Reg::SCC)))
    }

    /// Every register that it writes. SCC is [`Reg::SCC`].
    #[inline]
    pub fn writes(&self, wave_size: u32) -> impl Iterator<Item = Reg> + '_ {
        let implied = |flag, reg| self.opcode.is(flag).then_some(reg);
        let wide = implied(Flags::WRITES_EXEC, Reg::exec(wave_size)).or(implied(Flags::WRITES_M0, Reg::M0));
        self.defs.iter().copied().chain(wide).chain(implied(Flags::WRITES_SCC, Reg::SCC))
    }

    /// The word at which a decoded branch lands, given the offset of the word that follows it.
    #[inline]
    pub fn branch_target(&self, next_word: usize) -> Option<usize> {
        if self.opcode.is(Flags::BRANCH) { next_word.checked_add_signed((self.mods.imm as i16).into()) } else { None }
    }
}
