//! The events of a run under the names of AMD's hardware counters, so that AMD's own formulas can read them.
//!
//! The emulator is one compute unit. So instance 0 of a counter has the whole count, and any other instance has none.

use std::collections::BTreeMap;

use wavescope_analysis::Unit;
use wavescope_counters::{Definitions, Reading, Source};
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::{Family, Flags, Target};

use crate::Shader;
use crate::profile::{Profiler, Row};

/// In GPUPerfAPI's format.
pub const BUILT_IN_COUNTERS: &str = include_str!("counters.txt");

type Measure = fn(&Row) -> u64;

/// What each instruction adds to the events of the SQ block. Some have had two names.
const SQ_EVENTS: [(&[&str], Measure); 14] = [
    (&["INSTS", "INSTS_ALL"], |row| row.cost.executions),
    (&["INSTS_VALU"], |row| row.on(Unit::Valu)),
    (&["INSTS_SALU"], |row| row.on(Unit::Salu)),
    (&["INSTS_SMEM"], |row| row.on(Unit::Smem)),
    (&["INSTS_LDS"], |row| row.when(row.inst.opcode.family() == Family::Ds && !row.inst.mods.gds)),
    (&["INSTS_GDS"], |row| row.when(row.inst.opcode.family() == Family::Ds && row.inst.mods.gds)),
    (&["INSTS_FLAT"], |row| row.when(row.inst.opcode.family() == Family::Flat)),
    (&["INSTS_BRANCH"], |row| row.on(Unit::Branch)),
    (&["INSTS_EXP"], |row| row.on(Unit::Export)),
    // An atomic is a load if it returns a value, and otherwise a store.
    (&["INSTS_TEX_LOAD", "INSTS_VMEM_RD"], |row| row.on(Unit::Vmem) * u64::from(!row.inst.defs.is_empty())),
    (&["INSTS_TEX_STORE", "INSTS_VMEM_WR"], |row| {
        row.on(Unit::Vmem) * u64::from(row.inst.defs.is_empty() && row.inst.opcode.is(Flags::STORE))
    }),
    (&["INST_CYCLES_VALU"], |row| row.on(Unit::Valu) * row.cycles),
    (&["ITEM_CYCLES_VALU", "THREAD_CYCLES_VALU"], |row| row.on(Unit::Valu).min(1) * row.cost.active_lanes * row.cycles),
    (&["LDS_BANK_CONFLICT"], |row| row.cost.bank_conflicts),
];

/// The same for the events that hardware does not have.
const OWN_EVENTS: [(&str, Measure); 5] = [
    ("ISSUE_CYCLES", |row| row.cost.cycles),
    ("VMEM_BYTES_READ", |row| row.on(Unit::Vmem).min(1) * row.cost.bytes_read),
    ("VMEM_BYTES_WRITTEN", |row| row.on(Unit::Vmem).min(1) * row.cost.bytes_written),
    ("SMEM_BYTES_READ", |row| row.on(Unit::Smem).min(1) * row.cost.bytes_read),
    ("LDS_BYTES", |row| row.on(Unit::Lds).min(1) * (row.cost.bytes_read + row.cost.bytes_written)),
];

impl Row {
    fn when(&self, condition: bool) -> u64 {
        if condition { self.cost.executions } else { 0 }
    }

    fn on(&self, unit: Unit) -> u64 {
        self.when(Unit::of(self.inst.opcode) == unit)
    }
}

#[derive(Clone, Debug)]
pub struct Events {
    target: &'static Target,
    stages: Vec<HardwareStage>,
    /// By name without an instance. `None` is a count that this run cannot give.
    counts: BTreeMap<String, Option<u64>>,
}

impl Events {
    pub(crate) fn new(shader: &Shader, profilers: &[Profiler], vertices: u64, pixels_out: u64) -> Self {
        let stages = shader.programs.iter().map(|program| program.stage).collect();
        let mut events = Events { target: shader.programs[0].target, stages, counts: BTreeMap::new() };
        for stage in HardwareStage::ALL {
            let index = shader.program_of(stage);
            let wave_size = index.map_or(0, |index| shader.programs[index].wave_size);
            events.add_stage(stage, index.map(|index| &profilers[index]), wave_size);
        }
        let of = |stage| shader.program_of(stage).map(|index| &profilers[index]);
        let waves = |stage| of(stage).map_or(0, |profiler| profiler.wave_cycles.len() as u64);
        // A dispatch is taken to come from a compute queue, not from the graphics queue.
        for (name, count) in [
            ("SPI_PERF_CSN_NUM_THREADGROUPS", of(HardwareStage::Cs).map_or(0, |profiler| profiler.groups)),
            ("SPI_PERF_CSN_WAVE", waves(HardwareStage::Cs)),
            ("SPI_PERF_CSGN_NUM_THREADGROUPS", 0),
            ("SPI_PERF_CSGN_WAVE", 0),
            ("SPI_PERF_HS_WAVE", waves(HardwareStage::Hs)),
            ("EMU_VERTICES_IN", vertices),
            ("EMU_PIXELS_OUT", pixels_out),
        ] {
            events.counts.insert(name.into(), Some(count));
        }
        events
    }

