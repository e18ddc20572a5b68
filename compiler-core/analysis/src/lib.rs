//! Statistics of AMD machine code, counted from its words in the way that Mesa's ACO counts its own.

mod clauses;
mod demands;
mod graph;
mod loops;
mod statistics;
mod unit;
mod uses;
mod waits;

pub use demands::Demands;
pub use graph::{Edge, Exit, Graph, GraphBlock};
pub use statistics::{Better, StatisticRow, Statistics};
pub use unit::Unit;
pub use uses::RegisterUses;
pub use waits::Wait;
use wavescope_isa::Listing;

const CYCLES_PER_INSTRUCTION: u32 = 4;
/// How often a loop is taken to run.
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
        cycles: cycles(listing),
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

fn cycles(listing: &Listing) -> u32 {
    let branches = listing.lines.iter().enumerate().filter_map(|(from, line)| Some((from, line.target? as usize)));
    loops::depths(listing.lines.len(), branches)
        .map(|depth| LOOP_TRIPS.saturating_pow(depth).saturating_mul(CYCLES_PER_INSTRUCTION))
        .fold(0, u32::saturating_add)
}

fn hash(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    format!("{:08x}", crc32fast::hash(&bytes))
}
