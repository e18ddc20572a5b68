//! Locations of inputs and outputs. Those without one get the next free ones in their order, and none may overlap.

use smallvec::SmallVec;
use wavescope_source::Stage;

use super::Checker;
use crate::builtins::variables::Meaning;
use crate::limits;
use crate::log::{Result, fail};
use crate::qualifiers::{Flags, Key, Qualifiers, Storage};
use crate::tree::{Home, Variable, VariableId};
use crate::types::{Numeric, Scalar, Type, Types};

/// What a variable takes of one location.
#[derive(Clone, Copy, Default)]
struct Use {
    /// A bit for each component. The second colour of dual-source blending has the high four.
    components: u8,
    /// The same for every second location, where a `dvec3` leaves half free.
    alternate_components: u8,
    /// What variables that share the location must agree in: whether they are floats, their width, their interpolation.
    kind: (bool, u32, Flags),
}

impl Use {
    fn of(types: &Types, ty: Type, qualifiers: &Qualifiers) -> Self {
        let element = types.innermost(ty).numeric().unwrap_or(Numeric::vector(Scalar::F32, 4));
        let words = element.scalar.bits().div_ceil(32) * u32::from(element.rows);
        let first = qualifiers.get(Key::Component).unwrap_or(0) + 4 * qualifiers.get(Key::Index).unwrap_or(0);
        let interpolation =
            qualifiers.flags & ((Flags::INTERPOLATION | Flags::SAMPLING | Flags::PATCH) - Flags::SMOOTH);
        Use {
            components: ((1 << words.min(4)) - 1) << first,
            alternate_components: ((1 << if words > 4 { words - 4 } else { words }) - 1) << first,
            kind: (element.scalar.is_float(), element.scalar.bits(), interpolation),
        }
    }
}

/// Indexed by location.
#[derive(Default)]
struct Occupancy(SmallVec<[Use; 16]>);

impl Occupancy {
    /// Fails with the first location that is already taken.
    fn claim(&mut self, first: u32, count: u32, new: Use) -> std::result::Result<(), u32> {
        self.0.resize(self.0.len().max((first + count) as usize), Use::default());
        for location in first..first + count {
            let old = &mut self.0[location as usize];
            let components =
                if (location - first).is_multiple_of(2) { new.components } else { new.alternate_components };
            if old.components & components != 0 || (old.components != 0 && old.kind != new.kind) {
                return Err(location);
            }
            *old = Use { components: old.components | components, ..new };
        }
        Ok(())
    }

    fn first_gap(&self, mut start: u32, count: u32) -> u32 {
        for (location, &used) in (0..).zip(&self.0).skip(start as usize) {
            if used.components != 0 && location - start < count {
                start = location + 1;
            }
        }
        start
    }
}

/// How many locations a type takes, or some number above the limit.
fn location_count(types: &Types, ty: Type) -> u32 {
    let count = match ty {
        _ if types.summary(ty).scalars > u64::from(limits::LOCATIONS) * 4 => u32::MAX,
        Type::Numeric(it) => u32::from(it.columns) * if it.scalar.bits() == 64 && it.rows > 2 { 2 } else { 1 },
        Type::Array(id) => types.part_count(ty) * location_count(types, types.arrays[id].element),
        Type::Struct(id) => types.structs[id].members.iter().map(|member| location_count(types, member.ty)).sum(),
        _ => 1,
    };
    count.min(limits::LOCATIONS + 1)
}

