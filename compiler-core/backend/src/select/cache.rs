//! The cache bits of a memory access.
//!
//! What other workgroups may see is accessed past the caches that they do not share. So a barrier only has to wait,
//! and never writes back or invalidates a cache that reaches beyond the workgroup.

use wavescope_ir::AccessFlags;
use wavescope_isa::{Cache, Family, Features, Flags, Opcode};

use crate::abilities::Coherence;
use crate::config::Config;

pub fn policy(config: &Config, opcode: Opcode, flags: AccessFlags) -> Cache {
    let is_coherent = flags.intersects(AccessFlags::COHERENT | AccessFlags::VOLATILE) || opcode.is_atomic();
    let (plain, is_load) = (Cache::default(), !opcode.is(Flags::STORE));
    match config.abilities.coherence {
        _ if !is_coherent || opcode.family() == Family::Ds => plain,
        Coherence::Scope if flags.contains(AccessFlags::FIXED_FUNCTION) => {
            Cache { scope: Cache::SYSTEM_SCOPE, ..plain }
        }
        Coherence::Scope => Cache { scope: Cache::DEVICE_SCOPE, ..plain },
        // An atomic is done in the shared cache anyway, and its GLC asks for the old value.
        _ if opcode.is_atomic() => plain,
        _ if config.target.has(Features::SPLIT_L2) => Cache { scc: true, ..plain },
        Coherence::Glc => Cache { glc: true, ..plain },
        Coherence::GlcAndDlc => Cache { glc: true, dlc: is_load, ..plain },
        Coherence::GlcOnLoads => Cache { glc: is_load, ..plain },
    }
}
