//! Machine instructions over temporaries as text, for the view of the passes.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use crate::mir::{File, Inst, Kind, Mention, Program, Shape};

/// Temporaries are written `%s7` and `%v8`, and once they have registers `%s7:s0` and `%v8:v3`.
pub struct Text<'a> {
    pub program: &'a Program,
    pub is_allocated: bool,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (index, block) in self.program.blocks.iter().enumerate() {
            writeln!(f, "block{index}:")?;
            for &id in &block.insts {
                self.instruction(f, &self.program.insts[id as usize], 2)?;
            }
            match block.branch {
                Some((opcode, target)) if opcode.is(wavescope_isa::Flags::BRANCH) => {
                    writeln!(f, "  {} block{target}", opcode.name())?;
                }
                Some((opcode, _)) => writeln!(f, "  {}", opcode.name())?,
                None => {}
            }
        }
        Ok(())
    }
}

impl Text<'_> {
    fn instruction(&self, f: &mut Formatter, inst: &Inst, indent: usize) -> fmt::Result {
        // Inside a bundle, only the bundle's own operands say where a temporary is.
        let text = Text { is_allocated: self.is_allocated && indent == 2, ..*self };
        let (results, sources) = (text.operands(inst.results()), text.operands(inst.sources()));
        let name = match &inst.kind {
            Kind::Machine(opcode) => opcode.name().into(),
            Kind::Bundle(_) => "bundle".into(),
            Kind::Moves(moves) => {
                let moves = self.program.moves[moves.start as usize..moves.end as usize].iter();
                let moves = moves.map(|it| format!("{0}{1} <- {0}{2}", letter(it.file), it.to, it.from));
                format!("moves {}", moves.collect::<Vec<_>>().join(", "))
            }
            kind => format!("{kind:?}").to_lowercase(),
        };
        let line = format!("{results}{}{name} {sources}", if results.is_empty() { "" } else { " = " });
        writeln!(f, "{:indent$}{}", "", line.trim_end())?;
        let Kind::Bundle(members) = &inst.kind else { return Ok(()) };
        members.clone().try_for_each(|id| self.instruction(f, &self.program.insts[id as usize], indent + 2))
    }

    fn operands(&self, operands: impl Iterator<Item = (Shape, Range<usize>)>) -> String {
        let operand = |(shape, mentions): (Shape, Range<usize>)| match (shape, &self.program.mentions[mentions]) {
            (Shape::Off, _) => "off".into(),
            (Shape::Constant(bits @ ..=64), _) => bits.to_string(),
            (Shape::Constant(bits), _) => format!("{bits:#x}"),
            (Shape::Fixed(fixed), _) => format!("{fixed:?}").to_lowercase(),
            (_, [only]) => self.temporary(only),
            (_, list) => format!("[{}]", list.iter().map(|it| self.temporary(it)).collect::<Vec<_>>().join(" ")),
        };
        operands.map(operand).collect::<Vec<_>>().join(", ")
    }

    fn temporary(&self, mention: &Mention) -> String {
        let (file, index) = (letter(mention.temp.file()), mention.temp.index());
        if self.is_allocated { format!("%{file}{index}:{file}{}", mention.register) } else { format!("%{file}{index}") }
    }
}

fn letter(file: File) -> char {
    match file {
        File::Scalar => 's',
        File::Vector => 'v',
    }
}
