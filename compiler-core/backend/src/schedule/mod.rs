//! Puts distance between each load and its first use, as far as a register limit allows.
//!
//! The loads of a block are taken in order. Independent instructions above a load sink below it, and those below its
//! first use rise above that use. How far this goes decides how many VGPRs a shader ends up with, so the distances
//! are the driver's. Needs what liveness analysis leaves, and spoils it.

mod nodes;
mod sweep;

use self::nodes::{Demand, Node, Unit};
use self::sweep::{Refusal, Sweep};
use crate::liveness::Liveness;
use crate::mir::{PerFile, Program};

/// What the scheduler may spend.
pub struct Allowance {
    pub registers: PerFile<u32>,
    /// The occupancy that those registers leave, scaled to GCN's ten waves. The fewer waves there are to hide a
    /// load's latency, the further things move.
    pub waves: usize,
    /// Without primitive shaders, an early position lets the rasteriser start.
    pub hurries_positions: bool,
    pub groups_stores: bool,
}

/// Returns whether anything moved.
pub fn schedule(program: &mut Program, liveness: &Liveness, allowance: &Allowance) -> bool {
    let mut sweep = Sweep::new(program.temp_count(), Demand::from(allowance.registers));
    for (index, live_in) in liveness.live_in.iter().enumerate() {
        let block = &program.blocks[index];
        if !block.insts.iter().any(|&id| Unit::of(&program.insts[id as usize]).is_memory()) {
            continue;
        }
        nodes::describe(program, block, live_in, &mut sweep.nodes);
        Scheduler { program, allowance, sweep: &mut sweep, scalar_wait: None }.run();
        let ids = sweep.nodes.iter().map(|node| node.id);
        program.blocks[index].insts.iter_mut().zip(ids).for_each(|(slot, id)| *slot = id);
    }
    sweep.has_moved
}

/// How many instructions a load looks at in each direction, and how many it wants between itself and its use.
#[derive(Clone, Copy)]
struct Reach {
    window: usize,
    distance: usize,
}

const LDS: Reach = Reach { window: 64, distance: 32 };
const PARAMETER: Reach = Reach { window: 64, distance: 10 };
const POSITION: Reach = Reach { window: 512, distance: 512 };

/// The first use of the latest scalar load, which later loads should not drag closer to it.
#[derive(Clone, Copy)]
struct ScalarWait {
    at: usize,
    /// How many of the instructions before it can be spared.
    slack: usize,
}

struct Scheduler<'a> {
    program: &'a Program,
    allowance: &'a Allowance,
    sweep: &'a mut Sweep,
    scalar_wait: Option<ScalarWait>,
}

