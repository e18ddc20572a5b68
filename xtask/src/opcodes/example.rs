//! Lines of assembly that LLVM accepts if a target has an opcode, or one of its forms and modifiers.

use wavescope_isa::{
    Dialect, Dim, Dpp, Family, Flags, Format, Generation, Inst, Machine, Modifiers, Omod, Opcode, Operand, Reg, Takes,
    Type, address_dwords, data_dwords,
};

/// Guesses at a legal instruction, of which one is enough.
pub fn plain(opcode: Opcode, machine: Machine) -> Vec<String> {
    let inst = example(opcode, machine);
    let with_source = |source: Reg| {
        let mut inst = inst.clone();
        inst.srcs.iter_mut().take(1).for_each(|first| *first = source.into());
        inst
    };
    let others = match opcode.family() {
        Family::Salu => vec![with_source(Reg::M0), with_source(Reg::NULL)],
        _ if opcode.is_atomic() && opcode.family() != Family::Ds => {
            vec![Inst { defs: Default::default(), ..inst.clone() }]
        }
        _ => Vec::new(),
    };
    [inst].iter().chain(&others).map(|inst| spell(inst, "", machine)).collect()
}

/// The example in each form and with each modifier.
pub fn variants(opcode: Opcode, format: Format, machine: Machine) -> Vec<(Takes, String)> {
    if opcode.family() != Family::Valu {
        return Vec::new();
    }
    let inst = example(opcode, machine);
    let is_short = matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vintrp);
    let variant = |suffix, mods| spell(&inst.clone().with(mods), suffix, machine);
    let long = |mods| variant(if is_short { "_e64" } else { "" }, Modifiers { long: true, ..mods });
    let dpp = |control| {
        variant(if is_short { "_dpp" } else { "_e64_dpp" }, Modifiers { dpp: Some(Dpp::new(control)), ..inst.mods })
    };
    let mut variants = vec![
        (Takes::CLAMP, long(Modifiers { clamp: true, ..inst.mods })),
        (Takes::OMOD, long(Modifiers { omod: Omod::Mul2, ..inst.mods })),
        (Takes::DPP, dpp(0)),
        (Takes::DPP, dpp(Dpp::ROW_SHARE)),
    ];
    for (index, takes) in [Takes::SIGN0, Takes::SIGN1, Takes::SIGN2].into_iter().enumerate() {
        if inst.src(index).reg().is_some() {
            variants.push((takes, long(Modifiers { neg: 1 << index, ..inst.mods })));
        }
    }
    let selecting = [1, 4, 8].map(|opsel| long(Modifiers { opsel, ..inst.mods }));

    let selects =
        |text: &String| text.contains(".h") || text.split_once("op_sel:").is_some_and(|(_, list)| list.contains('1'));
    variants.extend(selecting.into_iter().filter(selects).map(|text| (Takes::OPSEL, text)));
    // A modifier that the text cannot show proves nothing.
    let unmodified = long(inst.mods);
    variants.retain(|(_, text)| *text != unmodified);
    if is_short {
        variants.push((Takes::LONG, unmodified));
        variants.push((Takes::SDWA, format!("{} src0_sel:WORD_1", variant("_sdwa", inst.mods))));
    }
    variants
}

/// Our text for an instruction, with another suffix on its mnemonic.
fn spell(inst: &Inst, suffix: &str, machine: Machine) -> String {
    let text = machine.print(inst).to_string();
    let operands = text.split_once(' ').map_or("", |(_, operands)| operands);
    format!("{}{suffix} {operands}", inst.opcode.name_in(Dialect::of(machine.target)))
}

fn example(opcode: Opcode, machine: Machine) -> Inst {
    let mods = modifiers(opcode);
    let defs: Vec<Reg> = opcode.results().iter().map(|&ty| result(opcode, ty, &mods, machine)).collect();
    let mut inst = Inst::new(opcode, &defs, &[]).with(mods);
    inst.srcs.extend((0..opcode.sources().len()).map(|index| source(opcode, index, &mods, machine)));
    if opcode.family() == Family::Image {
        inst.srcs.pop();
        inst.srcs.extend(image_addresses(opcode, &mods, machine).into_iter().map(Operand::Reg));
    }
    inst
}

