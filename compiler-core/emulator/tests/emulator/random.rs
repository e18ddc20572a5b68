//! Whatever decodes either runs or stops with an error.

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use wavescope_isa::{Machine, Target};

use crate::support::{assemble, run_words};

const ATTEMPTS: usize = 40_000;

#[test]
fn no_instruction_makes_the_emulator_panic() {
    let (mut random, mut ran, mut panicked) = (fastrand::Rng::with_seed(1), BTreeSet::new(), Vec::new());
    for target in ["gfx704", "gfx803", "gfx906", "gfx942", "gfx1030", "gfx1150", "gfx1201"] {
        let machine = Machine::new(Target::find(target).unwrap(), 64);
        let moves: String =
            (1..7).map(|number| format!("v_mov_b32 v{number}, v7; s_mov_b32 s{}, -1;", number + 7)).collect();
        let setup = assemble(machine, &format!("{moves} s_mov_b32 m0, 4; s_mov_b64 vcc, 5; s_nop 4"));
        for _ in 0..ATTEMPTS {
            // Opcodes lie in the upper bits. Few bits elsewhere make for registers that are allocated.
            let mut words = [(); 5].map(|()| random.u32(..) & random.u32(..) & random.u32(..));
            words[0] |= random.u32(..) << random.u32(8..20);
            let Ok((inst, length)) = machine.decode(&words) else { continue };
            match catch_unwind(|| run_words(machine, &[&setup, &words[..length]].concat())) {
                Ok(outcome) => ran.extend(outcome.map(|_| inst.opcode)),
                Err(_) => panicked.push(format!("{target}: {}", machine.print(&inst))),
            }
        }
    }
    assert_eq!(panicked, [""; 0]);
    assert!(ran.len() > 300, "only {} opcodes ran", ran.len());
}
