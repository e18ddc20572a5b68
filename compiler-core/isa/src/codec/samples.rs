//! Legal instructions of every opcode in every form, found by setting random bits under each header.

use fastrand::Rng;

use super::header::{Encoding, Header};
use super::{DecodeError, Field, MAX_WORDS, image, vopd};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::opcode::{Family, Format, Opcode, Takes};
use crate::target::Target;
use crate::wait::Waits;

pub struct Sample {
    pub inst: Inst,
    pub words: Vec<u32>,
}

/// One target of each dialect, and gfx810 for its packed 16-bit data, at each wave size.
pub fn machines() -> impl Iterator<Item = Machine> {
    let names = "704 803 810 900 904 906 908 90a 942 1010 1011 1030 1100 1150 1201".split(' ');
    let targets = names.map(|name| Target::find(&format!("gfx{name}")).unwrap());
    targets.flat_map(|target| target.wave_sizes().iter().map(move |&wave_size| Machine::new(target, wave_size)))
}

/// Up to `count` samples of each encoding of each opcode, and at least one.
pub fn samples(machine: Machine, count: usize) -> Vec<Sample> {
    let mut rng = Rng::with_seed(machine.dialect as u64 + u64::from(machine.wave_size));
    let mut samples = Vec::new();
    for (encoding, number) in encodings(machine) {
        let start = Header::of(encoding, machine.generation).start(number);
        let found = (0..20_000).filter_map(|_| legal_sample(machine, encoding, start, &mut rng)).take(count);
        let before = samples.len();
        samples.extend(found);
        assert!(samples.len() > before, "{}: nothing legal starts with {start:08x?}", machine.target.name);
    }
    samples
}

/// Plausible words for each opcode number that the table leaves unassigned.
pub fn unassigned_words(machine: Machine) -> Vec<[u32; MAX_WORDS]> {
    let mut headers: Vec<Encoding> = Vec::new();
    for (encoding, _) in encodings(machine) {
        headers.extend((!headers.contains(&encoding)).then_some(encoding));
    }
    let starts = headers.into_iter().flat_map(|encoding| {
        let header = Header::of(encoding, machine.generation);
        (0..1024).map(|number| (number, header.start(number))).filter(|(number, words)| header.number(words) == *number)
    });
    let unknown =
        starts.map(|(_, words)| words).filter(|words| machine.decode(words) == Err(DecodeError::UnknownOpcode));
    // Second words: all fields zero, one to three VGPR sources, and no scalar base.
    let operands = [0, 0x100, 0x100 << 9 | 0x100, 0x100 << 18 | 0x100 << 9 | 0x100, 0x7c << 16, 0x7d << 16];
    unknown.flat_map(|words| operands.map(|second| [words[0], words[1] | second, 0, 0, 0])).collect()
}

fn encodings(machine: Machine) -> Vec<(Encoding, u16)> {
    let mut encodings = Vec::new();
    for &opcode in Opcode::ALL {
        let Some(span) = opcode.span(machine.dialect) else { continue };
        let samples = opcode.family() == Family::Image && image::uses_vsample(opcode, machine);
        encodings.push((if samples { Encoding::Vsample } else { Encoding::Plain(span.format) }, span.number));
        if span.takes.contains(Takes::LONG) {
            encodings.push((Encoding::Plain(Format::Vop3), span.long_number(machine.dialect)));
        }
    }
    if machine.has_pairs() {
        encodings.extend((0..512).filter(|&number| vopd::opcodes(number).is_some()).map(|n| (Encoding::Vopd, n)));
    }
    encodings
}

fn legal_sample(machine: Machine, encoding: Encoding, start: [u32; MAX_WORDS], rng: &mut Rng) -> Option<Sample> {
    let header = Header::of(encoding, machine.generation);
    let sparseness = rng.u32(1..6);
    let mut words = start.map(|word| word | (0..sparseness).fold(u32::MAX, |bits, _| bits & rng.u32(..)));
    words[0] = words[0] & !header.fixed_bits() | start[0];
    let sources: &[u32] = match encoding {
        Encoding::Plain(Format::Vop1 | Format::Vop2 | Format::Vopc) => &[0],
        Encoding::Plain(Format::Vop3 | Format::Vop3p) => &[32, 41, 50],
        _ => &[],
    };
    for field in sources.iter().map(|&lowest| Field(lowest, 9)) {
        // VGPRs, the literal, the floats, and the markers of DPP and SDWA.
        let codes = [256 + 2 * rng.u32(..100), 256 + rng.u32(..256), 255, rng.u32(240..249), 233, 234, 249, 250];
        if let Some(&code) = codes.get(rng.usize(..12)) {
            words[field.0 as usize / 32] &= !(field.mask() << (field.0 % 32));
            field.write(&mut words, code);
        }
    }
    if header.number(&words) != header.number(&start) {
        return None;
    }
    let (mut inst, _) = machine.decode(&words).ok()?;
    // Text does not show bits that the hardware ignores.
    inst.mods.filler = 0;
    if inst.opcode == Opcode::s_waitcnt {
        inst.mods.imm = Waits::of(&inst, machine.target)?.pack(machine.target);
    }
    let mut words = Vec::new();
    machine.encode(&inst, &mut words).ok()?;
    let (inst, _) = machine.decode(&words).expect("what was encoded decodes");
    Some(Sample { inst, words })
}
