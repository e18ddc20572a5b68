//! Instructions as text in LLVM's assembler syntax. `llvm-mc` turns the text of a decoded instruction back into
//! the same words, apart from bits that the hardware ignores.

mod control;
mod memory;
pub(crate) mod names;
mod operands;
mod swizzle;
mod vector;

use std::fmt::{self, Display, Write};

use crate::inst::Inst;
use crate::listing::Label;
use crate::machine::Machine;
use crate::opcode::{Family, Format};

/// An instruction ready to be displayed.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    machine: Machine,
    inst: &'a Inst,
    label: Option<Label>,
}

impl Machine {
    /// A branch shows its immediate; see [`Listing::text`](crate::Listing::text) for labels.
    pub fn print(self, inst: &Inst) -> Text<'_> {
        Text { machine: self, inst, label: None }
    }
}

impl Text<'_> {
    pub(crate) fn with_label(self, label: Option<Label>) -> Self {
        Self { label, ..self }
    }
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { machine, inst, label } = *self;
        if let Some([first, second]) = inst.halves() {
            Printer::new(out, machine, &first).half_of_pair()?;
            out.write_str(" :: ")?;
            return Printer::new(out, machine, &second).half_of_pair();
        }
        out.write_str(inst.opcode.name_in(machine.dialect))?;
        let mut printer = Printer::new(out, machine, inst);
        match inst.opcode.family() {
            Family::Salu | Family::Control => printer.scalar(label),
            Family::Valu => printer.vector(),
            Family::Smem => printer.scalar_memory(),
            Family::LdsDirect => printer.parameter_load(),
            Family::Ds => printer.ds(),
            Family::Buffer => printer.buffer(),
            Family::Image => printer.image(),
            Family::Flat | Family::Global | Family::Scratch => printer.flat(),
            Family::Export => printer.export(),
        }
    }
}

/// Writes what follows the mnemonic.
struct Printer<'a> {
    out: &'a mut dyn Write,
    machine: Machine,
    inst: &'a Inst,
    /// What goes before the next operand.
    separator: &'static str,
}

impl<'a> Printer<'a> {
    fn new(out: &'a mut dyn Write, machine: Machine, inst: &'a Inst) -> Self {
        Self { out, machine, inst, separator: " " }
    }

    fn format(&self) -> Option<Format> {
        self.inst.opcode.format_on(self.machine.target)
    }

    /// Starts the next operand.
    fn next(&mut self) -> fmt::Result {
        self.out.write_str(std::mem::replace(&mut self.separator, ", "))
    }

    fn item(&mut self, item: impl Display) -> fmt::Result {
        self.next()?;
        write!(self.out, "{item}")
    }

    fn flag(&mut self, name: &str, is_set: bool) -> fmt::Result {
        if is_set { write!(self.out, " {name}") } else { Ok(()) }
    }

    /// `name:value`, unless the value is zero.
    fn number(&mut self, name: &str, value: impl Into<i64>) -> fmt::Result {
        match value.into() {
            0 => Ok(()),
            value => write!(self.out, " {name}:{value}"),
        }
    }

    /// `name:[a,b,c]`.
    fn list(&mut self, name: &str, values: impl IntoIterator<Item = u32>) -> fmt::Result {
        write!(self.out, " {name}:")?;
        for (index, value) in values.into_iter().enumerate() {
            write!(self.out, "{}{value}", if index == 0 { '[' } else { ',' })?;
        }
        self.out.write_char(']')
    }
}
