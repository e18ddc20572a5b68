//! Gives every mention of a temporary a register.
//!
//! Needs liveness, with a worst case within the limit. One walk in layout order keeps the register files as they are
//! at each instruction. Temporaries are single dwords, so any of them can be moved aside when a tuple needs a run of
//! registers. A block starts as its first predecessor ends; the others move their
//! temporaries to match. All such moves are left as `Kind::Moves`.

mod check;
mod choose;
mod hints;
mod registers;

use std::ops::Range;

pub use check::check;
pub use registers::VCC;
use smallvec::SmallVec;
use wavescope_ir::Origin;

use self::hints::Hints;
use self::registers::{RegisterSet, Registers};
use crate::liveness::Liveness;
use crate::mir::{Constraint, File, Inst, Kind, Mention, Move, PerFile, Program, Shape, Temp};

pub struct Limits {
    pub registers: PerFile<u32>,
    /// How many can be used at no cost in occupancy.
    pub budget: PerFile<u32>,
    pub aligned_vector_tuples: bool,
}

/// Returns how many registers of each file are used, VCC aside, or the file whose limit is so low that the tuples
/// of one instruction cannot all be aligned.
pub fn allocate(program: &mut Program, liveness: &Liveness, limits: &Limits) -> Result<PerFile<u32>, File> {
    let mut allocator = Allocator {
        files: PerFile::from_fn(|file| {
            let vcc = RegisterSet::run(VCC, if file == File::Scalar { 2 } else { 0 });
            let limit = limits.registers[file];
            Registers::new(limit as usize, limits.budget[file].min(limit) as usize, vcc)
        }),
        peak: liveness.peak,
        aligned_vector_tuples: limits.aligned_vector_tuples,
        hints: hints::collect(program),
        location: vec![None; program.temp_count()],
        tuple_start: rustc_hash::FxHashMap::default(),
        moved: Vec::new(),
        next_vgpr: 0,
    };
    let mut entries: Vec<PerFile<Option<Vec<u8>>>> = vec![PerFile::default(); program.blocks.len()];
    for block in 0..program.blocks.len() {
        for file in File::BOTH {
            allocator.enter(file, &liveness.live_in[block][file], entries[block][file].as_deref().unwrap_or(&[]));
        }
        allocator.next_vgpr = 0;
        let old = std::mem::take(&mut program.blocks[block].insts);
        let mut insts = Vec::with_capacity(old.len() + 4);
        for id in old {
            allocator.instruction(program, id, &mut insts)?;
        }
        for file in File::BOTH {
            allocator.leave(program, block, file, liveness, &mut entries);
        }
        allocator.flush_moves(program, Origin::NONE, &mut insts);
        program.blocks[block].insts = insts;
    }
    Ok(PerFile::from_fn(|file| allocator.files[file].used as u32))
}

struct Allocator {
    files: PerFile<Registers>,
    peak: PerFile<u32>,
    aligned_vector_tuples: bool,
    hints: Hints,
    /// Where each temporary is, or last was.
    location: Vec<Option<u8>>,
    /// Where each tuple that has begun to form is meant to lie, by its first mention.
    tuple_start: rustc_hash::FxHashMap<u32, usize>,
    /// What has been moved for the current instruction, and from where.
    moved: Vec<(Temp, u8)>,
    /// Where the search for a free VGPR starts.
    next_vgpr: usize,
}

/// The runs of registers chosen for an instruction's results, each with its mentions.
type Placements = SmallVec<[(Range<usize>, usize); 4]>;

impl Allocator {
    fn register(&self, temp: Temp) -> usize {
        self.location[temp.index()].expect("a live temporary has a register").into()
    }

    fn put(&mut self, temp: Temp, register: usize) {
        self.files[temp.file()].put(register, temp);
        self.location[temp.index()] = Some(register as u8);
    }

    fn enter(&mut self, file: File, live: &[Temp], registers: &[u8]) {
        self.files[file].clear();
        for (&temp, &register) in live.iter().zip(registers) {
            self.put(temp, register.into());
        }
    }

    fn leave(
        &mut self,
        program: &Program,
        block: usize,
        file: File,
        liveness: &Liveness,
        entries: &mut [PerFile<Option<Vec<u8>>>],
    ) {
        let successors = &program.blocks[block].successors[file];
        debug_assert!(successors.iter().filter(|&&next| entries[next][file].is_some()).count() <= 1);
        for &next in successors {
            if let Some(registers) = &entries[next][file] {
                let places = liveness.live_in[next][file].iter().zip(registers);
                self.rearrange(file, &places.map(|(&temp, &register)| (temp, register.into())).collect::<Vec<_>>());
            }
        }
        for &next in successors {
            let registers = liveness.live_in[next][file].iter().map(|&temp| self.register(temp) as u8);
            entries[next][file].get_or_insert_with(|| registers.collect());
        }
    }

