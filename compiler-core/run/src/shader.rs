//! All that a run needs to know of a compiled shader or pipeline.

use std::collections::HashSet;

use wavescope_core::{CodeLine, Compilation, Diagnostic, PipelineState, Report, Stage};
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;

use crate::reflect::Kind::{StorageBuffer, UniformBuffer};
use crate::reflect::{Block, Choice, Interface};

pub struct Shader {
    /// In the order of the report's shaders.
    pub programs: Vec<Program>,
    /// The inputs of the first stage, the outputs of the last, and the descriptors of all.
    pub interface: Interface,
    pub(crate) state: PipelineState,
    pub(crate) first_stage: Stage,
    pub(crate) draws_pixels: bool,
    /// By program and instruction.
    pub(crate) code: Vec<Vec<Instruction>>,
}

/// An instruction as the listing has it.
pub(crate) struct Instruction {
    pub offset: u32,
    pub text: String,
    /// The file and the line that caused it.
    pub place: Option<(String, u32)>,
}

impl Shader {
    /// `report` is that of the compilation.
    pub fn new(compilation: &Compilation, report: &Report) -> Result<Self, Diagnostic> {
        let programs: Vec<Program> = compilation.programs().cloned().collect();
        let stages: Vec<Stage> = programs.iter().flat_map(|program| program.layout.stages.iter().copied()).collect();
        let Some(&first_stage) = stages.first() else {
            return Err(Diagnostic::error("machine code cannot be run without its source, which says what to bind"));
        };
        if !matches!(first_stage, Stage::Compute | Stage::Vertex | Stage::Fragment) {
            let stage = first_stage.name();
            return Err(Diagnostic::error(format!("a {stage} shader can be run only with the stages before it")));
        }
        let (mut interface, mut state) = (Interface::default(), PipelineState::default());
        for &stage in &stages {
            for (words, options, constants) in compilation.modules().filter(|(_, it, _)| it.stage == Some(stage)) {
                let choice = Choice { stage, entry_point: options.entry_point.as_deref(), constants: &constants };
                interface.append(Interface::reflect(words, choice).map_err(Diagnostic::error)?, stage == first_stage);
                state.clone_from(&options.state);
            }
        }
        let code = report.shaders.iter().map(|shader| {
            let lines = shader.code.iter().filter(|line| !line.words.is_empty());
            lines.map(|line| Instruction::new(line, &shader.name)).collect()
        });
        let draws_pixels = stages.contains(&Stage::Fragment);
        Ok(Shader { programs, interface, state, first_stage, draws_pixels, code: code.collect() })
    }

    pub(crate) fn is_pipeline(&self) -> bool {
        self.programs.iter().flat_map(|program| &program.layout.stages).count() > 1
    }

    pub(crate) fn program_of(&self, stage: HardwareStage) -> Option<usize> {
        self.programs.iter().position(|program| program.stage == stage)
    }

    pub(crate) fn workgroup_size(&self) -> [u32; 3] {
        let names = ["COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z"];
        names.map(|name| self.programs[0].field(name, "NUM_THREAD_FULL").unwrap_or(1).max(1))
    }
}

impl Instruction {
    fn new(line: &CodeLine, own_file: &str) -> Self {
        let place = line.line.map(|number| (line.file.as_deref().unwrap_or(own_file).into(), number));
        Instruction { offset: line.offset, text: line.text.clone(), place }
    }
}

impl Interface {
    /// Adds the next stage of a pipeline. Stages may each declare a part of a block that they share.
    fn append(&mut self, next: Interface, is_first: bool) {
        if is_first {
            self.inputs = next.inputs;
        }
        self.outputs = next.outputs;
        self.push_constants.merge(next.push_constants);
        for new in next.descriptors {
            let old = self.descriptors.iter_mut().find(|old| (old.set, old.binding) == (new.set, new.binding));
            match (old, new.kind.clone()) {
                (Some(old), UniformBuffer(block) | StorageBuffer(block)) => {
                    old.is_readable |= new.is_readable;
                    old.is_writable |= new.is_writable;
                    if let UniformBuffer(own) | StorageBuffer(own) = &mut old.kind {
                        own.merge(block);
                    }
                }
                (Some(old), _) if old.name == new.name => {}
                _ => self.descriptors.push(new),
            }
        }
    }
}

impl Block {
    fn merge(&mut self, other: Block) {
        let taken: HashSet<u32> = self.fields.iter().map(|field| field.offset).collect();
        self.fields.extend(other.fields.into_iter().filter(|field| !taken.contains(&field.offset)));
    }
}
