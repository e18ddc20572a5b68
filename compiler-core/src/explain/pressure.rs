//! How many registers are live at each instruction, and what they hold.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wavescope_analysis::register_name;
use wavescope_ir::Origin;
use wavescope_isa::{Opcode, Reg};

use super::{SourceLine, Study};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pressure {
    /// For each row, the registers in use while it runs.
    pub vgprs: Vec<u16>,
    pub sgprs: Vec<u16>,
    /// The first row with the most VGPRs in use.
    pub peak_row: u32,
    /// What is live there, the widest first and VGPRs before SGPRs.
    pub peak_values: Vec<LiveValue>,
}

/// The live registers of one file that one source line filled, or without source one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveValue {
    /// Such as `v[4:6], v9`.
    pub registers: String,
    pub count: u32,
    pub is_vector: bool,
    /// The variable, if it is known.
    pub name: Option<String>,
    pub source: Option<SourceLine>,
    /// The rows that wrote them: none for what the wave was launched with.
    pub written_at: Vec<u32>,
}

impl Study<'_> {
    pub(super) fn pressure(&self) -> Pressure {
        let (peak, _) = self.peak();
        let (vgprs, sgprs) = self.rows.spread(self.in_use().iter().copied(), |same| same).into_iter().unzip();
        Pressure { vgprs, sgprs, peak_row: self.rows.of(peak), peak_values: self.values_at(peak) }
    }

    /// The first instruction with the most VGPRs in use, and how many they are.
    pub(super) fn peak(&self) -> (usize, u32) {
        let vgprs = self.in_use().iter().map(|&(vgprs, _)| u32::from(vgprs)).enumerate();
        vgprs.max_by_key(|&(index, vgprs)| (vgprs, Reverse(index))).unwrap_or_default()
    }

    /// What is in use while an instruction runs: what is live before it or, if that has more VGPRs, after it.
    pub(super) fn values_at(&self, instruction: usize) -> Vec<LiveValue> {
        let results = &self.shader.listing.lines[instruction].inst.defs;
        let mut live = self.liveness().values_before(instruction);
        if !results.is_empty() && instruction + 1 < self.origins.len() {
            let mut after = self.liveness().values_before(instruction + 1);
            let written = results.iter().flat_map(|result| (0..result.dwords).map(|dword| result.part(dword)));
            let unread: Vec<_> = written.filter(|&reg| after.iter().all(|&(other, _)| other != reg)).collect();
            after.extend(unread.into_iter().map(|reg| (reg, Some(instruction))));
            after.sort_by_key(|(reg, _)| reg.index);
            let vgprs = |values: &[(Reg, _)]| values.iter().filter(|(reg, _)| reg.is_vgpr()).count();
            if vgprs(&after) > vgprs(&live) {
                live = after;
            }
        }
        self.group(live)
    }

    fn group(&self, live: Vec<(Reg, Option<usize>)>) -> Vec<LiveValue> {
        let mut groups: BTreeMap<_, (Vec<Reg>, Vec<u32>)> = BTreeMap::new();
        for (reg, maker) in live.into_iter().filter(|(reg, _)| reg.is_vgpr() || reg.is_sgpr()) {
            let own_origin = maker.map_or(Origin::NONE, |maker| self.shader.origins[maker]);
            let source = maker.and_then(|maker| self.source_line(self.origins[maker]));
            let lone_maker = maker.filter(|_| source.is_none());
            let key = (reg.is_vgpr(), source, self.variable(own_origin, maker), lone_maker);
            let (registers, rows) = groups.entry(key).or_default();
            registers.push(reg);
            rows.extend(maker.map(|maker| self.rows.of(maker)));
        }
        let mut values = Vec::new();
        for ((is_vector, source, name, _), (registers, mut written_at)) in groups {
            written_at.sort_unstable();
            written_at.dedup();
            let (count, name) = (registers.len() as u32, name.map(String::from));
            values.push(LiveValue { registers: list(&registers), count, is_vector, name, source, written_at });
        }
        values.sort_by_key(|value| Reverse((value.is_vector, value.count)));
        values
    }

    /// Lowering gives a load's origin to the descriptor and the pointer that it needs, which are not the variable.
    fn variable(&self, origin: Origin, maker: Option<usize>) -> Option<&str> {
        let inst = &self.shader.listing.lines[maker?].inst;
        let is_scalar = inst.defs.iter().all(|result| result.is_scalar());
        let loads_descriptor = inst.opcode.name().starts_with("s_load") && inst.defs[0].dwords >= 4;
        let serves_vector = is_scalar && (loads_descriptor || inst.opcode == Opcode::s_getpc_b64);
        self.shader.debug.variable(origin).filter(|_| !serves_vector)
    }
}

/// Joins neighbours into tuples.
fn list(registers: &[Reg]) -> String {
    let runs = registers.chunk_by(|a, b| a.index + 1 == b.index).flat_map(|run| run.chunks(u8::MAX.into()));
    runs.filter_map(|run| register_name(run[0].with_dwords(run.len() as u8))).collect::<Vec<_>>().join(", ")
}
