//! Latency and inverse throughput, by the model of Mesa's ACO.
//!
//! One wave runs through each block once, in order, and stalls for its operands, its units and its waits. The blocks
//! are weighted by how often they are taken to run. Other waves fill the stalls, as far as the occupancy and the
//! busiest unit allow. These are estimates for comparing shaders, not times that a GPU would show.
//!
//! Unlike ACO, only memory operations follow the edges between blocks. Arithmetic is done within a few cycles, so it
//! simply carries on into the next block of the listing.

mod cost;

pub use cost::issue_cycles;
use cost::{Cost, RESOURCES, Resource, memory_latency, passes};
use wavescope_isa::Opcode::{self, s_barrier, s_barrier_signal, s_barrier_signal_isfirst, s_barrier_wait, s_endpgm};
use wavescope_isa::{Counter, Flags, Generation, Inst, Listing, Machine, Reg};

use crate::counters::{self, Queues};
use crate::flow::Flow;

/// Who shares the SIMD with the wave.
#[derive(Clone, Copy, Debug)]
pub struct Company {
    pub waves_per_simd: u32,
    /// How many of those belong to one workgroup, and meet at its barriers.
    pub workgroup_waves_per_simd: u32,
    /// Absent for stages that have no workgroups.
    pub workgroup_threads: Option<u32>,
}

pub struct Timing {
    pub latency: u32,
    pub inverse_throughput: u32,
    /// For one pass through each block of the flow.
    pub blocks: Vec<BlockTiming>,
    /// For each instruction, the cycles that it adds to its block, its stall included.
    pub cycles: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct BlockTiming {
    pub latency: u32,
    pub inverse_throughput: u32,
}

impl Timing {
    pub fn of(listing: &Listing, flow: &Flow, company: Company) -> Self {
        let mut wave = Wave::new(listing.machine, company);
        let mut cycles = Vec::with_capacity(listing.lines.len());
        let mut blocks = Vec::with_capacity(flow.blocks.len());
        let mut arrivals: Vec<Option<Box<Queues<u64>>>> = vec![None; flow.blocks.len()];
        let mut total = Work::default();
        for (index, block) in flow.blocks.iter().enumerate() {
            if let Some(arriving) = arrivals[index].take() {
                let now = wave.now;
                wave.in_flight.join(&arriving, |done, left| *done = (*done).max(now + left));
            }
            let before = wave.work();
            cycles.extend(listing.lines[block.instructions.clone()].iter().map(|line| wave.run(&line.inst)));
            let (work, weight) = (wave.work().plus(before, -1.0), block.depth.weight());
            total = total.plus(work, weight);
            blocks.push(wave.rate(work));

            // What is in flight counts for less where the code that started it is only one of the ways in.
            let share = |next: usize| (weight / flow.blocks[next].depth.weight()).min(1.0);
            if let Some(target) = block.target.filter(|&target| target > index) {
                let share = share(target);
                let arriving = arrivals[target].get_or_insert_default();
                arriving.join(&wave.in_flight, |left, &done| *left = (*left).max(remaining(done, wave.now, share)));
            }
            wave.carry_over(block.runs_on.then(|| share(index + 1)));
        }
        let BlockTiming { latency, inverse_throughput } = wave.rate(total);
        Timing { latency, inverse_throughput, blocks, cycles }
    }
}

fn remaining(done: u64, now: u64, share: f64) -> u64 {
    (done.saturating_sub(now) as f64 * share) as u64
}

/// The cycles that some code takes, and those for which it holds each unit.
#[derive(Clone, Copy, Default)]
struct Work {
    cycles: f64,
    busy: [f64; RESOURCES],
}

impl Work {
    fn plus(self, other: Work, times: f64) -> Work {
        let busy = std::array::from_fn(|unit| self.busy[unit] + other.busy[unit] * times);
        Work { cycles: self.cycles + other.cycles * times, busy }
    }

    /// The cycles from one wave's end to the next one's, when this many overlap as far as the busiest unit lets them.
    fn interval(self, waves: u32) -> f64 {
        self.busy.into_iter().fold(self.cycles / f64::from(waves.max(1)), f64::max)
    }
}

/// All times count from the start of the listing.
struct Wave {
    machine: Machine,
    company: Company,
    is_gcn: bool,
    /// A workgroup of at most 32 threads leaves the upper half of a wave64 empty, and RDNA skips it.
    has_upper_half: bool,
    now: u64,
    unit_free: [u64; RESOURCES],
    unit_busy: [u64; RESOURCES],
    /// RDNA has no AGPRs, and GCN does not need this.
    register_ready: [u64; Reg::FIRST_AGPR as usize],
    last_result: u64,
    /// When each memory operation will be done.
    in_flight: Queues<u64>,
    at_last_barrier: Work,
    /// When the rest of the workgroup will have reached the last barrier.
    others_arrive: u64,
}

impl Wave {
    fn new(machine: Machine, company: Company) -> Self {
        Wave {
            machine,
            company,
            is_gcn: machine.target.generation < Generation::Gfx10,
            has_upper_half: company.workgroup_threads.is_none_or(|threads| threads > 32),
            now: 0,
            unit_free: [0; RESOURCES],
            unit_busy: [0; RESOURCES],
            register_ready: [0; _],
            last_result: 0,
            in_flight: Queues::default(),
            at_last_barrier: Work::default(),
            others_arrive: 0,
        }
    }

