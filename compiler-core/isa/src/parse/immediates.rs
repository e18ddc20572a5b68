//! The symbolic forms of immediates: waits, messages, hardware registers, swizzles and buffer formats.

use super::terms::{call, choice, integer, list, number, split};
use super::{Result, fault};
use crate::immediate::{self, delay, swizzle};
use crate::machine::Machine;
use crate::opcode::Opcode;
use crate::print::names::{
    DATA_FORMATS, DELAY_CAUSES, DELAY_SKIPS, GS_OPERATIONS, HARDWARE_REGISTERS, MESSAGES, NUMBER_FORMATS, Symbol,
    dependency_counters, unified_formats,
};
use crate::target::Generation;
use crate::wait::{Counter, Waits};

/// The `imm` of a scalar instruction. `at` is blamed if there are no terms.
pub fn immediate<'a>(opcode: Opcode, terms: &[&'a str], at: &'a str, machine: Machine) -> Result<'a, u32> {
    let generation = machine.generation;
    match (opcode, terms) {
        (Opcode::s_endpgm, []) => Ok(0),
        (_, []) => fault(at, "an operand is missing"),
        (_, [term]) if integer(term).is_some() => sixteen_bits(term),
        (Opcode::s_waitcnt, _) => wait_counts(terms, machine),
        (Opcode::s_waitcnt_depctr, _) => dependency_counts(terms, generation),
        (Opcode::s_delay_alu, _) => terms.iter().try_fold(0, |imm, term| Ok(imm | delay_field(term)?)),
        (_, [term]) => match named_call(term)? {
            ("hwreg", arguments) => hardware_register(arguments, generation),
            ("sendmsg", arguments) => message(arguments, generation),
            ("gpr_idx", modes) => {
                split(modes).try_fold(0, |set, mode| Ok(set | 1 << choice(mode, &["SRC0", "SRC1", "SRC2", "DST"])?))
            }
            _ => fault(term, "expected a number"),
        },
        (_, [_, extra, ..]) => fault(extra, "there is an operand too many"),
    }
}

/// A negative number may be written as its 32-bit pattern.
fn sixteen_bits(text: &str) -> Result<'_, u32> {
    match integer(text) {
        Some(value @ (-0x8000..=0xffff | 0xffff_8000..=0xffff_ffff)) => Ok(value as u32 & 0xffff),
        _ => fault(text, "the number does not fit in 16 bits"),
    }
}

fn named_call(term: &str) -> Result<'_, (&str, &str)> {
    let parts = term.strip_suffix(')').and_then(|term| term.split_once('('));
    parts.map_or_else(|| fault(term, format!("expected a number, not `{term}`")), Ok)
}

fn at_most(text: &str, limit: u32) -> Result<'_, u32> {
    number(text).and_then(|value| if value <= limit { Ok(value) } else { fault(text, format!("the most is {limit}")) })
}

fn wait_counts<'a>(terms: &[&'a str], machine: Machine) -> Result<'a, u32> {
    let mut waits = Waits::NONE;
    for term in terms {
        let (name, count) = named_call(term)?;
        let counter = [Counter::Load, Counter::Export, Counter::Lds][choice(name, &["vmcnt", "expcnt", "lgkmcnt"])?];
        waits.require(counter, at_most(count, counter.limit(machine.target).into())? as u8);
    }
    Ok(waits.pack(machine.target))
}

fn dependency_counts<'a>(terms: &[&'a str], generation: Generation) -> Result<'a, u32> {
    let (counters, mut imm) = dependency_counters(generation);
    for term in terms {
        let (name, count) = named_call(term)?;
        let Some((_, lowest, width)) = counters.iter().find(|counter| counter.0 == name) else {
            return fault(name, "there is no such counter");
        };
        let limit = (1 << width) - 1;
        imm = imm & !(limit << lowest) | at_most(count, limit)? << lowest;
    }
    Ok(imm)
}

fn delay_field(term: &str) -> Result<'_, u32> {
    let (field, value) = named_call(term)?;
    let fields: [(&[&str], u32); 3] =
        [(&DELAY_CAUSES, 0), (&DELAY_SKIPS, delay::SKIP_SHIFT), (&DELAY_CAUSES, delay::SECOND_SHIFT)];
    let (names, shift) = fields[choice(field, &["instid0", "instskip", "instid1"])?];
    Ok((choice(value, names)? as u32) << shift)
}

