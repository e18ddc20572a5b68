//! What the user has chosen in the Run view. Uploaded buffers and pictures are not stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::json::{is_default, read_typed_values};

/// Whatever is absent takes the default that the shader gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Option<[u32; 3]>,
    /// Of the picture, and of images.
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub vertices: Option<u32>,
    /// The length of arrays that have none in the shader.
    #[serde(skip_serializing_if = "is_default")]
    pub elements: Option<u32>,
    /// How many wave instructions one workgroup may issue.
    #[serde(skip_serializing_if = "is_default")]
    pub budget: Option<u64>,
    /// By the name of the input: numbers, a pattern or a built-in texture.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "read_typed_values")]
    pub values: BTreeMap<String, String>,
    /// Definitions of derived counters, in GPUPerfAPI's format.
    #[serde(skip_serializing_if = "is_default")]
    pub counters: Option<String>,
}
