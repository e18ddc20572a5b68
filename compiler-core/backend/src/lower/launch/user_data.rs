//! Lays out the descriptor tables, and shares the user SGPRs out.

use wavescope_ir::Shader;
use wavescope_isa::launch::{HardwareStage, UserData};
use wavescope_source::Diagnostic;

use super::{Launched, Wishes};
use crate::config::Config;

const COMPUTE_USER_SGPRS: usize = 16;

impl Launched {
    pub(in crate::lower) fn user_sgpr(&self, entry: UserData) -> Option<u8> {
        self.layout.user_data.iter().position(|&other| other == entry).map(|index| self.first_user_sgpr + index as u8)
    }

    /// Each set's table holds its bindings in order, with no gaps.
    pub(super) fn lay_out_bindings(&mut self, shader: &Shader) -> Result<(), Diagnostic> {
        let mut order: Vec<usize> = (0..shader.bindings.len()).collect();
        order.sort_by_key(|&index| (shader.bindings[index].set, shader.bindings[index].binding));
        self.binding_order = vec![0; order.len()];
        let (mut set, mut end) = (0, 0_u32);
        for index in order {
            let mut binding = shader.bindings[index].clone();
            binding.byte_offset = if std::mem::replace(&mut set, binding.set) == binding.set { end } else { 0 };
            let next =
                binding.kind.bytes().checked_mul(binding.count).and_then(|size| size.checked_add(binding.byte_offset));
            end =
                next.ok_or_else(|| Diagnostic::error(format!("the descriptors of set {set} take more than 4 GiB")))?;
            self.binding_order[index] = self.layout.bindings.len();
            self.layout.bindings.push(binding);
        }
        Ok(())
    }

    /// Sets and push constants get registers of their own while there are enough, and otherwise go through tables.
    pub(super) fn assign_user_data(&mut self, mut wishes: Wishes, config: &Config) {
        let limit = match self.stage {
            HardwareStage::Cs => COMPUTE_USER_SGPRS,
            _ => config.abilities.graphics_user_sgprs as usize - usize::from(self.first_user_sgpr),
        };
        let mut entries = vec![UserData::GlobalTable];
        let reserved = wishes.fixed.len() + usize::from(!wishes.push_dwords.is_empty());
        if entries.len() + reserved + wishes.sets.len() <= limit {
            entries.extend(wishes.sets.iter().map(|&set| UserData::DescriptorSet(set)));
        } else {
            entries.push(UserData::DescriptorSetTable);
        }
        if entries.len() + wishes.fixed.len() + wishes.push_dwords.len() > limit {
            wishes.add(UserData::PushConstantTable);
        }
        entries.append(&mut wishes.fixed);
        entries
            .extend(wishes.push_dwords.iter().map(|&dword| UserData::PushConstant(dword)).take(limit - entries.len()));
        self.layout.user_data = entries;
    }
}
