//! Scans the declarations of a SPIR-V module, and lays out its variables.

use std::collections::HashMap;

use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};
use wavescope_core::Stage;

use super::{Axis, Block, Choice, Descriptor, Field, ImageType, Interface, Kind, Scalar};

const HEADER_WORDS: usize = 5;
/// Of the types that the walk visits in one block. A few nested structs can stand for billions.
const MOST_TYPES: usize = 1 << 14;
const MOST_DEPTH: usize = 64;
const LOCATION_BYTES: u32 = 16;

type Result<T> = std::result::Result<T, String>;
/// An id, or a member of a struct.
type Target = (u32, Option<u32>);

/// The declarations of a module, as one of its shaders sees them.
pub struct Module<'a> {
    stage: Stage,
    /// The ids that the entry point lists.
    interface: &'a [u32],
    /// The opcode and the operands after the result.
    types: HashMap<u32, (Op, &'a [u32])>,
    constants: HashMap<u32, u32>,
    names: HashMap<Target, String>,
    /// The first literal of each.
    decorations: HashMap<(Target, u32), u32>,
    /// The pointer type, id and storage class of each.
    variables: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub id: u32,
    /// The type that it points to.
    pub ty: u32,
    pub class: StorageClass,
}

/// A type on the way down to a block's fields.
#[derive(Clone)]
struct Part {
    ty: u32,
    name: String,
    offset: u32,
    arrays: Vec<Axis>,
    /// What carries the layout of a matrix.
    member: Target,
    depth: usize,
}

#[derive(Default)]
struct Walk {
    fields: Vec<Field>,
    types: usize,
    /// The block is one of inputs or outputs, which has locations in place of offsets and strides.
    by_location: bool,
}

impl<'a> Module<'a> {
    pub fn scan(words: &'a [u32], choice: Choice) -> Result<Self> {
        Self::find(words, choice).ok_or_else(|| format!("the module has no {} shader", choice.stage.name()))
    }

    fn find(words: &'a [u32], Choice { stage, entry_point, constants: given }: Choice) -> Option<Self> {
        let (types, constants, names, decorations, variables) = Default::default();
        let mut module = Module { stage, interface: &[], types, constants, names, decorations, variables };
        let (mut rest, mut entry_points) = (words.get(HEADER_WORDS..)?, Vec::new());
        while let Some((&first, after)) = rest.split_first() {
            let (operands, next) = after.split_at_checked((first as usize >> 16).checked_sub(1)?)?;
            match (Op::from_u32(first & 0xffff), operands) {
                (Some(Op::Function), _) => break,
                // SPIR-V numbers its execution models in the order of the stages.
                (Some(Op::EntryPoint), &[model, _, ref rest @ ..])
                    if Stage::ALL.get(model as usize) == Some(&stage) =>
                {
                    entry_points.push(string(rest));
                }
                (Some(op), _) => module.note(op, operands, given),
                (None, _) => {}
            }
            rest = next;
        }
        let named = entry_points.iter().find(|(name, _)| name == entry_point.unwrap_or("main"));
        module.interface = named.or(entry_points.first())?.1;
        Some(module)
    }

    fn note(&mut self, op: Op, operands: &'a [u32], given: &[(u32, u64)]) {
        let literal = |rest: &[u32]| rest.first().copied().unwrap_or(0);
        match (op, operands) {
            (Op::Name, &[id, ref text @ ..]) => _ = self.names.insert((id, None), string(text).0),
            (Op::MemberName, &[id, index, ref text @ ..]) => _ = self.names.insert((id, Some(index)), string(text).0),
            (Op::Decorate, &[id, kind, ref rest @ ..]) => {
                _ = self.decorations.insert(((id, None), kind), literal(rest))
            }
            (Op::MemberDecorate, &[id, index, kind, ref rest @ ..]) => {
                self.decorations.insert(((id, Some(index)), kind), literal(rest));
            }
            (Op::Variable, &[pointer, id, class, ..]) => self.variables.push([pointer, id, class]),
            (Op::Constant, &[_, id, value, ..]) => _ = self.constants.insert(id, value),
            (Op::SpecConstant, &[_, id, default, ..]) => {
                self.constants.insert(id, self.specialised(id, given).unwrap_or(default));
            }
            (Op::SpecConstantOp, &[_, id, op, a, b]) => self.constants.extend(self.fold(op, a, b).map(|it| (id, it))),
            (_, &[id, ref rest @ ..]) if op.is_type() => _ = self.types.insert(id, (op, rest)),
            _ => {}
        }
    }

