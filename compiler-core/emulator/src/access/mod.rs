//! Loads, stores and atomics in LDS, buffers, global memory and scratch.
//!
//! They take effect at once. [`crate::check`] makes sure that no code can tell.

mod address;
pub mod atomic;
pub mod formatted;
pub mod scalar;
pub mod traffic;

use address::Space;
use atomic::Atomic;
use wavescope_isa::{Family, Flags, Generation, Inst, Opcode, Reg, Target};

use crate::error::{Fault, Outcome};
use crate::memory::{Kind, Memory};
use crate::wave::{Pair, Wave, Word, lanes_of};

/// Memory as one instruction of one wave sees it.
pub struct Port<'a> {
    pub memory: &'a mut Memory,
    pub target: &'static Target,
    /// The instruction is one with which compilers spill registers to LDS.
    pub spills: bool,
    /// What the instruction has written to.
    pub written: Option<Kind>,
}

/// A vector memory instruction other than an image one.
pub enum Access {
    Load(Element),
    Store(Element),
    Atomic(Atomic),
    Formatted,
}

/// What a plain load or store moves at one address.
#[derive(Clone, Copy)]
pub struct Element {
    bytes: u32,
    signed: bool,
    /// The shift of the half of the register that a 16-bit access uses.
    half: Option<u32>,
}

impl Element {
    fn of(inst: &Inst) -> Option<Self> {
        let name = inst.opcode.name();
        let half = inst.opcode.is(Flags::D16).then_some(if name.ends_with("_hi") { 16 } else { 0 });
        let element = Self::named(name.trim_end_matches("_hi").trim_end_matches("_d16").rsplit('_').next()?)?;
        Some(Element { half, ..element })
    }

    fn named(suffix: &str) -> Option<Self> {
        let (bytes, signed) = match suffix {
            "byte" | "ubyte" | "b8" | "u8" => (1, false),
            "sbyte" | "i8" => (1, true),
            "short" | "ushort" | "b16" | "u16" => (2, false),
            "sshort" | "i16" => (2, true),
            "dword" | "b32" => (4, false),
            "dwordx2" | "b64" => (8, false),
            "dwordx3" | "b96" => (12, false),
            "dwordx4" | "b128" => (16, false),
            _ => return None,
        };
        Some(Element { bytes, signed, half: None })
    }

    fn extend(self, word: Word) -> Word {
        let unused = 32 - 8 * self.bytes.min(4);
        if self.signed { word.rearrange(|bits| ((bits << unused) as i32 >> unused) as u32) } else { word }
    }

    /// The byte offset and size of each dword.
    fn pieces(self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.bytes).step_by(4).map(move |offset| (offset, self.bytes.min(4)))
    }
}

impl Access {
    pub fn new(inst: &Inst) -> Option<Self> {
        let mods = &inst.mods;
        let name = inst.opcode.name();
        let is_exotic = ["_lds_", "_src2_", "_tr_", "dword_addtid"].iter().any(|part| name.contains(part));
        if mods.gds || mods.lds || mods.tfe || is_exotic || !inst.opcode.is(Flags::LOAD | Flags::STORE) {
            None
        } else if inst.opcode.is_atomic() {
            Atomic::find(inst.opcode).map(Access::Atomic)
        } else if name.contains("_format_") {
            Some(Access::Formatted)
        } else {
            Element::of(inst).map(if inst.opcode.is(Flags::LOAD) { Access::Load } else { Access::Store })
        }
    }

    pub fn execute(&self, inst: &Inst, wave: &mut Wave, port: &mut Port) -> Outcome {
        let lanes = wave.active_lanes()?;
        if lanes == 0 {
            return Ok(());
        }
        port.spills = inst.opcode == Opcode::ds_write_addtid_b32;
        let space = Space::of(inst, wave, port.target)?;
        if let Access::Formatted = self {
            return formatted::execute(inst, &space, wave, port);
        }
        for lane in lanes_of(lanes) {
            let address = space.lane_address(wave, lane);
            match *self {
                Access::Load(_) if address.is_err() && wave.helpers >> lane & 1 == 1 => {
                    inst.defs[0].parts().for_each(|reg| wave.vector_mut(reg).set(lane, Word::UNDEFINED));
                }
                Access::Load(element) => load(inst, element, &Place::new(&space, address?, element.bytes), wave, port)?,
                Access::Store(element) => {
                    store(inst, element, &Place::new(&space, address?, element.bytes), wave, port)?
                }
                Access::Atomic(atomic) => {
                    let operands = AtomicOperands::of(inst);
                    let address = Place::new(&space, address?, 4 * u32::from(operands.dwords)).whole()?;
                    port.atomic(atomic, &operands, address, wave, lane)?;
                }
                Access::Formatted => unreachable!("handled for the whole wave above"),
            }
        }
        Ok(())
    }
}

