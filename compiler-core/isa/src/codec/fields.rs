//! Names the bit fields of an instruction, by watching the unpacker's walk through them.

use std::cell::RefCell;

use super::header::{Encoding, Header};
use super::unpack::{self, Unpacker};
use super::{Bits, Codec, DecodeError, Field, MAX_WORDS, Place, Slot, vopd, walk};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::Modifiers;
use crate::opcode::{Family, Format, Type};

/// How an instruction's words are divided.
pub struct Anatomy {
    /// As in AMD's manuals.
    pub format: String,
    /// From the lowest bit up, and without gaps.
    pub fields: Vec<NamedField>,
}

pub struct NamedField {
    /// Empty for bits that the instruction does not use.
    pub name: &'static str,
    /// Counted from the start of the first word.
    pub low_bit: u32,
    pub bits: u32,
    pub value: u32,
}

impl Machine {
    /// The fields of the instruction at the start of `code`.
    pub fn anatomy(self, code: &[u32]) -> Result<Anatomy, DecodeError> {
        let ((decoded, length), words) = (self.decode(code)?, unpack::window(code));
        let header = Header::find(words[0], self.generation).ok_or(DecodeError::UnknownOpcode)?;
        let mut inst = Inst::blank();
        let mut surveyor = Surveyor {
            unpacker: Unpacker::new(self, &mut inst, words),
            encoding: header.encoding,
            names: RefCell::new([""; 32 * MAX_WORDS]),
        };
        surveyor.unpacker.start(decoded.opcode);
        header.fields().for_each(|(name, field)| surveyor.name(field, name));
        match (decoded.mods.dual, decoded.opcode.span(self.dialect)) {
            (Some(second), _) => vopd::walk(&mut surveyor, second),
            (None, span) => walk(&mut surveyor, header.encoding, span.ok_or(DecodeError::UnknownOpcode)?),
        }
        surveyor.name(Field(32 * surveyor.unpacker.word_count() as u32, 32), "LITERAL");

        let mut low_bit = 0;
        let names = surveyor.names.into_inner();
        let runs = names[..32 * length].chunks(32).flat_map(|word| word.chunk_by(|a, b| a == b));
        let fields = runs.map(|run| {
            let field = Field(low_bit, run.len() as u32);
            low_bit += field.1;
            NamedField { name: run[0], low_bit: field.0, bits: field.1, value: field.read(&words) }
        });
        Ok(Anatomy { format: format_name(header.encoding, &decoded.mods), fields: fields.collect() })
    }
}

fn format_name(encoding: Encoding, mods: &Modifiers) -> String {
    let base = match encoding {
        Encoding::Plain(format) => format!("{format:?}").to_uppercase(),
        Encoding::Vopd => "VOPD".into(),
        Encoding::Vsample => "VSAMPLE".into(),
    };
    let forms =
        [(mods.dpp.is_some(), " with DPP"), (mods.dpp8.is_some(), " with DPP8"), (mods.sdwa.is_some(), " with SDWA")];
    base + forms.iter().find(|(has, _)| *has).map_or("", |(_, name)| name)
}

struct Surveyor<'a> {
    unpacker: Unpacker<'a>,
    encoding: Encoding,
    /// One for each bit.
    names: RefCell<[&'static str; 32 * MAX_WORDS]>,
}

/// The name of a field that holds no operand or modifier, until a better one is known.
const FIXED: &str = "FIXED";

