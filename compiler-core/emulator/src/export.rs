//! Records a wave's exports, which the driver reads once the wave has ended.

use wavescope_isa::{Generation, Inst, export_target};

use crate::error::{Fault, Outcome};
use crate::wave::{Vector, Wave, Word};

/// A wave that exports more often than this is in a loop.
const MOST_EXPORTS: usize = 256;

pub struct Export {
    /// The byte offset of the instruction.
    pub offset: u32,
    pub target: u8,
    pub lanes: u64,
    pub done: bool,
    /// `lanes` says which pixels are alive.
    pub sets_coverage: bool,
    /// The sources that are enabled.
    sources: [Option<Box<Vector>>; 4],
}

impl Export {
    pub fn source(&self, index: usize, lane: usize) -> Option<Word> {
        self.sources[index].as_ref().map(|vector| vector.get(lane))
    }

    pub fn is_position(&self) -> bool {
        (export_target::POS0..export_target::PRIMITIVE).contains(&self.target)
    }

    pub fn is_for_pixels(&self) -> bool {
        self.target <= export_target::NULL
            || (export_target::DUAL_SOURCE0..export_target::PARAM0).contains(&self.target)
    }
}

pub fn execute(inst: &Inst, offset: u32, wave: &mut Wave, generation: Generation) -> Outcome {
    let mods = &inst.mods;
    let enabled =
        |index: usize| if mods.compressed { mods.dmask >> (2 * index) & 3 } else { mods.dmask >> index & 1 } != 0;
    let source = |index: usize| inst.srcs.get(index)?.reg().filter(|_| enabled(index));
    let export = Export {
        offset,
        target: mods.export_target,
        lanes: wave.active_lanes()?,
        done: mods.done,
        sets_coverage: if generation >= Generation::Gfx11 { mods.done } else { mods.valid_mask },
        sources: std::array::from_fn(|index| source(index).map(|reg| wave.vector(reg).clone().into())),
    };
    let same_kind =
        |other: &Export| other.is_position() && export.is_position() || other.is_for_pixels() && export.is_for_pixels();
    if wave.exports.iter().any(|other| other.done && same_kind(other)) {
        return Fault::Protocol.stop("an earlier export of this kind was marked as the last");
    }
    if wave.exports.len() == MOST_EXPORTS {
        return Fault::Protocol.stop(format_args!("the wave exports more than {MOST_EXPORTS} times"));
    }
    wave.exports.push(export);
    Ok(())
}
