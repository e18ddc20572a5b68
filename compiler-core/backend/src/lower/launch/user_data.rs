//! Notes which descriptors and push constants the code reads, and shares the user SGPRs out.

use wavescope_isa::launch::{HardwareStage, UserData};
use wavescope_source::{Binding, Stage};

use super::descriptors::{Home, Place, PushConstants};
use super::{Launched, Wishes};
use crate::config::Config;
use crate::pipeline::Plan;

const COMPUTE_USER_SGPRS: usize = 16;

impl Launched {
    pub(in crate::lower) fn user_sgpr(&self, entry: UserData) -> Option<u8> {
        self.layout.user_data.iter().position(|&other| other == entry).map(|index| self.first_user_sgpr + index as u8)
    }

    /// Takes the pipeline's entry for each of the shader's bindings.
    pub(super) fn list_bindings(&mut self, own: &[Binding], plan: &Plan) {
        let index = |binding: &Binding| {
            let first = plan.bindings.partition_point(|it| (it.set, it.binding) < (binding.set, binding.binding));
            first + plan.bindings[first..].iter().take_while(|it| !it.shares_with(binding)).count()
        };
        self.binding_order = own.iter().map(index).collect();
        let mut listed = self.binding_order.clone();
        listed.sort_unstable();
        self.layout.bindings = listed.into_iter().map(|index| plan.bindings[index].clone()).collect();
    }

    /// Of a descriptor that the code reads.
    pub(in crate::lower) fn place(&self, stage: Stage, binding: u16, is_sampler: bool) -> Place {
        self.places[&(stage, binding, is_sampler)]
    }

    /// `index` is that of the array's element, if it is constant.
    pub(super) fn note_descriptor(
        &mut self,
        key @ (stage, binding, is_sampler): (Stage, u16, bool),
        index: Option<u64>,
        plan: &Plan,
        wishes: &mut Wishes,
    ) -> Result<(), String> {
        let (binding, mapping) = (&plan.bindings[self.binding_order[usize::from(binding)]], &self.layout.resources);
        let mut place = match self.places.get(&key) {
            Some(&known) => known,
            None if mapping.nodes.is_empty() => Place::in_set(binding, is_sampler),
            None => Place::mapped(mapping, stage, binding, is_sampler)?,
        };
        match (place.home, place.root_dwords(index)) {
            (Home::Set(set), _) => _ = wishes.sets.insert(set),
            (Home::Table(pointer), _) => _ = wishes.root_dwords.insert(pointer),
            (Home::Root, Some(dwords)) => wishes.root_dwords.extend(dwords),
            (Home::Root, None) => wishes.add(UserData::SpillTable),
            (Home::Immutable(samplers), _) if index.is_none() => {
                place.offset = *wishes.copied_samplers.entry(samplers).or_insert_with(|| {
                    let offset = 4 * self.constant_data.len() as u32;
                    self.constant_data.extend(&mapping.immutable_samplers[samplers].words);
                    offset
                });
            }
            (Home::Immutable(_), _) => {}
        }
        self.places.insert(key, place);
        Ok(())
    }

    /// `address` is that of the load, if it is constant.
    pub(super) fn note_push_constant(
        &mut self,
        stage: Stage,
        address: Option<u32>,
        wishes: &mut Wishes,
    ) -> Result<(), String> {
        let known = &mut self.push_constants[stage as usize];
        *known = known.or_else(|| PushConstants::find(&self.layout.resources, stage));
        let Some(PushConstants { pointer, offset }) = *known else {
            return Err(format!("the resource mapping has no push constants for the {} shader", stage.name()));
        };
        match pointer.or(address.map(|address| address.wrapping_add(offset) / 4)) {
            Some(dword) => _ = wishes.root_dwords.insert(dword),
            None => wishes.add(UserData::SpillTable),
        }
        Ok(())
    }

    /// Sets and dwords of the root table get registers of their own while there are enough, and otherwise go through tables.
    pub(super) fn assign_user_data(&mut self, mut wishes: Wishes, config: &Config) {
        let limit = match self.stage {
            HardwareStage::Cs => COMPUTE_USER_SGPRS,
            _ => config.abilities.graphics_user_sgprs as usize - usize::from(self.first_user_sgpr),
        };
        let mut entries = vec![UserData::GlobalTable];
        let reserved = wishes.fixed.len() + usize::from(!wishes.root_dwords.is_empty());
        if entries.len() + reserved + wishes.sets.len() <= limit {
            entries.extend(wishes.sets.iter().map(|&set| UserData::DescriptorSet(set)));
        } else {
            entries.push(UserData::DescriptorSetTable);
        }
        if entries.len() + wishes.fixed.len() + wishes.root_dwords.len() > limit {
            wishes.add(UserData::SpillTable);
        }
        entries.append(&mut wishes.fixed);
        entries.extend(wishes.root_dwords.iter().map(|&dword| UserData::Root(dword)).take(limit - entries.len()));
        self.layout.user_data = entries;
    }
}
