//! What the harness needs to know of a shader, from glslang's SPIR-V and without the help of our own front end.
//!
//! `wavescope_run::reflect` lays the variables out. This adds what the code does, and refuses what the harness lacks.

mod pipeline;

use std::collections::HashSet;

use anyhow::{Context, Error, Result, ensure};
use spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use wavescope_core::Stage;
use wavescope_run::reflect::{self as declared, Block, Choice, Field, Module, Variable};
pub use wavescope_run::reflect::{ImageType, Scalar};

pub use self::pipeline::Export;
use self::pipeline::Matrix;

/// How many elements an array without a length gets, in a buffer and in a descriptor set.
const RUNTIME_ELEMENTS: u32 = 320;
const RUNTIME_DESCRIPTORS: u32 = 8;
const MAX_SCALARS: u64 = 1 << 18;
pub const HEADER_WORDS: usize = 5;

/// The scalars of a block, each with its byte offset.
pub type Fields = Vec<(u32, Scalar)>;

pub struct Interface {
    pub stage: Stage,
    pub descriptors: Vec<Descriptor>,
    pub push_constants: Fields,
    /// Here an offset counts 16 bytes to a location, and a 16-bit scalar takes a whole component.
    pub inputs: Fields,
    pub outputs: Fields,
    pub writes_position: bool,
    pub writes_depth: bool,
    pub compares_depth: bool,
    /// Of the last stage before the rasteriser.
    pub exports: Vec<Export>,
    pub matrices: Vec<Matrix>,
    /// Each with its first literal.
    modes: Vec<(Stage, ExecutionMode, u32)>,
}

pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub count: u32,
    pub kind: Kind,
    pub writable: bool,
}

pub enum Kind {
    UniformBuffer(Fields),
    StorageBuffer(Fields),
    Image(ImageType),
    Combined(ImageType),
    Sampler,
}

/// Each instruction's opcode, and the range of its operands.
pub fn instructions(words: &[u32]) -> Vec<(Op, std::ops::Range<usize>)> {
    let starts =
        std::iter::successors(Some(HEADER_WORDS), |&start| Some(start + (words.get(start)? >> 16).max(1) as usize));
    let known = |start: usize| {
        let first = words.get(start)?;
        Some((Op::from_u32(first & 0xffff)?, start + 1..start + (first >> 16) as usize))
    };
    starts.filter_map(known).collect()
}

/// The variables that the code stores to or indexes, each with its first index if that is a constant.
type Uses = HashSet<(u32, Option<u32>)>;

impl Interface {
    pub fn reflect(words: &[u32]) -> Result<Self> {
        let code: Vec<(Op, &[u32])> = instructions(words).into_iter().map(|(op, range)| (op, &words[range])).collect();
        let model = code.iter().find(|(op, _)| *op == Op::EntryPoint).context("there is no entry point")?.1[0];
        let stage = *Stage::ALL.get(model as usize).context("a stage that the harness lacks")?;
        let module = Module::scan(words, Choice { stage, entry_point: None, constants: &[] }).map_err(Error::msg)?;
        let mut interface = Interface::empty(stage);
        let mut uses = Uses::new();
        for (op, operands) in code {
            match (op, operands) {
                (Op::ExecutionMode, &[_, mode, ref rest @ ..]) => {
                    let literal = rest.first().copied().unwrap_or(0);
                    interface.modes.extend(ExecutionMode::from_u32(mode).map(|mode| (stage, mode, literal)));
                }
                (Op::AccessChain, &[_, _, base, first, ..]) => _ = uses.insert((base, module.constant(first))),
                (Op::Store, &[pointer, ..]) => _ = uses.insert((pointer, None)),
                _ => interface.compares_depth |= format!("{op:?}").contains("Dref"),
            }
        }
        let variables = module.variables().map_err(Error::msg)?;
        variables.iter().try_for_each(|&variable| interface.add_variable(&module, variable, &uses))?;
        if stage < Stage::Fragment && stage != Stage::TessellationControl {
            interface.exports = pipeline::exports(&module, &variables, &uses)?;
        }
        Ok(interface)
    }