fn modifiers(opcode: Opcode) -> Modifiers {
    let mods = Modifiers::default();
    match opcode.family() {
        Family::Image if opcode.is(Flags::MSAA_LOAD) => Modifiers { dmask: 1, dim: Dim::D2Msaa, ..mods },
        Family::Image => Modifiers { dmask: if opcode.is(Flags::COMPARE_SWAP) { 3 } else { 1 }, ..mods },
        Family::Ds => Modifiers { gds: opcode.is(Flags::GDS_ONLY), ..mods },
        Family::Valu if opcode.sources().first() != Some(&Type::Mix) => Modifiers { opsel_hi: 0b111, ..mods },
        _ => Modifiers { format: 1, ..mods },
    }
}

fn result(opcode: Opcode, ty: Type, mods: &Modifiers, machine: Machine) -> Reg {
    let dwords = dwords(opcode, ty, false, mods, machine);
    match ty {
        _ if opcode.family() == Family::Buffer => Reg::vgpr(0, machine.buffer_data_dwords(opcode)),
        Type::Mask => machine.vcc(),
        _ if ty == Type::Scalar || matches!(opcode.family(), Family::Salu | Family::Smem) => Reg::sgpr(0, dwords),
        _ if ty == Type::Agpr || opcode.is(Flags::MFMA) => Reg::agpr(0, dwords),
        _ => Reg::vgpr(0, dwords),
    }
}

fn source(opcode: Opcode, index: usize, mods: &Modifiers, machine: Machine) -> Operand {
    let (ty, is_last) = (opcode.sources()[index], index + 1 == opcode.sources().len());
    let (first, dwords) = (32 + 16 * index as u16, dwords(opcode, ty, index < 2, mods, machine));
    let (sgprs, vgprs) = (Reg::sgpr(first, dwords).into(), Reg::vgpr(first, dwords).into());
    match (opcode.family(), index, ty) {
        (.., Type::None) | (Family::Buffer, 1, _) | (Family::Scratch, 0, _) | (Family::Smem, 1, _) => Operand::Off,
        _ if is_last && opcode.is(Flags::LITERAL_LAST) || index == 1 && opcode.is(Flags::LITERAL_MIDDLE) => {
            Operand::Const(0x1234)
        }
        _ if opcode == Opcode::v_interp_mov_f32 => Operand::Const(0),
        (Family::Buffer, 3, _) => Reg::vgpr(0, machine.buffer_data_dwords(opcode)).into(),
        (.., Type::Mask) => machine.vcc().into(),
        (.., Type::Agpr) => Reg::agpr(first, 1).into(),
        (_, 1.., Type::Scalar) => Operand::Const(1),
        (_, 2, _) if opcode.is(Flags::MFMA) && !opcode.is(Flags::SPARSE) => Reg::agpr(0, dwords).into(),
        (.., Type::Scalar)
        | (Family::Salu | Family::Smem, ..)
        | (Family::Buffer, 0 | 2, _)
        | (Family::Image, 0 | 1, _) => sgprs,
        (_, 0, Type::F16 | Type::F32) if opcode.results() == [Type::Scalar] => sgprs,
        (Family::Global | Family::Scratch, 1, _) => sgprs,
        _ => vgprs,
    }
}

fn dwords(opcode: Opcode, ty: Type, is_factor: bool, mods: &Modifiers, machine: Machine) -> u8 {
    match (opcode.family(), ty) {
        (Family::Image, Type::Any) => data_dwords(opcode, mods, machine.target),
        (Family::Flat, Type::Any) => 2,
        (_, Type::Any) => 1,
        _ if opcode.is(Flags::WMMA) && opcode.family() == Family::Valu => machine.matrix_dwords(opcode, ty, is_factor),
        _ => ty.dwords(machine.wave_size),
    }
}

fn image_addresses(opcode: Opcode, mods: &Modifiers, machine: Machine) -> Vec<Reg> {
    let groups = match machine.target.generation {
        Generation::Gfx12 => machine.separate_address_groups(opcode, mods).to_vec(),
        _ => vec![address_dwords(opcode, mods)],
    };
    groups.into_iter().zip((96..).step_by(4)).map(|(dwords, first)| Reg::vgpr(first, dwords)).collect()
}
