//! A shader: its code, and what that code refers to.

use wavescope_source::{Binding, Diagnostic, FragmentTests, Geometry, Position, Stage, Tessellation};

use crate::{Body, DebugInfo, Op, Origin, Output, Ports, SourcePosition, Space};

/// One 32-bit word of each vertex that transform feedback writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    pub output: Output,
    pub component: u8,
    pub stream: u8,
    pub buffer: u8,
    /// In bytes, from the start of the vertex in the buffer.
    pub offset: u32,
}

/// Transform feedback, which is off if nothing is captured.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Feedback {
    /// In order of buffer and offset. The shader may never write some of them.
    pub captures: Vec<Capture>,
    /// The bytes from one vertex to the next in each buffer.
    pub strides: [u32; 4],
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub stage: Stage,
    pub body: Body,
    /// Every declared binding, once, in any order. The back end fills in the offsets.
    pub bindings: Vec<Binding>,
    /// The size in bytes of each local array.
    pub locals: Vec<u32>,
    pub scratch_bytes: u32,
    pub shared_bytes: u32,
    pub constant_data: Vec<u32>,
    pub workgroup_size: [u32; 3],
    pub inputs: Ports,
    pub outputs: Ports,
    pub tessellation: Tessellation,
    pub geometry: Geometry,
    pub fragment_tests: FragmentTests,
    pub feedback: Feedback,
    /// 32-bit arithmetic must keep denormals.
    pub keeps_denormals: bool,
    /// Two bindings may be the same memory.
    pub has_aliases: bool,
    /// In a fragment shader: helper lanes must be running for every subgroup operation.
    pub subgroups_include_helpers: bool,
    pub debug: DebugInfo,
    /// What was taken for granted because the source does not say.
    pub assumptions: Vec<String>,
}

impl Shader {
    pub fn new(stage: Stage) -> Self {
        Shader {
            stage,
            body: Body::default(),
            bindings: Vec::new(),
            locals: Vec::new(),
            scratch_bytes: 0,
            shared_bytes: 0,
            constant_data: Vec::new(),
            workgroup_size: [1; 3],
            inputs: Ports::default(),
            outputs: Ports::default(),
            tessellation: Tessellation::default(),
            geometry: Geometry::default(),
            fragment_tests: FragmentTests::default(),
            feedback: Feedback::default(),
            keeps_denormals: false,
            has_aliases: false,
            subgroups_include_helpers: false,
            debug: DebugInfo::default(),
            assumptions: Vec::new(),
        }
    }

    /// Takes over what an optimised shader's code refers to, and returns that code, renumbered to match. The two never
    /// run in a lane at once, so they share their scratch.
    pub fn absorb(&mut self, mut other: Shader) -> Body {
        let bindings: Vec<u16> =
            other.bindings.into_iter().map(|binding| binding.add_to(&mut self.bindings) as u16).collect();
        let (moved, data) = (self.debug.absorb(other.debug), 4 * self.constant_data.len() as u32);
        for inst in other.body.insts_mut() {
            inst.origin = moved(inst.origin);
            match &mut inst.op {
                Op::Descriptor { binding, .. } => *binding = bindings[usize::from(*binding)],
                Op::Load(access) if access.space == Space::ConstantData => access.offset += data,
                _ => {}
            }
        }
        self.constant_data.append(&mut other.constant_data);
        self.assumptions.append(&mut other.assumptions);
        self.scratch_bytes = self.scratch_bytes.max(other.scratch_bytes);
        other.body
    }

    /// An error at the source position of `origin`, if it has one.
    pub fn error(&self, origin: Origin, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(message);
        let Some(&SourcePosition { file, line, column, .. }) = self.debug.position(origin) else { return error };
        error.at(Position { file: self.debug.files[file as usize].clone(), line, column })
    }
}
