//! Machine instructions over temporaries: what selection makes and register allocation consumes.
//!
//! Every temporary is one dword; an operand of several is a list of them, which the allocator must place side by
//! side. A temporary may be assigned more than once, which is how phis and lane masks are written. One that an
//! instruction both reads and writes is updated in place.
//!
//! There are two control-flow graphs over the same blocks. Vector temporaries follow the logical one, the paths that
//! a single lane takes. Scalar temporaries follow the linear one, the paths that the wave takes.

use std::ops::{Index, IndexMut, Range};

use arrayvec::ArrayVec;
use smallvec::SmallVec;
use wavescope_ir::{Barrier, Origin};
use wavescope_isa::{Modifiers, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Scalar,
    Vector,
}

impl File {
    pub const BOTH: [File; 2] = [File::Scalar, File::Vector];
}

/// One `T` for each register file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerFile<T>(pub [T; 2]);

impl<T> PerFile<T> {
    pub fn from_fn(make: impl FnMut(File) -> T) -> Self {
        PerFile(File::BOTH.map(make))
    }
}

impl<T> Index<File> for PerFile<T> {
    type Output = T;

    fn index(&self, file: File) -> &T {
        &self.0[file as usize]
    }
}

impl<T> IndexMut<File> for PerFile<T> {
    fn index_mut(&mut self, file: File) -> &mut T {
        &mut self.0[file as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Temp(u32);

impl Temp {
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn file(self) -> File {
        if self.0 & 1 == 0 { File::Scalar } else { File::Vector }
    }
}

/// A register that the allocator does not manage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixed {
    /// As wide as a lane mask.
    Exec,
    /// Both halves, in wave32 too.
    ExecPair,
    ExecLow,
    ExecHigh,
    M0,
    Ttmp(u8),
    /// These lie above the allocated registers.
    ScratchDescriptor,
    ScratchOffset,
    /// A VGPR of which every lane may be overwritten, active or not. It holds nothing between instructions.
    WholeWave(u8),
    /// One of the VGPRs that the halves of a wave share. They lie above the whole allocation.
    SharedVgpr(u8),
}

/// The form of one operand. Its temporaries are the next ones among the instruction's mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Off,
    Constant(u64),
    Fixed(Fixed),
    /// This many temporaries in consecutive, aligned registers.
    Tuple(u8),
    /// The same, read only because the result updates them in place: the encoding has no field for them.
    Updated(u8),
    /// This many temporaries, anywhere.
    Scattered(u8),
}

impl Shape {
    pub fn temp_count(self) -> usize {
        match self {
            Shape::Tuple(count) | Shape::Updated(count) | Shape::Scattered(count) => count.into(),
            _ => 0,
        }
    }
}

/// One appearance of a temporary in an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub temp: Temp,
    /// Nothing reads this value afterwards. Set by liveness analysis.
    pub is_last: bool,
    /// Set by the allocator. Inside a bundle, it is the index of the bundle's own mention of the temporary.
    pub register: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Machine(Opcode),
    /// Defines a temporary as what this register holds at launch.
    Argument(u8),
    Copy,
    /// The address of the constant data.
    ConstantData,
    Barrier(Barrier),
    /// Instructions that nothing may come between, because they pass SCC on or change EXEC for a while.
    Bundle(Range<u32>),
    /// Stores its source in this slot: a lane for a scalar, a dword of scratch for a vector.
    Spill(u32),
    Reload(u32),
    /// These of `Program::moves`, all at once.
    Moves(Range<u32>),
}

/// How an instruction is tied to its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// By its operands alone.
    Free,
    /// It reads memory that a store may change.
    Load,
    Store,
    /// Nothing moves across it: it changes EXEC or M0, or sets SCC for the block's branch.
    Fence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    None,
    /// The results share no register with a source, other than those that they update in place.
    EarlyClobber,
    /// The lane mask that it writes gives a shorter encoding in VCC.
    PrefersVcc,
    /// Its literal, or its SDWA, fits only the encoding that writes VCC.
    NeedsVcc,
    /// The encoding is shorter if the result replaces the last source.
    Accumulates,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub order: Order,
    pub constraint: Constraint,
    /// The results, then the sources.
    pub shapes: SmallVec<[Shape; 6]>,
    pub result_count: u8,
    pub modifiers: Modifiers,
    pub origin: Origin,
    /// The registers in use while it runs. Set by liveness analysis.
    pub demand: PerFile<u32>,
    first_mention: u32,
    written: u16,
    read: u16,
}

impl Inst {
    /// Where its results lie in `Program::mentions`.
    pub fn writes(&self) -> Range<usize> {
        self.first_mention as usize..self.first_mention as usize + usize::from(self.written)
    }

    pub fn reads(&self) -> Range<usize> {
        self.writes().end..self.writes().end + usize::from(self.read)
    }

    pub fn mentions(&self) -> Range<usize> {
        self.writes().start..self.reads().end
    }

