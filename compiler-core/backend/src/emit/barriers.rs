//! Barriers: waits for the memory that they order, and the meeting of the workgroup's waves.
//!
//! Accesses that reach beyond the workgroup bypass its caches (see `select::cache`), so those are left alone.

use smallvec::SmallVec;
use wavescope_ir::Barrier;
use wavescope_isa::Opcode::*;
use wavescope_isa::{Cache, Counter, Inst, Waits};

use super::Emitter;
use crate::config::Config;
use crate::mir::{self, Kind, Program};

/// The number of the workgroup's own barrier on gfx12, which is -1.
const WORKGROUP_BARRIER: u32 = u32::MAX;

/// The two compute units of a WGP each have a cache, which does not see the other's stores.
pub fn must_invalidate(program: &Program, config: &Config) -> bool {
    let orders_memory = |inst: &mir::Inst| matches!(inst.kind, Kind::Barrier(it) if it.contains(Barrier::MEMORY));
    config.wgp_mode && config.workgroup_threads > config.wave_size && program.insts.iter().any(orders_memory)
}

impl Emitter<'_> {
    pub(super) fn barrier(&mut self, barrier: Barrier) {
        for wait in Waits::drain(&self.counters_for(barrier), self.config.target).instructions(self.config.target) {
            self.push(wait);
        }
        if barrier.contains(Barrier::EXECUTION) && self.config.has(s_barrier) {
            self.push(Inst::control(s_barrier, 0));
        } else if barrier.contains(Barrier::EXECUTION) {
            self.plain(s_barrier_signal, &[], &[WORKGROUP_BARRIER.into()]);
            self.push(Inst::control(s_barrier_wait, WORKGROUP_BARRIER & 0xffff));
        }
        if self.barriers_invalidate {
            self.invalidate_nearest_cache();
        }
    }

    fn counters_for(&self, barrier: Barrier) -> SmallVec<[Counter; 4]> {
        // Not every chip can take a page fault while the wave waits for the others.
        let may_fault = self.config.options.xnack && barrier.contains(Barrier::EXECUTION);
        let mut counters = SmallVec::new();
        if barrier.contains(Barrier::SHARED) || may_fault {
            counters.push(Counter::Lds);
        }
        if barrier.contains(Barrier::MEMORY) || may_fault {
            counters.extend([Counter::Load, Counter::Store]);
        }
        counters
    }

    fn invalidate_nearest_cache(&mut self) {
        if self.config.has(buffer_gl0_inv) {
            return self.plain(buffer_gl0_inv, &[], &[]);
        }
        let mut invalidate = Inst::new(global_inv, &[], &[]);
        invalidate.mods.cache.scope = Cache::SHADER_ENGINE_SCOPE;
        self.push(invalidate);
    }
}
