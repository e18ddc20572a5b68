//! What starting a wave involves on every stage.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Generation, Reg};

use super::tables::{self, Constants, SCRATCH_ADDRESS, Tables};
use super::{Abi, Components, Options, Resources};
use crate::code::Code;
use crate::error::{Error, Fault, Outcome};
use crate::export::Export;
use crate::float::Mode;
use crate::memory::{Kind, LDS_BASE, Region};
use crate::run::Runner;
use crate::wave::{Wave, Word, lanes_of};

/// Far more than a wave can have, so that an overrun reaches no other wave's scratch.
const SCRATCH_SPACING: u32 = 1 << 26;
/// How far gfx10 and later may fetch past the last instruction.
const PREFETCH_WORDS: usize = 48;

pub struct Launch<'a> {
    pub program: &'a Program,
    pub runner: Runner<'a>,
    pub abi: Abi,
    /// As many words as USER_SGPR says.
    pub user_data: Vec<Word>,
    mode: Mode,
}

impl Launch<'_> {
    /// Lends the resources to emulated memory while `work` launches waves.
    pub fn run<T>(
        program: &Program,
        stages: &[HardwareStage],
        resources: &mut Resources,
        constants: &Constants,
        options: &Options,
        work: impl FnOnce(&mut Launch) -> Outcome<T>,
    ) -> Result<T, Error> {
        let prepared = check_program(program, stages, options.abi).and_then(|()| Code::new(program));
        let code = prepared.map_err(|error| *error)?;
        let Tables { mut memory, code_address, mut user_data } =
            Tables::new(program, resources, constants, options.abi).map_err(|error| *error)?;
        let field = |register, name| program.field(register, name).unwrap_or(0);
        let user_sgprs = field(program.stage.rsrc2(), "USER_SGPR") + 32 * field(program.stage.rsrc2(), "USER_SGPR_MSB");
        user_data.resize(user_sgprs as usize, Word::UNDEFINED);
        memory.lds_holds_outputs = program.stage != HardwareStage::Cs;
        tables::lend(resources, &mut memory);
        let runner = Runner::new(&code, memory, code_address, options);
        let mode = Mode(field(program.stage.rsrc1(), "FLOAT_MODE") as u8);
        let mut launch = Launch { program, runner, abi: options.abi, user_data, mode };
        let outcome = work(&mut launch);
        tables::take_back(resources, &mut launch.runner.memory);
        outcome.map_err(|error| *error)
    }

    /// Zero if the program does not set it.
    pub fn field(&self, register: &str, name: &str) -> u32 {
        self.program.field(register, name).unwrap_or(0)
    }

    /// Whether a flag of the stage's PGM_RSRC2 is set.
    pub fn enables(&self, name: &str) -> bool {
        self.field(self.program.stage.rsrc2(), name) == 1
    }

    /// The value of the SGPR that locates a wave's scratch, if the wave has one.
    pub fn scratch_offset(&self, wave_index: u32) -> Option<u32> {
        let enabled =
            self.runner.code.allocation.scratch_bytes > 0 && !self.program.target.has(Features::ARCHITECTED_SCRATCH);
        enabled.then_some(scratch_distance(wave_index))
    }

    /// A wave with its user SGPRs from `first_user_sgpr` on. Unless that leaves room for them in front, they are followed
    /// by `system_sgprs` and the scratch offset.
    pub fn wave(&self, index: u32, first_user_sgpr: u16, system_sgprs: &[impl Into<Word> + Copy]) -> Outcome<Wave> {
        let (target, allocation) = (self.program.target, &self.runner.code.allocation);
        let most_user_sgprs =
            if self.program.stage != HardwareStage::Cs && target.generation >= Generation::Gfx9 { 32 } else { 16 };
        if self.user_data.len() > most_user_sgprs {
            return Fault::Launch.stop(format_args!("the stage has at most {most_user_sgprs} user SGPRs"));
        }
        let mut wave = Wave::new(self.program.wave_size, allocation.vector_registers(), self.mode);
        let scratch_offset = self.scratch_offset(index).filter(|_| first_user_sgpr == 0);
        let system = system_sgprs.iter().map(|&word| word.into()).chain(scratch_offset.map(Word::from));
        for (number, word) in (first_user_sgpr..).zip(self.user_data.iter().copied().chain(system)) {
            wave.set_scalar(Reg::sgpr(number, 1), word);
        }
        if target.has(Features::ARCHITECTED_SCRATCH) {
            wave.set_pair(Reg::FLAT_SCRATCH, (SCRATCH_ADDRESS + u64::from(scratch_distance(index))).into());
        }
        Ok(wave)
    }

    pub fn load_vgpr(&self, wave: &mut Wave, number: u16, lanes: u64, value: impl Fn(usize) -> u32) -> Outcome {
        let reg = Reg::vgpr(number, 1);
        self.runner.code.allocation.check_register(reg)?;
        lanes_of(lanes).for_each(|lane| wave.vector_mut(reg).set(lane, value(lane).into()));
        Ok(())
    }

    /// Runs waves that share LDS. Neither that nor their scratch keeps anything from an earlier group.
    pub fn run_group(&mut self, waves: &mut [Wave]) -> Outcome {
        self.runner.memory.insert(self.fresh_lds());
        self.run_waves(waves)
    }

    /// The same with memory that outlives the group, and may include its LDS. Every other group runs its last wave
    /// first, so that a missing barrier shows whichever way the data goes.
    pub fn run_sharing(&mut self, waves: &mut [Wave], shared: &mut Vec<Region>) -> Outcome {
        let bases: Vec<u64> = shared.iter().map(Region::base).collect();
        let order: fn(&mut [Wave]) = if self.runner.counts.groups % 2 == 1 { <[Wave]>::reverse } else { |_| () };
        self.runner.memory.insert(self.fresh_lds());
        shared.drain(..).for_each(|region| self.runner.memory.insert(region));
        order(waves);
        self.run_waves(waves)?;
        order(waves);
        shared.extend(bases.into_iter().filter_map(|base| self.runner.memory.unmap(base)));
        Ok(())
    }

    /// As much LDS as the program asks for, with nothing written.
    pub fn fresh_lds(&self) -> Region {
        Region::undefined(LDS_BASE, Kind::Lds, self.runner.code.allocation.lds_bytes as usize)
    }

    fn run_waves(&mut self, waves: &mut [Wave]) -> Outcome {
        let (allocation, memory) = (&self.runner.code.allocation, &mut self.runner.memory);
        for index in 0..waves.len() as u32 {
            let base = SCRATCH_ADDRESS + u64::from(scratch_distance(index));
            memory.insert(Region::undefined(base, Kind::Scratch, allocation.scratch_bytes as usize));
        }
        self.runner.run_group(waves)
    }
}