    /// Each operand with its mentions, the results first.
    pub fn operands(&self) -> impl Iterator<Item = (Shape, Range<usize>)> + '_ {
        self.shapes.iter().scan(self.first_mention as usize, |next, &shape| {
            let start = std::mem::replace(next, *next + shape.temp_count());
            Some((shape, start..*next))
        })
    }

    pub fn results(&self) -> impl Iterator<Item = (Shape, Range<usize>)> + '_ {
        self.operands().take(self.result_count.into())
    }

    pub fn sources(&self) -> impl Iterator<Item = (Shape, Range<usize>)> + '_ {
        self.operands().skip(self.result_count.into())
    }

    /// Whether it has one result and no tuple.
    pub fn is_simple(&self) -> bool {
        self.written == 1 && self.shapes.iter().all(|shape| shape.temp_count() < 2)
    }

    /// Whether the allocator may need room for the results beside the sources. A tuple seldom fits where they were.
    pub fn may_need_separate_results(&self) -> bool {
        self.constraint == Constraint::EarlyClobber || self.written > 1
    }
}

/// An operand as it is given to [`Program::make`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Off,
    /// The bits at the width at which the instruction reads them.
    Constant(u64),
    Fixed(Fixed),
    Temp(Temp),
    Tuple(Temps),
    Updated(Temps),
    Scattered(Temps),
}

/// A list of temporaries, kept in the [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Temps {
    start: u32,
    count: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub file: File,
    pub from: u8,
    pub to: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Indices into `Program::insts`.
    pub insts: Vec<u32>,
    /// Ends the block; `s_endpgm` has no target.
    pub branch: Option<(Opcode, usize)>,
    pub branch_origin: Option<Origin>,
    /// In each file's graph. At most one of them has a predecessor that comes earlier, so the copies that an edge
    /// needs can go at the end of this block.
    pub successors: PerFile<ArrayVec<usize, 2>>,
}

#[derive(Default)]
pub struct Program {
    /// In the order in which they are laid out.
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub mentions: Vec<Mention>,
    pub moves: Vec<Move>,
    pub whole_wave_vgprs: u32,
    pub uses_shared_vgprs: bool,
    lists: Vec<Temp>,
    temp_count: u32,
}

impl Program {
    pub fn with_capacity(insts: usize) -> Self {
        Program { insts: Vec::with_capacity(insts), mentions: Vec::with_capacity(4 * insts), ..Default::default() }
    }

    pub fn temp_count(&self) -> usize {
        self.temp_count as usize
    }

    pub fn temp(&mut self, file: File) -> Temp {
        self.temp_count += 1;
        Temp((self.temp_count - 1) << 1 | file as u32)
    }

    pub fn list(&mut self, temps: &[Temp]) -> Temps {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(temps);
        Temps { start, count: temps.len() as u8 }
    }

    pub fn temps<'a>(&'a self, operand: &'a Operand) -> &'a [Temp] {
        match operand {
            Operand::Temp(temp) => std::slice::from_ref(temp),
            Operand::Tuple(list) | Operand::Updated(list) | Operand::Scattered(list) => {
                &self.lists[list.start as usize..][..list.count.into()]
            }
            _ => &[],
        }
    }

    /// Makes an instruction that is in no block yet, and returns its index.
    pub fn make(&mut self, kind: Kind, results: &[Operand], sources: &[Operand], origin: Origin) -> u32 {
        let first_mention = self.mentions.len();
        let mut shapes = SmallVec::new();
        results.iter().for_each(|&operand| shapes.push(self.mention(operand)));
        let written = self.mentions.len() - first_mention;
        sources.iter().for_each(|&operand| shapes.push(self.mention(operand)));
        self.insts.push(Inst {
            kind,
            order: Order::Free,
            constraint: Constraint::None,
            shapes,
            result_count: results.len() as u8,
            modifiers: Modifiers::default(),
            origin,
            demand: PerFile::default(),
            first_mention: first_mention as u32,
            written: written as u16,
            read: (self.mentions.len() - first_mention - written) as u16,
        });
        self.insts.len() as u32 - 1
    }

    fn mention(&mut self, operand: Operand) -> Shape {
        let mention = |temp| Mention { temp, is_last: false, register: 0 };
        let (list, shape): (Temps, fn(u8) -> Shape) = match operand {
            Operand::Off => return Shape::Off,
            Operand::Constant(bits) => return Shape::Constant(bits),
            Operand::Fixed(fixed) => return Shape::Fixed(fixed),
            Operand::Temp(temp) => {
                self.mentions.push(mention(temp));
                return Shape::Tuple(1);
            }
            Operand::Tuple(list) => (list, Shape::Tuple),
            Operand::Updated(list) => (list, Shape::Updated),
            Operand::Scattered(list) => (list, Shape::Scattered),
        };
        self.mentions.extend(self.lists[list.start as usize..][..list.count.into()].iter().map(|&temp| mention(temp)));
        shape(list.count)
    }

    pub fn reads_temp(&self, inst: &Inst, temp: Temp) -> bool {
        self.mentions[inst.reads()].iter().any(|mention| mention.temp == temp)
    }
}