    fn empty(stage: Stage) -> Self {
        Interface {
            stage,
            descriptors: Vec::new(),
            push_constants: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            writes_position: false,
            writes_depth: false,
            compares_depth: false,
            exports: Vec::new(),
            matrices: Vec::new(),
            modes: Vec::new(),
        }
    }

    fn add_variable(&mut self, module: &Module, variable: Variable, uses: &Uses) -> Result<()> {
        let Variable { id, ty, class } = variable;
        let is = |target, built_in: BuiltIn| module.decoration(target, Decoration::BuiltIn) == Some(built_in as u32);
        let varying = || scalars(&module.varying(variable).map_err(Error::msg)?);
        ensure!(!module.has((id, None), Decoration::PerVertexKHR), "per-vertex inputs, which lavapipe lacks");
        match class {
            StorageClass::Input => self.inputs.extend(varying()?),
            StorageClass::Output => {
                ensure!(module.decoration((id, None), Decoration::Index).unwrap_or(0) == 0, "dual-source blending");
                self.writes_depth |= is((id, None), BuiltIn::FragDepth);
                self.writes_position |= is((ty, Some(0)), BuiltIn::Position) && uses.contains(&(id, Some(0)));
                self.outputs.extend(varying()?);
            }
            StorageClass::PushConstant => {
                let block = module.block(variable).map_err(Error::msg)?;
                self.matrices.extend(matrices(&block).map(|offset| (None, offset)));
                self.push_constants.extend(scalars(&block)?);
            }
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer => {
                self.add_descriptor(&module.descriptor(variable).map_err(Error::msg)?)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn add_descriptor(&mut self, new: &declared::Descriptor) -> Result<()> {
        let &declared::Descriptor { set, binding, count, is_writable: writable, .. } = new;
        let is_alias = self.descriptors.iter().any(|old| (old.set, old.binding) == (set, binding));
        ensure!(!is_alias, "two variables share a binding");
        let mut buffer = |block: &Block| {
            let single = matrices(block).filter(|_| count == Some(1));
            self.matrices.extend(single.map(|offset| (Some((set, binding)), offset)));
            scalars(block)
        };
        let kind = match new.kind {
            declared::Kind::UniformBuffer(ref block) => Kind::UniformBuffer(buffer(block)?),
            declared::Kind::StorageBuffer(ref block) => Kind::StorageBuffer(buffer(block)?),
            declared::Kind::Image(image) => Kind::Image(image),
            declared::Kind::Combined(image) => Kind::Combined(image),
            declared::Kind::Sampler => Kind::Sampler,
        };
        self.descriptors.push(Descriptor { set, binding, count: count.unwrap_or(RUNTIME_DESCRIPTORS), kind, writable });
        Ok(())
    }
}

/// In the order of their offsets.
fn scalars(block: &Block) -> Result<Fields> {
    let block = block.with_length(RUNTIME_ELEMENTS);
    ensure!(block.scalars() <= MAX_SCALARS, "a block too large for the harness");
    let has_addresses = block.fields.iter().any(|field| field.scalar == Scalar::Address);
    ensure!(!has_addresses, "buffer addresses, for which the harness makes no inputs");
    let sites = block.fields.iter().flat_map(|field| field.sites().map(|site| (site.offset as u32, field.scalar)));
    let mut scalars: Fields = sites.collect();
    scalars.sort_by_key(|&(offset, _)| offset);
    Ok(scalars)
}

/// The byte offsets of the 4 by 4 matrices.
fn matrices(block: &Block) -> impl Iterator<Item = u32> {
    let is_matrix = |it: &&Field| (it.scalar, it.columns.length, it.rows.length) == (Scalar::Float(32), 4, 4);
    let sites = block.fields.iter().filter(is_matrix).flat_map(Field::sites);
    sites.filter(|site| (site.column, site.row) == (0, 0)).map(|site| site.offset as u32)
}
