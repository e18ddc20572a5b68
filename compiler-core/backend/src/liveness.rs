//! Finds which temporaries are live where, and removes the instructions whose results are not.
//!
//! Leaves each mention's `is_last` and each instruction's `demand`. Every block is swept once, last to first. Within
//! loops, a block is swept again whenever more is found to be live after it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use crate::mir::{File, Inst, Mention, Order, PerFile, Program, Temp};

pub struct Liveness {
    /// For each block, what is live on entry.
    pub live_in: Vec<PerFile<Vec<Temp>>>,
    /// The most registers in use at once.
    pub peak: PerFile<u32>,
    /// The most that the allocator may need: with that many it cannot fail.
    pub worst_case: PerFile<u32>,
}

pub fn analyse(program: &mut Program) -> Liveness {
    let live_in = vec![PerFile::default(); program.blocks.len()];
    let mut liveness = Liveness { live_in, peak: PerFile::default(), worst_case: PerFile::default() };
    let mut live = LiveSet::new(program.temp_count());
    let mut is_dead = vec![false; program.insts.len()];
    for block in (0..program.blocks.len()).rev() {
        liveness.sweep(program, block, &mut live, &mut is_dead);
    }
    let mut stale = StaleBlocks::ends_of_loops(program);
    while let Some(block) = stale.pop() {
        if liveness.sweep(program, block, &mut live, &mut is_dead) {
            stale.add_predecessors(block);
        }
    }
    for block in &mut program.blocks {
        block.insts.retain(|&id| !is_dead[id as usize]);
    }
    debug_assert!(liveness.live_in[0].0.iter().all(Vec::is_empty), "undefined: {:?}", liveness.live_in[0]);
    liveness
}

impl Liveness {
    /// Returns whether more is live on entry than was known.
    fn sweep(&mut self, program: &mut Program, index: usize, live: &mut LiveSet, is_dead: &mut [bool]) -> bool {
        let Program { blocks, insts, mentions, .. } = program;
        live.clear();
        for file in File::BOTH {
            for &temp in blocks[index].successors[file].iter().flat_map(|&next| &self.live_in[next][file]) {
                live.insert(temp);
            }
        }
        for &id in blocks[index].insts.iter().rev() {
            let inst = &mut insts[id as usize];
            let is_needed = inst.order >= Order::Store || mentions[inst.writes()].iter().any(|m| live.contains(m.temp));
            is_dead[id as usize] = !is_needed;
            if is_needed {
                self.step_back(inst, mentions, live);
            }
        }
        let has_grown = File::BOTH.iter().any(|&file| live.counts[file] as usize > self.live_in[index][file].len());
        if has_grown {
            self.live_in[index] = live.drain();
        }
        has_grown
    }

    fn step_back(&mut self, inst: &mut Inst, mentions: &mut [Mention], live: &mut LiveSet) {
        let mut written = PerFile::<u32>::default();
        for mention in &mut mentions[inst.writes()] {
            mention.is_last = !live.remove(mention.temp);
            written[mention.temp.file()] += 1;
        }
        let passing = live.counts;
        for mention in &mut mentions[inst.reads()] {
            mention.is_last = live.insert(mention.temp);
        }
        let before = live.counts;
        for file in File::BOTH {
            let demand = before[file].max(passing[file] + written[file]);
            let worst_case = if inst.may_need_separate_results() { before[file] + written[file] } else { demand };
            inst.demand[file] = demand;
            self.peak[file] = self.peak[file].max(demand);
            self.worst_case[file] = self.worst_case[file].max(worst_case);
        }
    }
}

/// The blocks to sweep again. Outer loops settle first, or each level of nesting would cost a sweep of all within it.
#[derive(Default)]
struct StaleBlocks {
    /// By how many loops enclose them, and then last to first.
    queue: BinaryHeap<(Reverse<i32>, usize)>,
    is_queued: Vec<bool>,
    depths: Vec<i32>,
    predecessors: Vec<SmallVec<[usize; 4]>>,
}

impl StaleBlocks {
    fn ends_of_loops(program: &Program) -> Self {
        let edges = || {
            let blocks = program.blocks.iter().enumerate();
            blocks.flat_map(|(from, block)| block.successors.0.iter().flatten().map(move |&to| (from, to)))
        };
        let back_edges = || edges().filter(|&(from, to)| to <= from);
        if back_edges().next().is_none() {
            return Self::default();
        }
        let count = program.blocks.len();
        let (mut depths, mut predecessors) = (vec![0; count + 1], vec![SmallVec::new(); count]);
        edges().for_each(|(from, to)| predecessors[to].push(from));
        for (end, head) in back_edges() {
            depths[head] += 1;
            depths[end + 1] -= 1;
        }
        (1..count).for_each(|block| depths[block] += depths[block - 1]);
        let mut stale = Self { queue: BinaryHeap::new(), is_queued: vec![false; count], depths, predecessors };
        back_edges().for_each(|(end, _)| stale.add(end));
        stale
    }

    fn add(&mut self, block: usize) {
        if !std::mem::replace(&mut self.is_queued[block], true) {
            self.queue.push((Reverse(self.depths[block]), block));
        }
    }

    fn add_predecessors(&mut self, block: usize) {
        self.predecessors[block].clone().into_iter().for_each(|predecessor| self.add(predecessor));
    }

    fn pop(&mut self) -> Option<usize> {
        self.queue.pop().map(|(_, block)| block).inspect(|&block| self.is_queued[block] = false)
    }
}

/// Inserting and removing touch one word. The members are listed only once a block, from those that were inserted.
struct LiveSet {
    /// For each temporary: `round` if it is in the set.
    stamps: Vec<u32>,
    round: u32,
    counts: PerFile<u32>,
    inserted: Vec<Temp>,
}

impl LiveSet {
    fn new(temp_count: usize) -> Self {
        LiveSet {
            stamps: vec![0; temp_count],
            round: 0,
            counts: PerFile::default(),
            inserted: Vec::with_capacity(temp_count),
        }
    }

    fn clear(&mut self) {
        (self.round, self.counts) = (self.round + 1, PerFile::default());
        self.inserted.clear();
    }

    fn contains(&self, temp: Temp) -> bool {
        self.stamps[temp.index()] == self.round
    }

    /// Returns whether it was absent.
    fn insert(&mut self, temp: Temp) -> bool {
        let is_new = std::mem::replace(&mut self.stamps[temp.index()], self.round) != self.round;
        if is_new {
            self.counts[temp.file()] += 1;
            self.inserted.push(temp);
        }
        is_new
    }

    /// Returns whether it was present.
    fn remove(&mut self, temp: Temp) -> bool {
        let was_present = std::mem::take(&mut self.stamps[temp.index()]) == self.round;
        self.counts[temp.file()] -= u32::from(was_present);
        was_present
    }

    /// Empties the set into a list for each file.
    fn drain(&mut self) -> PerFile<Vec<Temp>> {
        let mut members = PerFile::from_fn(|file| Vec::with_capacity(self.counts[file] as usize));
        while let Some(temp) = self.inserted.pop() {
            if self.remove(temp) {
                members[temp.file()].push(temp);
            }
        }
        members
    }
}