impl Scheduler<'_> {
    fn run(&mut self) {
        let waves = self.allowance.waves.min(10);
        for at in 0..self.sweep.nodes.len() {
            match self.sweep.nodes[at].unit {
                Unit::VectorLoad => {
                    let reach = Reach { window: 1024 - 64 * waves, distance: 256 - 16 * waves };
                    let distance = self.raise_vector_load(at, reach);
                    self.delay_first_use(at, reach, distance);
                }
                Unit::DescriptorLoad | Unit::ScalarLoad => {
                    let reach = Reach { window: 256 - 16 * waves, distance: 128 - 8 * waves };
                    let distance = self.raise_scalar_load(at, reach);
                    let (distance, first_use) = self.delay_first_use(at, reach, distance);
                    self.scalar_wait =
                        first_use.map(|at| ScalarWait { at, slack: (distance + waves).saturating_sub(10) });
                }
                unit @ (Unit::LdsLoad | Unit::ParameterLoad) => {
                    let reach = if unit == Unit::LdsLoad { LDS } else { PARAMETER };
                    let distance = self.raise_lds_load(at, reach);
                    self.delay_first_use(at, reach, distance);
                }
                Unit::VectorStore if self.allowance.groups_stores => self.group_stores(at),
                Unit::Position if self.allowance.hurries_positions => self.raise_position(at),
                _ => {}
            }
        }
    }

    /// Offers `visit` the instructions above `at`, nearest first, until it returns false. Returns how many sank.
    fn raise(&mut self, at: usize, reach: Reach, mut visit: impl FnMut(&mut Self, &Node) -> bool) -> usize {
        self.sweep.begin_sinking(self.program, at);
        for index in (at.saturating_sub(reach.window)..at).rev() {
            let node = self.sweep.nodes[index];
            if node.unit == Unit::Fence || self.sweep.moved() >= reach.distance || !visit(self, &node) {
                break;
            }
        }
        self.sweep.end_sinking(at)
    }

    /// Sinks an instruction if it can go, and otherwise leaves it above the load.
    fn sink_or_keep(&mut self, at: usize, node: &Node) -> Result<(), Refusal> {
        let outcome = self.sweep.sink(self.program, node);
        match (outcome, &mut self.scalar_wait) {
            (Ok(()), Some(wait)) if at <= wait.at => wait.slack = wait.slack.saturating_sub(1),
            (Ok(()), _) => {}
            (Err(_), _) => self.sweep.keep(self.program, node),
        }
        outcome
    }

    fn keep(&mut self, node: &Node) -> bool {
        self.sweep.keep(self.program, node);
        true
    }

    fn would_stall_scalar_load(&self, at: usize) -> bool {
        self.scalar_wait.is_some_and(|wait| at <= wait.at && wait.slack == 0)
    }

    fn raise_vector_load(&mut self, at: usize, reach: Reach) -> usize {
        let (load, mut is_full) = (self.sweep.nodes[at], false);
        self.raise(at, reach, |this, node| match node.unit {
            _ if node.shares_clause_with(&load) => {
                if this.sweep.kept() < 2 * this.allowance.waves + this.sweep.moved() {
                    this.sweep.join_clause(this.program, at);
                }
                false
            }
            _ if this.would_stall_scalar_load(at) || this.sweep.is_ordered_by_device_memory(node) => false,
            Unit::VectorLoad => this.keep(node),
            _ if is_full => this.keep(node),
            _ => {
                is_full = this.sink_or_keep(at, node) == Err(Refusal::Registers);
                true
            }
        })
    }

    fn raise_scalar_load(&mut self, at: usize, reach: Reach) -> usize {
        let is_descriptor = self.sweep.nodes[at].unit == Unit::DescriptorLoad;
        self.raise(at, reach, |this, node| match node.unit {
            _ if this.would_stall_scalar_load(at) => false,
            Unit::DescriptorLoad if !is_descriptor => false,
            // A descriptor passes nearby vector loads, so that its own load can later join them.
            Unit::VectorLoad | Unit::VectorStore if !is_descriptor || this.sweep.kept() >= 4 * this.allowance.waves => {
                false
            }
            Unit::LdsLoad | Unit::LdsStore => this.keep(node),
            _ => this.sink_or_keep(at, node) != Err(Refusal::Registers),
        })
    }

    fn raise_lds_load(&mut self, at: usize, reach: Reach) -> usize {
        self.raise(at, reach, |this, node| match node.unit {
            Unit::LdsLoad | Unit::LdsStore | Unit::ParameterLoad => this.keep(node),
            unit => !unit.leaves_the_compute_unit() && this.sweep.sink(this.program, node).is_ok(),
        })
    }

    fn raise_position(&mut self, at: usize) {
        self.raise(at, POSITION, |this, node| {
            !node.unit.leaves_the_compute_unit() && this.sink_or_keep(at, node) != Err(Refusal::Registers)
        });
    }

    fn group_stores(&mut self, at: usize) {
        let (store, window) = (self.sweep.nodes[at], 4 * self.allowance.waves);
        self.raise(at, Reach { window, distance: 1 }, |this, node| {
            if node.shares_clause_with(&store) {
                this.sweep.join_clause(this.program, at);
            }
            !node.unit.is_vector_memory() && this.keep(node)
        });
    }

    /// Lifts instructions over the first use of the load that was at `at`, and is now `distance` above it. Returns the
    /// distance between the two, and where that use is.
    fn delay_first_use(&mut self, at: usize, reach: Reach, mut distance: usize) -> (usize, Option<usize>) {
        let (program, sweep) = (self.program, &mut *self.sweep);
        let (load, end) = (sweep.nodes[at - distance], sweep.nodes.len().min(at + reach.window));
        let is_lds = matches!(load.unit, Unit::LdsLoad | Unit::ParameterLoad);
        let is_scalar = matches!(load.unit, Unit::DescriptorLoad | Unit::ScalarLoad);
        let mut first_use = None;
        sweep.begin_lifting(program, &load);
        for index in at + 1..end {
            let node = sweep.nodes[index];
            if node.unit == Unit::Fence || distance >= reach.distance || is_lds && node.unit.leaves_the_compute_unit() {
                break;
            }
            let is_use = sweep.reads_result(program, &node);
            // A vector load that waits for a scalar one is better served by its own turn.
            if is_use && is_scalar && node.unit.is_vector_memory() {
                break;
            }
            match if first_use.is_some() { sweep.lift(program, &node) } else { Ok(()) } {
                Ok(()) if !is_use => distance += usize::from(first_use.is_some() || !is_lds),
                Err(Refusal::Registers) if !is_lds => break,
                _ => {
                    first_use.get_or_insert(index);
                    sweep.keep(program, &node);
                }
            }
            if node.unit == Unit::VectorLoad && load.unit == Unit::VectorLoad {
                sweep.hold_back_uses(program, &node);
            }
        }
        (distance, first_use.map(|index| sweep.end_lifting(index)))
    }
}
