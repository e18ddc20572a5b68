//! Descriptions of loads, stores and atomics.

use super::{Table, look_up, type_name};
use crate::opcode::{Family, Flags, Opcode};

const SIZES: Table = &[
    ("byte b8", "a byte"),
    ("ubyte u8", "an unsigned byte"),
    ("sbyte i8", "a signed byte"),
    ("short b16", "16 bits"),
    ("ushort u16", "an unsigned 16-bit integer"),
    ("sshort i16", "a signed 16-bit integer"),
    ("dword b32", "a dword"),
    ("dwordx2 b64", "two dwords"),
    ("dwordx3 b96", "three dwords"),
    ("dwordx4 b128", "four dwords"),
    ("dwordx8", "eight dwords"),
    ("dwordx16", "sixteen dwords"),
    ("block", "up to 32 VGPRs, which M0 picks,"),
    ("x", "one formatted component"),
    ("xy", "two formatted components"),
    ("xyz", "three formatted components"),
    ("xyzw", "four formatted components"),
];

/// `{}` stands for the value in memory.
const ATOMICS: Table = &[
    ("swap wrxchg", "replaces {}"),
    ("wrxchg2 wrxchg2st64", "replaces {} and a second one"),
    ("cmpswap cmpst", "replaces {} if it equals a given one"),
    ("fcmpswap", "replaces {} if it equals a given float"),
    ("condxchg32", "replaces each dword of {} for which the new one has its top bit set"),
    ("add", "adds to {}"),
    ("add_flt", "adds a float to {}"),
    ("pk_add", "adds to both packed halves of {}"),
    ("ordered_add", "adds to {} when the wave's turn has come"),
    ("sub", "subtracts from {}"),
    ("rsub", "replaces {} by the data minus itself"),
    ("csub sub_clamp", "subtracts from {}, stopping at zero"),
    ("cond_sub", "subtracts from {} unless that would go below zero"),
    ("wrap", "subtracts from {}, or adds a second operand if that would go below zero"),
    ("inc", "counts {} up, wrapping to zero at a limit"),
    ("dec", "counts {} down, wrapping to a limit at zero"),
    ("min", "keeps the lesser of the data and {}"),
    ("max", "keeps the greater of the data and {}"),
    ("smin", "keeps the lesser of the data and {}, taken as signed"),
    ("smax", "keeps the greater of the data and {}, taken as signed"),
    ("umin", "keeps the lesser of the data and {}, taken as unsigned"),
    ("umax", "keeps the greater of the data and {}, taken as unsigned"),
    ("fmin", "keeps the lesser of the data and {}, taken as floats"),
    ("fmax", "keeps the greater of the data and {}, taken as floats"),
    ("and", "ANDs the data into {}"),
    ("or", "ORs the data into {}"),
    ("xor", "XORs the data into {}"),
    ("mskor", "clears some bits of {} and sets others"),
];

/// The parts of a name that add to what a load or store does.
const DETAILS: Table = &[
    ("d16", "Each value takes half a register."),
    ("hi", "That is the high half."),
    ("lds", "The data goes to or from LDS, not a register."),
    ("addtid", "The lane's index gives its address."),
    ("tr", "The data is transposed across the lanes, for a matrix product."),
    ("read2 write2", "It does so at two offsets."),
    ("read2st64 write2st64", "It does so at two offsets, which count in 64 elements."),
    ("src2", "The data comes from LDS too."),
    ("rtn", "It returns the old value."),
];

const IMAGE_DETAILS: Table = &[
    ("c", "It compares depths with a reference, as for a shadow map."),
    ("l", "The level of detail is given."),
    ("lz", "It reads level 0."),
    ("b", "A bias is added to the level of detail."),
    ("d", "The gradients are given."),
    ("cd", "The gradients are given, and one set serves each quad."),
    ("g16", "They are 16 bits wide."),
    ("cl", "The level of detail has a lower limit."),
    ("o", "An offset in texels is added."),
    ("mip", "The mip level is given."),
    ("pck", "The bits are not converted."),
    ("sgn", "They are extended with their sign."),
];

pub(super) fn describe(opcode: Opcode) -> Option<String> {
    let parts: Vec<_> = opcode.name().split('_').collect();
    let place = match opcode.family() {
        Family::Smem if parts[1] == "buffer" => "a buffer, once for the wave, through the scalar cache",
        Family::Smem if parts[1] == "scratch" => "scratch memory, once for the wave",
        Family::Smem => "a 64-bit address, once for the wave, through the scalar cache",
        Family::Ds => "LDS, the workgroup's shared memory",
        Family::Buffer if parts[0] == "tbuffer" => "a buffer, in the format that the instruction names",
        Family::Buffer => "a buffer, whose descriptor bounds the access",
        Family::Image => "an image",
        Family::Flat => "an address that may lie in global memory, LDS or scratch",
        Family::Global => "global memory, by a 64-bit address",
        Family::Scratch => "the lane's own scratch memory",
        _ => return None,
    };
    let (first, details) = if let Some(atomic) = atomic(&parts, place) {
        (atomic, DETAILS)
    } else if opcode.family() == Family::Image {
        (image(opcode, &parts)?, IMAGE_DETAILS)
    } else {
        let size = parts.iter().rev().find_map(|part| look_up(SIZES, part))?;
        let stores = parts.iter().any(|part| *part == "store" || part.starts_with("write"));
        (if stores { format!("Stores {size} to {place}.") } else { format!("Loads {size} from {place}.") }, DETAILS)
    };
    Some(parts.iter().filter_map(|part| look_up(details, part)).fold(first, |text, detail| text + " " + detail))
}

fn atomic(parts: &[&str], place: &str) -> Option<String> {
    let start = parts.iter().position(|part| matches!(*part, "atomic" | "ds"))? + 1;
    let is_operation = |part: &&str| type_name(part).is_none() && !matches!(*part, "x2" | "rtn" | "src2");
    let operation: Vec<_> = parts[start..].iter().copied().filter(is_operation).collect();
    let last = parts[parts.len() - 1];
    let ty = type_name(last).or(type_name(if last == "x2" { "b64" } else { "b32" }))?;
    let action = look_up(ATOMICS, &operation.join("_"))?.replace("{}", &format!("a {ty}"));
    Some(format!("Atomically {action}. That lies in {place}."))
}

fn image(opcode: Opcode, parts: &[&str]) -> Option<String> {
    let action = match parts[1] {
        "load" => "Reads a texel of an image by its integer coordinates, with no sampler.",
        "store" => "Writes a texel of an image.",
        "sample" => "Reads an image through a sampler, which filters the texels around the coordinates.",
        "gather4" => "Gives one component of each of the four texels that a bilinear filter would blend.",
        _ => return None,
    };
    let has_given_level = opcode.is(Flags::LOD | Flags::LOD_ZERO | Flags::GRADIENTS) || parts[1] != "sample";
    Some(format!(
        "{action}{}",
        if has_given_level { "" } else { " The level of detail comes from the quad's coordinates." }
    ))
}
