//! The vector ALU.
//!
//! An instruction becomes one or two [`Part`]s: a kernel with its inputs and the place of its result. Packed math,
//! VOPD pairs and swaps have two, and both read before either writes.

mod compare;
mod division;
mod dpp;
mod elementary;
mod input;
mod integer;
mod lanes;
mod prepare;
mod real;

use arrayvec::ArrayVec;
use input::Input;
use lanes::{Inputs, Kernel, MASK_OUTPUT, Outputs, SLOTS};
pub use real::{max, min};
use wavescope_isa::{Reg, Type, Unused};

use crate::error::{Fault, Outcome};
use crate::float::{Mode, Rounding};
use crate::wave::{Lanes, Pair, Vector, Wave, Word, lanes_of};

/// The bit of `opsel` that follows those of the three sources.
pub const RESULT_IN_HIGH_HALF: u8 = 1 << 3;

pub struct VectorOp {
    first: Part,
    second: Option<Box<Part>>,
}

struct Part {
    kernel: Kernel,
    inputs: Vec<Input>,
    destination: Destination,
    /// Where the lane mask result goes. `v_cmpx` has two places before gfx10.
    masks: ArrayVec<Reg, 2>,
    result_type: Type,
    denormals: Denormals,
    output_modifiers: Option<Box<OutputModifiers>>,
    /// Runs once for the wave, whatever EXEC holds.
    scalar: bool,
}

#[derive(Clone, Copy)]
enum Destination {
    None,
    Vector(Reg),
    Field(Reg, Field),
    Scalar(Reg),
    Scc,
}

/// A byte or a half of a register.
#[derive(Clone, Copy)]
struct Field {
    offset: u32,
    width: u32,
    rest: Unused,
}

/// How an opcode departs from the wave's mode.
#[derive(Clone, Copy)]
enum Denormals {
    ByMode,
    FlushSingles,
    FlushHalves,
    KeepSingles,
}

struct OutputModifiers {
    kernel: Kernel,
    factor: Lanes,
    clamp: Lanes,
}

/// Room for the values in flight, kept from one instruction to the next.
pub struct Workspace {
    inputs: [Lanes; SLOTS],
    results: [Results; 2],
}

struct Results {
    outputs: Outputs,
    written_lanes: u64,
    /// The undefined bits of `outputs`, where there are any.
    undefined: Option<Box<Outputs>>,
}

impl Workspace {
    pub fn new() -> Box<Self> {
        let results = || Results { outputs: [Lanes::ZERO; 3], written_lanes: 0, undefined: None };
        Box::new(Workspace { inputs: [Lanes::ZERO; SLOTS], results: [results(), results()] })
    }
}

impl VectorOp {
    #[inline]
    pub fn execute(&self, wave: &mut Wave, workspace: &mut Workspace) -> Outcome {
        let Workspace { inputs, results: [first, second] } = workspace;
        self.first.compute(wave, inputs, first)?;
        if let Some(part) = &self.second {
            part.compute(wave, inputs, second)?;
            part.write(wave, second);
        }
        self.first.write(wave, first);
        Ok(())
    }
}

impl Part {
    #[inline(always)]
    fn compute(&self, wave: &Wave, fetched: &mut [Lanes; SLOTS], results: &mut Results) -> Outcome {
        let exec = if self.scalar { Pair::from(1) } else { wave.exec() };
        let mut written = exec.bits | exec.undefined;
        let mut suspect = exec.undefined;
        let mut slots = [&Lanes::ZERO; SLOTS];
        let mut buffers = fetched.iter_mut();
        for input in &self.inputs {
            slots[input.slot % SLOTS] = match input.in_place(wave) {
                Some((lanes, undefined_lanes)) => {
                    suspect |= undefined_lanes;
                    lanes
                }
                None => {
                    let buffer = buffers.next().expect("there is a buffer for each slot");
                    written &= input.fetch(wave, buffer)?;
                    suspect |= input.suspect_lanes(wave);
                    buffer
                }
            };
        }
        let inputs = Inputs { slots, mode: self.mode(wave.mode)? };
        (self.kernel)(&inputs, &mut results.outputs);
        results.written_lanes = written;
        results.undefined =
            (suspect & written != 0).then(|| self.find_undefined(wave, &inputs, results, exec.undefined));
        if let Some(modifiers) = &self.output_modifiers {
            modifiers.apply(&Inputs { mode: wave.mode, ..inputs }, self.result_type, &mut results.outputs);
        }
        Ok(())
    }

    #[inline]
    fn mode(&self, mode: Mode) -> Outcome<Mode> {
        let rounding = match self.result_type {
            Type::F32 => mode.single_rounding(),
            Type::F64 => mode.other_rounding(),
            _ => Rounding::NearestEven,
        };
        if rounding != Rounding::NearestEven {
            return Fault::Unsupported.stop("the emulator rounds 32-bit and 64-bit floats only to nearest");
        }
        Ok(match self.denormals {
            Denormals::ByMode => mode,
            Denormals::FlushSingles => mode.with_single_denormals(false),
            Denormals::FlushHalves => mode.with_other_denormals(false),
            Denormals::KeepSingles => mode.with_single_denormals(true),
        })
    }