    fn instruction(&mut self, program: &mut Program, id: u32, out: &mut Vec<u32>) -> Result<(), File> {
        let inst = &program.insts[id as usize];
        if inst.is_simple() && matches!(inst.kind, Kind::Machine(_)) && self.simple_instruction(program, id) {
            out.push(id);
            return Ok(());
        }
        let inst = &program.insts[id as usize];
        let placements =
            self.settle_operands(program, inst, false).or_else(|_| self.settle_operands(program, inst, true))?;
        let (reads, writes, origin) = (inst.reads(), inst.writes(), inst.origin);
        self.flush_moves(program, origin, out);
        out.push(id);

        self.read_sources(&mut program.mentions[reads]);
        for (mentions, start) in placements {
            self.write_results(&mut program.mentions[mentions], start);
        }
        self.release_last(&program.mentions[writes]);
        Ok(())
    }

    /// The common case, in which nothing needs to move. Returns false, having changed nothing, if it is not that case.
    fn simple_instruction(&mut self, program: &mut Program, id: u32) -> bool {
        let inst = &program.insts[id as usize];
        let (result, reads) = (inst.writes().start, inst.reads());
        let temp = program.mentions[result].temp;
        let register = match inst.constraint {
            Constraint::NeedsVcc => None,
            _ if program.reads_temp(inst, temp) => Some(self.register(temp)),
            _ => self.choose(
                program,
                inst,
                temp,
                1,
                self.files[temp.file()].free | self.dying(program, inst, temp.file()),
            ),
        };
        let Some(register) = register else { return false };
        self.read_sources(&mut program.mentions[reads]);
        self.write_results(&mut program.mentions[result..=result], register);
        self.release_last(&program.mentions[result..=result]);
        true
    }

    fn read_sources(&mut self, mentions: &mut [Mention]) {
        for mention in &mut *mentions {
            mention.register = self.register(mention.temp) as u8;
        }
        self.release_last(mentions);
    }

    fn write_results(&mut self, mentions: &mut [Mention], start: usize) {
        for (mention, register) in mentions.iter_mut().zip(start..) {
            mention.register = register as u8;
            self.put(mention.temp, register);
        }
    }

    fn release_last(&mut self, mentions: &[Mention]) {
        for mention in mentions.iter().filter(|mention| mention.is_last) {
            self.files[mention.temp.file()].release(mention.register.into());
        }
    }

    /// The registers of the sources that a result may replace.
    fn dying(&self, program: &Program, inst: &Inst, file: File) -> RegisterSet {
        let mut dying = RegisterSet::default();
        if inst.constraint != Constraint::EarlyClobber {
            for mention in program.mentions[inst.reads()].iter().filter(|m| m.is_last && m.temp.file() == file) {
                dying.insert(self.register(mention.temp));
            }
        }
        dying
    }

    /// Brings the source tuples together and finds room for the results. The cheapest places can leave no run for a
    /// later tuple; the second try, `packed`, lays them all out from the bottom of the file.
    fn settle_operands(&mut self, program: &Program, inst: &Inst, packed: bool) -> Result<Placements, File> {
        self.files.0.iter_mut().for_each(|registers| registers.pinned = RegisterSet::default());
        for (shape, mentions) in inst.sources() {
            if let Shape::Tuple(2..) | Shape::Updated(2..) = shape {
                self.gather(program, mentions.clone(), packed).ok_or(program.mentions[mentions.start].temp.file())?;
            }
        }
        let mut placements = Placements::new();
        let mut taken = PerFile::<RegisterSet>::default();
        let results = || inst.results().map(|(_, mentions)| mentions).filter(|mentions| !mentions.is_empty());
        let is_update = |mentions: &Range<usize>| program.reads_temp(inst, program.mentions[mentions.start].temp);
        let mut order: SmallVec<[Range<usize>; 4]> = results().collect();
        if order.len() > 1 {
            order.sort_by_key(|mentions| (!is_update(mentions), std::cmp::Reverse(mentions.len())));
        }
        for mentions in order {
            let first = program.mentions[mentions.start].temp;
            let start = match inst.kind {
                Kind::Argument(register) => register.into(),
                _ if is_update(&mentions) => self.register(first),
                _ => self
                    .place_result(program, inst, mentions.clone(), taken[first.file()], packed)
                    .ok_or(first.file())?,
            };
            let run = RegisterSet::run(start, mentions.len());
            taken[first.file()] = taken[first.file()] | run;
            self.files[first.file()].pinned = self.files[first.file()].pinned | run;
            placements.push((mentions, start));
        }
        Ok(placements)
    }

