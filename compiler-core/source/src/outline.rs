//! What a module offers to choose from: its entry points and its specialisation constants.

use serde::{Deserialize, Serialize};

use crate::Stage;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// Those of the stages that can be compiled.
    pub entry_points: Vec<EntryPoint>,
    pub constants: Vec<Constant>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
}

/// A specialisation constant, or in WGSL an `override`. It has an id, a name, or both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    pub id: Option<u32>,
    pub name: Option<String>,
    /// Such as `bool`, `u32` or `f32`.
    pub scalar: String,
    /// Its own value, if that is a plain literal.
    pub default: Option<String>,
}

impl Constant {
    /// What a pipeline calls it: the id if it has one, or else the name.
    pub fn key(&self) -> String {
        self.id.map(|id| id.to_string()).or_else(|| self.name.clone()).unwrap_or_default()
    }
}

impl Outline {
    /// The constant with this id or name. As in Vulkan, an id that the module lacks is no error, and gives nothing.
    pub fn constant(&self, key: &str) -> Result<Option<&Constant>, String> {
        match key.parse() {
            Ok(id) => Ok(self.constants.iter().find(|constant| constant.id == Some(id))),
            Err(_) => match self.constants.iter().find(|constant| constant.name.as_deref() == Some(key)) {
                None => Err(format!("the shader has no specialisation constant named `{key}`")),
                found => Ok(found),
            },
        }
    }
}
