//! Reads a shader's descriptors, inputs and outputs from glslang's SPIR-V, without the help of our own front end.

mod pipeline;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use spirv::{BuiltIn, Decoration, ExecutionMode, ImageFormat, Op, StorageClass};
use wavescope_core::Stage;

pub use self::pipeline::Export;
use self::pipeline::Matrix;

/// How many elements an array without a length gets, in a buffer and in a descriptor set.
const RUNTIME_ELEMENTS: u32 = 320;
const RUNTIME_DESCRIPTORS: u32 = 8;
const MAX_SCALARS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float(u32),
    Int(u32),
    Uint(u32),
}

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

#[derive(Clone, Copy)]
pub struct ImageType {
    pub texel: Scalar,
    pub dim: spirv::Dim,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub format: ImageFormat,
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        let (Self::Float(bits) | Self::Int(bits) | Self::Uint(bits)) = self;
        bits / 8
    }
}

/// Each instruction's opcode, and the range of its operands.
pub fn instructions(words: &[u32]) -> Vec<(Op, std::ops::Range<usize>)> {
    let starts = std::iter::successors(Some(5), |&start| Some(start + (words.get(start)? >> 16).max(1) as usize));
    let known = |start: usize| {
        let first = words.get(start)?;
        Some((Op::from_u32(first & 0xffff)?, start + 1..start + (first >> 16) as usize))
    };
    starts.filter_map(known).collect()
}

#[derive(Default)]
struct Module<'a> {
    /// The opcode and the operands after the result of each type and constant.
    definitions: HashMap<u32, (Op, &'a [u32])>,
    /// By id, member and decoration, the first literal.
    decorations: HashMap<(u32, Option<u32>, u32), u32>,
    /// The output block that starts with `gl_Position`.
    per_vertex: Option<u32>,
    /// Each output variable, with its type.
    outputs: Vec<(u32, u32)>,
    /// The variables that the code refers to, each with the member if it is a block.
    uses: HashSet<(u32, Option<u32>)>,
}

impl Interface {
    pub fn reflect(words: &[u32]) -> Result<Self> {
        let mut module = Module::default();
        let mut interface = Interface {
            stage: Stage::Compute,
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
        };
        for (op, range) in instructions(words) {
            match (op, &words[range]) {
                (Op::EntryPoint, &[model, ..]) => {
                    interface.stage = *Stage::ALL.get(model as usize).context("a stage that the harness lacks")?;
                }
                (Op::ExecutionMode, &[_, mode, ref rest @ ..]) => {
                    let literal = rest.first().copied().unwrap_or(0);
                    interface.modes.extend(ExecutionMode::from_u32(mode).map(|mode| (interface.stage, mode, literal)));
                }
                (Op::Decorate, &[id, decoration, ref rest @ ..]) => module.decorate((id, None, decoration), rest),
                (Op::MemberDecorate, &[id, member, decoration, ref rest @ ..]) => {
                    module.decorate((id, Some(member), decoration), rest);
                }
                (Op::Variable, &[pointer, id, class, ..]) => interface.add_variable(&mut module, id, pointer, class)?,
                (Op::Constant | Op::SpecConstant, &[_, id, ref rest @ ..]) => {
                    module.definitions.insert(id, (op, rest));
                }
                (Op::AccessChain, &[_, _, base, first, ..]) => {
                    let member = module.constant(first).ok();
                    interface.writes_position |= Some(base) == module.per_vertex && member == Some(0);
                    module.uses.insert((base, member.filter(|_| module.is_block(base))));
                }
                (Op::Store, &[pointer, ..]) => drop(module.uses.insert((pointer, None))),
                (_, &[id, ref rest @ ..]) if op.is_type() => drop(module.definitions.insert(id, (op, rest))),
                _ => interface.compares_depth |= format!("{op:?}").contains("Dref"),
            }
        }
        if interface.stage < Stage::Fragment && interface.stage != Stage::TessellationControl {
            interface.exports = module.exports()?;
        }
        Ok(interface)
    }

