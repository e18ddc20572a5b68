//! The fields of the image encodings, and how many registers their data and addresses take.

use arrayvec::ArrayVec;

use super::Slot::Src;
use super::memory::{CacheBits, cache_policy, data_file, gfx12_vector_cache_policy, has_agpr_data, shared_data};
use super::{Codec, Field, Place, bit};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::{Dim, Modifiers};
use crate::opcode::{Flags, Opcode, Type};
use crate::operand::Reg;
use crate::target::{Features, Generation, Target};

/// The dwords that an image instruction loads or stores. A compare-and-swap returns half of them.
pub fn data_dwords(opcode: Opcode, mods: &Modifiers, target: &Target) -> u8 {
    if opcode.is(Flags::RAY) {
        return opcode.results()[0].dwords(64);
    }
    let is_always_four =
        opcode.is(Flags::GATHER) || opcode.is(Flags::MSAA_LOAD) && target.generation >= Generation::Gfx11;
    let components = if is_always_four { 4 } else { mods.dmask.count_ones().max(1) as u8 };
    let per_dword = if mods.d16 && !target.has(Features::UNPACKED_D16) { 2 } else { 1 };
    components.div_ceil(per_dword) + u8::from(mods.tfe)
}

/// The dwords of an image instruction's address, from gfx10 on.
pub fn address_dwords(opcode: Opcode, mods: &Modifiers) -> u8 {
    if opcode.is(Flags::RAY) {
        return ray_groups(opcode, mods).iter().sum();
    }
    let per_dword = |packed: bool| if packed { 2 } else { 1 };
    let axes = if opcode.is(Flags::GRADIENTS) { mods.dim.gradient_axes() } else { 0 };
    let coordinates = if opcode.is(Flags::NO_COORDINATES) { 0 } else { mods.dim.coordinates() };
    let lod = u8::from(opcode.is(Flags::LOD | Flags::LOD_CLAMP));
    leading_dwords(opcode)
        + 2 * axes.div_ceil(per_dword(opcode.is(Flags::G16)))
        + (coordinates + lod).div_ceil(per_dword(mods.a16))
}

fn leading_dwords(opcode: Opcode) -> u8 {
    [Flags::TEXEL_OFFSET, Flags::BIAS, Flags::COMPARE].into_iter().map(|flag| u8::from(opcode.is(flag))).sum()
}

/// The node, the extent, the origin, the direction, and its inverse or the node's offset.
fn ray_groups(opcode: Opcode, mods: &Modifiers) -> &'static [u8] {
    let groups: &[u8] = match opcode {
        Opcode::image_bvh_intersect_ray => &[1, 1, 3, 3, 3],
        Opcode::image_bvh64_intersect_ray => &[2, 1, 3, 3, 3],
        Opcode::image_bvh_dual_intersect_ray => &[2, 2, 3, 3, 2],
        _ => &[2, 2, 3, 3, 1],
    };
    if mods.a16 { &groups[..4] } else { groups }
}

fn address_registers(inst: &Inst) -> impl Iterator<Item = usize> + '_ {
    // Anything but a register becomes a scalar one, which no address field takes.
    let addresses = inst.srcs.iter().skip(Inst::FIRST_IMAGE_ADDRESS);
    addresses.flat_map(|address| address.reg().unwrap_or(Reg::M0).indices())
}

/// Some dwords of the address as one tuple, if they are consecutive registers.
pub(super) fn consecutive_addresses(inst: &Inst, first: u8, dwords: u8) -> Option<Reg> {
    let start = address_registers(inst).nth(first.into())?;
    let registers = address_registers(inst).skip(first.into()).take(dwords.into());
    registers.eq(start..start + usize::from(dwords)).then_some(Reg::new(start as u16, dwords))
}

pub(super) fn uses_vsample(opcode: Opcode, machine: Machine) -> bool {
    machine.generation == Generation::Gfx12 && (opcode.sources()[1] != Type::None || opcode.is(Flags::MSAA_LOAD))
}

