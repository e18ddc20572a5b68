//! Tells the driver what to put in each user SGPR: a dword of the root table, or one of PAL's own values.

use wavescope_isa::launch::{HardwareStage, UserData};
use wavescope_isa::{Generation, Target};

use super::Pipeline;

/// Values from here on name what the driver itself supplies.
const DRIVER_VALUES: u32 = 0x1000_0000;
/// The room that push constants get at the start of a root table that we lay out.
const PUSH_CONSTANT_DWORDS: u32 = 64;
const NO_SPILLING: u32 = 0xffff;

/// The dword offset of a stage's USER_DATA_0 register.
pub(super) fn first_register(stage: HardwareStage, target: &Target) -> u32 {
    match stage {
        HardwareStage::Ps => 0x2C0C,
        HardwareStage::Vs => 0x2C4C,
        HardwareStage::Gs if target.generation != Generation::Gfx9 => 0x2C8C,
        HardwareStage::Gs | HardwareStage::Es => 0x2CCC,
        HardwareStage::Hs => 0x2D0C,
        HardwareStage::Ls => 0x2D4C,
        HardwareStage::Cs => 0x2E40,
    }
}

/// The pipeline's own nodes, or else its push constants. After them come the entries that no node describes: the
/// pointer to a table of sets, and a pointer per set.
pub(super) struct RootTable {
    first_added: u32,
    /// How many of its dwords the shaders need. PAL wants at least one.
    pub limit: u32,
    /// The first dword that is read from memory.
    pub spill_threshold: u32,
}

impl RootTable {
    pub fn new(pipeline: &Pipeline) -> Self {
        let nodes = &pipeline.state.resources.nodes[..];
        let entries = || pipeline.programs.iter().flat_map(|launch| launch.program.layout.user_data.iter().copied());
        let push_ends = entries().filter_map(|entry| match entry {
            UserData::Root(index) => Some(index + 1),
            _ => None,
        });
        let nodes_end = nodes.iter().map(|node| node.offset.saturating_add(node.size)).max();
        let first_added = nodes_end.unwrap_or_else(|| push_ends.fold(PUSH_CONSTANT_DWORDS, u32::max));
        let mut root = RootTable { first_added, limit: 0, spill_threshold: NO_SPILLING };
        let dwords = entries().filter_map(|entry| root.mapping_of(entry)).filter(|&value| value < DRIVER_VALUES);
        root.limit = dwords.max().unwrap_or(0) + 1;
        if entries().any(|entry| entry == UserData::SpillTable) {
            (root.limit, root.spill_threshold) = (root.limit.max(first_added), 0);
        }
        root
    }

    /// The word of a user data register, if it is to be set.
    pub fn mapping_of(&self, entry: UserData) -> Option<u32> {
        Some(match entry {
            UserData::GlobalTable => DRIVER_VALUES,
            UserData::SpillTable => DRIVER_VALUES + 2,
            UserData::BaseVertex => DRIVER_VALUES + 3,
            UserData::BaseInstance => DRIVER_VALUES + 4,
            UserData::DrawIndex => DRIVER_VALUES + 5,
            UserData::WorkgroupCountsLow => DRIVER_VALUES + 6,
            UserData::ViewIndex => DRIVER_VALUES + 0xB,
            UserData::StreamOutTable => DRIVER_VALUES + 0xC,
            UserData::VertexBufferTable => DRIVER_VALUES + 0xF,
            UserData::StreamOutControl => DRIVER_VALUES + 0x16,
            UserData::SampleInfo => DRIVER_VALUES + 0x18,
            UserData::Root(index) => index,
            UserData::DescriptorSetTable => self.first_added,
            UserData::DescriptorSet(set) => (self.first_added + 1).saturating_add(set),
            // The driver fills both halves of an address when the first is named.
            UserData::WorkgroupCountsHigh | UserData::Padding => return None,
        })
    }
}
