//! Where each temporary is going to be wanted, so that it can be made there.

use crate::mir::{Constraint, Kind, Program, Shape, Temp};

#[derive(Clone, Copy)]
pub enum Hint {
    None,
    /// It is read as member `position` of the tuple whose mentions start at `first`.
    Member {
        first: u32,
        count: u8,
        position: u8,
    },
    /// It is copied to this temporary, which several edges assign.
    Joins(Temp),
}

pub struct Hints {
    pub hints: Vec<Hint>,
    /// For a temporary that several edges assign: what the last of them copies. Older than the other arms' results,
    /// it often has a register already when they need one.
    pub last_source: Vec<Option<Temp>>,
}

/// Walks backwards, so that the earliest use has the last word and a hint climbs chains of copies and accumulations.
pub fn collect(program: &Program) -> Hints {
    let insts = || program.blocks.iter().flat_map(|block| &block.insts).map(|&id| &program.insts[id as usize]);
    let mut copies_into = vec![0_u8; program.temp_count()];
    for inst in insts().filter(|inst| inst.kind == Kind::Copy) {
        for mention in &program.mentions[inst.writes()] {
            copies_into[mention.temp.index()] = copies_into[mention.temp.index()].saturating_add(1);
        }
    }

    let mut hints = vec![Hint::None; program.temp_count()];
    let mut last_source = vec![None; program.temp_count()];
    for inst in insts().rev() {
        let (writes, reads) = (&program.mentions[inst.writes()], &program.mentions[inst.reads()]);
        if inst.kind == Kind::Copy || inst.constraint == Constraint::Accumulates {
            for (result, source) in writes.iter().rev().zip(reads.iter().rev()) {
                if !source.is_last || source.temp.file() != result.temp.file() {
                    continue;
                }
                let result = result.temp;
                if copies_into[result.index()] > 1 {
                    hints[source.temp.index()] = Hint::Joins(result);
                    last_source[result.index()].get_or_insert(source.temp);
                } else if !matches!(hints[result.index()], Hint::None) {
                    hints[source.temp.index()] = hints[result.index()];
                }
            }
        } else if reads.len() > 1 {
            for (shape, mentions) in inst.sources() {
                let (Shape::Tuple(count @ 2..) | Shape::Updated(count @ 2..)) = shape else { continue };
                let first = mentions.start as u32;
                for (mention, position) in program.mentions[mentions].iter().zip(0..) {
                    hints[mention.temp.index()] = Hint::Member { first, count, position };
                }
            }
        }
    }
    Hints { hints, last_source }
}