    fn specialised(&self, id: u32, constants: &[(u32, u64)]) -> Option<u32> {
        let number = self.decoration((id, None), Decoration::SpecId)?;
        constants.iter().rfind(|&&(own, _)| own == number).map(|&(_, bits)| bits as u32)
    }

    /// An array whose length needs more than this counts as one without a length.
    fn fold(&self, op: u32, a: u32, b: u32) -> Option<u32> {
        let (a, b) = (self.constant(a)?, self.constant(b)?);
        match Op::from_u32(op)? {
            Op::IAdd => a.checked_add(b),
            Op::ISub => a.checked_sub(b),
            Op::IMul => a.checked_mul(b),
            Op::UDiv | Op::SDiv => a.checked_div(b),
            _ => None,
        }
    }

    /// Its first literal, or zero if it has none.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration as u32)).copied()
    }

    pub fn has(&self, target: Target, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    fn name(&self, target: Target) -> Option<&str> {
        self.names.get(&target).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The bits of a constant of 32 bits.
    pub fn constant(&self, id: u32) -> Option<u32> {
        self.constants.get(&id).copied()
    }

    /// The opcode of a type, and its operands after the result.
    pub fn ty(&self, id: u32) -> Result<(Op, &'a [u32])> {
        self.types.get(&id).copied().ok_or_else(|| format!("%{id} is not a type"))
    }

    /// The element type and the length, which is zero if there is none.
    fn array(&self, id: u32) -> Option<(u32, u32)> {
        let Ok((Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..])) = self.ty(id) else { return None };
        Some((element, length.first().and_then(|&length| self.constant(length)).unwrap_or(0)))
    }

    /// Those outside functions, in the order of the module.
    pub fn variables(&self) -> Result<Vec<Variable>> {
        let variable = |&[pointer, id, class]: &[u32; 3]| {
            let (_, &[_, ty]) = self.ty(pointer)? else { return Err(format!("%{pointer} is not a pointer type")) };
            Ok(StorageClass::from_u32(class).map(|class| Variable { id, ty, class }))
        };
        self.variables.iter().filter_map(|words| variable(words).transpose()).collect()
    }

    pub(super) fn interface(&self) -> Result<Interface> {
        let mut interface = Interface::default();
        let widened = |block: Block| block.fields.into_iter().map(|it| Field { scalar: it.scalar.widened(), ..it });
        for variable in self.variables()? {
            match variable.class {
                StorageClass::Input => interface.inputs.fields.extend(widened(self.varying(variable)?)),
                StorageClass::Output => interface.outputs.fields.extend(widened(self.varying(variable)?)),
                StorageClass::PushConstant => interface.push_constants.fields.extend(self.block(variable)?.fields),
                StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer => {
                    interface.descriptors.push(self.descriptor(variable)?);
                }
                _ => {}
            }
        }
        interface.descriptors.sort_by_key(|descriptor| (descriptor.set, descriptor.binding));
        interface.inputs.fields.sort_by_key(|field| field.offset);
        interface.outputs.fields.sort_by_key(|field| field.offset);
        Ok(interface)
    }

    pub fn descriptor(&self, Variable { id, mut ty, class }: Variable) -> Result<Descriptor> {
        let mut count = 1u32;
        for _ in 0..MOST_DEPTH {
            let Some((element, length)) = self.array(ty) else { break };
            (ty, count) = (element, count.saturating_mul(length));
        }
        let is_storage = class == StorageClass::StorageBuffer || self.has((ty, None), Decoration::BufferBlock);
        let (kind, members) = match self.ty(ty)? {
            (Op::TypeSampler, _) => (Kind::Sampler, 0),
            (Op::TypeImage, _) => (Kind::Image(self.image(ty)?), 0),
            (Op::TypeSampledImage, &[image]) => (Kind::Combined(self.image(image)?), 0),
            (_, members) if is_storage => {
                (Kind::StorageBuffer(self.block(Variable { id, ty, class })?), members.len() as u32)
            }
            _ => (Kind::UniformBuffer(self.block(Variable { id, ty, class })?), 0),
        };
        let all_members_are = |what| members > 0 && (0..members).all(|index| self.has((ty, Some(index)), what));
        let is_not = |what| !self.has((id, None), what) && !all_members_are(what);
        let [set, binding] =
            [Decoration::DescriptorSet, Decoration::Binding].map(|what| self.decoration((id, None), what).unwrap_or(0));
        let name = self.name((id, None)).or_else(|| self.name((ty, None)).filter(|name| !name.starts_with("type.")));
        Ok(Descriptor {
            name: name.map_or_else(|| format!("binding{set}_{binding}"), String::from),
            set,
            binding,
            count: (count > 0).then_some(count),
            is_readable: is_not(Decoration::NonReadable),
            is_writable: matches!(kind, Kind::StorageBuffer(_) | Kind::Image(ImageType { storage: true, .. }))
                && is_not(Decoration::NonWritable),
            kind,
        })
    }

    fn image(&self, ty: u32) -> Result<ImageType> {
        let (_, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) = self.ty(ty)? else {
            return Err(format!("%{ty} is not an image type"));
        };
        Ok(ImageType {
            texel: self.scalar(texel)?,
            dim: Dim::from_u32(dim).ok_or("an image has an unknown dimension")?,
            depth: depth == 1,
            arrayed: arrayed == 1,
            multisampled: multisampled == 1,
            storage: sampled == 2 && dim != Dim::DimSubpassData as u32,
            format: ImageFormat::from_u32(format).ok_or("an image has an unknown format")?,
        })
    }

    fn scalar(&self, ty: u32) -> Result<Scalar> {
        Ok(match self.ty(ty)? {
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => Scalar::Float(bits),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), 0]) => Scalar::Uint(bits),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => Scalar::Int(bits),
            (Op::TypeBool, _) => Scalar::Uint(32),
            (Op::TypePointer | Op::TypeForwardPointer, _) => Scalar::Address,
            (op, _) => return Err(format!("a run cannot give a value to an Op{op:?}")),
        })
    }

    fn root(&self, id: u32, ty: u32, offset: u32) -> Part {
        let name = self.name((id, None)).unwrap_or_default();
        // DXC names inputs and outputs after their semantics.
        let name = name.trim_start_matches("in.var.").trim_start_matches("out.var.").into();
        Part { ty, name, offset, arrays: Vec::new(), member: (id, None), depth: 0 }
    }

    pub fn block(&self, Variable { id, ty, .. }: Variable) -> Result<Block> {
        let (mut walk, mut root) = (Walk::default(), self.root(id, ty, 0));
        if root.name.is_empty() && self.name((ty, Some(0))).is_none() {
            let number = |what| self.decoration((id, None), what);
            let slot =
                number(Decoration::Binding).map(|binding| (number(Decoration::DescriptorSet).unwrap_or(0), binding));
            root.name = slot.map_or_else(|| "push".into(), |(set, binding)| format!("binding{set}_{binding}"));
        }
        self.walk(root, &mut walk)?;
        Ok(Block { fields: walk.fields })
    }

    /// An input or an output. One with an element for each vertex is described by one element, and a built-in is empty.
    pub fn varying(&self, Variable { id, ty, class }: Variable) -> Result<Block> {
        let is_input = class == StorageClass::Input;
        let is_per_vertex = match self.stage {
            Stage::TessellationControl => !self.has((id, None), Decoration::Patch),
            Stage::TessellationEvaluation | Stage::Geometry => is_input && !self.has((id, None), Decoration::Patch),
            _ => self.has((id, None), Decoration::PerVertexKHR),
        };
        let ty = self.array(ty).filter(|_| is_per_vertex).map_or(ty, |(element, _)| element);
        let is_built_in = self.has((id, None), Decoration::BuiltIn) || self.has((ty, Some(0)), Decoration::BuiltIn);
        if is_built_in || !self.interface.contains(&id) {
            return Ok(Block::default());
        }
        let mut root = self.root(id, ty, self.placement((id, None)).unwrap_or(0));
        if root.name.is_empty() && self.name((ty, Some(0))).is_none() {
            root.name = format!("location{}", root.offset / LOCATION_BYTES);
        }
        Ok(self.by_location(root)?.0)
    }

    /// Lays a type out as an input or output at this offset. Also gives the offset of the location that follows it.
    pub fn locations(&self, ty: u32, offset: u32) -> Result<(Block, u32)> {
        self.by_location(self.root(ty, ty, offset))
    }

    fn by_location(&self, root: Part) -> Result<(Block, u32)> {
        let mut walk = Walk { by_location: true, ..Walk::default() };
        let end = self.walk(root, &mut walk)?;
        Ok((Block { fields: walk.fields }, end))
    }

    /// The offset that its location and component give.
    pub fn placement(&self, target: Target) -> Option<u32> {
        let component = self.decoration(target, Decoration::Component).unwrap_or(0) % 4;
        Some(self.decoration(target, Decoration::Location)?.checked_mul(LOCATION_BYTES)? + 4 * component)
    }

    /// Adds a part's fields. Among inputs and outputs, it gives the offset of the location that follows the part.
    fn walk(&self, part: Part, walk: &mut Walk) -> Result<u32> {
        walk.types += 1;
        if walk.types > MOST_TYPES || part.depth > MOST_DEPTH {
            return Err(format!("a block is past the limit of {MOST_TYPES} members for a run"));
        }
        let part = Part { depth: part.depth + 1, ..part };
        match (self.array(part.ty), self.ty(part.ty)?) {
            (Some((element, length)), _) => self.walk_array(part, element, length, walk),
            (_, (Op::TypeStruct, members)) => self.walk_struct(&part, members, walk),
            _ => self.add_field(part, walk),
        }
    }

    fn walk_array(&self, mut part: Part, element: u32, length: u32, walk: &mut Walk) -> Result<u32> {
        let (first_field, axis, start) = (walk.fields.len(), part.arrays.len(), part.offset & !(LOCATION_BYTES - 1));
        let stride = self.decoration((part.ty, None), Decoration::ArrayStride).unwrap_or(0);
        part.arrays.push(Axis { length, stride });
        let end = self.walk(Part { ty: element, name: part.name + "[]", ..part }, walk)?;
        let stride = if walk.by_location { end.saturating_sub(start) } else { stride };
        walk.fields[first_field..].iter_mut().for_each(|field| field.arrays[axis].stride = stride);
        Ok(start.saturating_add(stride.saturating_mul(length)))
    }

    fn walk_struct(&self, part: &Part, members: &[u32], walk: &mut Walk) -> Result<u32> {
        (0..).zip(members).try_fold(part.offset, |next, (index, &ty)| {
            let member = (part.ty, Some(index));
            let offset = match walk.by_location {
                true => self.placement(member).unwrap_or(next),
                false => part.offset.saturating_add(self.decoration(member, Decoration::Offset).unwrap_or(0)),
            };
            // naga and DXC wrap a buffer's type in a struct with one unnamed member.
            let own = self.name(member).map(String::from).or_else(|| (members.len() > 1).then(|| format!("m{index}")));
            let name = match own {
                Some(own) if !part.name.is_empty() => format!("{}.{own}", part.name),
                own => own.unwrap_or_else(|| part.name.clone()),
            };
            self.walk(Part { ty, name, offset, member, ..part.clone() }, walk)
        })
    }

    fn add_field(&self, part: Part, walk: &mut Walk) -> Result<u32> {
        let split = |ty: u32, wanted: Op| match self.ty(ty) {
            Ok((op, &[element, count @ 1..=4])) if op == wanted => (element, count),
            _ => (ty, 1),
        };
        let (column, columns) = split(part.ty, Op::TypeMatrix);
        let (component, rows) = split(column, Op::TypeVector);
        let scalar = self.scalar(component)?;
        let step = if walk.by_location { scalar.widened() } else { scalar }.bytes();
        let locations = (rows * step).next_multiple_of(LOCATION_BYTES);
        let line = self.decoration(part.member, Decoration::MatrixStride).unwrap_or(locations);
        let is_row_major = columns > 1 && self.has(part.member, Decoration::RowMajor);
        let [across, down] = if is_row_major { [step, line] } else { [line, step] };
        let Part { name, offset, arrays, .. } = part;
        let (columns, rows) = (Axis { length: columns, stride: across }, Axis { length: rows, stride: down });
        walk.fields.push(Field { name, scalar, offset, arrays, columns, rows });
        Ok((offset & !(LOCATION_BYTES - 1)).saturating_add(columns.length * locations))
    }
}

/// The string at the start of some operands, and the operands after it.
fn string(words: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}