    fn gather(&mut self, program: &Program, mentions: Range<usize>, packed: bool) -> Option<()> {
        let promised = self.tuple_start.remove(&(mentions.start as u32));
        let members = &program.mentions[mentions];
        let (file, count) = (members[0].temp.file(), members.len());
        let mut start = self.register(members[0].temp);
        let is_together = start.is_multiple_of(self.alignment(file, count))
            && members.iter().zip(start..).all(|(member, register)| self.register(member.temp) == register);
        if !is_together || (packed && !self.files[file].pinned.contains(start)) {
            let owners = &self.files[file].owners;
            let moves = |position: usize, register: usize| match owners[register] {
                Some(owner) if owner == members[position].temp => 0,
                Some(_) => 2,
                None => 1,
            };
            start = self.cheapest_run(file, count, !self.files[file].pinned, packed, moves)?;
            let places: SmallVec<[_; 16]> = members.iter().map(|member| member.temp).zip(start..).collect();
            self.rearrange(file, &places);
        }
        let registers = &mut self.files[file];
        registers.pinned = registers.pinned | RegisterSet::run(start, count);
        if let Some(start) = promised {
            registers.promised = registers.promised & !RegisterSet::run(start, count);
        }
        Some(())
    }

    fn place_result(
        &mut self,
        program: &Program,
        inst: &Inst,
        mentions: Range<usize>,
        taken: RegisterSet,
        packed: bool,
    ) -> Option<usize> {
        let (first, count) = (program.mentions[mentions.start].temp, mentions.len());
        let file = first.file();
        let dying = self.dying(program, inst, file);
        let available = (self.files[file].free | dying) & !taken;
        let start = if inst.constraint == Constraint::NeedsVcc && file == File::Scalar {
            VCC
        } else if let Some(start) = self.choose(program, inst, first, count, available).filter(|_| !packed) {
            return Some(start);
        } else {
            let allowed = (!self.files[file].pinned | dying) & !taken;
            self.cheapest_run(file, count, allowed, packed, |_, register| u32::from(!available.contains(register)))?
        };
        let run = RegisterSet::run(start, count);
        let in_the_way = (start..start + count).filter(|&register| !available.contains(register));
        let in_the_way: SmallVec<[Temp; 8]> = in_the_way.filter_map(|at| self.files[file].owners[at]).collect();
        let elsewhere = self.files[file].free & !run & !taken;
        match elsewhere.first_run(count, count, self.files[file].limit).filter(|_| start == VCC) {
            // A lane mask that gives up VCC stays together.
            Some(pair) => {
                let places = in_the_way.iter().map(|&temp| (temp, pair + self.register(temp) - VCC));
                self.rearrange(file, &places.collect::<SmallVec<[_; 2]>>());
            }
            None => {
                for temp in in_the_way {
                    let register = (self.files[file].free & !run & !taken).first()?;
                    self.rearrange(file, &[(temp, register)]);
                }
            }
        }
        Some(start)
    }

    /// Moves these temporaries to these registers, and whatever is in the way to the lowest free ones.
    fn rearrange(&mut self, file: File, places: &[(Temp, usize)]) {
        let places = places.iter().filter(|&&(temp, register)| self.register(temp) != register);
        let places: SmallVec<[(Temp, usize); 16]> = places.copied().collect();
        for &(temp, _) in &places {
            self.lift(temp);
        }
        let displaced: SmallVec<[Temp; 16]> =
            places.iter().filter_map(|&(_, at)| self.files[file].owners[at]).collect();
        for &temp in &displaced {
            self.lift(temp);
        }
        for (temp, register) in places {
            self.put(temp, register);
        }
        for temp in displaced {
            self.put(temp, self.files[file].free.first().expect("as many registers were freed as are needed"));
        }
    }

    fn lift(&mut self, temp: Temp) {
        let register = self.register(temp);
        self.files[temp.file()].release(register);
        if !self.moved.iter().any(|&(moved, _)| moved == temp) {
            self.moved.push((temp, register as u8));
        }
    }

    fn flush_moves(&mut self, program: &mut Program, origin: Origin, out: &mut Vec<u32>) {
        if self.moved.is_empty() {
            return;
        }
        let start = program.moves.len() as u32;
        let moves =
            self.moved.iter().map(|&(temp, from)| Move { file: temp.file(), from, to: self.register(temp) as u8 });
        program.moves.extend(moves.filter(|step| step.from != step.to));
        self.moved.clear();
        out.push(program.make(Kind::Moves(start..program.moves.len() as u32), &[], &[], origin));
    }
}