    fn add_stage(&mut self, stage: HardwareStage, profiler: Option<&Profiler>, wave_size: u32) {
        let total = |measure: Measure| Some(profiler.iter().flat_map(|profiler| profiler.rows()).map(measure).sum());
        let (waves, lanes) = profiler.map_or((0, 0), |it| (it.wave_cycles.len() as u64, it.launched_lanes));
        let launches = [
            ("WAVES", Some(waves)),
            ("WAVES_32", Some(if wave_size == 32 { waves } else { 0 })),
            ("WAVES_64", Some(if wave_size == 64 { waves } else { 0 })),
            // A merged stage sets its own EXEC.
            ("ITEMS", (lanes > 0 || waves == 0).then_some(lanes)),
        ];
        let issued =
            SQ_EVENTS.iter().flat_map(|&(names, measure)| names.iter().map(move |&name| (name, total(measure))));
        let sq = launches.into_iter().chain(issued).map(|(event, count)| ("SQ", format!("PERF_SEL_{event}"), count));
        let own = OWN_EVENTS.iter().map(|&(event, measure)| ("EMU", event.into(), total(measure)));
        for (block, event, count) in sq.chain(own) {
            let all_stages = self.counts.entry(format!("{block}_{event}")).or_insert(Some(0));
            *all_stages = all_stages.zip(count).map(|(sum, count)| sum + count);
            self.counts.insert(format!("{block}_{}_{event}", stage.name().to_ascii_uppercase()), count);
        }
    }

    /// The events that happened, each with its count.
    pub fn counted(&self) -> impl Iterator<Item = (&str, u64)> {
        self.counts.iter().filter_map(|(name, count)| Some((name.as_str(), count.filter(|&count| count > 0)?)))
    }

    /// The built-in counters of the stages that ran, then the user's, each of which replaces one of the same name.
    pub fn read(&self, own: &Definitions) -> Vec<Reading> {
        let has_run = |reading: &Reading| {
            self.stages.iter().any(|stage| match stage {
                HardwareStage::Cs => reading.group == "ComputeShader",
                HardwareStage::Ps => reading.group == "PixelShader",
                _ => reading.group == "VertexShader",
            })
        };
        let (mut readings, own) = (Definitions::parse(BUILT_IN_COUNTERS).read(None, self), own.read(None, self));
        readings.retain(|reading| has_run(reading) && own.iter().all(|other| other.name != reading.name));
        readings.extend(own);
        readings
    }
}

/// Takes the instance out of a name, and spells the blocks of gfx11 as gfx10's: `SQWGP_CS3_SQ_PERF_SEL_WAVES` is
/// instance 3 of `SQ_CS_PERF_SEL_WAVES`.
fn split_instance(name: &str) -> (String, bool) {
    let Some((block, event)) = name.split_once("_PERF_") else { return (name.into(), true) };
    let numbered = block.strip_suffix("_SQ").or(block.strip_suffix("_SQC")).unwrap_or(block);
    let block = numbered.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_first = numbered[block.len()..].bytes().all(|digit| digit == b'0');
    (format!("{}_PERF_{event}", block.replace("SQWGP", "SQ").replace("SQG", "SQ")), is_first)
}

impl Source for Events {
    fn counter(&self, name: &str) -> Result<u64, String> {
        let (key, is_first) = split_instance(&name.to_ascii_uppercase());
        let mentions = |words: &[&str]| words.iter().any(|word| key.contains(word));
        Err(match self.counts.get(&key) {
            Some(&Some(count)) => return Ok(if is_first { count } else { 0 }),
            Some(None) => format!("{name} is not counted for a stage that sets its own EXEC"),
            None if mentions(&["TIME", "BUSY", "STALL", "WAIT", "LEVEL", "ALWAYS", "CYCLES"]) => {
                format!("{name} measures time, which the emulator does not model")
            }
            None if mentions(&["CACHE", "TCP", "TCC", "GL1", "GL2", "GCEA"]) => {
                format!("{name} comes from a cache, which the emulator does not model")
            }
            None => format!("{name} is not an event that the emulator counts"),
        })
    }

    fn constant(&self, name: &str) -> Result<u64, String> {
        let simds = u64::from(self.target.simds_per_cu);
        match name {
            "ts_freq" => Err("ts_freq belongs to a clock, which the emulator does not model".into()),
            "num_simds" => Ok(simds),
            "max_waves" => Ok(simds * u64::from(self.target.max_waves_per_simd)),
            _ => Ok(1),
        }
    }
}