/// Never zero, so that code that forgets it is caught.
fn scratch_distance(wave_index: u32) -> u32 {
    (wave_index + 1) * SCRATCH_SPACING
}

fn check_program(program: &Program, stages: &[HardwareStage], abi: Abi) -> Outcome {
    let (target, stage) = (program.target, program.stage);
    let exists = match stage {
        HardwareStage::Cs => true,
        HardwareStage::Hs | HardwareStage::Gs | HardwareStage::Ps => target.has(Features::GRAPHICS),
        HardwareStage::Ls | HardwareStage::Es => !target.has(Features::MERGED_STAGES),
        HardwareStage::Vs => target.has(Features::GRAPHICS) && !target.has(Features::ATTRIBUTE_RING),
    };
    if !exists || !stages.contains(&stage) {
        return Fault::Launch.stop(format_args!(
            "a {} program for {} cannot be launched this way",
            stage.name(),
            target.name
        ));
    }
    // RADV's listings leave their padding out.
    if abi == Abi::Pal
        && target.generation >= Generation::Gfx10
        && program.words.len() < program.code_words + PREFETCH_WORDS
    {
        return Fault::Hazard.stop("prefetch overrun hazard: too little follows the last instruction");
    }
    Ok(())
}

/// One lane's values in the enabled channels among `channels`.
pub fn exported(export: &Export, lane: usize, channels: u8) -> Outcome<Components> {
    let mut values = [None; 4];
    for channel in lanes_of(channels.into()) {
        values[channel] = export.source(channel, lane).map(|word| word.require("the exported value")).transpose()?;
    }
    Ok(values)
}
