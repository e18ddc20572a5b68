//! Takes the functions of a code object, and finds their wave size where the file does not state it.

use wavescope_isa::{Flags, Machine, Reg, Target};
use wavescope_pal::code_object;
use wavescope_source::Diagnostic;

use super::{Function, Module, Wave, own_target};

pub(crate) fn read(bytes: &[u8], asked: &'static Target, wave_size: Option<u32>) -> Result<Module, Diagnostic> {
    let object = code_object::read(bytes)?;
    let target = own_target(object.target, asked);
    let functions = object.functions.into_iter().map(|code_object::Function { name, words, data, metadata }| {
        let wave = Wave::choose(target, metadata.wave_size, wave_size, || hinted_wave_size(&words, target));
        Function { name, words, data, lines: Vec::new(), wave, metadata }
    });
    Ok(Module { target, functions: functions.collect(), warnings: Vec::new() })
}

/// The width with which scalar instructions handle EXEC. Only wave32 has VOPD.
fn hinted_wave_size(mut words: &[u32], target: &'static Target) -> Option<u32> {
    let mut hint = None;
    while let Ok((inst, length)) = Machine::new(target, 32).decode(words) {
        let is_scalar = inst.opcode.family() == wavescope_isa::Family::Salu;
        let mask = inst
            .defs
            .first()
            .filter(|reg| is_scalar && (reg.overlaps(Reg::exec(64)) || inst.opcode.is(Flags::WRITES_EXEC)));
        match mask {
            Some(&reg) if reg.dwords == 2 || reg == Reg::EXEC_HI => return Some(64),
            Some(_) => hint = Some(32),
            None if inst.mods.dual.is_some() => return Some(32),
            None => {}
        }
        words = &words[length..];
    }
    hint
}
