//! The entry point with its execution modes, and the bindings of the resources that it uses.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op, Word};
use wavescope_source::Stage;

use super::Emitter;
use crate::builtins::variables::Meaning;
use crate::limits;
use crate::qualifiers::{Flags, Key, Storage};
use crate::tree::{Home, Variable};

fn is_bound(variable: &Variable) -> bool {
    variable.qualifiers.storage.is_resource() && !variable.qualifiers.has(Flags::PUSH_CONSTANT)
}

fn set_of(variable: &Variable) -> u32 {
    variable.qualifiers.get(Key::Set).unwrap_or(0)
}

impl Emitter<'_> {
    pub(super) fn entry_point(&mut self, main: Word) {
        self.declare_unused_outputs();
        if self.interface.len() > limits::OPERANDS {
            return self.error(format!("the shader uses more than {} global variables", limits::OPERANDS));
        }
        let model = match self.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessellationControl => ExecutionModel::TessellationControl,
            Stage::TessellationEvaluation => ExecutionModel::TessellationEvaluation,
            Stage::Geometry => ExecutionModel::Geometry,
            Stage::Fragment => ExecutionModel::Fragment,
            Stage::Compute => ExecutionModel::GLCompute,
        };
        self.module.entry.push_text(Op::EntryPoint, &[model as Word, main], "main", &self.interface);
        match self.stage {
            Stage::Vertex => {}
            Stage::TessellationControl | Stage::TessellationEvaluation => self.module.require(Capability::Tessellation),
            Stage::Geometry => self.module.require(Capability::Geometry),
            Stage::Fragment => self.fragment_modes(main),
            Stage::Compute => self.local_size(main),
        }
        for &mode in &self.program.modes {
            self.mode(main, mode);
        }
        for &(mode, count) in &self.program.counts {
            self.module.entry.push(Op::ExecutionMode, &[main, mode as Word, count]);
        }
        self.bind_resources();
    }

    /// The next stage may read an output that nothing writes, and transform feedback keeps room for it.
    fn declare_unused_outputs(&mut self) {
        for (id, variable) in self.program.variables.iter().filter(|(_, it)| it.qualifiers.storage == Storage::Out) {
            let is_varying = matches!(variable.home, Home::Global) && self.stage != Stage::Fragment;
            if is_varying || variable.qualifiers.get(Key::XfbOffset).is_some() {
                self.variable_place(id);
            }
        }
    }

    fn mode(&mut self, main: Word, mode: Mode) {
        use Capability::*;
        self.module.entry.push(Op::ExecutionMode, &[main, mode as Word]);
        let module = &mut self.module;
        match mode {
            Mode::Xfb => module.require(TransformFeedback),
            Mode::PostDepthCoverage => module.require(SampleMaskPostDepthCoverage),
            Mode::PixelInterlockOrderedEXT | Mode::PixelInterlockUnorderedEXT => {
                module.require(FragmentShaderPixelInterlockEXT)
            }
            Mode::SampleInterlockOrderedEXT | Mode::SampleInterlockUnorderedEXT => {
                module.require(FragmentShaderSampleInterlockEXT)
            }
            Mode::RequireFullQuadsKHR | Mode::QuadDerivativesKHR => module.require(QuadControlKHR),
            Mode::DerivativeGroupQuadsKHR => module.require(ComputeDerivativeGroupQuadsKHR),
            Mode::DerivativeGroupLinearKHR => module.require(ComputeDerivativeGroupLinearKHR),
            Mode::EarlyAndLateFragmentTestsAMD => {
                module.require_extension("SPV_AMD_shader_early_and_late_fragment_tests")
            }
            Mode::MaximallyReconvergesKHR => module.require_extension("SPV_KHR_maximal_reconvergence"),
            Mode::SubgroupUniformControlFlowKHR => module.require_extension("SPV_KHR_subgroup_uniform_control_flow"),
            _ => {}
        }
    }

    fn fragment_modes(&mut self, main: Word) {
        self.mode(main, Mode::OriginUpperLeft);
        for at in 0..self.globals.len() {
            let Home::BuiltIn(row) = self.program.variables[self.globals[at]].home else { continue };
            match row.meaning {
                Meaning::System(BuiltIn::FragDepth, _) => self.mode(main, Mode::DepthReplacing),
                Meaning::System(BuiltIn::FragStencilRefEXT, _) => self.mode(main, Mode::StencilRefReplacingEXT),
                _ => {}
            }
        }
    }

    fn local_size(&mut self, main: Word) {
        let dimensions = self.program.workgroup_size;
        if dimensions.iter().any(|dimension| dimension.constant_id.is_some()) {
            let sizes = [0, 1, 2].map(|axis| self.workgroup_size(axis));
            self.module.entry.push_joined(Op::ExecutionModeId, &[main, Mode::LocalSizeId as Word], &sizes);
        } else {
            let sizes = dimensions.map(|dimension| dimension.size.unwrap_or(1));
            self.module.entry.push_joined(Op::ExecutionMode, &[main, Mode::LocalSize as Word], &sizes);
        }
    }

    /// A used resource without a binding takes the lowest that no declaration in its set has, in order of declaration.
    fn bind_resources(&mut self) {
        let variables = &self.program.variables;
        let mut taken: Option<FxHashSet<(u32, u32)>> = None;
        let mut next_free: FxHashMap<u32, u32> = FxHashMap::default();
        self.globals.sort_unstable_by_key(|id| id.index());
        for &id in self.globals.iter().filter(|&&id| is_bound(&variables[id])) {
            let set = set_of(&variables[id]);
            let binding = variables[id].qualifiers.get(Key::Binding).unwrap_or_else(|| {
                self.log.assume("Resources without a binding take the lowest free ones of their set, in their order.");
                let explicit = |(_, it): (_, &Variable)| Some((set_of(it), it.qualifiers.get(Key::Binding)?));
                let taken = taken.get_or_insert_with(|| variables.iter().filter_map(explicit).collect());
                let next = next_free.entry(set).or_default();
                while taken.contains(&(set, *next)) {
                    *next += 1;
                }
                std::mem::replace(next, *next + 1)
            });
            let pointer = self.slots[id.index()].id;
            self.module.decorate(pointer, None, Decoration::DescriptorSet, &[set]);
            self.module.decorate(pointer, None, Decoration::Binding, &[binding]);
        }
    }
}