impl Surveyor<'_> {
    fn name(&self, Field(low, bits): Field, name: &'static str) {
        let mut names = self.names.borrow_mut();
        let bits = names.iter_mut().skip(low as usize).take(bits as usize);
        bits.filter(|known| known.is_empty() || **known == FIXED).for_each(|known| *known = name);
    }

    fn operand_name(&self, slot: Slot, place: Place) -> &'static str {
        let opcode = self.inst().opcode;
        let is_scalar = matches!(place, Place::Scalar(..)) || opcode.family() == Family::Salu;
        let pick = |names: &[&'static str], index: usize| names[index.min(names.len() - 1)];
        match (slot, opcode.family()) {
            (Slot::Def(index), _) if self.encoding == Encoding::Vopd => pick(&["VDSTX", "VDSTY"], index),
            (Slot::Src(index), _) if self.encoding == Encoding::Vopd => match index.checked_sub(opcode.sources().len())
            {
                None => pick(&["SRCX0", "VSRCX1"], index),
                Some(index) => pick(&["SRCY0", "VSRCY1"], index),
            },
            (Slot::Def(_), Family::Smem) => "SDATA",
            (Slot::Def(_), Family::Buffer | Family::Image) => "VDATA",
            (Slot::Def(_), _) => pick(&["VDST", "SDST"], is_scalar.into()),
            (Slot::Src(index), Family::Salu) => pick(&["SSRC0", "SSRC1"], index),
            (Slot::Src(index), Family::Smem) => pick(&["SBASE", "SOFFSET", "SDATA"], index),
            (Slot::Src(index), Family::Ds) => pick(&["ADDR", "DATA0", "DATA1"], index),
            (Slot::Src(index), Family::Buffer) => pick(&["SRSRC", "VADDR", "SOFFSET", "VDATA"], index),
            (Slot::Src(index), Family::Image) => pick(&["SRSRC", "SSAMP", "VDATA"], index),
            (Slot::Src(index), Family::Flat | Family::Global | Family::Scratch) => {
                pick(&["ADDR", "SADDR", "DATA"], index)
            }
            (Slot::Src(index), _) if matches!(place, Place::Vgpr(_)) => {
                pick(&["VSRC0", "VSRC1", "VSRC2", "VSRC3"], index)
            }
            (Slot::Src(index), _) => pick(&["SRC0", "SRC1", "SRC2"], index),
        }
    }

    /// A field that says how to read the others.
    fn selector_name(&self, Field(low, bits): Field) -> &'static str {
        use Format::*;
        match (self.encoding, low, bits) {
            (Encoding::Vopd, ..) => "VDSTY",
            (Encoding::Plain(Smem), 14, 1) => "SOE",
            (Encoding::Plain(Smem), 8 | 17, 1) => "IMM",
            (Encoding::Plain(Mimg), 14, 1) => "DA",
            (Encoding::Plain(Mimg), 0..3, _) => "NSA",
            (Encoding::Plain(Vop1 | Vop2 | Vopc), 47, 1) => "SD",
            (Encoding::Plain(Vop1 | Vop2 | Vopc), 55, 1) => "S0",
            (Encoding::Plain(Vop1 | Vop2 | Vopc), 63, 1) => "S1",
            (Encoding::Plain(Vop1 | Vop2 | Vopc), 8, 1) => "SRC0",
            (_, _, 1) if self.inst().opcode.is_atomic() => "RETURN",
            _ => FIXED,
        }
    }
}

impl Codec for Surveyor<'_> {
    fn machine(&self) -> Machine {
        self.unpacker.machine()
    }

    fn inst(&self) -> &Inst {
        self.unpacker.inst()
    }

    fn words(&mut self, count: usize) {
        self.unpacker.words(count);
    }

    fn choose(&self, field: Field, value: impl FnOnce(&Inst) -> u32) -> u32 {
        self.unpacker.choose(field, value)
    }

    fn constant(&mut self, field: Field, _: u32) {
        self.name(field, self.selector_name(field));
    }

    fn modifier_part<T: Bits>(&mut self, field: Field, shift: u32, of: impl FnOnce(&mut Modifiers) -> &mut T) {
        // The place of the modifier among all of them tells which it is.
        let mut place = 0;
        self.unpacker.modifier_part(field, shift, |mods| {
            let start = std::ptr::from_mut(mods).addr();
            let modifier = of(mods);
            place = std::ptr::from_mut(modifier).addr() - start;
            modifier
        });
        let name = match (modifier_name(place), self.inst().opcode.family()) {
            ("DMASK", Family::Export) => "EN",
            ("IMM", Family::Control | Family::Salu) => "SIMM16",
            (name, _) => name,
        };
        self.name(field, name);
    }

    fn signed_offset(&mut self, field: Field) {
        self.name(field, "OFFSET");
    }

    fn typed_operand(&mut self, slot: Slot, ty: Type, dwords: u8, place: Place) {
        use Place::*;
        if let Source(field) | Inline(field) | Scalar(field, _) | Vgpr(field) | Agpr(field) | Number(field) = place {
            self.name(field, self.operand_name(slot, place));
        }
        self.unpacker.typed_operand(slot, ty, dwords, place);
    }

    fn address(&mut self, first: u8, dwords: u8, field: Field) {
        const NAMES: [&str; 13] = [
            "VADDR", "VADDR1", "VADDR2", "VADDR3", "VADDR4", "VADDR5", "VADDR6", "VADDR7", "VADDR8", "VADDR9",
            "VADDR10", "VADDR11", "VADDR12",
        ];
        self.name(field, NAMES[usize::from(first).min(NAMES.len() - 1)]);
        self.unpacker.address(first, dwords, field);
    }

    fn implies(&mut self, set: impl FnOnce(&mut Modifiers), clear: impl FnOnce(&mut Modifiers)) {
        self.unpacker.implies(set, clear);
    }

    fn require(&mut self, _: &'static str, _: impl FnOnce(&Inst) -> bool) {}
}

