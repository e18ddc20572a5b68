//! Merges loads and stores of neighbouring dwords into wide ones.
//!
//! Accesses merge if they differ only in their constant offset and nothing between them may touch their memory. A
//! merged load takes the place of its first member, a merged store that of its last.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavescope_ir::{Access, AccessFlags, Alu, Body, Effect, Op, Space, Value};

use super::banks::Banks;
use crate::config::Config;

/// Loads further apart than this many instructions stay apart, or the later one would hold registers for long.
const MAX_DISTANCE: u32 = 400;

/// What the members of a transfer have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    /// With an offset of 0.
    pub access: Access,
    pub base: Value,
    pub offset: Option<Value>,
    pub is_store: bool,
}

pub struct Transfer {
    pub address: Address,
    pub constant: u32,
    pub dwords: usize,
    /// If it is two dwords of LDS that are addressed apart: how many dwords on the second lies.
    pub gap: Option<u32>,
    /// Each with the dword at which it starts.
    pub members: SmallVec<[(Value, usize); 4]>,
}

/// The accesses that may still be joined, each with its constant offset.
type Members = SmallVec<[(u32, Value); 4]>;

pub struct Transfers {
    by_position: FxHashMap<Value, Transfer>,
}

impl Transfers {
    pub fn at(&self, value: Value) -> Option<&Transfer> {
        self.by_position.get(&value)
    }

    /// The offsets from which the transfers start. They may be only a part of what any one access computes.
    pub fn offsets(&self) -> impl Iterator<Item = Value> + '_ {
        self.by_position.values().filter_map(|transfer| transfer.address.offset)
    }

    pub fn find(body: &Body, banks: &Banks, config: &Config) -> Self {
        let mut finder = Finder {
            body,
            banks,
            config,
            constant_loads: FxHashMap::default(),
            ordered: Vec::new(),
            anchors: FxHashMap::default(),
            found: FxHashMap::default(),
        };
        for value in body.values() {
            match body[value].op {
                Op::Load(access) => finder.add(value, access, false),
                Op::Store(access) => finder.add(value, access, true),
                op => match op.effect() {
                    Effect::Control => finder.close_all(),
                    Effect::Writes | Effect::Reads => finder.close_ordered(|_| true),
                    Effect::Pure => {}
                },
            }
        }
        finder.close_all();
        Transfers { by_position: finder.found }
    }
}

struct Finder<'a> {
    body: &'a Body,
    banks: &'a Banks,
    config: &'a Config,
    constant_loads: FxHashMap<Address, Members>,
    /// The open accesses to memory that can change.
    ordered: Vec<(Address, Members)>,
    /// For a base and a value `x`: an offset `x + c` that has been used, and `c`.
    anchors: FxHashMap<(Value, Value), (Value, u32)>,
    found: FxHashMap<Value, Transfer>,
}