    fn work(&self) -> Work {
        Work { cycles: self.now as f64, busy: self.unit_busy.map(|cycles| cycles as f64) }
    }

    /// The inverse throughput is per 64 useful lanes, so that wave sizes can be compared.
    fn rate(&self, work: Work) -> BlockTiming {
        let wave_size = self.machine.wave_size;
        let threads = self.company.workgroup_threads.unwrap_or(wave_size).max(1);
        let useful_lanes = f64::from(threads) / f64::from(threads.div_ceil(wave_size));
        let inverse_throughput = work.interval(self.company.waves_per_simd) * 64.0 / useful_lanes;
        BlockTiming { latency: work.cycles.round() as u32, inverse_throughput: inverse_throughput.round() as u32 }
    }

    /// Takes this share of the time that memory operations have left into the next block, if the code runs on.
    fn carry_over(&mut self, share: Option<f64>) {
        for queue in &mut self.in_flight.0 {
            match share {
                Some(share) => queue.iter_mut().for_each(|done| *done = self.now + remaining(*done, self.now, share)),
                None => queue.clear(),
            }
        }
    }

    /// Returns the cycles that it took.
    fn run(&mut self, inst: &Inst) -> u32 {
        let (before, target) = (self.now, self.machine.target);
        self.await_memory(inst);
        if self.is_gcn {
            self.now = self.now.next_multiple_of(4);
        } else if !inst.opcode.is(Flags::BRANCH) {
            for reg in inst.reads(self.machine.wave_size) {
                let ready = self.register_ready.get(reg.indices()).unwrap_or_default();
                self.now = ready.iter().copied().fold(self.now, u64::max);
            }
        }
        self.issue(inst);
        if matches!(inst.opcode, s_barrier | s_barrier_signal | s_barrier_signal_isfirst | s_barrier_wait) {
            self.meet_workgroup(inst.opcode);
        }
        for counter in counters::raised(inst, target) {
            self.in_flight.0[counter as usize].push(self.now + u64::from(memory_latency(inst, counter)));
        }
        (self.now - before) as u32
    }

    fn await_memory(&mut self, inst: &Inst) {
        let target = self.machine.target;
        if inst.opcode == s_endpgm {
            self.now = self.now.max(self.last_result);
            Counter::ALL.into_iter().for_each(|counter| self.await_counter(counter, 0));
        } else if let Some(waits) = counters::awaited(inst, target) {
            for counter in Counter::ALL {
                waits.get(counter).into_iter().for_each(|count| self.await_counter(counter, count));
            }
        }
        // A counter that is full holds the next operation back.
        counters::raised(inst, target).for_each(|counter| self.await_counter(counter, counter.limit(target) - 1));
    }

    fn await_counter(&mut self, counter: Counter, count: u8) {
        self.now = self.in_flight.retire(counter, count).fold(self.now, u64::max);
    }

    fn issue(&mut self, inst: &Inst) {
        let cost = Cost::of(inst, self.machine);
        let mut result = 0;
        for _ in 0..if self.has_upper_half { passes(inst, self.machine) } else { 1 } {
            if cost.complex > 0 {
                self.now = self.now.max(self.unit_free[Resource::ValuComplex as usize]);
            }
            if let Some(resource) = cost.resource {
                self.now = self.now.max(self.unit_free[resource as usize]);
                self.hold(resource, cost.busy);
            }
            if cost.complex > 0 {
                self.hold(Resource::ValuComplex, cost.complex);
            }
            result = self.now + u64::from(cost.latency);
            self.now = if self.is_gcn { result } else { self.now + 1 };
        }
        if !self.is_gcn {
            self.last_result = self.last_result.max(result);
            for reg in inst.writes(self.machine.wave_size) {
                let ready = self.register_ready.get_mut(reg.indices()).unwrap_or_default();
                ready.iter_mut().for_each(|ready| *ready = result.max(*ready));
            }
        }
    }

    fn hold(&mut self, resource: Resource, cycles: u32) {
        self.unit_free[resource as usize] = self.now + u64::from(cycles);
        self.unit_busy[resource as usize] += u64::from(cycles);
    }

    /// The workgroup's other waves on this SIMD must each do the same work since the last barrier.
    fn meet_workgroup(&mut self, opcode: Opcode) {
        if opcode != s_barrier_wait {
            let work = self.work().plus(self.at_last_barrier, -1.0);
            let all = work.interval(self.company.waves_per_simd) * f64::from(self.company.workgroup_waves_per_simd);
            self.others_arrive = self.now + (all - work.cycles) as u64;
        }
        if matches!(opcode, s_barrier | s_barrier_wait) {
            self.now = self.now.max(self.others_arrive);
        }
        self.at_last_barrier = self.work();
    }
}
