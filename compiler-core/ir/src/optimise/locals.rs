//! Finds a place for each local array.
//!
//! An array whose offsets are all constant becomes variables. Of those that unrolling leaves with other offsets, a
//! table of constants goes to the constant data, a small array becomes variables behind selects, and a large one goes
//! to scratch memory. The thresholds are the driver's. An offset out of range reads or writes some part of the same
//! array, or nothing.

use rustc_hash::FxHashMap;
use wavescope_source::Diagnostic;

use crate::{Access, AccessFlags, Alu, Body, Builder, Op, Origin, Pass, Rebuild, Shader, Space, Type, Value, Variable};

const MAX_SELECTED_TABLE_BYTES: u32 = 16;
const MAX_SELECTED_BYTES: u32 = 256;
/// All the VGPRs that a lane can have.
const MAX_SELECTED_BYTES_ON_REQUEST: u32 = 1024;
/// A wave of 64 lanes can have just under 8 MiB.
const MAX_SCRATCH_BYTES: u32 = 127 * 1024;
const MAX_CONSTANT_BYTES: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// It is not used, or must wait.
    Undecided,
    Variables,
    /// At this offset in the constant data or in scratch memory.
    Memory(Space, u32),
}

#[derive(Clone)]
struct Array {
    bytes: u32,
    place: Place,
    first_use: Option<Origin>,
    is_indexed: bool,
    /// How far an access can reach once its offset is clamped.
    reach: u32,
    /// Each store puts a constant in a known word, and no two of them disagree.
    is_table: bool,
}

impl Array {
    /// The memory that it goes to, unless it becomes variables.
    fn space(&self, prefers_selects: bool) -> Option<Space> {
        match self.bytes {
            _ if !self.is_indexed => None,
            ..=MAX_SELECTED_BYTES_ON_REQUEST if prefers_selects => None,
            bytes if self.is_table && bytes > MAX_SELECTED_TABLE_BYTES => Some(Space::ConstantData),
            ..=MAX_SELECTED_BYTES => None,
            _ => Some(Space::Scratch),
        }
    }
}

/// Gives the offset of this many new bytes of scratch memory or constant data.
fn reserve(shader: &mut Shader, space: Space, bytes: u32, origin: Origin) -> Result<u32, Diagnostic> {
    let (start, limit, name) = match space {
        Space::Scratch => (shader.scratch_bytes, MAX_SCRATCH_BYTES, "local"),
        _ => (4 * shader.constant_data.len() as u32, MAX_CONSTANT_BYTES, "constant"),
    };
    let end = start.saturating_add(bytes);
    if end > limit {
        return Err(shader.error(origin, format!("the {name} arrays take more than {} KiB", limit / 1024)));
    }
    match space {
        Space::Scratch => shader.scratch_bytes = end.next_multiple_of(4),
        _ => shader.constant_data.resize(end.div_ceil(4) as usize, 0),
    }
    Ok(start)
}

#[derive(Default)]
pub(super) struct Locals {
    arrays: Vec<Array>,
    /// By array and word: the constant stored there, and the variable that holds it.
    constants: FxHashMap<(u16, u32), u32>,
    variables: FxHashMap<(u16, u32), Variable>,
}

/// One load or store of a local array.
#[derive(Clone, Copy)]
struct Use {
    local: u16,
    access: Access,
    offset: Value,
    stored: Option<Value>,
}

impl Use {
    fn of(body: &Body, value: Value) -> Option<Use> {
        let (Op::Load(access) | Op::Store(access)) = body[value].op else { return None };
        let Space::Local(local) = access.space else { return None };
        Some(Use { local, access, offset: body.args(value)[1], stored: body.args(value).get(2).copied() })
    }

    fn constant_address(self, body: &Body) -> Option<u32> {
        Some((body.constant(self.offset)? as u32).wrapping_add(self.access.offset))
    }