pub(super) fn mimg(c: &mut impl Codec) {
    let (returns, sampler) = match c.generation() {
        Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => (gcn_modifiers(c), 53),
        Generation::Gfx10 | Generation::Gfx10_3 => (gfx10_modifiers(c), 53),
        Generation::Gfx11 | Generation::Gfx11_5 => (gfx11_modifiers(c), 58),
        Generation::Gfx12 => return gfx12(c, false),
    };
    let data = data_file(c, 16)(Field(40, 8));
    operands(c, Place::Scalar(Field(48, 5), 2), Place::Scalar(Field(sampler, 5), 2), data, returns);
    if c.generation() >= Generation::Gfx10 {
        return rdna_addresses(c);
    }
    let opcode = c.inst().opcode;
    let fewest = leading_dwords(opcode) + if opcode.is(Flags::GRADIENTS) { 2 } else { 1 };
    c.words(2);
    c.require("image addresses must be consecutive VGPRs", |inst| {
        consecutive_addresses(inst, 0, address_registers(inst).count() as u8).is_some()
    });
    c.address(0, fewest, Field(32, 8));
}

fn operands(c: &mut impl Codec, descriptor: Place, sampler: Place, data: Place, returns: bool) {
    c.operand(Src(0), descriptor);
    if c.has(Src(1)) {
        c.operand(Src(1), sampler);
    }
    let inst = c.inst();
    let dwords = data_dwords(inst.opcode, &inst.mods, c.machine().target);
    let generation = c.generation();
    c.require("the opcode does not take this dmask", has_legal_dmask);
    c.require("the opcode does not take one of its modifiers", |inst| has_legal_modifiers(inst, generation));
    shared_data(c, Src(2), dwords, data, returns);
}

fn has_legal_dmask(&Inst { opcode, ref mods, .. }: &Inst) -> bool {
    match mods.dmask {
        dmask if opcode.is(Flags::GATHER | Flags::MSAA_LOAD) => dmask.count_ones() == 1,
        dmask if opcode.is(Flags::COMPARE_SWAP) => matches!(dmask, 3 | 15),
        dmask => !opcode.is_atomic() || matches!(dmask, 1 | 3),
    }
}

fn has_legal_modifiers(&Inst { opcode, ref mods, .. }: &Inst, generation: Generation) -> bool {
    let is_multisampled = matches!(mods.dim, Dim::D2Msaa | Dim::D2MsaaArray);
    if opcode.is(Flags::RAY) {
        let takes_a16 = matches!(opcode, Opcode::image_bvh_intersect_ray | Opcode::image_bvh64_intersect_ray);
        return *mods == Modifiers { a16: mods.a16 && takes_a16, long: mods.long, ..Modifiers::default() };
    }
    let takes_dim = match opcode.sources()[1] {
        _ if opcode.is(Flags::MSAA_LOAD) => is_multisampled,
        Type::None => !is_multisampled || !opcode.is(Flags::LOD) || opcode.is(Flags::NO_COORDINATES),
        _ => !is_multisampled,
    };
    (takes_dim || generation < Generation::Gfx10)
        && !(mods.d16 && opcode.is(Flags::NO_D16))
        && !(mods.tfe && (opcode.is(Flags::STORE) || mods.d16 && opcode.is(Flags::GATHER)))
}

/// The fields that have one legal value in a ray intersection. `unorm` has no place in gfx12's VIMAGE.
fn shape(c: &mut impl Codec, dmask: Field, dim: Field, unorm: Option<u32>, r128: u32) {
    if c.inst().opcode.is(Flags::RAY) {
        for field in [dmask, bit(r128)].into_iter().chain(unorm.map(bit)) {
            c.constant(field, field.mask());
        }
        return;
    }
    c.modifier(dmask, |m| &mut m.dmask);
    c.modifier(dim, |m| &mut m.dim);
    c.modifier(bit(r128), |m| &mut m.r128);
    match unorm {
        Some(position) => c.modifier(bit(position), |m| &mut m.unorm),
        // Without a sampler, coordinates are never normalised.
        None => c.implies(|_| {}, |m| m.unorm = false),
    }
}

fn gcn_modifiers(c: &mut impl Codec) -> bool {
    let generation = c.generation();
    c.modifier(Field(8, 4), |m| &mut m.dmask);
    c.modifier(bit(12), |m| &mut m.unorm);
    let has_layers = c.flag(14, |inst| inst.mods.dim.has_layers());
    c.implies(|m| m.dim = if has_layers { Dim::D1Array } else { Dim::D1 }, |m| m.dim = Dim::default());
    c.modifier(bit(15), |m| if generation == Generation::Gfx9 { &mut m.a16 } else { &mut m.r128 });
    if !has_agpr_data(c) {
        c.modifier(bit(16), |m| &mut m.tfe);
    }
    c.modifier(bit(17), |m| &mut m.lwe);
    if generation > Generation::Gfx7 {
        c.modifier(bit(63), |m| &mut m.d16);
    }
    cache_policy(c, CacheBits::gcn(13, 25, 7))
}