impl Finder<'_> {
    fn add(&mut self, value: Value, access: Access, is_store: bool) {
        /// More open accesses than this would make the search through them slow.
        const MAX_ORDERED: usize = 16;
        let (base, offset) = (self.body.args(value)[0], self.body.args(value)[1]);
        let (offset, constant) = self.split_offset(access, base, offset);
        let address = Address { access: Access { offset: 0, ..access }, base, offset, is_store };
        if access.flags == AccessFlags::READ_ONLY {
            let members = self.constant_loads.entry(address).or_default();
            let is_far = members.last().is_some_and(|&(_, last)| value.0 - last.0 > MAX_DISTANCE);
            let earlier = if is_far { std::mem::take(members) } else { Members::new() };
            members.push((constant, value));
            return self.close(address, earlier);
        }
        let is_crowded = self.ordered.len() > MAX_ORDERED;
        self.close_ordered(|(other, members)| match *other == address {
            true => members.len() >= 16 || members.iter().any(|&(taken, _)| taken == constant),
            false => is_crowded || ((is_store || other.is_store) && may_alias(access.space, other.access.space)),
        });
        match self.ordered.iter_mut().find(|(other, _)| *other == address) {
            Some((_, members)) => members.push((constant, value)),
            None => self.ordered.push((address, Members::from_slice(&[(constant, value)]))),
        }
        let awaits_half = |(other, members): &(Address, Members)| {
            access.flags.contains(AccessFlags::PAIRED) && *other == address && members.len() == 1
        };
        if access.flags.contains(AccessFlags::VOLATILE) && !self.ordered.iter().any(awaits_half) {
            self.close_ordered(|_| true);
        }
    }

    /// Splits an address into a value and a constant. Only LDS addresses wrap round; elsewhere the value must itself
    /// be a valid offset, so unless `x` is known not to be negative, `x + c` becomes an earlier access's `x + d` and `c - d`.
    fn split_offset(&mut self, access: Access, base: Value, offset: Value) -> (Option<Value>, u32) {
        let constant = |value| self.body.constant(value).map(|bits| bits as u32);
        if access.space == Space::Vertex {
            return (Some(offset), access.offset);
        } else if let Some(total) = constant(offset) {
            return (None, total.wrapping_add(access.offset));
        }
        let sum =
            self.body.matches(offset, Alu::IAdd).and_then(|[x, c]| Some((x, constant(c).filter(|&c| c < 1 << 16)?)));
        let (root, added) = sum.unwrap_or((offset, 0));
        let (anchor, at) = match access.space {
            Space::Shared => (root, 0),
            _ if self.body.range(root).max < 1 << 31 => (root, 0),
            _ if self.config.options.robust_buffer_access => (offset, added),
            _ => {
                let anchor = self.anchors.entry((base, root)).or_insert((offset, added));
                if anchor.1 > added {
                    *anchor = (offset, added);
                }
                *anchor
            }
        };
        (Some(anchor), access.offset.wrapping_add(added - at))
    }

    fn close_ordered(&mut self, should_close: impl Fn(&(Address, Members)) -> bool) {
        while let Some(index) = self.ordered.iter().position(&should_close) {
            let (address, members) = self.ordered.swap_remove(index);
            self.close(address, members);
        }
    }

    fn close_all(&mut self) {
        self.close_ordered(|_| true);
        if !self.anchors.is_empty() {
            self.anchors = FxHashMap::default();
        }
        for (address, members) in std::mem::take(&mut self.constant_loads) {
            self.close(address, members);
        }
    }

    fn close(&mut self, address: Address, mut members: Members) {
        members.sort_unstable();
        let mut rest = &members[..];
        while let Some(&(constant, _)) = rest.first() {
            let (mut dwords, mut count) = self.widest(address, rest);
            let gap = if count == 1 { self.lds_gap(address, rest) } else { None };
            if gap.is_some() {
                (dwords, count) = (2, 2);
            }
            let dword_of = |offset: u32| (offset - constant) / 4 / gap.unwrap_or(1);
            let members: SmallVec<[_; 4]> =
                rest[..count].iter().map(|&(offset, value)| (value, dword_of(offset) as usize)).collect();
            let values = members.iter().map(|&(value, _)| value);
            let position = if address.is_store { values.max() } else { values.min() };
            self.found.extend(position.map(|at| (at, Transfer { address, constant, dwords, gap, members })));
            rest = &rest[count..];
        }
    }

    /// Any two dwords of LDS can go together, unless the second starts something wider.
    fn lds_gap(&self, address: Address, members: &[(u32, Value)]) -> Option<u32> {
        let [(first, _), (second, _), ..] = *members else { return None };
        let is_lds = address.access.space == Space::Shared && address.access.bytes == 4;
        let gap =
            Some((second - first) / 4).filter(|gap| is_lds && (second - first) % 4 == 0 && (1..256).contains(gap))?;
        (self.widest(address, &members[1..]).1 == 1).then_some(gap)
    }

    /// The size of the access that starts at the first member, and how many members it holds.
    fn widest(&self, address: Address, members: &[(u32, Value)]) -> (usize, usize) {
        let alignment = || {
            let known_zeros = address.offset.map_or(4, |offset| self.body.range(offset).trailing_zeros());
            1 << known_zeros.min(members[0].0.trailing_zeros()).min(4)
        };
        let Access { space, bytes, .. } = address.access;
        let (unit, is_scalar) =
            (usize::from(bytes).div_ceil(4), !self.banks.is_vector(members[0].1) && !address.is_store);
        let sizes: &[usize] = match space {
            _ if bytes < 4 || unit > 4 => &[],
            _ if is_scalar => &[16, 8, 4, 2],
            Space::Scratch if !self.config.has_scratch_instructions() => &[],
            Space::Shared => match alignment() {
                16 => &[4, 3, 2],
                8 => &[2],
                _ => &[],
            },
            _ => &[4, 3, 2],
        };
        let dword_of = |&(offset, _): &(u32, Value)| (offset - members[0].0) as usize / 4;
        let fits = sizes.iter().filter(|&&size| size > unit).find_map(|&size| {
            let is_inside =
                |member: &&(u32, Value)| dword_of(member) + unit <= size && (member.0 - members[0].0).is_multiple_of(4);
            let count = members.iter().take_while(is_inside).count();
            let span = dword_of(&members[count - 1]) + unit;
            let is_worthwhile = match (is_scalar, unit) {
                // A buffer's bounds check makes reading past the last member safe.
                (true, 1) if space == Space::Buffer => 2 * span > size && 4 * count > size,
                (true, 1) => span == size && 4 * count > size,
                _ if address.is_store || unit > 1 => span == size && count * unit == size,
                _ => span == size,
            };
            is_worthwhile.then_some((size, count))
        });
        fits.unwrap_or((unit, 1))
    }
}

fn may_alias(first: Space, second: Space) -> bool {
    let is_device_memory = |space| matches!(space, Space::Buffer | Space::Global);
    first == second || (is_device_memory(first) && is_device_memory(second))
}