    /// The greatest offset that is in range, going by its alignment alone, so that the parts of a vector share it.
    fn last_offset(self, body: &Body, bytes: u32) -> u32 {
        let zeros = body.range(self.offset).trailing_zeros().clamp(self.access.bytes.trailing_zeros(), 31);
        bytes.saturating_sub(1) >> zeros << zeros
    }
}

impl Locals {
    /// Places the arrays whose offsets are all constant.
    pub fn promote(shader: &Shader) -> Self {
        if shader.locals.is_empty() {
            return Locals::default();
        }
        let mut locals = Locals::survey(shader);
        for array in locals.arrays.iter_mut().filter(|array| array.first_use.is_some() && !array.is_indexed) {
            array.place = Place::Variables;
        }
        locals
    }

    /// Places every array, and makes room in the shader's memory.
    pub fn place_all(shader: &mut Shader, prefers_selects: bool) -> Result<Self, Diagnostic> {
        let mut locals = Locals::survey(shader);
        for array in &mut locals.arrays {
            let Some(origin) = array.first_use else { continue };
            array.place = match array.space(prefers_selects) {
                Some(space) => Place::Memory(space, reserve(shader, space, array.reach, origin)?),
                None => Place::Variables,
            };
        }
        for (&(local, word), &bits) in &locals.constants {
            if let Place::Memory(Space::ConstantData, start) = locals.arrays[usize::from(local)].place {
                shader.constant_data[(start / 4 + word) as usize] = bits;
            }
        }
        Ok(locals)
    }

    fn survey(shader: &Shader) -> Self {
        let body = &shader.body;
        let new = |&bytes: &u32| Array {
            bytes,
            place: Place::Undecided,
            first_use: None,
            is_indexed: false,
            reach: bytes,
            is_table: true,
        };
        let mut locals = Locals { arrays: shader.locals.iter().map(new).collect(), ..Locals::default() };
        for (value, used) in body.values().filter_map(|value| Some((value, Use::of(body, value)?))) {
            let array = &mut locals.arrays[usize::from(used.local)];
            array.first_use.get_or_insert(body[value].origin);
            let address = used.constant_address(body);
            if address.is_none() {
                let last = used.last_offset(body, array.bytes).saturating_add(used.access.offset);
                array.reach = array.reach.max(last.saturating_add(used.access.bytes.into()));
                array.is_indexed = true;
            }
            let Some(stored) = used.stored.filter(|_| array.is_table) else { continue };
            let word = address.filter(|&address| address < array.bytes && used.access.bytes == 4).map(|at| at / 4);
            array.is_table = word.zip(body.constant(stored)).is_some_and(|(word, bits)| {
                *locals.constants.entry((used.local, word)).or_insert(bits as u32) == bits as u32
            });
        }
        locals
    }

    pub fn has_work(&self) -> bool {
        self.arrays.iter().any(|array| array.place != Place::Undecided)
    }

    /// Runs the rebuild, moving the arrays that have a place into it.
    pub fn rebuild(mut self, mut rebuild: Rebuild) -> Body {
        if self.has_work() {
            self.declare_variables(&mut rebuild);
        }
        rebuild.run(&mut self);
        rebuild.builder.finish()
    }

    /// Variables must be made outside the loops that carry them, so all are made first.
    fn declare_variables(&mut self, rebuild: &mut Rebuild) {
        let old = rebuild.old;
        for store in old.values().filter_map(|value| Use::of(old, value)).filter(|used| used.stored.is_some()) {
            let array = &self.arrays[usize::from(store.local)];
            if array.place == Place::Variables && !array.is_table {
                let words = store.constant_address(old).map_or(0..array.bytes.div_ceil(4), |at| at / 4..at / 4 + 1);
                for word in words {
                    self.variables.entry((store.local, word)).or_insert_with(|| rebuild.builder.variable(Type::B32));
                }
            }
        }
    }