/// The name of the modifier that lies this many bytes into [`Modifiers`].
fn modifier_name(place: usize) -> &'static str {
    let mods = Modifiers {
        dpp: Some(<_>::default()),
        dpp8: Some(<_>::default()),
        sdwa: Some(<_>::default()),
        ..<_>::default()
    };
    let (Some(dpp), Some(dpp8), Some(sdwa)) = (&mods.dpp, &mods.dpp8, &mods.sdwa) else { return FIXED };
    macro_rules! names {
        ($($modifier:expr => $name:literal),* $(,)?) => { [$((std::ptr::from_ref(&$modifier).addr(), $name)),*] };
    }
    let names = names! {
        mods.neg => "NEG", mods.abs => "ABS", mods.neg_hi => "NEG_HI", mods.opsel => "OPSEL", mods.opsel_hi => "OPSEL_HI",
        mods.clamp => "CLAMP", mods.omod => "OMOD", mods.imm => "IMM",
        dpp.control => "DPP_CTRL", dpp.row_mask => "ROW_MASK", dpp.bank_mask => "BANK_MASK", dpp.bound_ctrl => "BOUND_CTRL",
        dpp.fetch_inactive => "FI", dpp8.lanes => "LANE_SEL", dpp8.fetch_inactive => "FI",
        sdwa.dst => "DST_SEL", sdwa.unused => "DST_UNUSED", sdwa.src[0] => "SRC0_SEL", sdwa.src[1] => "SRC1_SEL",
        sdwa.sext => "SEXT",
        mods.offset => "OFFSET", mods.offset1 => "OFFSET1", mods.gds => "GDS", mods.offen => "OFFEN", mods.idxen => "IDXEN",
        mods.addr64 => "ADDR64", mods.lds => "LDS", mods.tfe => "TFE", mods.format => "FORMAT",
        mods.cache.glc => "GLC", mods.cache.slc => "SLC", mods.cache.dlc => "DLC", mods.cache.scc => "SCC",
        mods.cache.temporal_hint => "TH", mods.cache.scope => "SCOPE",
        mods.dmask => "DMASK", mods.dim => "DIM", mods.unorm => "UNORM", mods.a16 => "A16", mods.d16 => "D16",
        mods.lwe => "LWE", mods.r128 => "R128",
        mods.export_target => "TARGET", mods.done => "DONE", mods.valid_mask => "VM", mods.compressed => "COMPR",
        mods.row => "ROW",
        mods.attribute => "ATTR", mods.channel => "ATTR_CHAN", mods.high => "HIGH", mods.wait => "WAIT",
        mods.skip_vsrc_wait => "WAIT_VSRC",
    };
    let address = std::ptr::from_ref(&mods).addr() + place;
    names.iter().find(|&&(known, _)| known == address).map_or(FIXED, |&(_, name)| name)
}
