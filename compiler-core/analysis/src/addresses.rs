//! Gives image instructions the whole of their address.
//!
//! Before gfx10 the words name only its first register, and the descriptor decides how many follow. The listing shows
//! the fewest, which would hide the rest from the analyses of registers.

use std::borrow::Cow;

use wavescope_isa::{Dim, Family, Generation, Inst, Listing, Modifiers, Operand, Reg, address_dwords};

/// `known` has the compiler's word for each image instruction. Without it, an address has the most that it could.
pub fn with_whole_addresses<'a>(listing: &'a Listing, known: &[u8]) -> Cow<'a, Listing> {
    let is_image = |inst: &Inst| inst.opcode.family() == Family::Image;
    if listing.machine.target.generation >= Generation::Gfx10 || !listing.lines.iter().any(|it| is_image(&it.inst)) {
        return Cow::Borrowed(listing);
    }
    let mut listing = listing.clone();
    for (index, inst) in listing.lines.iter_mut().map(|line| &mut line.inst).filter(|it| is_image(it)).enumerate() {
        let dwords = known.get(index).copied().unwrap_or_else(|| most_dwords(inst));
        if let Some(Operand::Reg(first)) = inst.srcs.get_mut(Inst::FIRST_IMAGE_ADDRESS) {
            first.dwords = u16::from(dwords).min(Reg::FIRST_AGPR.saturating_sub(first.index)) as u8;
        }
    }
    Cow::Owned(listing)
}

fn most_dwords(inst: &Inst) -> u8 {
    let has_sampler = inst.src(1) != Operand::Off;
    let dim = match (inst.mods.dim.has_layers(), has_sampler) {
        (false, _) => Dim::D3,
        (true, true) => Dim::D2Array,
        (true, false) => Dim::D2MsaaArray,
    };
    address_dwords(inst.opcode, &Modifiers { dim, ..inst.mods })
}