fn symbol<'a>(text: &'a str, name: &str, symbols: &[Symbol], generation: Generation) -> Result<'a, u32> {
    match symbols.iter().find(|symbol| symbol.name == name && symbol.generations.contains(&generation)) {
        Some(symbol) => Ok(symbol.number),
        None if integer(text).is_some() => at_most(text, 255),
        None => fault(text, format!("`{text}` is not known on {}; give its number", generation.name())),
    }
}

fn hardware_register(arguments: &str, generation: Generation) -> Result<'_, u32> {
    // gfx12's names have one more word.
    let register = |text| symbol(text, &str::replacen(text, "_WAVE_", "_", 1), HARDWARE_REGISTERS, generation);
    match split(arguments).collect::<Vec<_>>()[..] {
        [name] => Ok(immediate::hardware_register(register(name)?, 0, 32)),
        [name, offset, width] => {
            Ok(immediate::hardware_register(register(name)?, at_most(offset, 31)?, at_most(width, 32)?.max(1)))
        }
        _ => fault(arguments, "expected a register, or a register, an offset and a width"),
    }
}

fn message(arguments: &str, generation: Generation) -> Result<'_, u32> {
    let mut parts = split(arguments);
    let name = parts.next().unwrap_or(arguments);
    let operation = parts
        .next()
        .map_or(Ok(0), |text| choice(text, &GS_OPERATIONS).map(|n| n as u32).or_else(|_| at_most(text, 7)))?;
    let stream = parts.next().map_or(Ok(0), |text| at_most(text, 3))?;
    Ok(symbol(name, name, MESSAGES, generation)? | operation << 4 | stream << 8)
}

/// The offset of `ds_swizzle_b32`, or any plain number.
pub fn offset(text: &str) -> Result<'_, i32> {
    let Some(arguments) = call(text, "swizzle") else { return number(text) };
    let pattern = match split(arguments).collect::<Vec<_>>()[..] {
        ["QUAD_PERM", ref lanes @ ..] if lanes.len() == 4 => swizzle::quad(packed(lanes.iter().copied(), 2)?),
        ["BROADCAST", group, lane] => swizzle::masks(32 - at_most(group, 32)?, at_most(lane, 31)?, 0),
        ["SWAP", group] => swizzle::xor(at_most(group, 16)?),
        ["REVERSE", group] => swizzle::xor(at_most(group, 32)?.max(1) - 1),
        ["FFT", pattern] => 0xe000 | at_most(pattern, 31)?,
        ["ROTATE", direction, distance] => 0xc000 | at_most(direction, 1)? << 10 | at_most(distance, 31)? << 5,
        ["BITMASK_PERM", quoted] if quoted.len() == 7 => {
            let bits =
                |set: &str| quoted.trim_matches('"').chars().fold(0, |bits, c| bits << 1 | u32::from(set.contains(c)));
            swizzle::masks(bits("pi"), bits("1"), bits("i"))
        }
        _ => return fault(arguments, "there is no such swizzle"),
    };
    Ok(pattern as i32)
}

/// Numbers of `width` bits each, the first lowest.
pub fn packed<'a>(items: impl Iterator<Item = &'a str>, width: u32) -> Result<'a, u32> {
    items.zip(0..).try_fold(0, |bits, (item, index)| match index * width {
        shift @ ..24 => Ok(bits | at_most(item, (1 << width) - 1)? << shift),
        _ => fault(item, "the list is too long"),
    })
}

pub fn buffer_format(text: &str, generation: Generation) -> Result<'_, u8> {
    let Some(names) = list(text) else { return number(text) };
    let mut format = 1;
    for name in names {
        if let Some(data) = name.strip_prefix("BUF_DATA_FORMAT_") {
            format = format & !15 | choice(data, &DATA_FORMATS)? as u8;
        } else if let Some(kind) = name.strip_prefix("BUF_NUM_FORMAT_") {
            format = format & 15
                | (choice(kind, &NUMBER_FORMATS).or_else(|e| if kind == "SNORM_OGL" { Ok(6) } else { Err(e) })? as u8)
                    << 4;
        } else {
            let spelled = unified_formats(generation).map(|(data, kind)| {
                format!("BUF_FMT_{}_{}", DATA_FORMATS[usize::from(data)], NUMBER_FORMATS[usize::from(kind)])
            });
            let position = ["BUF_FMT_INVALID".to_string()].into_iter().chain(spelled).position(|known| known == name);
            format = position.map_or_else(|| fault(name, "there is no such format"), |position| Ok(position as u8))?;
        }
    }
    Ok(format)
}
