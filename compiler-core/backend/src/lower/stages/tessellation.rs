//! The way of a patch: from the vertex shader through LDS to the control shader, and on to the tessellator and the
//! evaluation shader.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Barrier, Builder, Output, Type, Value};
use wavescope_isa::Features;
use wavescope_isa::launch::global_table;
use wavescope_source::{Domain, Stage};

use super::group::{Place, scaled, scaled_onto, when};
use crate::lower::Lowering;
use crate::lower::registers::{System, VERTEX_IN_GROUP};
use crate::pipeline::{Part, PatchLayout, PatchPlan, Slot};

/// Tells the tessellator of gfx7 and gfx8 that the levels which follow are for off-chip patches.
const DYNAMIC_CONTROL_WORD: u32 = 0x8000_0000;

impl<'a> Lowering<'a> {
    pub(in crate::lower) fn patches(&self) -> &'a PatchPlan {
        self.plan.patches.as_ref().expect("a pipeline with a tessellation shader has patches")
    }

    pub(super) fn store_control_inputs(&self, builder: &mut Builder) {
        let inputs = &self.patches().inputs;
        let vertex = match self.config.abilities.tells_vertex_in_group {
            true => self.vertex_input(builder, VERTEX_IN_GROUP),
            false => self.thread_index(builder),
        };
        let place = Place::lds(scaled(builder, vertex, inputs.vertex_bytes));
        self.for_each_output(builder, |builder, slot, value| {
            inputs.offset(slot).into_iter().for_each(|offset| place.store(builder, offset, value));
        });
    }

    pub(super) fn control_shader(&mut self, builder: &mut Builder, part: &Part) {
        self.levels = self.patches().levels_in_registers.iter().map(|_| builder.variable(Type::B32)).collect();
        self.copy_part(builder, part);
        let levels = self.levels_in_order();
        if self.levels.is_empty() && levels.iter().any(|&slot| self.patches().on_chip.offset(slot).is_some()) {
            self.barrier(builder, Barrier::EXECUTION | Barrier::SHARED);
        }
        let invocation = self.invocation_id(builder);
        let is_first = builder.alu_with(Alu::IEq, invocation, 0);
        when(builder, is_first, |builder| self.store_levels(builder, &levels));
        self.levels.drain(..).for_each(|level| builder.retire(level));
    }

    /// As the tessellator takes them.
    fn levels_in_order(&self) -> SmallVec<[Slot; 6]> {
        let state = &self.patches().state;
        let (outer, inner) = state.levels();
        let mut levels: SmallVec<[Slot; 6]> = (0..outer).map(|index| (Output::TessLevelOuter, index)).collect();
        if state.domain == Domain::Isolines {
            levels.reverse();
        }
        levels.extend((0..inner).map(|index| (Output::TessLevelInner, index)));
        levels
    }

    fn store_levels(&self, builder: &mut Builder, levels: &[Slot]) {
        let (patches, zero) = (self.patches(), builder.u32(0));
        let values = levels.iter().map(|&slot| match patches.levels_in_registers.index(slot) {
            Some(index) => builder.get(self.levels[index as usize]),
            None => self.load_own_output(builder, slot, zero),
        });
        let values: SmallVec<[Value; 6]> = values.collect();
        let (ring, patch) = (Some(self.ring(builder, global_table::TESS_FACTOR_RING)), self.patch_in_group(builder));
        let start = self.system(builder, System::FactorOffset);
        let has_control_word = patches.state.is_off_chip && !self.config.target.has(Features::MERGED_STAGES);
        if has_control_word {
            let (is_first, word) = (builder.alu_with(Alu::IEq, patch, 0), builder.u32(DYNAMIC_CONTROL_WORD));
            when(builder, is_first, |builder| Place { ring, offset: start }.store(builder, 0, word));
        }
        let place = Place { ring, offset: scaled_onto(builder, start, patch, 4 * values.len() as u32) };
        for (index, value) in (u32::from(has_control_word)..).zip(values) {
            place.store_for_tessellator(builder, 4 * index, value);
        }
    }

    /// An input of the control shader or of the evaluation shader.
    pub(in crate::lower) fn load_patch_input(&self, builder: &mut Builder, slot: Slot, vertex: Value) -> Value {
        let patches = self.patches();
        let (place, offset) = match self.stage {
            Stage::TessellationControl => self.on_chip(builder, &patches.inputs, slot, vertex),
            _ if patches.state.is_off_chip => self.off_chip(builder, slot, vertex),
            _ => self.on_chip(builder, &patches.on_chip, slot, vertex),
        }
        .expect("what a shader reads has a place");
        place.load_input(builder, offset)
    }

    pub(in crate::lower) fn load_own_output(&self, builder: &mut Builder, slot: Slot, vertex: Value) -> Value {
        match self.on_chip(builder, &self.patches().on_chip, slot, vertex) {
            Some((place, offset)) => place.load(builder, offset),
            None => builder.u32(0),
        }
    }

    pub(in crate::lower) fn store_own_output(&self, builder: &mut Builder, slot: Slot, vertex: Value, value: Value) {
        let patches = self.patches();
        if let Some(index) = patches.levels_in_registers.index(slot) {
            builder.set(self.levels[index as usize], value);
        }
        let places = [self.on_chip(builder, &patches.on_chip, slot, vertex), self.off_chip(builder, slot, vertex)];
        places.into_iter().flatten().for_each(|(place, offset)| place.store(builder, offset, value));
    }

    fn on_chip(&self, builder: &mut Builder, layout: &PatchLayout, slot: Slot, vertex: Value) -> Option<(Place, u32)> {
        let start = builder.u32(0);
        self.locate(builder, layout, slot, vertex, Place::lds(start))
    }

    fn off_chip(&self, builder: &mut Builder, slot: Slot, vertex: Value) -> Option<(Place, u32)> {
        let layout = &self.patches().off_chip;
        layout.offset(slot)?;
        let ring = Some(self.ring(builder, global_table::OFF_CHIP_RING));
        let start = Place { ring, offset: self.system(builder, System::OffChipOffset) };
        self.locate(builder, layout, slot, vertex, start)
    }

    /// The vertices that constants name share one address, so that their accesses can merge.
    fn locate(
        &self,
        builder: &mut Builder,
        layout: &PatchLayout,
        slot: Slot,
        vertex: Value,
        start: Place,
    ) -> Option<(Place, u32)> {
        let (offset, patch) = (layout.offset(slot)?, self.patch_in_group(builder));
        let patch = scaled_onto(builder, start.offset, patch, layout.patch_bytes);
        Some(match builder.body().constant(vertex) {
            Some(vertex) => (Place { offset: patch, ..start }, offset + (vertex as u32 % 32) * layout.vertex_bytes),
            None => (Place { offset: scaled_onto(builder, patch, vertex, layout.vertex_bytes), ..start }, offset),
        })
    }
}