/// The single registers of a tuple.
pub trait Parts {
    fn parts(self) -> impl Iterator<Item = Reg>;
}

impl Parts for Reg {
    fn parts(self) -> impl Iterator<Item = Reg> {
        (0..self.dwords).map(move |dword| self.part(dword))
    }
}

/// Where one lane's element lies.
struct Place<'a> {
    space: &'a Space,
    address: address::LaneAddress,
    bytes: u32,
}

impl<'a> Place<'a> {
    fn new(space: &'a Space, address: address::LaneAddress, bytes: u32) -> Self {
        Place { space, address, bytes }
    }

    /// Checks the element that starts `start` bytes on, and gives the address of a piece of it.
    fn piece(&self, start: u32, (offset, size): (u32, u32)) -> Outcome<Option<u64>> {
        if offset == 0 {
            self.space.check_element(self.address, start, self.bytes)?;
        }
        Ok(self.space.locate(self.address, start.wrapping_add(offset), size))
    }

    fn whole(&self) -> Outcome<Option<u64>> {
        self.piece(0, (0, self.bytes))
    }
}

/// How far each element is from the lane's address. Only the two-address LDS instructions have a second.
fn element_starts(inst: &Inst, element: Element) -> impl Iterator<Item = u32> {
    let two = inst.opcode.is(Flags::TWO_OFFSETS);
    let unit = if two && inst.opcode.name().contains("st64") { 64 * element.bytes } else { element.bytes };
    let starts = if two { [inst.mods.offset as u32 * unit, u32::from(inst.mods.offset1) * unit] } else { [0; 2] };
    starts.into_iter().take(1 + usize::from(two))
}

fn load(inst: &Inst, element: Element, place: &Place, wave: &mut Wave, port: &Port) -> Outcome {
    let pieces = element_starts(inst, element).flat_map(|start| element.pieces().map(move |piece| (start, piece)));
    for (reg, (start, piece)) in inst.defs[0].parts().zip(pieces) {
        let word = element.extend(port.read(place.piece(start, piece)?, piece.1)?);
        match element.half {
            Some(shift) => port.write_half(wave, reg, place.address.lane, shift, word),
            None => wave.vector_mut(reg).set(place.address.lane, word),
        }
    }
    Ok(())
}

fn store(inst: &Inst, element: Element, place: &Place, wave: &Wave, port: &mut Port) -> Outcome {
    let lane = place.address.lane;
    for (data, start) in data_registers(inst).zip(element_starts(inst, element)) {
        for (reg, piece) in data.parts().zip(element.pieces()) {
            let word = wave.vector(reg).get(lane).rearrange(|bits| bits >> element.half.unwrap_or(0));
            port.write(place.piece(start, piece)?, piece.1, word, wave, lane)?;
        }
    }
    Ok(())
}

fn data_registers(inst: &Inst) -> impl Iterator<Item = Reg> {
    let first = match inst.opcode.family() {
        Family::Ds => 1,
        Family::Buffer => 3,
        _ => 2,
    };
    inst.srcs[first..].iter().map_while(|operand| operand.reg())
}

pub struct AtomicOperands {
    /// The width of the value in memory.
    pub dwords: u8,
    data: [Option<Reg>; 2],
    result: Option<Reg>,
}