fn gfx10_modifiers(c: &mut impl Codec) -> bool {
    shape(c, Field(8, 4), Field(3, 3), Some(12), 15);
    c.modifier(bit(16), |m| &mut m.tfe);
    c.modifier(bit(17), |m| &mut m.lwe);
    c.modifier(bit(62), |m| &mut m.a16);
    c.modifier(bit(63), |m| &mut m.d16);
    cache_policy(c, CacheBits::rdna(13, 25, 7))
}

fn gfx11_modifiers(c: &mut impl Codec) -> bool {
    shape(c, Field(8, 4), Field(2, 3), Some(7), 15);
    c.modifier(bit(16), |m| &mut m.a16);
    c.modifier(bit(17), |m| &mut m.d16);
    c.modifier(bit(53), |m| &mut m.tfe);
    c.modifier(bit(54), |m| &mut m.lwe);
    cache_policy(c, CacheBits::rdna(14, 12, 13))
}

/// One tuple, or with NSA a list whose entries after the first fill further words.
fn rdna_addresses(c: &mut impl Codec) {
    let (inst, generation) = (c.inst(), c.generation());
    let dwords = address_dwords(inst.opcode, &inst.mods);
    let extra_words_field = if generation < Generation::Gfx11 { Field(1, 2) } else { bit(0) };
    let groups = c.machine().separate_address_groups(inst.opcode, &inst.mods);
    let needed = (groups.len() as u32 - 1).div_ceil(4);
    let is_scattered = |inst: &Inst| inst.mods.long || consecutive_addresses(inst, 0, dwords).is_none();
    let extra_words = c.choose(extra_words_field, |inst| if is_scattered(inst) { needed } else { 0 });
    c.constant(extra_words_field, extra_words);
    c.words(2 + extra_words as usize);
    c.implies(|m| m.long = extra_words > 0, |m| m.long = false);
    if extra_words == 0 {
        return addresses(c, &[dwords], [32]);
    }
    c.require("gfx10.1 has at most five separate addresses", |_| generation != Generation::Gfx10 || groups.len() <= 5);
    addresses(c, &groups, [32].into_iter().chain((64..).step_by(8)));
}

impl Machine {
    /// The widths of the separate parts of an address, from gfx10 on: single registers while there are fields for
    /// them, and then all the rest.
    pub fn separate_address_groups(self, opcode: Opcode, mods: &Modifiers) -> ArrayVec<u8, 13> {
        let fields = match self.generation {
            Generation::Gfx10 | Generation::Gfx10_3 => 13,
            _ if opcode.is(Flags::RAY) => return ray_groups(opcode, mods).iter().copied().collect(),
            _ => 5 - u8::from(uses_vsample(opcode, self)),
        };
        let dwords = address_dwords(opcode, mods);
        let singles = dwords.min(fields) - 1;
        std::iter::repeat_n(1, singles.into()).chain([dwords - singles]).collect()
    }
}

fn addresses(c: &mut impl Codec, groups: &[u8], positions: impl IntoIterator<Item = u32>) {
    let total: u8 = groups.iter().sum();
    c.require("the address has the wrong number of dwords", |inst| address_registers(inst).count() == total.into());
    let mut first = 0;
    for (&dwords, position) in groups.iter().zip(positions) {
        c.address(first, dwords, Field(position, 8));
        first += dwords;
    }
}

/// VIMAGE, and VSAMPLE with its sampler.
pub(super) fn gfx12(c: &mut impl Codec, is_vsample: bool) {
    c.words(3);
    shape(c, Field(22, 4), Field(0, 3), is_vsample.then_some(13), 4);
    c.modifier(bit(5), |m| &mut m.d16);
    c.modifier(bit(6), |m| &mut m.a16);
    c.modifier(bit(if is_vsample { 3 } else { 55 }), |m| &mut m.tfe);
    if is_vsample {
        c.modifier(bit(40), |m| &mut m.lwe);
    }
    let returns = gfx12_vector_cache_policy(c);
    operands(c, Place::Scalar(Field(41, 7), 0), Place::Scalar(Field(55, 7), 0), Place::Vgpr(Field(32, 8)), returns);
    let groups = c.machine().separate_address_groups(c.inst().opcode, &c.inst().mods);
    addresses(c, &groups, [64, 72, 80, 88, 56]);
}
