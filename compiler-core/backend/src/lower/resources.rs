//! Descriptors, push constants and constant data, as loads from tables.
//!
//! A descriptor must be in SGPRs. Where its index differs between lanes, each instruction that uses it becomes a
//! loop over the distinct indices.

use smallvec::SmallVec;
use wavescope_ir::{Access, AccessFlags, Alu, Body, Builder, Launch, Op, Rebuild, Space, Subgroup, Type, Value};
use wavescope_isa::launch::UserData;

use super::lanes::for_each_distinct;
use super::launch::{Element, Home, Place, PushConstants};
use super::{Lowering, bit_field, launch, sgpr};

/// Loads a dword, or a descriptor as a tuple.
pub(super) fn load_constant(builder: &mut Builder, table: Value, offset: Value, constant: u32, bytes: u8) -> Value {
    let access = Access { space: Space::Global, bytes, flags: AccessFlags::READ_ONLY, offset: constant };
    builder.emit(Op::Load(access), if bytes > 4 { Type::Tuple } else { Type::B32 }, &[table, offset])
}

/// A buffer's descriptor, with this many bytes from one record to the next.
pub(super) fn with_stride(builder: &mut Builder, descriptor: Value, stride: u32) -> Value {
    let mut words = [0, 1, 2, 3].map(|word| builder.extract(descriptor, word));
    let without_stride = builder.alu_with(Alu::And, words[1], !(0x3fff << 16));
    words[1] = builder.alu_with(Alu::Or, without_stride, stride << 16);
    builder.emit(Op::Tuple, Type::Tuple, &words)
}

/// An index that the shader promises to be the same in every lane.
pub(super) fn made_uniform(builder: &mut Builder, index: Value) -> Value {
    match builder.body().constant(index) {
        Some(_) => index,
        None => builder.emit(Op::Subgroup(Subgroup::ReadFirst), Type::B32, &[index]),
    }
}

