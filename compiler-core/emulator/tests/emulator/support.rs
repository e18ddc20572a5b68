//! Builds and runs the programs of the tests.

use wavescope_core::{File, Request};
use wavescope_emulator::{Error, Fault, Options, Resource, Resources, dispatch};
use wavescope_isa::launch::{Binding, DescriptorKind, HardwareStage, Layout, Usage, UserData};
use wavescope_isa::program::Program;
use wavescope_isa::{Counter, Inst, Machine, Modifiers, Opcode, Reg, Target, Waits};

/// Runs one wave64 of assembly, whose instructions are separated by semicolons, and gives `v1` of each lane.
///
/// It starts with the lane's number in `v0`, four times that in `v7`, zero in `s3` and a buffer's descriptor in
/// `s[4:7]`. It has 512 bytes of LDS, 16 VGPRs and 16 bytes of scratch.
pub fn run_assembly(target: &str, text: &str) -> Result<Vec<u32>, Error> {
    let machine = Machine::new(Target::find(target).unwrap(), 64);
    run_words(machine, &assemble(machine, text))
}

pub fn assemble(machine: Machine, text: &str) -> Vec<u32> {
    machine.parse(&text.replace(';', "\n")).unwrap_or_else(|error| panic!("{error} in {text}")).words
}

/// Like [`run_assembly`].
pub fn run_words(machine: Machine, body: &[u32]) -> Result<Vec<u32>, Error> {
    let (descriptor, zero, address) = (Reg::sgpr(4, 4), Reg::sgpr(3, 1), Reg::vgpr(7, 1));
    let mut prologue = vec![
        Inst::new(Opcode::s_getpc_b64, &[Reg::sgpr(2, 2)], &[]),
        Inst::new(Opcode::s_mov_b32, &[Reg::sgpr(1, 1)], &[zero.into()]),
        Inst::new(Opcode::s_load_dwordx4, &[descriptor], &[Reg::sgpr(0, 2).into(), wavescope_isa::Operand::Off]),
        Inst::new(Opcode::s_mov_b32, &[zero], &[0.into()]),
        Inst::new(Opcode::v_lshlrev_b32, &[address], &[2.into(), Reg::vgpr(0, 1).into()]),
    ];
    prologue.extend(Waits::drain(&[Counter::Scalar], machine.target).instructions(machine.target));
    prologue.push(Inst::control(Opcode::s_nop, 4));
    let store = [descriptor.into(), address.into(), zero.into(), Reg::vgpr(1, 1).into()];
    let store =
        Inst::new(Opcode::buffer_store_dword, &[], &store).with(Modifiers { offen: true, ..Modifiers::default() });
    let mut words = Vec::new();
    prologue.iter().for_each(|inst| machine.encode(inst, &mut words).unwrap());
    words.extend(body);
    [store, Inst::control(Opcode::s_endpgm, 0)].iter().for_each(|inst| machine.encode(inst, &mut words).unwrap());
    run_on(&compute_program(machine, words), &[0; 64])
}

fn compute_program(Machine { target, wave_size, .. }: Machine, mut words: Vec<u32>) -> Program {
    let code_words = words.len();
    words.resize(code_words + 64, 0);
    let binding = Binding { set: 0, binding: 0, kind: DescriptorKind::StorageBuffer, count: 1, byte_offset: 0 };
    let layout = Layout { user_data: vec![UserData::DescriptorSet(0)], bindings: vec![binding], ..Layout::default() };
    let usage = Usage {
        vgprs: 16,
        sgprs: 24,
        uses_vcc: true,
        lds_bytes: 512,
        scratch_bytes: 16,
        user_sgprs: 1,
        float_mode: 0xc0,
        workgroup_size: [64, 1, 1],
        ..Usage::default()
    };
    let stage = HardwareStage::Cs;
    Program { target, stage, wave_size, words, code_words, registers: Vec::new(), layout }.with_registers(&usage)
}

/// Runs one workgroup with these words in the buffer at binding 0, and gives that buffer.
pub fn run_on(program: &Program, input: &[u32]) -> Result<Vec<u32>, Error> {
    let mut resources = Resources::default();
    resources.bind(0, 0, Resource::Buffer(to_bytes(input)));
    dispatch(program, &mut resources, [1; 3], &Options { budget: 100_000, ..Options::default() })?;
    Ok(resources.bytes(0, 0).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[track_caller]
pub fn assert_stops(outcome: Result<impl std::fmt::Debug, Error>, fault: Fault, part_of_message: &str) {
    let error = outcome.expect_err(part_of_message);
    assert!(error.fault == fault && error.to_string().contains(part_of_message), "{:?}: {error}", error.fault);
}

/// The extension of `name` gives the stage.
pub fn compile(name: &str, target: &str, source: &str) -> Program {
    let options = wavescope_core::Options { target: Some(target.into()), wave_size: Some(64), ..Default::default() };
    let files = vec![File::new(name, format!("#version 450\n{source}"))];
    let compilation = wavescope_core::compile(&Request { files, options });
    compilation.programs().next().unwrap_or_else(|| panic!("{:?}", compilation.report(0).diagnostics)).clone()
}
