//! What the user has chosen for a run. All that is left out takes a default.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Picture;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub groups: Option<[u32; 3]>,
    /// Of the picture, and of images.
    pub size: Option<[u32; 2]>,
    pub vertices: Option<u32>,
    /// The length of arrays that have none in the shader.
    pub elements: Option<u32>,
    /// How many wave instructions one workgroup may issue.
    pub budget: Option<u64>,
    /// By [`Entry::name`](crate::Entry::name): numbers, a pattern or a built-in texture.
    pub values: BTreeMap<String, String>,
    /// One for each array element. `values` are written over the bytes of a buffer.
    pub uploads: BTreeMap<Slot, Vec<Upload>>,
}

/// Where a shader takes some of its inputs from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    /// Vertex attributes, or the inputs of a fragment shader.
    Inputs,
    PushConstants,
    /// A set and a binding.
    Binding(u32, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Upload {
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Picture(Picture),
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Slot::Inputs => formatter.write_str("inputs"),
            Slot::PushConstants => formatter.write_str("push constants"),
            Slot::Binding(set, binding) => write!(formatter, "set {set}, binding {binding}"),
        }
    }
}
