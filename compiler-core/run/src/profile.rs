//! Counts what each instruction of a program does over a run.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use wavescope_analysis::issue_cycles;
use wavescope_emulator::Moment;
use wavescope_isa::program::Program;
use wavescope_isa::{Family, Inst, Machine};

use crate::shader::Instruction;

/// Totals over every time that a wave issued an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub executions: u64,
    /// The executions that work on lanes, which scalar ones do not.
    pub vector_executions: u64,
    /// Summed over those.
    pub active_lanes: u64,
    /// For which it holds its unit, bank conflicts included. Waiting for memory does not count.
    pub cycles: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub bank_conflicts: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub wave_size: u32,
    pub waves: u64,
    pub total: Cost,
    /// By byte offset.
    pub instructions: Vec<(u32, Cost)>,
    pub lines: Vec<LineCost>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCost {
    pub file: String,
    pub line: u32,
    pub cost: Cost,
}

impl Cost {
    /// Of 100, how many lanes were active. Scalar work has no lanes.
    pub fn utilisation(&self, wave_size: u32) -> Option<f64> {
        let lanes = self.vector_executions as f64 * f64::from(wave_size);
        (lanes > 0.0).then(|| 100.0 * self.active_lanes as f64 / lanes)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        self.executions += other.executions;
        self.vector_executions += other.vector_executions;
        self.active_lanes += other.active_lanes;
        self.cycles += other.cycles;
        self.bytes_read += other.bytes_read;
        self.bytes_written += other.bytes_written;
        self.bank_conflicts += other.bank_conflicts;
    }
}

/// Follows the waves of one program.
pub(crate) struct Profiler {
    machine: Machine,
    /// By instruction, once a wave has reached it.
    rows: Vec<Option<Row>>,
    pub wave_cycles: Vec<u64>,
    pub groups: u64,
    /// The lanes that waves started with, where the hardware sets EXEC.
    pub launched_lanes: u64,
}

pub(crate) struct Row {
    pub inst: Inst,
    pub cost: Cost,
    /// Of one execution without conflicts.
    pub cycles: u64,
    is_vector: bool,
}

impl Profiler {
    pub fn new(program: &Program) -> Self {
        let machine = Machine::new(program.target, program.wave_size);
        Profiler { machine, rows: Vec::new(), wave_cycles: Vec::new(), groups: 0, launched_lanes: 0 }
    }

    #[inline]
    pub fn record(&mut self, moment: &Moment) {
        let (wave, lanes, traffic) = (moment.wave_number as usize, moment.exec().count_ones(), moment.traffic());
        if wave >= self.wave_cycles.len() {
            self.wave_cycles.resize(wave + 1, 0);
            self.groups = moment.group_number + 1;
            self.launched_lanes += u64::from(lanes);
        }
        if moment.index >= self.rows.len() {
            self.rows.resize_with(moment.index + 1, || None);
        }
        let row = self.rows[moment.index].get_or_insert_with(|| Row::new(moment.instruction(), self.machine));
        let cycles = row.cycles + u64::from(traffic.bank_conflicts);
        self.wave_cycles[wave] += cycles;
        row.cost += Cost {
            executions: 1,
            vector_executions: row.is_vector.into(),
            active_lanes: if row.is_vector { lanes.into() } else { 0 },
            cycles,
            bytes_read: traffic.bytes_read.into(),
            bytes_written: traffic.bytes_written.into(),
            bank_conflicts: traffic.bank_conflicts.into(),
        };
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().flatten()
    }

    pub fn profile(&self, code: &[Instruction]) -> Profile {
        let (wave_size, waves) = (self.machine.wave_size, self.wave_cycles.len() as u64);
        let mut profile = Profile { wave_size, waves, ..Profile::default() };
        let mut lines: BTreeMap<&(String, u32), Cost> = BTreeMap::new();
        for (index, instruction) in code.iter().enumerate() {
            let cost = self.rows.get(index).and_then(Option::as_ref).map(|row| row.cost).unwrap_or_default();
            profile.total += cost;
            profile.instructions.push((instruction.offset, cost));
            if let Some(place) = &instruction.place {
                *lines.entry(place).or_default() += cost;
            }
        }
        profile.lines =
            lines.into_iter().map(|((file, line), cost)| LineCost { file: file.clone(), line: *line, cost }).collect();
        profile
    }
}

impl Row {
    #[cold]
    fn new(inst: &Inst, machine: Machine) -> Self {
        let is_vector = !matches!(inst.opcode.family(), Family::Salu | Family::Smem | Family::Control);
        Row { inst: inst.clone(), cost: Cost::default(), cycles: issue_cycles(inst, machine).into(), is_vector }
    }
}
