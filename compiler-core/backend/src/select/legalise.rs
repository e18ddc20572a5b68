//! Emits ALU instructions from sources in any place, copying those that the encoding cannot take.

use arrayvec::ArrayVec;
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Family, Features, Flags, Format, Modifiers, Type, is_inline_constant, literal_word};

use super::Selector;
use crate::mir::{Constraint, File, Operand, Order, Temp};

pub type Sources = ArrayVec<Operand, 3>;

/// A vector instruction on its way to a form that can be encoded.
struct Vector {
    opcode: Opcode,
    sources: Sources,
    mods: Modifiers,
    constraint: Constraint,
}

impl Selector<'_> {
    /// Emits an instruction of either ALU into new registers.
    pub(super) fn compute(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        let ty = opcode.results()[0];
        let is_vector = opcode.family() == Family::Valu && !matches!(ty, Type::Mask | Type::Scalar);
        let result = self.fresh(if is_vector { File::Vector } else { File::Scalar }, self.dwords(ty).into());
        self.compute_into(opcode, result, sources, Modifiers::default());
        result
    }

    /// Returns the carry, if the instruction has one.
    pub(super) fn compute_into(
        &mut self,
        opcode: Opcode,
        result: Operand,
        sources: &[Operand],
        modifiers: Modifiers,
    ) -> Operand {
        if opcode.family() == Family::Valu {
            return self.emit_vector(self.config.nearest(opcode), result, sources.iter().copied().collect(), modifiers);
        }
        let mut sources: Sources = sources.iter().copied().collect();
        if opcode.is(Flags::TIED) {
            let last = sources.len() - 1;
            self.copy(result, std::mem::replace(&mut sources[last], result));
        }
        let sources = self.scalar_sources(opcode, &sources);
        self.emit(opcode, &[result], &sources);
        Operand::Off
    }

    /// Emits a vector instruction that leaves a part of its result as it was.
    pub(super) fn update_vector(&mut self, opcode: Opcode, result: Temp, mut sources: Sources, modifiers: Modifiers) {
        self.respect_constant_bus(opcode, &mut sources);
        for (source, &ty) in sources.iter_mut().zip(opcode.sources()) {
            if is_mixed(opcode) && self.is_literal(*source, ty) {
                *source = self.in_file(*source, File::Scalar);
            }
        }
        let kept = Operand::Updated(self.program.list(&[result]));
        let sources: ArrayVec<Operand, 4> = sources.into_iter().chain([kept]).collect();
        self.emit(opcode, &[Operand::Temp(result)], &sources).modifiers = modifiers;
    }

    fn dwords(&self, ty: Type) -> u8 {
        ty.dwords(self.config.wave_size)
    }

    fn is_literal(&self, operand: Operand, ty: Type) -> bool {
        matches!(operand, Operand::Constant(bits) if !is_inline_constant(bits, ty, self.config.target))
    }

    /// The word of a literal. Those of 64-bit integers are avoided: generations differ in how they extend them.
    fn word_of(operand: Operand, ty: Type) -> Option<u32> {
        let Operand::Constant(bits) = operand else { return None };
        literal_word(bits, ty).filter(|_| !matches!(ty, Type::B64 | Type::I64))
    }

    /// A scalar instruction has room for one literal.
    pub(super) fn scalar_sources(&mut self, opcode: Opcode, sources: &[Operand]) -> Sources {
        let mut literal = None;
        let mut legal = Sources::new();
        for (&source, &ty) in sources.iter().zip(opcode.sources()) {
            let fits = !self.is_literal(source, ty)
                || Self::word_of(source, ty).is_some_and(|word| *literal.get_or_insert(word) == word);
            let stays = fits && !self.is_in(source, File::Vector);
            legal.push(if stays { source } else { self.move_to(source, self.dwords(ty), File::Scalar) });
        }
        legal
    }

    fn emit_vector(&mut self, opcode: Opcode, result: Operand, sources: Sources, mods: Modifiers) -> Operand {
        let mut inst = Vector { opcode, sources, mods, constraint: Constraint::None };
        self.suit_sdwa_or_dpp(&mut inst);
        self.respect_constant_bus(opcode, &mut inst.sources);
        self.put_vgpr_second(&mut inst);
        inst.constraint = self.constraint_of(&inst);
        self.place_literal(&mut inst);
        let Vector { opcode, sources, mods, constraint } = inst;
        if opcode.is_wide_shift()
            && self.config.target.has(Features::SHIFT64_HIGH_REGISTER_BUG)
            && self.is_in(sources[0], File::Vector)
        {
            self.shift_by_own_low_half(opcode, result, &sources);
            return Operand::Off;
        }
        let carry = if opcode.results().len() > 1 { self.fresh_mask() } else { Operand::Off };
        let inst = self.emit(opcode, &[result, carry][..opcode.results().len()], &sources);
        (inst.modifiers, inst.constraint) = (mods, constraint);
        carry
    }

    fn suit_sdwa_or_dpp(&mut self, Vector { opcode, sources, mods, .. }: &mut Vector) {
        if mods.dpp.is_some() {
            sources.iter_mut().for_each(|source| *source = self.in_vgpr(*source));
        } else if mods.sdwa.is_some() {
            for (source, &ty) in sources.iter_mut().zip(opcode.sources()) {
                if self.is_literal(*source, ty) || !self.config.abilities.flexible_sdwa {
                    *source = self.in_vgpr(*source);
                }
            }
        }
    }

    /// The short encodings take anything as source 0, but only a VGPR as source 1.
    fn put_vgpr_second(&self, Vector { opcode, sources, mods, .. }: &mut Vector) {
        let is_swapped = mods.sdwa.is_none()
            && sources.len() > 1
            && self.is_in(sources[0], File::Vector)
            && !self.is_in(sources[1], File::Vector);
        if let Some(twin) = opcode.commuted().filter(|&twin| is_swapped && self.config.has(twin)) {
            let swap_bits = |bits: u8| bits & !0b11 | (bits & 1) << 1 | bits >> 1 & 1;
            for bits in [&mut mods.neg, &mut mods.abs, &mut mods.neg_hi, &mut mods.opsel, &mut mods.opsel_hi] {
                *bits = swap_bits(*bits);
            }
            *opcode = twin;
            sources.swap(0, 1);
        }
    }

    fn constraint_of(&self, inst: &Vector) -> Constraint {
        match inst.opcode {
            v_mad_f32 | v_fma_f32 | v_fma_f16 if self.is_in(inst.sources[2], File::Vector) => Constraint::Accumulates,
            opcode if !opcode.results().contains(&Type::Mask) => Constraint::None,
            _ if inst.mods.sdwa.is_some() && !self.config.abilities.flexible_sdwa => Constraint::NeedsVcc,
            _ => Constraint::PrefersVcc,
        }
    }

    /// Finds an encoding that holds the literal, or else moves it to an SGPR.
    fn place_literal(&mut self, Vector { opcode, sources, mods, constraint }: &mut Vector) {
        let types = opcode.sources();
        let Some(index) = (0..sources.len()).find(|&index| self.is_literal(sources[index], types[index])) else {
            return;
        };
        if let Some(special) = self.with_literal_field(*opcode, sources, index).filter(|_| mods.is_plain()) {
            (*opcode, *sources) = special;
            *constraint = Constraint::None;
            return;
        } else if self.config.abilities.long_literals && !is_mixed(*opcode) {
            return;
        }
        let is_short = matches!(opcode.format_on(self.config.target), Some(Format::Vop1 | Format::Vop2 | Format::Vopc))
            && mods.is_plain()
            && sources[1..].iter().all(|&source| self.is_in(source, File::Vector));
        if !is_short {
            let literal = sources[index];
            let register = self.move_to(literal, self.dwords(types[index]), File::Scalar);
            sources.iter_mut().filter(|source| **source == literal).for_each(|source| *source = register);
        } else if opcode.results().contains(&Type::Mask) {
            *constraint = Constraint::NeedsVcc;
        }
    }

    /// The count must not be in the last VGPR of a block of eight, and a pair never starts there.
    fn shift_by_own_low_half(&mut self, opcode: Opcode, result: Operand, sources: &[Operand]) {
        let count = self.dword(result, 0);
        self.bundle(Order::Free, |this| {
            this.emit(v_mov_b32, &[count], &sources[..1]);
            this.emit(opcode, &[result], &[count, sources[1]]);
        });
    }

    /// The multiply-add that has a field for the literal at `index`, if the other sources suit it.
    fn with_literal_field(&self, opcode: Opcode, sources: &Sources, index: usize) -> Option<(Opcode, Sources)> {
        let (adds, multiplies) = match opcode {
            v_mad_f32 => (v_madak_f32, v_madmk_f32),
            v_fma_f32 => (v_fmaak_f32, v_fmamk_f32),
            _ => return None,
        };
        let (opcode, order, vgpr) = match index {
            0 => (multiplies, [1, 0, 2], 2),
            1 => (multiplies, [0, 1, 2], 2),
            _ => (adds, [0, 1, 2], 1),
        };
        let sources = Sources::from(order.map(|index| sources[index]));
        let fits = self.is_in(sources[vgpr], File::Vector) && !self.is_literal(sources[0], Type::F32);
        (fits && self.config.has(opcode)).then_some((opcode, sources))
    }

    /// Leaves no more SGPRs and literals among the sources than the instruction may read.
    fn respect_constant_bus(&mut self, opcode: Opcode, sources: &mut Sources) {
        let types = opcode.sources();
        let limit = self.config.machine().constant_bus_limit(opcode);
        let mut on_bus = Sources::new();
        let mut wanting = ArrayVec::<usize, 3>::new();
        for (index, &ty) in types.iter().enumerate() {
            let (source, dwords) = (sources[index], self.dwords(ty));
            let is_literal = self.is_literal(source, ty);
            match ty {
                Type::Vgpr => sources[index] = self.in_vgpr(source),
                Type::Mask | Type::Scalar => {
                    if is_literal
                        || self.is_in(source, File::Vector)
                        || (ty == Type::Mask && !self.is_in(source, File::Scalar))
                    {
                        sources[index] = self.move_to(source, dwords, File::Scalar);
                    }
                    on_bus.push(sources[index]);
                }
                _ if is_literal || self.is_in(source, File::Scalar) => wanting.push(index),
                _ => {}
            }
        }
        let mut literal = None;
        for index in wanting {
            let (source, ty) = (sources[index], types[index]);
            if on_bus.contains(&source) && !matches!(source, Operand::Constant(_)) {
                continue;
            }
            let word = Self::word_of(source, ty);
            if word.is_some() && word == literal && self.dwords(ty) == 1 && types[0] == ty {
                continue;
            } else if on_bus.len() >= limit {
                sources[index] = self.move_to(source, self.dwords(ty), File::Vector);
                continue;
            } else if word.is_some() && literal.is_none() {
                literal = word;
            } else if matches!(source, Operand::Constant(_)) {
                sources[index] = self.move_to(source, self.dwords(ty), File::Scalar);
            }
            on_bus.push(sources[index]);
        }
    }
}

/// LLVM's assembler takes no 32-bit literal for these.
fn is_mixed(opcode: Opcode) -> bool {
    matches!(opcode, v_fma_mix_f32 | v_fma_mixlo_f16 | v_fma_mixhi_f16)
}
