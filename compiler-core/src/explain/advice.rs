//! Finds what in the compiled code is worth the author's attention, and the line to blame.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wavescope_ir::{Remark, Subject};
use wavescope_isa::{Class, Family, Inst, Opcode};

use super::{SourceLine, Study, occupancy};

/// For each kind, only this many lines are named: those with the most instructions.
const MAX_LINES_PER_KIND: usize = 5;
/// Being short of the next wave by at most this many registers, or by a tenth, is worth a word.
const FEW_REGISTERS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    pub kind: AdviceKind,
    pub title: String,
    /// What it costs and what to try.
    pub message: String,
    /// Absent if the input has no lines.
    pub source: Option<SourceLine>,
    /// The instructions in question.
    pub rows: Vec<u32>,
}

/// The most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdviceKind {
    /// The only kind that makes results wrong, not slow.
    MissingNonUniform,
    Spill,
    Scratch,
    DescriptorLoop,
    NearNextWave,
    Doubles,
    IntegerDivision,
}

impl Study<'_> {
    pub(super) fn advice(&self) -> Vec<Advice> {
        let mut found: BTreeMap<AdviceKind, BTreeMap<Option<SourceLine>, Vec<u32>>> = BTreeMap::new();
        for (index, &origin) in self.origins.iter().enumerate() {
            if let Some(kind) = self.kind_of(index) {
                found.entry(kind).or_default().entry(self.source_line(origin)).or_default().push(self.rows.of(index));
            }
        }
        let mut advice = Vec::from_iter(self.near_next_wave());
        for (kind, lines) in found {
            let mut lines = Vec::from_iter(lines);
            lines.sort_by_key(|(_, rows)| Reverse(rows.len()));
            if kind == AdviceKind::Spill {
                // Spills have one cause, wherever they fall.
                let mut rows: Vec<u32> = lines.iter().flat_map(|(_, rows)| rows).copied().collect();
                rows.sort_unstable();
                lines = vec![(lines.swap_remove(0).0, rows)];
            }
            for (source, rows) in lines.into_iter().take(MAX_LINES_PER_KIND) {
                let (title, message) = self.wording(kind, rows.len());
                advice.push(Advice { kind, title: title.into(), message, source, rows });
            }
        }
        advice.sort_by_key(|advice| advice.kind);
        advice
    }

    fn kind_of(&self, instruction: usize) -> Option<AdviceKind> {
        let inst = &self.shader.listing.lines[instruction].inst;
        let family = inst.opcode.family();
        Some(match self.shader.debug.subject(self.shader.origins[instruction]) {
            // If the index is in a scalar register after all, every lane has the same.
            Subject::Remark(Remark::UnmarkedDivergentIndex) if inst.opcode == Opcode::v_readfirstlane_b32 => {
                AdviceKind::MissingNonUniform
            }
            Subject::Remark(Remark::DescriptorLoop) => AdviceKind::DescriptorLoop,
            Subject::Remark(Remark::IntegerDivision) => AdviceKind::IntegerDivision,
            Subject::Remark(Remark::Scratch) if family.is_vector_memory() => AdviceKind::Scratch,
            Subject::Remark(Remark::ScalarSpill | Remark::VectorSpill) => AdviceKind::Spill,
            _ if is_double(inst) => AdviceKind::Doubles,
            _ if self.shader.is_compiled => return None,
            _ if family == Family::Scratch => AdviceKind::Scratch,
            _ if starts_division(inst) => AdviceKind::IntegerDivision,
            _ => return None,
        })
    }

    fn wording(&self, kind: AdviceKind, count: usize) -> (&'static str, String) {
        let statistics = &self.shader.statistics;
        let instructions = format!("{count} instruction{}", if count == 1 { "" } else { "s" });
        match kind {
            AdviceKind::MissingNonUniform => (
                "Descriptor index without nonuniformEXT",
                "This index may differ between the lanes of a wave, but the code uses the first lane's for all of \
                 them. That takes fewer instructions and draws the wrong picture. Unless the index is always the same \
                 across a draw or workgroup, wrap it in nonuniformEXT()."
                    .into(),
            ),
            AdviceKind::Spill => {
                let [vgprs, sgprs] = [statistics.spilled_vgprs, statistics.spilled_sgprs].map(|it| it.unwrap_or(0));
                let message = format!(
                    "More values are live than fit: {vgprs} VGPRs and {sgprs} SGPRs are spilled, at a cost of \
                     {instructions}, the most of them here. Compute values nearer to their use, unroll less, or raise \
                     the register limit."
                );
                ("Registers are spilled", message)
            }
            AdviceKind::Scratch => {
                let message = format!(
                    "This goes through scratch memory in {instructions}, each as slow as a buffer access. A local \
                     array lives there when its index is known only at run time. Index it by constants, unroll the \
                     loop, or keep it in shared memory."
                );
                ("Array in scratch memory", message)
            }
            AdviceKind::DescriptorLoop => {
                let message = format!(
                    "A descriptor must be the same for a whole wave, so this access is a loop of {instructions} that \
                     runs once for each distinct index among the lanes. Sort the work by resource, or use one array \
                     texture or buffer."
                );
                ("Loop over non-uniform descriptors", message)
            }
            AdviceKind::Doubles => {
                let message = format!(
                    "This has {instructions} on doubles. On most AMD GPUs each takes 8 to 16 times as long as one on \
                     floats, and each value takes two registers. Use float where its precision is enough."
                );
                ("Double-precision arithmetic", message)
            }
            AdviceKind::IntegerDivision => {
                let cost = if self.shader.is_compiled { &instructions } else { "a reciprocal and its corrections" };
                let message = format!(
                    "The hardware cannot divide integers, so this takes {cost}. Divide by a constant or a \
                     specialisation constant, or shift and mask if the divisor is a power of two."
                );
                ("Integer division", message)
            }
            AdviceKind::NearNextWave => {
                let message = "The most VGPRs are live here. More waves hide more latency, but can also crowd the \
                               caches: compare the latency and the inverse throughput.";
                ("A few registers short of another wave", message.into())
            }
        }
    }

    fn near_next_wave(&self) -> Option<Advice> {
        let (next, statistics) = (occupancy::next_wave(self.shader)?, &self.shader.statistics);
        let is_near = |most: Option<u32>, now: u32| most.is_none_or(|most| now <= most + FEW_REGISTERS.max(now / 10));
        let needs_only_registers = next.max_lds_bytes.or(next.workgroup_size).is_none();
        if !(needs_only_registers
            && is_near(next.max_vgprs, statistics.vgprs)
            && is_near(next.max_sgprs, statistics.sgprs))
        {
            return None;
        }
        let (kind, peak) = (AdviceKind::NearNextWave, self.peak().0);
        let (title, message) = self.wording(kind, 1);
        let (source, rows) = (self.source_line(self.origins[peak]), vec![self.rows.of(peak)]);
        Some(Advice { kind, title: title.into(), message: format!("{} {message}", next.text), source, rows })
    }
}

fn is_double(inst: &Inst) -> bool {
    use Class::*;
    matches!(inst.opcode.class(), ValuDouble | ValuDoubleAdd | ValuDoubleConvert | ValuDoubleTranscendental)
        && inst.opcode.name().contains("f64")
}

/// LLVM and ACO both scale a reciprocal by the float just below 2^32.
fn starts_division(inst: &Inst) -> bool {
    const SCALE: u64 = 0x4f7f_fffe;
    inst.opcode == Opcode::v_mul_f32 && inst.srcs.iter().any(|source| source.constant() == Some(SCALE))
}