impl AtomicOperands {
    pub fn of(inst: &Inst) -> Self {
        let mut registers = data_registers(inst);
        let first = registers.next().expect("an atomic has data");
        let (dwords, mut data) = if inst.opcode.is(Flags::COMPARE_SWAP) {
            (first.dwords / 2, [Some(first), Some(first.part(first.dwords / 2))])
        } else {
            (first.dwords, [Some(first), registers.next().filter(|_| inst.opcode.family() == Family::Ds)])
        };
        if inst.opcode.is(Flags::COMPARES_FIRST) {
            data.reverse();
        }
        AtomicOperands { dwords, data, result: inst.defs.first().copied() }
    }
}

impl Port<'_> {
    /// Out of bounds, where there is no address, the value is zero.
    pub fn read(&self, address: Option<u64>, size: u32) -> Outcome<Word> {
        address.map_or(Ok(Word::default()), |address| self.memory.read(address, size as usize))
    }

    /// Out of bounds, nothing is written.
    pub fn write(&mut self, address: Option<u64>, size: u32, word: Word, wave: &Wave, lane: usize) -> Outcome {
        let Some(address) = address else { return Ok(()) };
        let kind = self.memory.write(address, size as usize, word, self.spills)?;
        if kind != Kind::Scratch && wave.helpers >> lane & 1 == 1 {
            return Fault::Protocol.stop(format_args!("lane {lane} writes memory, but it is a helper"));
        }
        self.written = Some(kind);
        Ok(())
    }

    /// The dwords of a texel, which has `bytes` bytes.
    pub fn read_texel(&self, address: Option<u64>, bytes: usize) -> Outcome<[Word; 4]> {
        let mut dwords = [Word::default(); 4];
        for (dword, offset) in dwords.iter_mut().zip((0..bytes as u64).step_by(4)) {
            *dword = self.read(address.map(|address| address + offset), bytes.min(4) as u32)?;
        }
        Ok(dwords)
    }

    pub fn write_texel(
        &mut self,
        address: Option<u64>,
        bytes: usize,
        dwords: [Word; 4],
        wave: &Wave,
        lane: usize,
    ) -> Outcome {
        (0..bytes as u64).step_by(4).zip(dwords).try_for_each(|(offset, dword)| {
            self.write(address.map(|address| address + offset), bytes.min(4) as u32, dword, wave, lane)
        })
    }

    pub fn atomic(
        &mut self,
        atomic: Atomic,
        operands: &AtomicOperands,
        address: Option<u64>,
        wave: &mut Wave,
        lane: usize,
    ) -> Outcome {
        let (dwords, bytes) = (operands.dwords, 4 * usize::from(operands.dwords));
        let join = |words: &[Word]| {
            words
                .iter()
                .rev()
                .try_fold(0, |value, word| word.require("the atomic").map(|bits| value << 32 | u64::from(bits)))
        };
        let [first, second] = operands.data.map(|data| {
            let word = |dword| data.filter(|_| dword < dwords).map(|reg| wave.vector(reg.part(dword)).get(lane));
            join(&[0, 1].map(|dword| word(dword).unwrap_or_default()))
        });
        let old = self.read_texel(address, bytes)?;
        // What memory held matters only if the operation keeps something of it.
        let data = [first?, second?];
        let outcomes =
            [0, u32::MAX].map(|fill| old.map(|word| Word::from(word.bits & !word.undefined | fill & word.undefined)));
        let [new, other] = outcomes.map(|old| join(&old[..2]).map(|old| atomic.apply(old, data, dwords)));
        let new = new?;
        let new = Pair { bits: new, undefined: new ^ other? };
        self.write_texel(address, bytes, [new.half(0), new.half(1), Word::default(), Word::default()], wave, lane)?;
        for (reg, word) in operands.result.into_iter().flat_map(|result| result.with_dwords(dwords).parts()).zip(old) {
            wave.vector_mut(reg).set(lane, word);
        }
        Ok(())
    }

    /// Loads half of a register. Chips whose registers have ECC do not keep the other half.
    pub fn write_half(&self, wave: &mut Wave, reg: Reg, lane: usize, shift: u32, word: Word) {
        let has_ecc = self.target.generation == Generation::Gfx9 && !self.target.has(wavescope_isa::Features::GRAPHICS);
        let vector = wave.vector_mut(reg);
        let old = if has_ecc { Word::UNDEFINED } else { vector.get(lane) };
        vector.set(lane, old.insert(word.rearrange(|bits| bits << shift), 0xffff << shift));
    }
}
