//! From a format and a number back to the opcode, by one look-up in a table that is built at compile time.

use super::table::ROWS;
use super::{Dialect, Format, Opcode, Span, Takes};

/// No format but VOP3 has numbers beyond this.
const NUMBERS: usize = 256;
const VOP3_NUMBERS: usize = 1024;
const SLOTS: usize = VOP3_NUMBERS + (Format::Exp as usize + 1) * NUMBERS;

static OPCODES: [[Option<Opcode>; SLOTS]; Dialect::COUNT] = invert_table();

impl Opcode {
    #[inline]
    pub(crate) fn from_number(dialect: Dialect, format: Format, number: u16) -> Option<Opcode> {
        let limit = if format == Format::Vop3 { VOP3_NUMBERS } else { NUMBERS };
        if usize::from(number) < limit { OPCODES[dialect as usize][slot(format, number)] } else { None }
    }
}

impl Span {
    /// The opcode's number in the VOP3 encoding, where each short format has a range of its own.
    pub(crate) const fn long_number(&self, dialect: Dialect) -> u16 {
        self.long_number_in_column(dialect as usize)
    }

    const fn long_number_in_column(&self, column: usize) -> u16 {
        let gfx8_or_9 = column >= Dialect::Gfx8 as usize && column < Dialect::Gfx10 as usize;
        self.number
            + match self.format {
                Format::Vop2 => 0x100,
                Format::Vop1 if gfx8_or_9 => 0x140,
                Format::Vop1 => 0x180,
                Format::Vintrp if gfx8_or_9 => 0x270,
                Format::Vintrp => 0x200,
                _ => 0,
            }
    }
}

const fn slot(format: Format, number: u16) -> usize {
    match format {
        Format::Vop3 => number as usize,
        _ => VOP3_NUMBERS + format as usize * NUMBERS + number as usize,
    }
}

const fn invert_table() -> [[Option<Opcode>; SLOTS]; Dialect::COUNT] {
    let mut opcodes = [[None; SLOTS]; Dialect::COUNT];
    let mut row = 0;
    while row < ROWS.len() {
        let mut spans = ROWS[row].spans;
        while let [span, rest @ ..] = spans {
            let mut column = span.first as usize;
            while column <= span.last as usize {
                opcodes[column][slot(span.format, span.number)] = Some(Opcode::ALL[row]);
                if span.takes.contains(Takes::LONG) {
                    opcodes[column][slot(Format::Vop3, span.long_number_in_column(column))] = Some(Opcode::ALL[row]);
                }
                column += 1;
            }
            spans = rest;
        }
        row += 1;
    }
    opcodes
}
