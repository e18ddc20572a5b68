//! Damages compiled code in the ways that a faulty compiler would, and expects each to be caught.

use wavescope_emulator::Fault;
use wavescope_isa::program::Program;
use wavescope_isa::register::Register;
use wavescope_isa::{Family, Inst, Machine, Opcode, Reg, Target, Waits};

use crate::support::{assert_stops, compile, run_on};

const TARGETS: [&str; 7] = ["gfx704", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1201"];

fn compute(target: &str, threads: u32, body: &str) -> Program {
    let source = format!(
        "#extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = {threads}) in;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        shared uint tile[{threads}];
        void main() {{ uint i = gl_LocalInvocationID.x; {body} }}"
    );
    compile("test.comp", target, &source)
}

fn input() -> Vec<u32> {
    (0..128).collect()
}

/// The program without each of the instructions that `wanted` picks, one at a time. No branch may cross them.
fn without_each(program: &Program, wanted: impl Fn(&Inst) -> bool) -> Vec<Program> {
    let listing = Machine::new(program.target, program.wave_size).disassemble(program.code()).unwrap();
    let mutants: Vec<Program> = (listing.lines.iter().filter(|line| wanted(&line.inst)))
        .map(|line| {
            let mut mutant = program.clone();
            mutant.code_words -= mutant.words.drain(line.words()).len();
            mutant
        })
        .collect();
    assert!(!mutants.is_empty(), "nothing to remove on {}", program.target.name);
    mutants
}

#[test]
fn a_removed_wait_is_caught() {
    for target in TARGETS {
        // With two waves, the barrier needs a wait as well.
        let program = compute(target, 128, "tile[i] = data[i]; barrier(); data[i] = tile[127 - i];");
        assert_eq!(run_on(&program, &input()).unwrap(), (0..128).rev().collect::<Vec<_>>());
        let mutants = without_each(&program, |inst| Waits::of(inst, program.target).is_some());
        let errors = mutants.iter().filter_map(|mutant| run_on(mutant, &input()).err());
        // Those for the descriptor, the load, the store to LDS and the load from it.
        assert_eq!(errors.filter(|error| error.fault == Fault::MissingWait).count(), 4, "{target}");
    }
}

#[test]
fn a_removed_hazard_no_op_is_caught() {
    for target in ["gfx803", "gfx900", "gfx942"] {
        let program = compute(target, 64, "data[i] = subgroupInclusiveAdd(data[i]);");
        assert_eq!(run_on(&program, &input()).unwrap()[63], (0..64).sum());
        for mutant in without_each(&program, |inst| inst.opcode == Opcode::s_nop) {
            assert_stops(run_on(&mutant, &input()), Fault::Hazard, "wait states");
        }
    }
}

#[test]
fn a_vgprs_field_one_too_small_is_caught() {
    let body = "uint kept[20]; for (int k = 0; k < 20; k++) kept[k] = data[(i * k) % 128];
        barrier(); for (int k = 0; k < 20; k++) data[(i + k * k) % 128] = kept[k];";
    for target in TARGETS {
        let mut program = compute(target, 128, body);
        run_on(&program, &input()).unwrap();
        let field = Register::find("COMPUTE_PGM_RSRC1").unwrap().field(Target::find(target).unwrap(), "VGPRS").unwrap();
        let rsrc1 = program.registers.iter_mut().find(|register| register.name == "COMPUTE_PGM_RSRC1").unwrap();
        rsrc1.value = field.write(rsrc1.value, field.read(rsrc1.value) - 1).unwrap();
        assert_stops(run_on(&program, &input()), Fault::Allocation, "that are allocated");
    }
}

#[test]
fn a_skipped_exec_restore_is_caught() {
    let body = "if (data[i] % 2 == 1) data[i + 64] = 0; tile[i] = i; barrier(); data[i] = tile[i ^ 1];";
    for target in TARGETS {
        let program = compute(target, 64, body);
        assert_eq!(run_on(&program, &input()).unwrap()[..4], [1, 0, 3, 2]);
        let writes_exec = |inst: &Inst| inst.opcode.family() == Family::Salu && inst.defs.contains(&Reg::exec(64));
        let mutant = without_each(&program, writes_exec).pop().unwrap();
        assert_stops(run_on(&mutant, &input()), Fault::Undefined, "the stored value");
    }
}
