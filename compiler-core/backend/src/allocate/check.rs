//! Checks an allocation without trusting anything that the allocator worked out.
//!
//! Runs the program symbolically until nothing changes, with each register holding the name of a temporary or
//! nothing, and then requires that every source finds its temporary in its register.

use crate::mir::{Constraint, File, Inst, Kind, Program, Shape, Temp};

type Contents = [Option<Temp>; 256];

pub fn check(program: &Program) -> Result<(), String> {
    for file in File::BOTH {
        let mut entries: Vec<Option<Contents>> = vec![None; program.blocks.len()];
        entries[0] = Some([None; 256]);
        let mut work = std::collections::BTreeSet::from([0]);
        while let Some(index) = work.pop_first() {
            let block = &program.blocks[index];
            let mut contents = entries[index].expect("a block is queued once it is reached");
            // What is known only shrinks, so a fault seen on the way is a fault at the end.
            for &id in &block.insts {
                let inst = &program.insts[id as usize];
                step(program, inst, file, &mut contents)
                    .map_err(|fault| format!("block {index}: {fault}: {inst:?}"))?;
            }
            for &next in &block.successors[file] {
                let old = entries[next].unwrap_or(contents);
                let common =
                    std::array::from_fn(|register| old[register].filter(|_| old[register] == contents[register]));
                if entries[next].replace(common) != Some(common) {
                    work.insert(next);
                }
            }
        }
    }
    Ok(())
}

fn step(program: &Program, inst: &Inst, file: File, contents: &mut Contents) -> Result<(), String> {
    if let Kind::Moves(range) = &inst.kind {
        let before = *contents;
        for step in program.moves[range.start as usize..range.end as usize].iter().filter(|step| step.file == file) {
            contents[usize::from(step.to)] = before[usize::from(step.from)];
        }
    }
    for (shape, mentions) in inst.operands() {
        let mentions = &program.mentions[mentions];
        let is_together = mentions.windows(2).all(|pair| pair[1].register == pair[0].register + 1);
        if !is_together && !matches!(shape, Shape::Scattered(_)) {
            return Err("a tuple is scattered".into());
        }
    }
    let reads = || program.mentions[inst.reads()].iter().filter(|mention| mention.temp.file() == file);
    if let Some(read) = reads().find(|read| contents[usize::from(read.register)] != Some(read.temp)) {
        return Err(format!("{:?} is not in register {}", read.temp, read.register));
    }
    for write in program.mentions[inst.writes()].iter().filter(|mention| mention.temp.file() == file) {
        for read in reads() {
            let (same_temp, same_register) = (read.temp == write.temp, read.register == write.register);
            if same_temp && !same_register {
                return Err(format!("{:?} is not updated in place", write.temp));
            } else if same_register && !same_temp && inst.constraint == Constraint::EarlyClobber {
                return Err(format!("{:?} overwrites a source too early", write.temp));
            }
        }
        contents.iter_mut().filter(|held| **held == Some(write.temp)).for_each(|stale| *stale = None);
        contents[usize::from(write.register)] = Some(write.temp);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use wavescope_ir::Origin;
    use wavescope_isa::Opcode;

    use super::*;
    use crate::mir::{Block, Operand};

    /// `a = 1; b = 2; store a`, with `a` and `b` in these registers.
    fn allocated(registers: [u8; 2]) -> Program {
        let mut program = Program::default();
        let [a, b] = [0, 1].map(|_| Operand::Temp(program.temp(File::Vector)));
        let insts = vec![
            program.make(Kind::Copy, &[a], &[Operand::Constant(1)], Origin::NONE),
            program.make(Kind::Copy, &[b], &[Operand::Constant(2)], Origin::NONE),
            program.make(Kind::Machine(Opcode::exp), &[], &[a], Origin::NONE),
        ];
        program.blocks.push(Block { insts, ..Block::default() });
        program.mentions.iter_mut().for_each(|mention| mention.register = registers[mention.temp.index()]);
        program
    }

    #[test]
    fn notices_an_overwritten_value() {
        assert_eq!(check(&allocated([0, 1])), Ok(()));
        assert!(check(&allocated([0, 0])).is_err_and(|fault| fault.contains("is not in register 0")));
    }
}