    /// Works out which bits of the outputs are undefined.
    ///
    /// For integer sources, those are the bits that change when the undefined bits of each source are all clear or all
    /// set. That is exact for masks, selects, shifts and packing, with no rule per opcode. Floats and comparisons
    /// could agree by chance, so there any undefined bit spoils the lane.
    #[cold]
    fn find_undefined(&self, wave: &Wave, inputs: &Inputs, results: &Results, unknown_exec: u64) -> Box<Outputs> {
        let mut unknown = [Lanes::ZERO; SLOTS];
        let (mut spoiled, mut doubtful_sources) = (unknown_exec, 0u32);
        for input in &self.inputs {
            for lane in lanes_of(results.written_lanes & input.suspect_lanes(wave)) {
                let bits = input.undefined_bits(wave, lane);
                unknown[input.slot].0[lane] = bits;
                spoiled |= u64::from(bits != 0 && !input.probed) << lane;
                doubtful_sources |= u32::from(bits != 0 && input.probed) << (input.slot / 2);
            }
        }
        let mut undefined = Box::new([Lanes::ZERO; 3]);
        undefined.iter_mut().for_each(|output| lanes::spread(output, spoiled));
        for set_sources in
            (0..=doubtful_sources).filter(|subset| doubtful_sources != 0 && subset & !doubtful_sources == 0)
        {
            let probe: [Lanes; SLOTS] = std::array::from_fn(|slot| {
                let fill = if set_sources >> (slot / 2) & 1 == 1 { u32::MAX } else { 0 };
                let (actual, unknown) = (&inputs.slots[slot].0, &unknown[slot].0);
                Lanes(std::array::from_fn(|lane| actual[lane] & !unknown[lane] | fill & unknown[lane]))
            });
            let mut outputs = results.outputs;
            (self.kernel)(&Inputs { slots: probe.each_ref(), ..*inputs }, &mut outputs);
            for (undefined, (probed, actual)) in undefined.iter_mut().zip(outputs.iter().zip(&results.outputs)) {
                (0..64).for_each(|lane| undefined.0[lane] |= probed.0[lane] ^ actual.0[lane]);
            }
        }
        undefined
    }

    #[inline(always)]
    fn write(&self, wave: &mut Wave, results: &Results) {
        let lanes = results.written_lanes;
        match self.destination {
            Destination::None => {}
            Destination::Vector(reg) if reg.dwords == 1 => results.write_dword(wave, reg, 0),
            Destination::Vector(reg) => {
                (0..reg.dwords).for_each(|dword| results.write_dword(wave, reg.part(dword), dword))
            }
            Destination::Field(reg, field) => field.write(wave.vector_mut(reg), results),
            Destination::Scalar(reg) => wave.set_scalar(reg, results.word(0, 0)),
            Destination::Scc => wave.scc = results.word(MASK_OUTPUT, 0).rearrange(|bits| bits & 1),
        }
        for &reg in &self.masks {
            let collect = |outputs: &Outputs| lanes::collect(&outputs[MASK_OUTPUT]) & lanes;
            let undefined = results.undefined.as_deref().map_or(0, collect);
            wave.set_pair(reg, Pair { bits: collect(&results.outputs), undefined });
        }
    }
}

impl Results {
    fn word(&self, output: usize, lane: usize) -> Word {
        let undefined = self.undefined.as_ref().map_or(0, |undefined| undefined[output].0[lane]);
        Word { bits: self.outputs[output].0[lane], undefined }
    }

    #[inline(always)]
    fn write_dword(&self, wave: &mut Wave, reg: Reg, dword: u8) {
        let (lanes, output, all_lanes) = (self.written_lanes, usize::from(dword), wave.all_lanes());
        let vector = wave.vector_mut(reg);
        if self.undefined.is_some() {
            return lanes_of(lanes).for_each(|lane| vector.set(lane, self.word(output, lane)));
        }
        vector.undefined_lanes &= !lanes;
        if lanes == all_lanes {
            vector.bits = self.outputs[output];
        } else {
            lanes::merge(&mut vector.bits, &self.outputs[output], lanes, 0, u32::MAX);
        }
    }
}

impl Field {
    fn mask(self) -> u32 {
        (u32::MAX >> (32 - self.width)) << self.offset
    }

    fn write(self, vector: &mut Vector, results: &Results) {
        let lanes = results.written_lanes;
        if results.undefined.is_some() || vector.undefined_lanes & lanes != 0 || self.rest == Unused::SignExtend {
            return lanes_of(lanes)
                .for_each(|lane| vector.set(lane, self.place(results.word(0, lane), vector.get(lane))));
        }
        if self.rest == Unused::Zero {
            lanes::merge(&mut vector.bits, &Lanes::ZERO, lanes, 0, u32::MAX);
        }
        lanes::merge(&mut vector.bits, &results.outputs[0], lanes, self.offset, self.mask());
    }

    fn place(self, value: Word, old: Word) -> Word {
        let (unused, mask) = (32 - self.width, self.mask());
        match self.rest {
            Unused::Zero => value.rearrange(|bits| bits << self.offset & mask),
            Unused::SignExtend => value.rearrange(|bits| (((bits << unused) as i32 >> unused) << self.offset) as u32),
            Unused::Preserve => old.insert(value.rearrange(|bits| bits << self.offset), mask),
        }
    }
}

impl OutputModifiers {
    fn apply(&self, inputs: &Inputs, result_type: Type, outputs: &mut Outputs) {
        static ONE: Lanes = Lanes([1f32.to_bits(); 64]);
        // Hardware ignores the scale where results keep their denormals.
        let factor = if inputs.mode.keeps_denormal_results(result_type == Type::F32) { &ONE } else { &self.factor };
        let (low, high, zero) = (outputs[0], outputs[1], &Lanes::ZERO);
        let slots = [&low, &high, factor, zero, &self.clamp, zero, zero, zero];
        (self.kernel)(&Inputs { slots, ..*inputs }, outputs);
    }
}