    fn add_variable(&mut self, module: &mut Module, id: u32, pointer: u32, class: u32) -> Result<()> {
        let ty = module.definition(pointer)?.1[1];
        match StorageClass::from_u32(class).context("an unknown storage class")? {
            StorageClass::Input => module.varying(id, ty, &mut self.inputs),
            StorageClass::Output => {
                ensure!(module.decoration(id, None, Decoration::Index).unwrap_or(0) == 0, "dual-source blending");
                self.writes_depth |=
                    module.decoration(id, None, Decoration::BuiltIn) == Some(BuiltIn::FragDepth as u32);
                if module.decoration(ty, Some(0), Decoration::BuiltIn) == Some(BuiltIn::Position as u32) {
                    module.per_vertex = Some(id);
                }
                module.outputs.push((id, ty));
                module.varying(id, ty, &mut self.outputs)
            }
            StorageClass::PushConstant => {
                self.matrices.extend(module.matrices(ty, 0).into_iter().map(|offset| (None, offset)));
                module.fields(ty, 0, None, &mut self.push_constants)
            }
            class @ (StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer) => {
                let new = module.descriptor(id, ty, class)?;
                let is_alias = self.descriptors.iter().any(|old| (old.set, old.binding) == (new.set, new.binding));
                ensure!(!is_alias, "two variables share a binding");
                self.matrices
                    .extend(module.matrices(ty, 0).into_iter().map(|offset| (Some((new.set, new.binding)), offset)));
                self.descriptors.push(new);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Module<'a> {
    fn decorate(&mut self, key: (u32, Option<u32>, u32), literals: &[u32]) {
        self.decorations.insert(key, literals.first().copied().unwrap_or(0));
    }

    fn decoration(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, decoration as u32)).copied()
    }

    fn definition(&self, id: u32) -> Result<(Op, &'a [u32])> {
        self.definitions.get(&id).copied().context("a type or an array length that the harness cannot work out")
    }

    fn is_block(&self, variable: u32) -> bool {
        self.outputs.iter().any(|&(id, ty)| id == variable && self.decoration(ty, None, Decoration::Block).is_some())
    }

    fn constant(&self, id: u32) -> Result<u32> {
        Ok(self.definition(id)?.1[0])
    }

    fn scalar(&self, ty: u32) -> Result<Scalar> {
        Ok(match self.definition(ty)? {
            (Op::TypeFloat, &[bits]) => Scalar::Float(bits),
            (Op::TypeInt, &[bits, 0]) => Scalar::Uint(bits),
            (Op::TypeInt, &[bits, _]) => Scalar::Int(bits),
            (Op::TypePointer, _) => bail!("buffer addresses, for which the harness makes no inputs"),
            (op, _) => bail!("a {op:?} in its interface"),
        })
    }

    fn descriptor(&self, id: u32, mut ty: u32, class: StorageClass) -> Result<Descriptor> {
        let mut count = 1;
        while let (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) = self.definition(ty)? {
            count *= length.first().map_or(Ok(RUNTIME_DESCRIPTORS), |&length| self.constant(length))?;
            ty = element;
        }
        let kind = match self.definition(ty)? {
            (Op::TypeSampler, _) => Kind::Sampler,
            (Op::TypeImage, _) => Kind::Image(self.image(ty)?),
            (Op::TypeSampledImage, &[image]) => Kind::Combined(self.image(image)?),
            _ => {
                let mut fields = Vec::new();
                self.fields(ty, 0, None, &mut fields)?;
                if class == StorageClass::StorageBuffer {
                    Kind::StorageBuffer(fields)
                } else {
                    Kind::UniformBuffer(fields)
                }
            }
        };
        let is_storage = matches!(kind, Kind::StorageBuffer(_) | Kind::Image(ImageType { storage: true, .. }));
        let writable = is_storage && self.decoration(id, None, Decoration::NonWritable).is_none();
        let [set, binding] =
            [Decoration::DescriptorSet, Decoration::Binding].map(|what| self.decoration(id, None, what).unwrap_or(0));
        Ok(Descriptor { set, binding, count, kind, writable })
    }

    fn image(&self, ty: u32) -> Result<ImageType> {
        let (_, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) = self.definition(ty)? else {
            bail!("a malformed image type");
        };
        Ok(ImageType {
            texel: self.scalar(texel)?,
            dim: spirv::Dim::from_u32(dim).context("an unknown image dimension")?,
            depth: depth == 1,
            arrayed: arrayed == 1,
            multisampled: multisampled == 1,
            storage: sampled == 2 && dim != spirv::Dim::DimSubpassData as u32,
            format: ImageFormat::from_u32(format).context("an unknown image format")?,
        })
    }

    /// Adds the scalars of a type with an explicit layout. `member` is the struct and member that it belongs to.
    fn fields(&self, ty: u32, offset: u32, member: Option<(u32, u32)>, fields: &mut Fields) -> Result<()> {
        ensure!(fields.len() < MAX_SCALARS, "a block too large for the harness");
        match self.definition(ty)? {
            (Op::TypeStruct, members) => (0..).zip(members).try_for_each(|(index, &inner)| {
                let start = self.decoration(ty, Some(index), Decoration::Offset).unwrap_or(0);
                self.fields(inner, offset + start, Some((ty, index)), fields)
            }),
            (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
                let length = length.first().map_or(Ok(RUNTIME_ELEMENTS), |&length| self.constant(length))?;
                let stride = self.decoration(ty, None, Decoration::ArrayStride).context("an array without a stride")?;
                (0..length).try_for_each(|index| self.fields(element, offset + index * stride, member, fields))
            }
            (Op::TypeMatrix, &[column, columns]) => {
                let of_member = |what| member.and_then(|(owner, index)| self.decoration(owner, Some(index), what));
                let stride = of_member(Decoration::MatrixStride).context("a matrix without a stride")?;
                let vector = self.definition(column)?.1;
                let (scalar, rows) = (self.scalar(vector[0])?, vector[1]);
                let (lines, length) =
                    if of_member(Decoration::RowMajor).is_some() { (rows, columns) } else { (columns, rows) };
                let place = |cell| offset + cell / length * stride + cell % length * scalar.bytes();
                fields.extend((0..lines * length).map(|cell| (place(cell), scalar)));
                Ok(())
            }
            _ => self.components(ty, offset, 1, fields).map(drop),
        }
    }

    /// Adds a scalar or the components of a vector, at least `spacing` bytes apart, and returns where they end.
    fn components(&self, ty: u32, offset: u32, spacing: u32, fields: &mut Fields) -> Result<u32> {
        let (scalar, count) = match self.definition(ty)? {
            (Op::TypeVector, &[component, count]) => (self.scalar(component)?, count),
            _ => (self.scalar(ty)?, 1),
        };
        let step = scalar.bytes().max(spacing);
        fields.extend((0..count).map(|index| (offset + index * step, scalar)));
        Ok(offset + count * step)
    }

    /// Adds the scalars of an input or output, unless it is built in.
    fn varying(&self, id: u32, ty: u32, fields: &mut Fields) -> Result<()> {
        ensure!(
            self.decoration(id, None, Decoration::PerVertexKHR).is_none(),
            "per-vertex inputs, which lavapipe lacks"
        );
        let is_builtin =
            self.decoration(id, None, Decoration::BuiltIn).or(self.decoration(ty, Some(0), Decoration::BuiltIn));
        if is_builtin.is_none() {
            self.locations(ty, self.placement(id, None).unwrap_or(0), fields)?;
        }
        Ok(())
    }

    fn placement(&self, id: u32, member: Option<u32>) -> Option<u32> {
        let component = self.decoration(id, member, Decoration::Component).unwrap_or(0);
        Some(16 * self.decoration(id, member, Decoration::Location)? + 4 * component)
    }

    /// Returns the offset of the next free location.
    fn locations(&self, ty: u32, offset: u32, fields: &mut Fields) -> Result<u32> {
        let (element, count) = match self.definition(ty)? {
            (Op::TypeStruct, members) => {
                return (0..).zip(members).try_fold(offset, |next, (index, &inner)| {
                    self.locations(inner, self.placement(ty, Some(index)).unwrap_or(next), fields)
                });
            }
            (Op::TypeArray, &[element, length]) => (element, self.constant(length)?),
            (Op::TypeMatrix, &[column, columns]) => (column, columns),
            _ => return Ok(self.components(ty, offset, 4, fields)?.next_multiple_of(16)),
        };
        (0..count).try_fold(offset / 16 * 16, |next, _| self.locations(element, next + offset % 16, fields))
    }
}