impl Lowering<'_> {
    /// The descriptor at this offset in the driver's table.
    pub(super) fn ring(&self, builder: &mut Builder, offset: u32) -> Value {
        let (table, zero) = (self.table(builder, UserData::GlobalTable), builder.u32(0));
        load_constant(builder, table, zero, offset, 16)
    }

    pub(super) fn table(&self, builder: &mut Builder, entry: UserData) -> Value {
        let pointer = self.user_data(builder, entry);
        launch(builder, Launch::Table, Type::B64, &[pointer])
    }

    pub(super) fn resource(&self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let op = rebuild.old[old].op;
        if !matches!(
            op,
            Op::Descriptor { .. } | Op::BufferSize | Op::Load(_) | Op::Store(_) | Op::Atomic(..) | Op::Image(_)
        ) {
            return None;
        }
        let mut args = rebuild.args(old);
        self.look_up_fragment(rebuild, old, &mut args);
        let builder = &mut rebuild.builder;
        Some(match op {
            // Its users load it, inside their loops.
            Op::Descriptor { .. } if self.is_divergent_descriptor(rebuild.old, old) => args[0],
            Op::Descriptor { .. } => {
                let index = made_uniform(builder, args[0]);
                self.descriptor(builder, op, index)
            }
            Op::Load(access) if access.space == Space::PushConstant => self.push_constant(builder, access, args[1]),
            Op::Load(access) if access.space == Space::ConstantData => {
                let data = launch(builder, Launch::ConstantData, Type::B64, &[]);
                load_constant(builder, data, args[1], access.offset, access.bytes)
            }
            _ => {
                let old_args = rebuild.old.args(old).iter().enumerate().take(2);
                let divergent = old_args.filter(|&(_, &arg)| self.is_divergent_descriptor(rebuild.old, arg));
                let divergent: SmallVec<[_; 2]> = divergent.map(|(index, &arg)| (index, rebuild.old[arg].op)).collect();
                self.access(builder, op, rebuild.old[old].ty, &mut args, &divergent)
            }
        })
    }

    pub(super) fn is_divergent_descriptor(&self, body: &Body, old: Value) -> bool {
        matches!(body[old].op, Op::Descriptor { .. })
            && self.divergence.as_ref().is_some_and(|divergence| divergence.is_divergent(old))
    }

    /// Builds an access. Each of the `divergent` arguments holds the index of that descriptor, not the descriptor.
    fn access(&self, builder: &mut Builder, op: Op, ty: Type, args: &mut [Value], divergent: &[(usize, Op)]) -> Value {
        let Some(&(first, _)) = divergent.first() else {
            return match op {
                Op::BufferSize => builder.extract(args[0], 2),
                Op::Image(image) => self.image(builder, image, ty, args),
                _ => builder.emit(op, ty, args),
            };
        };
        let index = args[first];
        let (together, rest) = divergent.split_at(divergent.iter().take_while(|&&(arg, _)| args[arg] == index).count());
        let components = match op {
            Op::Image(image) if ty == Type::Tuple => super::image::result_components(image),
            _ => 0,
        };
        for_each_distinct(builder, index, (ty, components), op.needs_whole_quads(), &mut |builder, index| {
            for &(arg, descriptor) in together {
                args[arg] = self.descriptor(builder, descriptor, index);
            }
            self.access(builder, op, ty, args, rest)
        })
    }

    fn descriptor(&self, builder: &mut Builder, op: Op, index: Value) -> Value {
        let Op::Descriptor { binding, sampler, .. } = op else { unreachable!("{op:?} is not a descriptor") };
        let place = self.launched.place(self.stage, binding, sampler);
        let known_index = builder.body().constant(index);
        if let Some(words) = self.words_at_hand(builder, place, known_index) {
            return match words[..] {
                [low, high] => self.buffer_at(builder, [low, high], u32::MAX),
                _ => builder.emit(Op::Tuple, Type::Tuple, &words),
            };
        }
        let offset = builder.alu_with(Alu::IMul, index, place.stride);
        if let Home::Immutable(_) = place.home {
            let data = launch(builder, Launch::ConstantData, Type::B64, &[]);
            return load_constant(builder, data, offset, place.offset, place.size as u8);
        }
        let mut pointer =
            self.table_pointer(builder, place.home).unwrap_or_else(|| self.user_data(builder, UserData::SpillTable));
        if place.element == Element::Content {
            let offset = builder.alu_with(Alu::IAdd, offset, place.offset);
            pointer = builder.alu(Alu::IAdd, [pointer, offset]);
        }
        let table = launch(builder, Launch::Table, Type::B64, &[pointer]);
        match place.element {
            Element::Descriptor => load_constant(builder, table, offset, place.offset, place.size as u8),
            Element::Address => {
                let address =
                    [0, 4].map(|half| load_constant(builder, table, offset, place.offset.wrapping_add(half), 4));
                self.buffer_at(builder, address, u32::MAX)
            }
            Element::Content => {
                let high = builder.alu(Alu::High32, [table]);
                self.buffer_at(builder, [pointer, high], place.size)
            }
        }
    }

    /// The dwords of an element that need no load: those in user SGPRs, and those of an immutable sampler.
    fn words_at_hand(&self, builder: &mut Builder, place: Place, index: Option<u64>) -> Option<SmallVec<[Value; 8]>> {
        if let Home::Immutable(samplers) = place.home {
            let words = &self.launched.layout.resources.immutable_samplers[samplers].words;
            let sampler = words.chunks_exact(4).nth(index? as usize).unwrap_or(&[0; 4]);
            return Some(sampler.iter().map(|&word| builder.u32(word)).collect());
        }
        let registers = place.root_dwords(index)?.map(|dword| self.launched.user_sgpr(UserData::Root(dword)));
        registers.map(|register| Some(sgpr(builder, register?))).collect()
    }

    /// The descriptor of a buffer of which only the address is given.
    fn buffer_at(&self, builder: &mut Builder, [low, high]: [Value; 2], bytes: u32) -> Value {
        let words = [
            low,
            builder.alu_with(Alu::And, high, 0xffff),
            builder.u32(bytes),
            builder.u32(self.config.abilities.plain_buffer_word),
        ];
        builder.emit(Op::Tuple, Type::Tuple, &words)
    }

    /// For descriptors that have a table of their own.
    pub(super) fn table_pointer(&self, builder: &mut Builder, home: Home) -> Option<Value> {
        match home {
            Home::Set(set) => {
                Some(self.dword_of(builder, UserData::DescriptorSet(set), UserData::DescriptorSetTable, set))
            }
            Home::Table(dword) => Some(self.root_dword(builder, dword)),
            Home::Root | Home::Immutable(_) => None,
        }
    }

    fn root_dword(&self, builder: &mut Builder, dword: u32) -> Value {
        self.dword_of(builder, UserData::Root(dword), UserData::SpillTable, dword)
    }

    /// An entry from its own SGPR or, if it has none, from this index of a table.
    fn dword_of(&self, builder: &mut Builder, entry: UserData, table: UserData, index: u32) -> Value {
        if let Some(register) = self.launched.user_sgpr(entry) {
            return sgpr(builder, register);
        }
        let (table, zero) = (self.table(builder, table), builder.u32(0));
        load_constant(builder, table, zero, index.wrapping_mul(4), 4)
    }

    fn push_constant(&self, builder: &mut Builder, access: Access, offset: Value) -> Value {
        let PushConstants { pointer, offset: start } =
            self.launched.push_constants[self.stage as usize].expect("the plan has found them");
        let constant = access.offset.wrapping_add(start);
        if let Some(dword) = pointer {
            let pointer = self.root_dword(builder, dword);
            let table = launch(builder, Launch::Table, Type::B64, &[pointer]);
            return load_constant(builder, table, offset, constant, access.bytes);
        }
        let address = builder.body().constant(offset).map(|offset| (offset as u32).wrapping_add(constant));
        let inline = address.filter(|address| self.launched.user_sgpr(UserData::Root(address / 4)).is_some());
        let Some(address) = inline else {
            let table = self.table(builder, UserData::SpillTable);
            return load_constant(builder, table, offset, constant, access.bytes);
        };
        let dword = self.user_data(builder, UserData::Root(address / 4));
        if access.bytes == 4 {
            dword
        } else {
            bit_field(builder, dword, (address % 4 * 8, u32::from(access.bytes) * 8))
        }
    }
}
