//! Opcodes and what the table says about them.

mod columns;
mod describe;
mod numbering;
mod row;
mod table;

pub use columns::{Class, Dialect, Family, Flags, Format, Takes, Type};
pub(crate) use row::Span;
pub use table::Opcode;

use crate::target::Target;
use row::Row;

impl Opcode {
    #[inline]
    fn row(self) -> &'static Row {
        &table::ROWS[self as usize]
    }

    /// The name of the variant.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// LLVM's name for it, without a suffix for the encoding.
    pub fn name_in(self, dialect: Dialect) -> &'static str {
        let rename = self.row().renames.iter().rfind(|(since, _)| *since <= dialect);
        rename.map_or(self.name(), |(_, name)| name)
    }

    /// Every name that it has on some generation.
    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name()).chain(self.row().renames.iter().map(|&(_, name)| name))
    }

    /// The types of its results. An atomic in vector or scalar memory may leave its result out.
    #[inline]
    pub fn results(self) -> &'static [Type] {
        self.row().results
    }

    /// The types of its sources, in the order of [`crate::inst`].
    #[inline]
    pub fn sources(self) -> &'static [Type] {
        self.row().sources
    }

    #[inline]
    pub fn class(self) -> Class {
        self.row().class
    }

    #[inline]
    pub fn family(self) -> Family {
        self.row().family
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn is(self, flags: Flags) -> bool {
        self.row().flags.intersects(flags)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.row().flags.contains(Flags::LOAD.union(Flags::STORE))
    }

    /// Whether a scalar opcode uses `imm`.
    pub(crate) fn has_immediate(self) -> bool {
        match self.row().spans[0].format {
            Format::Sopk | Format::Sopp => !self.is(Flags::NO_IMMEDIATE),
            _ => matches!(self, Self::s_sendmsg_rtn_b32 | Self::s_sendmsg_rtn_b64 | Self::s_set_gpr_idx_on),
        }
    }

    /// How many entries of `op_sel` come before the result's.
    pub(crate) fn listed_opsel_sources(self) -> usize {
        if self.is(Flags::INTERPOLATES) { 3 } else { self.sources().len().min(3) }
    }

    /// Whether it runs in the transcendental unit.
    #[inline]
    pub fn is_transcendental(self) -> bool {
        use Class::*;
        matches!(self.class(), ValuTranscendental32 | ValuDoubleTranscendental | ValuPseudoScalarTranscendental)
    }

    /// Whether it shifts 64 bits in the vector ALU.
    #[inline]
    pub fn is_wide_shift(self) -> bool {
        matches!(self, Self::v_lshlrev_b64 | Self::v_lshrrev_b64 | Self::v_ashrrev_i64)
    }

    /// Whether EXEC decides what it does, as its mask or otherwise.
    pub fn reads_exec(self) -> bool {
        match self.family() {
            Family::Salu | Family::Control | Family::Smem => self.is(Flags::READS_EXEC),
            _ => !self.is(Flags::IGNORES_EXEC),
        }
    }

    /// The opcode that gives the same result with sources 0 and 1 exchanged. A target may lack it.
    #[inline]
    pub fn commuted(self) -> Option<Opcode> {
        self.row().commuted
    }

    #[inline]
    pub fn exists_on(self, target: &Target) -> bool {
        self.span(Dialect::of(target)).is_some()
    }

    #[inline]
    pub fn format_on(self, target: &Target) -> Option<Format> {
        self.span(Dialect::of(target)).map(|span| span.format)
    }

    /// Its forms and modifiers: none where it does not exist.
    #[inline]
    pub fn takes_on(self, target: &Target) -> Takes {
        self.span(Dialect::of(target)).map_or(Takes::empty(), |span| span.takes)
    }

    #[inline]
    pub(crate) fn span(self, dialect: Dialect) -> Option<&'static Span> {
        self.row().spans.iter().find(|span| dialect <= span.last).filter(|span| span.first <= dialect)
    }
}