    /// The addresses that an access can have, each with the condition under which it has it.
    fn choices(&self, builder: &mut Builder, used: Use) -> Vec<(u32, Value)> {
        if let Some(address) = used.constant_address(builder.body()) {
            return vec![(address, builder.bool(true))];
        }
        let stride = builder.body().stride(used.offset);
        let constant = builder.body().split_offset(used.offset).1.wrapping_add(used.access.offset);
        let first = i64::from(constant as i32).rem_euclid(stride.into()) as u32;
        let addresses = (first..self.arrays[usize::from(used.local)].bytes).step_by(stride as usize);
        let aligned = addresses.filter(|address| address % u32::from(used.access.bytes) == 0);
        aligned.map(|at| (at, builder.alu_with(Alu::IEq, used.offset, at.wrapping_sub(used.access.offset)))).collect()
    }

    /// A word that is never stored holds zero.
    fn read_word(&self, builder: &mut Builder, local: u16, word: u32) -> Value {
        match self.variables.get(&(local, word)) {
            Some(&variable) => builder.get(variable),
            None => builder.u32(self.constants.get(&(local, word)).copied().unwrap_or(0)),
        }
    }

    fn load_variables(&self, builder: &mut Builder, load: Use) -> Value {
        let mut result = None;
        for (address, is_here) in self.choices(builder, load) {
            let mut part = self.read_word(builder, load.local, address / 4);
            if load.access.bytes < 4 {
                let [shift, width] = [address % 4, load.access.bytes.into()].map(|bytes| builder.u32(8 * bytes));
                part = builder.alu(Alu::UBitField, [part, shift, width]);
            }
            result = Some(result.map_or(part, |others| builder.alu(Alu::Select, [is_here, part, others])));
        }
        result.unwrap_or_else(|| builder.u32(0))
    }

    fn store_variables(&self, builder: &mut Builder, store: Use, stored: Value) {
        for (address, is_here) in self.choices(builder, store) {
            let Some(&variable) = self.variables.get(&(store.local, address / 4)) else { continue };
            let shift = 8 * (address % 4);
            let mask = builder.u32(u32::MAX >> (32 - 8 * store.access.bytes) << shift);
            let (old, shifted) = (builder.get(variable), builder.alu_with(Alu::Shl, stored, shift));
            let merged = builder.alu(Alu::BitSelect, [mask, shifted, old]);
            let new = builder.alu(Alu::Select, [is_here, merged, old]);
            builder.set(variable, new);
        }
    }

    fn access_memory(&self, builder: &mut Builder, used: Use, last_offset: u32, space: Space, start: u32) -> Value {
        let zero = builder.u32(0);
        let is_table = space == Space::ConstantData;
        let (offset, constant) = match used.constant_address(builder.body()) {
            _ if is_table && used.stored.is_some() => return zero,
            Some(address) if address >= self.arrays[usize::from(used.local)].bytes => return zero,
            Some(address) if is_table && used.access.bytes == 4 => {
                return self.read_word(builder, used.local, address / 4);
            }
            Some(address) => (zero, address),
            None => (builder.alu_with(Alu::UMin, used.offset, last_offset), used.access.offset),
        };
        let flags = if is_table { AccessFlags::READ_ONLY } else { AccessFlags::empty() };
        let access = Access { space, flags, offset: start + constant, bytes: used.access.bytes };
        match used.stored {
            Some(stored) => builder.emit(Op::Store(access), Type::Void, &[zero, offset, stored]),
            None => builder.emit(Op::Load(access), Type::B32, &[zero, offset]),
        }
    }
}

impl Pass for Locals {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let before = Use::of(rebuild.old, old)?;
        let stored = before.stored.map(|stored| rebuild.value(stored));
        let used = Use { offset: rebuild.value(before.offset), stored, ..before };
        let (array, builder) = (&self.arrays[usize::from(used.local)], &mut rebuild.builder);
        match (array.place, stored) {
            (Place::Undecided, _) => None,
            (Place::Variables, None) => Some(self.load_variables(builder, used)),
            (Place::Variables, Some(stored)) => {
                self.store_variables(builder, used, stored);
                Some(stored)
            }
            (Place::Memory(space, start), _) => {
                Some(self.access_memory(builder, used, before.last_offset(rebuild.old, array.bytes), space, start))
            }
        }
    }
}