impl Checker<'_> {
    pub(super) fn assign_locations(&mut self) -> Result<()> {
        if self.dialect.all_invariant && self.stage != Stage::Fragment {
            for id in self.varyings(Storage::Out, true) {
                self.program.variables[id].qualifiers.flags |= Flags::INVARIANT;
            }
        }
        self.locate(Storage::In)?;
        self.locate(Storage::Out)
    }

    pub(super) fn varyings(&self, storage: Storage, with_system: bool) -> SmallVec<[VariableId; 16]> {
        let is_wanted = |variable: &Variable| match variable.home {
            _ if variable.qualifiers.storage != storage => false,
            Home::BuiltIn(row) => with_system || matches!(row.meaning, Meaning::Located(_)),
            home => matches!(home, Home::Global),
        };
        self.program.variables.iter().filter(|(_, variable)| is_wanted(variable)).map(|(id, _)| id).collect()
    }

    fn locate(&mut self, storage: Storage) -> Result<()> {
        let mut occupancy = Occupancy::default();
        let mut unplaced = Vec::new();
        for id in self.varyings(storage, false) {
            let (ty, qualifiers) = (self.located_type(id), self.program.variables[id].qualifiers);
            match ty {
                Type::Struct(block) if self.program.types.structs[block].has_located_member() => {
                    self.locate_members(id, ty, &mut occupancy)?
                }
                _ if let Type::Struct(block) = self.program.types.innermost(ty)
                    && self.program.types.structs[block].has_located_member() =>
                {
                    fail!(
                        self.log,
                        self.program.variables[id].span,
                        "in an array of blocks, only the block can have a location"
                    )
                }
                _ if let Some(location) = qualifiers.get(Key::Location) => {
                    _ = self.claim(id, ty, &qualifiers, location, &mut occupancy)?
                }
                _ if qualifiers.get(Key::Component).is_some() => {
                    fail!(self.log, self.program.variables[id].span, "`component` needs a `location`")
                }
                _ => unplaced.push(id),
            }
        }
        let mut next = 0;
        for id in unplaced {
            self.log.assume("Inputs and outputs without a location take the next free ones, in their order.");
            let (ty, qualifiers) = (self.located_type(id), self.program.variables[id].qualifiers);
            let location = occupancy.first_gap(next, location_count(&self.program.types, ty));
            next = self.claim(id, ty, &qualifiers, location, &mut occupancy)?;
            self.program.variables[id].qualifiers.set(Key::Location, location);
        }
        Ok(())
    }

    /// Where an array has an element for each vertex, the elements share their locations.
    fn located_type(&self, id: VariableId) -> Type {
        match self.program.variables[id] {
            Variable { ty: ty @ Type::Array(_), qualifiers, .. }
                if qualifiers.has(Flags::PER_VERTEX) || self.is_for_each_vertex(id) =>
            {
                self.program.types.part(ty, 0)
            }
            Variable { ty, .. } => ty,
        }
    }

    /// SPIR-V wants a location on every member if one has it, and then none on the variable.
    fn locate_members(&mut self, id: VariableId, ty: Type, occupancy: &mut Occupancy) -> Result<()> {
        let Type::Struct(block) = ty else { return Ok(()) };
        let mut next = self.program.variables[id].qualifiers.take(Key::Location);
        for index in 0..self.program.types.structs[block].members.len() {
            let member = &mut self.program.types.structs[block].members[index];
            let Some(location) = member.qualifiers.get(Key::Location).or(next) else {
                fail!(self.log, self.program.variables[id].span, "the block or its first member needs a location");
            };
            member.qualifiers.set(Key::Location, location);
            let member = *member;
            next = Some(self.claim(id, member.ty, &member.qualifiers, location, occupancy)?);
        }
        Ok(())
    }

    /// Returns the location that follows.
    fn claim(
        &mut self,
        id: VariableId,
        ty: Type,
        qualifiers: &Qualifiers,
        location: u32,
        occupancy: &mut Occupancy,
    ) -> Result<u32> {
        let (span, count) = (self.program.variables[id].span, location_count(&self.program.types, ty));
        if location + count > limits::LOCATIONS {
            fail!(self.log, span, "locations must be below {}", limits::LOCATIONS);
        }
        if let Err(taken) = occupancy.claim(location, count, Use::of(&self.program.types, ty, qualifiers)) {
            fail!(self.log, span, "location {taken} is already in use");
        }
        Ok(location + count)
    }
}
