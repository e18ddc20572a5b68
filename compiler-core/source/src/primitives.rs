//! What tessellation and geometry shaders declare about the primitives that they take and make.

use serde::{Deserialize, Serialize};

/// The shape that the tessellator divides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    Triangles,
    Quads,
    Isolines,
}

/// How a tessellation level becomes a number of segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// What one tessellation shader declares. SPIR-V lets either of the two stages declare any of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tessellation {
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub counter_clockwise: Option<bool>,
    pub point_mode: bool,
    /// The control points of the patch that the control shader makes.
    pub output_vertices: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Primitive {
    #[default]
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
}

impl Primitive {
    pub fn vertices(self) -> u32 {
        match self {
            Primitive::Points => 1,
            Primitive::Lines => 2,
            Primitive::Triangles => 3,
            Primitive::LinesAdjacency => 4,
            Primitive::TrianglesAdjacency => 6,
        }
    }
}

/// What a geometry shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Geometry {
    pub input: Primitive,
    /// Points, or strips of lines or triangles.
    pub output: Primitive,
    /// The most vertices that one invocation emits.
    pub max_vertices: u32,
    /// How often the shader runs for each input primitive.
    pub invocations: u32,
}

impl Default for Geometry {
    fn default() -> Self {
        Geometry { input: Primitive::Points, output: Primitive::Points, max_vertices: 0, invocations: 1 }
    }
}
