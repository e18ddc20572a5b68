//! What the scheduler knows of each instruction of a block.

use std::ops::{Add, Sub};

use wavescope_isa::{Family, export_target};

use crate::mir::{Block, File, Inst, Kind, Order, PerFile, Program, Shape, Temp};

/// A number of registers in each file, or a change in it.
#[derive(Clone, Copy, Default)]
pub struct Demand(PerFile<i32>);

impl Demand {
    pub fn max(self, other: Self) -> Self {
        Demand(PerFile::from_fn(|file| self.0[file].max(other.0[file])))
    }

    pub fn exceeds(self, limit: Self) -> bool {
        File::BOTH.iter().any(|&file| self.0[file] > limit.0[file])
    }
}

impl From<PerFile<u32>> for Demand {
    fn from(counts: PerFile<u32>) -> Self {
        Demand(PerFile::from_fn(|file| counts[file] as i32))
    }
}

impl Add for Demand {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Demand(PerFile::from_fn(|file| self.0[file] + other.0[file]))
    }
}

impl Sub for Demand {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Demand(PerFile::from_fn(|file| self.0[file] - other.0[file]))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Arithmetic,
    /// A scalar load through a pointer.
    DescriptorLoad,
    /// A scalar load from a buffer.
    ScalarLoad,
    VectorLoad,
    VectorStore,
    LdsLoad,
    LdsStore,
    ParameterLoad,
    /// The export of a position.
    Position,
    /// It stays where it is, and no access to memory that can change passes it.
    Pinned,
    /// Nothing passes it.
    Fence,
}

impl Unit {
    pub fn of(inst: &Inst) -> Self {
        let is_load = inst.result_count > 0;
        let family = match (&inst.kind, inst.order) {
            (Kind::Barrier(_), _) => return Unit::Pinned,
            (_, Order::Fence) => return Unit::Fence,
            (Kind::Machine(opcode), _) => opcode.family(),
            _ => Family::Valu,
        };
        match family {
            Family::Smem if inst.shapes.get(1) == Some(&Shape::Tuple(2)) => Unit::DescriptorLoad,
            Family::Smem => Unit::ScalarLoad,
            Family::Ds if is_load => Unit::LdsLoad,
            Family::Ds => Unit::LdsStore,
            Family::LdsDirect => Unit::ParameterLoad,
            Family::Export
                if (export_target::POS0..export_target::PRIMITIVE).contains(&inst.modifiers.export_target) =>
            {
                Unit::Position
            }
            _ if family.is_vector_memory() && is_load => Unit::VectorLoad,
            _ if family.is_vector_memory() => Unit::VectorStore,
            _ if inst.order == Order::Free => Unit::Arithmetic,
            _ => Unit::Pinned,
        }
    }

    pub fn is_memory(self) -> bool {
        !matches!(self, Unit::Arithmetic | Unit::Pinned | Unit::Fence)
    }

    pub fn is_vector_memory(self) -> bool {
        matches!(self, Unit::VectorLoad | Unit::VectorStore)
    }

    pub fn leaves_the_compute_unit(self) -> bool {
        self.is_vector_memory() || matches!(self, Unit::DescriptorLoad | Unit::ScalarLoad)
    }
}

/// The bits of [`Node::memories`].
pub const LDS: u8 = 1;
pub const DEVICE_MEMORY: u8 = 2;

#[derive(Clone, Copy)]
pub struct Node {
    pub id: u32,
    pub unit: Unit,
    /// The memories in which it must keep its order with other accesses.
    pub memories: u8,
    /// For vector memory: its family and its descriptor, if it has one.
    pub clause: Option<(Family, Option<Temp>)>,
    /// The registers that are live before it, how many more it needs while it runs, and how many more after it.
    pub before: Demand,
    pub extra: Demand,
    pub change: Demand,
}

impl Node {
    pub fn demand(&self) -> Demand {
        self.before + self.extra
    }

    pub fn after(&self) -> Demand {
        self.before + self.change
    }

    /// Whether the two are likely to touch nearby addresses.
    pub fn shares_clause_with(&self, access: &Node) -> bool {
        self.unit == access.unit && self.clause == access.clause
    }
}

pub fn describe(program: &Program, block: &Block, live_in: &PerFile<Vec<Temp>>, nodes: &mut Vec<Node>) {
    let mut before = Demand::from(PerFile::from_fn(|file| live_in[file].len() as u32));
    nodes.clear();
    nodes.extend(block.insts.iter().map(|&id| {
        let inst = &program.insts[id as usize];
        let (unit, mut change) = (Unit::of(inst), Demand::default());
        program.mentions[inst.writes()]
            .iter()
            .for_each(|write| change.0[write.temp.file()] += i32::from(!write.is_last));
        program.mentions[inst.reads()].iter().for_each(|read| change.0[read.temp.file()] -= i32::from(read.is_last));
        let memories = match unit {
            _ if inst.order == Order::Free => 0,
            Unit::LdsLoad | Unit::LdsStore => LDS,
            _ if unit.leaves_the_compute_unit() => DEVICE_MEMORY,
            _ => LDS | DEVICE_MEMORY,
        };
        let clause = if unit.is_vector_memory() { clause(program, inst) } else { None };
        let node = Node { id, unit, memories, clause, before, extra: Demand::from(inst.demand) - before, change };
        before = node.after();
        node
    }));
}

fn clause(program: &Program, inst: &Inst) -> Option<(Family, Option<Temp>)> {
    let Kind::Machine(opcode) = inst.kind else { return None };
    let has_descriptor = matches!(opcode.family(), Family::Buffer | Family::Image);
    let first = program.mentions[inst.reads()].first().map(|mention| mention.temp);
    Some((opcode.family(), first.filter(|temp| has_descriptor && temp.file() == File::Scalar)))
}
