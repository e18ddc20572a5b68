//! Structs and interface blocks.

use wavescope_source::Stage;

use super::allowed::Allowed;
use super::{Checker, Declarator, Symbol};
use crate::arena::Id;
use crate::layout::Rules;
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::{Name, Names};
use crate::qualifiers::{Flags, Key, Packing, Qualifiers, Storage};
use crate::tree::Home;
use crate::types::{Member, Struct, Type};

/// A member as it was written.
pub type Field = (Declarator, Qualifiers);

/// The flags of a block that hold for a member. The member's own interpolation and sampling come first.
fn inherited_flags(block: &Qualifiers, member: &Qualifiers) -> Flags {
    let open = [Flags::INTERPOLATION, Flags::SAMPLING].into_iter().filter(|&group| !member.has(group));
    block.flags & (open.collect::<Flags>() | Flags::INVARIANT | Flags::MEMORY | Flags::PRECISE | Flags::PATCH)
}

impl Checker<'_> {
    pub fn declare_struct(&mut self, name: Name, fields: &[Field], span: Span) -> Result<Type> {
        let id = self.program.types.new_struct(name, None);
        for &(field, qualifiers) in fields {
            self.require_allowed(
                &qualifiers,
                Allowed { flags: Flags::empty(), keys: &[], what: "a member of a struct" },
                field,
            )?;
            if qualifiers.storage != Storage::None {
                fail!(self.log, field.span, "a member of a struct takes no storage qualifier");
            }
            self.require_sized(field.ty, field.span)?;
            self.add_member(id, field, qualifiers)?;
        }
        if name != Names::NONE {
            self.declare(name, Symbol::Type(Type::Struct(id)), span)?;
        }
        Ok(Type::Struct(id))
    }

    pub(super) fn add_member(&mut self, id: Id<Struct>, field: Declarator, qualifiers: Qualifiers) -> Result<u16> {
        let Declarator { name, ty, span } = field;
        if ty == Type::Void {
            fail!(self.log, span, "a member cannot be `void`");
        }
        if self.program.types.structs[id].members.len() == limits::MEMBERS {
            fail!(self.log, span, "a struct or block has at most {} members", limits::MEMBERS);
        }
        let Some(index) = self.program.types.add_member(id, Member { name, ty, qualifiers, is_used: false }) else {
            fail!(self.log, span, "`{}` is declared twice", &self.names[name]);
        };
        self.require_within_limits(Type::Struct(id), span)?;
        Ok(index as u16)
    }

    pub(super) fn with_block_defaults(&self, qualifiers: Qualifiers) -> Qualifiers {
        let (defaults, packing) = match qualifiers.storage {
            // Push constants take only the matrix order from `layout(...) uniform;`.
            Storage::Uniform if qualifiers.has(Flags::PUSH_CONSTANT) => {
                (&Qualifiers::default().with_flags(self.uniform_defaults.flags), Packing::Std430)
            }
            Storage::Uniform => (&self.uniform_defaults, Packing::Std140),
            Storage::Buffer => (&self.buffer_defaults, Packing::Std430),
            _ => return qualifiers,
        };
        let mut qualifiers = qualifiers.inheriting_layout(defaults);
        qualifiers.packing.get_or_insert(packing);
        qualifiers
    }

    /// Checks a block's qualifiers and starts its type.
    pub fn begin_block(&mut self, name: Name, qualifiers: Qualifiers, span: Span) -> Result<Id<Struct>> {
        let memory = Flags::MEMORY | Flags::MATRIX_ORDER;
        let bound: &[Key] = &[Key::Set, Key::Binding, Key::Align];
        let (flags, keys, what): (_, &[Key], _) = match (qualifiers.storage, self.stage) {
            (Storage::Uniform, _) if qualifiers.has(Flags::PUSH_CONSTANT) => {
                if std::mem::replace(&mut self.has_push_constants, true) {
                    fail!(self.log, span, "a shader has only one block of push constants");
                }
                (Flags::MATRIX_ORDER | Flags::PUSH_CONSTANT, &[Key::Align], "push constants")
            }
            (Storage::Buffer, _) if qualifiers.has(Flags::BUFFER_REFERENCE) => (
                memory | Flags::BUFFER_REFERENCE,
                &[Key::Set, Key::Binding, Key::Align, Key::ReferenceAlign],
                "a buffer reference",
            ),
            (Storage::Uniform, _) => (memory, bound, "a uniform block"),
            (Storage::Buffer, _) => (memory, bound, "a buffer block"),
            (Storage::In, Stage::Vertex) | (Storage::Out, Stage::Fragment) => {
                fail!(self.log, span, "vertex inputs and fragment outputs cannot be in a block")
            }
            (Storage::In | Storage::Out, _) => {
                let allowed = self.allowed_on_varying(qualifiers.storage, span)?;
                // Only a member has a component.
                (allowed.flags - Flags::NON_UNIFORM, &allowed.keys[1..], "a block of varyings")
            }
            _ => fail!(self.log, span, "a block must be `uniform`, `buffer`, `in` or `out`"),
        };
        self.require_allowed(&qualifiers, Allowed { flags, keys, what }, Declarator { name, ty: Type::Void, span })?;
        let qualifiers = self.with_output_defaults(self.with_block_defaults(qualifiers), span)?;
        if !qualifiers.has(Flags::BUFFER_REFERENCE) {
            if !self.block_names.insert((qualifiers.storage, name)) {
                fail!(self.log, span, "there is already such a block named `{}`", &self.names[name]);
            }
            return Ok(self.program.types.new_struct(name, Some(qualifiers)));
        }
        let id = self.declare_reference(name, qualifiers, span)?;
        self.program.types.structs[id].block = Some(qualifiers);
        Ok(id)
    }

    fn block_qualifiers(&self, id: Id<Struct>) -> Qualifiers {
        self.program.types.structs[id].block.unwrap_or_default()
    }

    /// Gives a block its members, each with what it inherits from the block.
    pub fn define_block(&mut self, id: Id<Struct>, fields: &[Field]) -> Result<()> {
        let block = self.block_qualifiers(id);
        let (is_built_in, mut next_offset) = (self.is_built_in_block(id), block.get(Key::XfbOffset));
        for (index, &(field, mut qualifiers)) in fields.iter().enumerate() {
            if qualifiers.storage != Storage::None && qualifiers.storage != block.storage {
                fail!(self.log, field.span, "a member's storage qualifier must be that of its block");
            }
            qualifiers.storage = block.storage;
            qualifiers.flags |= inherited_flags(&block, &qualifiers);
            if qualifiers.has(Flags::PATCH) && !block.has(Flags::PATCH) {
                fail!(self.log, field.span, "`patch` must be said of the whole block");
            }
            if is_built_in {
                self.redeclare_member(id, (field, qualifiers), &mut next_offset)?;
                continue;
            }
            self.require_free_name(field.name, field.span)?;
            let may_be_open = block.storage == Storage::Buffer && index + 1 == fields.len();
            let must_be_sized =
                if matches!(field.ty, Type::Array(_)) { self.program.types.part(field.ty, 0) } else { field.ty };
            self.require_sized(must_be_sized, field.span)?;
            if !may_be_open && self.program.types.is_open_array(field.ty) {
                self.require_size_to_follow(field.ty, field.span)?;
                self.open_members.insert((id, index as u32), 1);
            }
            if block.storage.is_varying() {
                self.check_varying(field, &qualifiers)?;
                qualifiers = self.in_block_buffer(field, qualifiers, &block)?.without(&[Key::Stream, Key::XfbBuffer]);
            } else {
                qualifiers = self.buffer_member(field, qualifiers, &block)?;
            }
            self.add_member(id, field, qualifiers)?;
        }
        self.check_offsets(id, fields)
    }

    /// Unless the block is an array, its members are variables of their own. `next_offset` is where the next is captured.
    fn redeclare_member(
        &mut self,
        id: Id<Struct>,
        (field, mut qualifiers): Field,
        next_offset: &mut Option<u32>,
    ) -> Result<()> {
        let block = self.block_qualifiers(id);
        if self.sees_many_vertices(block.storage) {
            return self.add_vertex_member(id, (field, qualifiers));
        }
        if let Some(next) = next_offset {
            let offset = qualifiers.get(Key::XfbOffset).unwrap_or(*next).min(limits::FEEDBACK_STRIDE);
            qualifiers.set(Key::XfbOffset, offset);
            *next = offset + 4 * self.program.types.scalar_count(field.ty) as u32;
        }
        let qualifiers = self.in_block_buffer(field, qualifiers, &block)?;
        self.redeclare_built_in(field, qualifiers)
    }

    fn is_built_in_block(&self, id: Id<Struct>) -> bool {
        matches!(&self.names[self.program.types.structs[id].name], "gl_PerVertex" | "gl_PerFragment")
    }

    fn buffer_member(&mut self, field: Declarator, qualifiers: Qualifiers, block: &Qualifiers) -> Result<Qualifiers> {
        self.require_plain_data(field)?;
        let allowed = Allowed {
            flags: Flags::MEMORY | Flags::MATRIX_ORDER,
            keys: &[Key::Offset, Key::Align],
            what: "a member of a block",
        };
        self.require_allowed(&qualifiers, allowed, field)?;
        let mut qualifiers = qualifiers.inheriting_layout(block);
        if let Some(alignment) = qualifiers.get(Key::Align).or(block.get(Key::Align)) {
            qualifiers.set(Key::Align, alignment);
        }
        Ok(qualifiers)
    }

    fn check_offsets(&mut self, id: Id<Struct>, fields: &[Field]) -> Result<()> {
        if fields.iter().any(|(_, qualifiers)| qualifiers.get(Key::Offset).is_some())
            && let Some(rules) = Rules::of_block(&self.block_qualifiers(id))
            && let Some(index) = self.layouts.of_struct(&self.program.types, id, rules).misplaced
        {
            let Declarator { name, span, .. } = fields[index].0;
            fail!(self.log, span, "the offset of `{}` is misaligned or overlaps another member", &self.names[name]);
        }
        Ok(())
    }

    /// Declares the variable of a block. Without a name, the block's members are declared instead.
    pub fn instantiate_block(&mut self, id: Id<Struct>, instance: Declarator, fields: &[Field]) -> Result<()> {
        let qualifiers = self.block_qualifiers(id);
        let is_anonymous = instance.name == Names::NONE;
        if self.is_built_in_block(id) && self.sees_many_vertices(qualifiers.storage) {
            return self.redeclare_vertex_array(instance, qualifiers);
        }
        if self.is_built_in_block(id) || (is_anonymous && qualifiers.has(Flags::BUFFER_REFERENCE)) {
            return Ok(());
        }
        self.require_free_name(self.program.types.structs[id].name, instance.span)?;
        if qualifiers.has(Flags::PUSH_CONSTANT) && instance.ty != Type::Struct(id) {
            fail!(self.log, instance.span, "push constants cannot be an array of blocks");
        }
        let mut dimension = instance.ty;
        while let Type::Array(id) = dimension {
            dimension = self.program.types.arrays[id].element;
            if self.program.types.is_open_array(dimension) {
                fail!(self.log, instance.span, "only the first size of an array can be left out");
            }
        }
        let variable = self.add_variable(instance, Home::Global, qualifiers);
        self.size_for_each_vertex(variable)?;
        if !is_anonymous {
            return self.declare(instance.name, Symbol::Variable(variable), instance.span);
        }
        fields
            .iter()
            .zip(0..)
            .try_for_each(|((field, _), index)| self.declare(field.name, Symbol::Member(variable, index), field.span))
    }
}
