//! What AMD machine code shows of itself: its statistics, counted in the way that Mesa's ACO counts its own, its control
//! flow, estimates of its time, and the lives of its registers.

mod addresses;
mod clauses;
mod counters;
mod demands;
mod flow;
mod graph;
mod liveness;
mod rows;
mod statistics;
mod timing;
mod unit;
mod uses;
mod waits;

pub use addresses::with_whole_addresses;
pub use demands::Demands;
pub use flow::{Exit, Flow};
pub use graph::{Edge, Graph, GraphBlock};
pub use liveness::{Liveness, RegisterSet};
pub use rows::Rows;
pub use statistics::{Better, StatisticRow, Statistics};
pub use timing::{BlockTiming, Company, Timing, issue_cycles};
pub use unit::Unit;
pub use uses::{RegisterUses, name as register_name};
pub use waits::Wait;
use wavescope_isa::Listing;

const CYCLES_PER_INSTRUCTION: u32 = 4;
/// How often the older count of cycles takes a loop to run.
const LOOP_TRIPS: u32 = 4;

/// The statistics that need nothing but the code. `words` are those of the listing and the data that follows it.
pub fn measure(listing: &Listing, words: &[u32]) -> Statistics {
    let lines = &listing.lines;
    let (vector, scalar) = clauses::count(lines);
    let mut statistics = Statistics {
        instructions: lines.len() as u32,
        vmem: vector.instructions,
        smem: scalar.instructions,
        vmem_clauses: vector.clauses,
        smem_clauses: scalar.clauses,
        code_bytes: lines.last().map_or(0, |line| line.words().end as u32 * 4),
        hash: hash(words),
        ..Statistics::default()
    };
    for line in lines {
        match Unit::of(line.inst.opcode) {
            Unit::Valu => statistics.valu += 1,
            Unit::Salu => statistics.salu += 1,
            Unit::Branch => statistics.branches += 1,
            _ => {}
        }
    }
    statistics
}

impl Statistics {
    /// Fills in the estimates of time, which also need to know who shares the SIMD.
    pub fn estimate(&mut self, listing: &Listing, company: Company) {
        let flow = Flow::of(listing);
        let timing = Timing::of(listing, &flow, company);
        self.latency = Some(timing.latency);
        self.inverse_throughput = self.waves_per_simd.map(|_| timing.inverse_throughput);
        let blocks = flow.blocks.iter().map(|block| {
            let trips = LOOP_TRIPS.saturating_pow(block.depth.loops as u32);
            trips.saturating_mul(block.instructions.len() as u32 * CYCLES_PER_INSTRUCTION)
        });
        self.cycles = blocks.fold(0, u32::saturating_add);
    }
}

fn hash(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    format!("{:08x}", crc32fast::hash(&bytes))
}
