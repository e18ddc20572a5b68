//! Which registers to prefer. Nothing here affects whether the allocation is right, only how many copies it needs.

use wavescope_isa::Opcode;

use super::Allocator;
use super::hints::Hint;
use super::registers::{RegisterSet, VCC};
use crate::mir::{Constraint, File, Inst, Kind, Mention, Program, Temp};

/// The driver gives a result the register of a source only if they are equally wide.
fn changes_width(inst: &Inst) -> bool {
    use Opcode::*;
    matches!(inst.kind, Kind::Machine(v_fma_mixlo_f16 | v_cvt_f16_f32 | v_cvt_f32_f16 | v_pack_b32_f16))
}

impl Allocator {
    pub(super) fn alignment(&self, file: File, count: usize) -> usize {
        match (file, count) {
            (_, 1) => 1,
            (File::Scalar, 2) => 2,
            (File::Scalar, _) => 4,
            (File::Vector, _) => 1 + usize::from(self.aligned_vector_tuples),
        }
    }

    /// A run of `available` registers for the result that starts with `first`, if there is one within the budget.
    pub(super) fn choose(
        &mut self,
        program: &Program,
        inst: &Inst,
        first: Temp,
        count: usize,
        available: RegisterSet,
    ) -> Option<usize> {
        let file = first.file();
        let alignment = self.alignment(file, count);
        let fits = |start: &usize| start & (alignment - 1) == 0 && available.contains_run(*start, count);
        let reads = &program.mentions[inst.reads()];
        let same_file = |mention: &&Mention| mention.temp.file() == file;

        let copied = reads.first().filter(same_file).filter(|_| inst.kind == Kind::Copy);
        let copied = copied.map(|mention| self.register(mention.temp));
        let vcc = (inst.constraint == Constraint::PrefersVcc && file == File::Scalar).then_some(VCC);
        let previous = self.location[first.index()].map(usize::from);
        let accumulator = reads.last().filter(same_file).filter(|_| inst.constraint == Constraint::Accumulates);
        let accumulator = accumulator.map(|mention| self.register(mention.temp));
        let preferred = [copied, previous, vcc].into_iter().flatten().find(fits);
        if let Some(start) = preferred.or_else(|| self.hinted(program, first, count, available).filter(fits)) {
            return Some(start);
        }

        let unpromised = available & !self.files[file].promised;
        let start = match file {
            File::Scalar => unpromised.first_run(count, alignment, self.free_of_cost(file)),
            File::Vector => {
                let replaced = reads.iter().filter(same_file).map(|mention| self.register(mention.temp));
                let mut replaced =
                    accumulator.into_iter().chain(replaced).filter(|_| count == 1 && !changes_width(inst));
                let replaced = replaced.find(|&register| unpromised.contains(register));
                replaced.or_else(|| self.next_vgprs(count, unpromised))
            }
        };
        start.or_else(|| available.first_run(count, alignment, self.files[file].budget))
    }

    /// Like the driver, takes VGPRs in turn, up to as many as cost no occupancy. Neighbouring instructions then seldom
    /// share a register, and can change places.
    fn next_vgprs(&mut self, count: usize, available: RegisterSet) -> Option<usize> {
        let (budget, alignment) = (self.files[File::Vector].budget, self.alignment(File::Vector, count));
        let natural = 1 << count.trailing_zeros().min(2);
        let aligned = (natural > 1)
            .then(|| available.first_run(count, natural, budget).or_else(|| available.first_run(count, 2, budget)));
        aligned.flatten().or_else(|| {
            let ahead = available & !RegisterSet::run(0, self.next_vgpr);
            let start =
                ahead.first_run(count, alignment, budget).or_else(|| available.first_run(count, alignment, budget))?;
            if start + count < budget {
                self.next_vgpr = start + count;
            }
            Some(start)
        })
    }

    /// The program is going to use this many registers in any case.
    fn free_of_cost(&self, file: File) -> usize {
        let registers = &self.files[file];
        registers.used.max(self.peak[file] as usize).min(registers.limit)
    }

    fn hinted(&mut self, program: &Program, mut temp: Temp, width: usize, available: RegisterSet) -> Option<usize> {
        // Phis feed each other in circles, so follow only a few.
        for _ in 0..4 {
            match self.hints.hints[temp.index()] {
                Hint::None => return None,
                Hint::Member { first, count, position } => {
                    let (count, position) = (usize::from(count), usize::from(position));
                    // A member of a wider result cannot choose its place alone.
                    if position + width > count {
                        return None;
                    }
                    return Some(self.plan_tuple(program, first, count, position, available)? + position);
                }
                Hint::Joins(phi) => {
                    let source = self.hints.last_source[phi.index()].and_then(|source| self.location[source.index()]);
                    let known = self.location[phi.index()].or(source.filter(|&at| available.contains(at.into())));
                    if let Some(register) = known {
                        return Some(register.into());
                    }
                    temp = phi;
                }
            }
        }
        None
    }

    /// Where a tuple is to lie: where it was planned, or round a member that has its register, or in a new run.
    fn plan_tuple(
        &mut self,
        program: &Program,
        first: u32,
        count: usize,
        position: usize,
        available: RegisterSet,
    ) -> Option<usize> {
        if let Some(&start) = self.tuple_start.get(&first) {
            return Some(start);
        }
        let members = &program.mentions[first as usize..][..count];
        let file = members[0].temp.file();
        let (alignment, registers) = (self.alignment(file, count), &self.files[file]);
        let is_viable = |&start: &usize| {
            let has_place =
                |(member, at): (&Mention, usize)| available.contains(at) || registers.owners[at] == Some(member.temp);
            start % alignment == 0
                && start + count <= registers.budget
                && available.contains(start + position)
                && members.iter().zip(start..).all(has_place)
        };
        let mut placed = members.iter().enumerate().filter_map(|(index, member)| {
            let register = usize::from(self.location[member.temp.index()]?);
            register.checked_sub(index).filter(|_| registers.owners[register] == Some(member.temp))
        });
        let start = placed.find(is_viable);
        // A pair that overlaps half of another would tie together instructions that could issue as one.
        let run = |alignment| (available & !registers.promised).first_run(count, alignment, registers.budget);
        let start = start.or_else(|| run(alignment.max(2)).filter(|_| count == 2)).or_else(|| run(alignment))?;
        self.tuple_start.insert(first, start);
        self.files[file].promised = self.files[file].promised | RegisterSet::run(start, count);
        Some(start)
    }

    /// The run of `allowed` registers that costs least to clear, or if `packed` the lowest.
    pub(super) fn cheapest_run(
        &self,
        file: File,
        count: usize,
        allowed: RegisterSet,
        packed: bool,
        cost: impl Fn(usize, usize) -> u32,
    ) -> Option<usize> {
        let registers = &self.files[file];
        let alignment = self.alignment(file, count);
        if packed {
            return allowed.first_run(count, alignment, registers.limit);
        }
        [registers.budget.min(registers.used + count + alignment), registers.limit].into_iter().find_map(|end| {
            let starts = (0..=end.checked_sub(count)?).step_by(alignment);
            let starts = starts.filter(|&start| allowed.contains_run(start, count));
            starts.min_by_key(|&start| (0..count).map(|position| cost(position, start + position)).sum::<u32>())
        })
    }
}
