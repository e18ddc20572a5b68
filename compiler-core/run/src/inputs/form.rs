//! Lists what a run lets its user choose, with the defaults.

use serde::{Deserialize, Serialize};
use wavescope_core::Stage;

use super::defaults::{self, Role};
use crate::plan::Dimensions;
use crate::reflect::{Block, Descriptor, Kind};
use crate::{Settings, Shader, Slot};

/// A dimension is `None` where it has no bearing on the shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    pub groups: Option<[u32; 3]>,
    pub size: Option<[u32; 2]>,
    pub vertices: Option<u32>,
    pub elements: Option<u32>,
    pub budget: u64,
    pub inputs: Vec<Group>,
}

/// The inputs that come from one slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub slot: Slot,
    pub title: String,
    pub source: Source,
    pub entries: Vec<Entry>,
}

/// What the entries of a group take, and what may be uploaded in their place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// Numbers or a pattern.
    Values,
    /// The same, or a file's bytes.
    Buffer,
    /// A built-in texture, or a picture.
    Texture,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its key in [`Settings::values`].
    pub name: String,
    pub ty: String,
    pub default: String,
}

impl Form {
    pub fn new(shader: &Shader, settings: &Settings) -> Self {
        let (dimensions, interface) = (Dimensions::new(shader, settings), &shader.interface);
        let of_block = |slot: Slot, title: String, block: &Block, role| {
            let entries = block.fields.iter().map(|field| Entry {
                name: field.name.clone(),
                ty: field.type_name(),
                default: defaults::value(field, role, shader.first_stage, &dimensions),
            });
            let source = if slot == Slot::Inputs { Source::Values } else { Source::Buffer };
            Group { slot, title, source, entries: entries.collect() }
        };
        let mut inputs = vec![
            of_block(Slot::Inputs, "Inputs".into(), &interface.inputs, Role::Input),
            of_block(Slot::PushConstants, "Push constants".into(), &interface.push_constants, Role::PushConstant),
        ];
        for descriptor in &interface.descriptors {
            let slot = Slot::Binding(descriptor.set, descriptor.binding);
            inputs.extend(match descriptor.kind {
                Kind::UniformBuffer(ref block) | Kind::StorageBuffer(ref block) => {
                    Some(of_block(slot, format!("{} ({slot})", descriptor.name), block, Role::Buffer(descriptor)))
                }
                _ => of_texture(slot, descriptor),
            });
        }
        inputs.retain(|group| !group.entries.is_empty());
        let is_unsized = |it: &Descriptor| matches!(&it.kind, Kind::StorageBuffer(block) if block.has_unsized_array());
        let has_size = shader.draws_pixels || inputs.iter().any(|group| group.source == Source::Texture);
        Form {
            groups: (shader.first_stage == Stage::Compute).then_some(dimensions.groups),
            size: has_size.then_some(dimensions.size),
            vertices: (shader.first_stage == Stage::Vertex).then_some(dimensions.vertices),
            elements: interface.descriptors.iter().any(is_unsized).then_some(dimensions.elements),
            budget: dimensions.budget,
            inputs,
        }
    }
}

fn of_texture(slot: Slot, descriptor: &Descriptor) -> Option<Group> {
    let (Kind::Image(image) | Kind::Combined(image)) = descriptor.kind else { return None };
    let kind = if image.storage { "image" } else { "texture" };
    let ty = match descriptor.count {
        Some(1) => kind.into(),
        Some(count) => format!("{kind} [{count}]"),
        None => format!("{kind} []"),
    };
    let entry = Entry { name: descriptor.name.clone(), ty, default: defaults::texture(descriptor, image).into() };
    Some(Group { slot, title: format!("{} ({slot})", descriptor.name), source: Source::Texture, entries: vec![entry] })
}
