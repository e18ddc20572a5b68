//! Descriptions of the scalar and vector ALU's opcodes. The sources are called a, b and c.

use super::{Table, look_up, type_name};
use crate::opcode::{Family, Flags, Opcode};

/// By the name without its prefix and its types. `{}` stands for the type of the sources, in the plural.
const OPERATIONS: Table = &[
    ("add add_nc", "Adds two {}"),
    ("sub sub_nc", "Computes a − b on {}"),
    ("subrev", "Computes b − a on {}"),
    ("add_co", "Adds two {}, and writes the carries as a lane mask"),
    ("sub_co", "Computes a − b on {}, and writes the borrows as a lane mask"),
    ("subrev_co", "Computes b − a on {}, and writes the borrows as a lane mask"),
    ("addc addc_co", "Adds two {} and a carry, and gives the next carry: the upper half of a wide sum"),
    ("subb subb_co", "Computes a − b − borrow on {}, and gives the next borrow"),
    ("subbrev_co", "Computes b − a − borrow on {}, and gives the next borrow"),
    ("add3", "Adds three {}"),
    ("addk", "Adds a 16-bit constant to the register"),
    ("mulk", "Multiplies the register by a 16-bit constant"),
    ("mul", "Multiplies two {}"),
    ("mul_lo", "Multiplies two {}, and keeps the low half of the product"),
    ("mul_hi", "Multiplies two {}, and keeps the bits of the product above the low 32"),
    ("mul_legacy", "Multiplies two {} by Direct3D 9's rule, under which zero times anything is zero"),
    ("mullit", "Multiplies two {} with the special cases of fixed-function lighting"),
    ("mad", "Computes a × b + c on {}"),
    ("mad_legacy", "Computes a × b + c on {}, by the rules of older chips"),
    ("mac", "Adds a × b to the result register, on {}, with the product rounded first"),
    ("mac_legacy fmac_legacy", "Adds a × b to the result register, on {}; zero times anything is zero"),
    ("madmk", "Computes a × constant + c on {}"),
    ("madak", "Computes a × b + constant on {}"),
    ("fma", "Computes a × b + c on {}, with one rounding"),
    ("fma_legacy", "Computes a × b + c on {} with one rounding, by the rules of older chips"),
    ("fmac", "Adds a × b to the result register, on {}, with one rounding"),
    ("fmamk", "Computes a × constant + c on {}, with one rounding"),
    ("fmaak", "Computes a × b + constant on {}, with one rounding"),
    ("mad_mix fma_mix", "Computes a × b + c as a 32-bit float; each source may be a 16-bit or a 32-bit float"),
    ("mad_mixlo fma_mixlo", "Computes a × b + c from 16-bit or 32-bit floats, into the low half of the result"),
    ("mad_mixhi fma_mixhi", "Computes a × b + c from 16-bit or 32-bit floats, into the high half of the result"),
    ("min", "Gives the lesser of two {}"),
    ("max", "Gives the greater of two {}"),
    ("min_legacy", "Gives the lesser of two {}, with Direct3D 9's handling of NaN"),
    ("max_legacy", "Gives the greater of two {}, with Direct3D 9's handling of NaN"),
    ("minimum", "Gives the lesser of two {}, or NaN if either is"),
    ("maximum", "Gives the greater of two {}, or NaN if either is"),
    ("min3", "Gives the least of three {}"),
    ("max3", "Gives the greatest of three {}"),
    ("minimum3", "Gives the least of three {}, or NaN if any is"),
    ("maximum3", "Gives the greatest of three {}, or NaN if any is"),
    ("med3", "Gives the middle one of three {}, which is how a clamp is done"),
    ("minmax", "Computes max(min(a, b), c) on {}"),
    ("maxmin", "Computes min(max(a, b), c) on {}"),
    ("minimummaximum", "Computes max(min(a, b), c) on {}, or NaN if any is"),
    ("maximumminimum", "Computes min(max(a, b), c) on {}, or NaN if any is"),
    ("abs", "Takes the absolute value of {}"),
    ("absdiff", "Computes |a − b| on {}"),
    ("sad", "Sums the absolute differences of the {} in a and b, and adds c"),
    ("sad_hi", "Sums the absolute differences of the {} in a and b, and adds that to the high half of c"),
    ("msad", "Sums the absolute differences of the {} in a and b where b's is not zero, and adds c"),
    ("qsad_pk", "Makes four sums of absolute differences of {}, each one byte further along a"),
    ("mqsad mqsad_pk", "Makes four sums of absolute differences of {}, passing over b's zero bytes"),
    ("lerp", "Averages the four pairs of {} in a and b; c says which to round up"),
    // Bits.
    ("mov", "Copies {}"),
    ("movk", "Loads a 16-bit constant, extended with its sign"),
    ("cmov", "Copies {} if SCC is set"),
    ("cmovk", "Loads a 16-bit constant if SCC is set"),
    ("cselect", "Gives a if SCC is set, and otherwise b"),
    ("cndmask", "Gives b if the lane's bit of the mask is set, and otherwise a: a select with no branch"),
    ("swap", "Exchanges the {} in two registers"),
    ("swaprel", "Exchanges two registers whose numbers are offset by M0"),
    ("movrels", "Copies from the register whose number is offset by M0"),
    ("movreld", "Copies to the register whose number is offset by M0"),
    ("movrelsd movrelsd_2", "Copies between two registers whose numbers are offset by M0"),
    ("accvgpr_read", "Copies an accumulation register to a VGPR"),
    ("accvgpr_write", "Copies to an accumulation register"),
    ("accvgpr_mov", "Copies one accumulation register to another"),
    ("not", "Inverts every bit of {}"),
    ("and", "Computes the bitwise a & b of {}"),
    ("or", "Computes the bitwise a | b of {}"),
    ("xor", "Computes the bitwise a ^ b of {}"),
    ("nand", "Computes the bitwise ~(a & b) of {}"),
    ("nor", "Computes the bitwise ~(a | b) of {}"),
    ("xnor", "Computes the bitwise ~(a ^ b) of {}"),
    ("andn2", "Computes the bitwise a & ~b of {}"),
    ("orn2", "Computes the bitwise a | ~b of {}"),
    ("or3", "Computes the bitwise a | b | c of {}"),
    ("xor3", "Computes the bitwise a ^ b ^ c of {}"),
    ("and_or", "Computes the bitwise a & b | c of {}"),
    ("xad", "Computes (a ^ b) + c on {}"),
    ("lshl", "Shifts a left by b, on {}"),
    ("lshr", "Shifts a right by b, on {}, filling with zeros"),
    ("ashr", "Shifts a right by b, on {}, keeping the sign"),
    ("lshlrev", "Shifts b left by a, on {}"),
    ("lshrrev", "Shifts b right by a, on {}, filling with zeros"),
    ("ashrrev", "Shifts b right by a, on {}, keeping the sign"),
    ("lshl_add", "Computes (a << b) + c on {}"),
    ("add_lshl", "Computes (a + b) << c on {}"),
    ("lshl_or", "Computes a << b | c on {}"),
    ("lshl1_add", "Computes 2 × a + b on {}"),
    ("lshl2_add", "Computes 4 × a + b on {}"),
    ("lshl3_add", "Computes 8 × a + b on {}"),
    ("lshl4_add", "Computes 16 × a + b on {}"),
    ("bfe", "Extracts a bit field from {}, given its offset and width"),
    ("bfi", "Takes the bits of b where a has ones, and those of c elsewhere"),
    ("bfm", "Makes a mask of a ones that starts at bit b"),
    ("brev bfrev", "Reverses the order of the bits of {}"),
    ("bcnt", "Counts the ones in a, and adds b"),
    ("bcnt0", "Counts the zeros in {}"),
    ("bcnt1", "Counts the ones in {}: for a lane mask, its lanes"),
    ("ff0", "Finds the lowest zero in {}, or gives −1"),
    ("ff1 ffbl", "Finds the lowest one in {}, or gives −1"),
    ("flbit ffbh", "Counts the leading zeros of {}, or for signed ones the bits that equal the sign; −1 if all do"),
    ("bitset0", "Clears one bit of the register"),
    ("bitset1", "Sets one bit of the register"),
    ("bitcmp0", "Sets SCC if bit b of a is zero"),
    ("bitcmp1", "Sets SCC if bit b of a is one"),
    ("bitreplicate", "Doubles each of 32 bits, to make 64"),
    ("sext", "Extends {} with their sign"),
    ("alignbit", "Takes 32 bits from the 64 of a and b, starting at bit c"),
    ("alignbyte", "Takes 32 bits from the 64 of a and b, starting at byte c"),
    ("perm", "Picks each byte of the result from the eight of a and b, as c says"),
    ("pack pack_ll", "Packs two 16-bit values into one register"),
    ("pack_lh", "Packs the low half of a and the high half of b into one register"),
    ("pack_hl", "Packs the high half of a and the low half of b into one register"),
    ("pack_hh", "Packs the high halves of a and b into one register"),
    ("sat_pk", "Clamps two {} to 0 … 255, and packs them as bytes"),
    // Floats.
    ("floor", "Rounds {} down to whole numbers"),
    ("ceil", "Rounds {} up to whole numbers"),
    ("trunc", "Rounds {} toward zero to whole numbers"),
    ("rndne", "Rounds {} to the nearest whole numbers, ties to even"),
    ("fract", "Computes a − floor(a) on {}"),
    ("rcp rcp_legacy", "Approximates 1 / a on {}"),
    ("rcp_iflag", "Approximates 1 / a on {}, as the first step of an integer division"),
    ("rcp_clamp", "Approximates 1 / a on {}, kept finite"),
    ("rsq rsq_legacy", "Approximates 1 / √a on {}"),
    ("rsq_clamp", "Approximates 1 / √a on {}, kept finite"),
    ("sqrt", "Approximates √a on {}"),
    ("exp exp_legacy", "Approximates 2 to the power a on {}"),
    ("log log_legacy", "Approximates the logarithm to base 2 of {}"),
    ("log_clamp", "Approximates the logarithm to base 2 of {}, kept finite"),
    ("sin", "Approximates the sine of {} that count whole turns, not radians"),
    ("cos", "Approximates the cosine of {} that count whole turns, not radians"),
    ("ldexp", "Multiplies {} by 2 to the power b"),
    ("frexp_exp", "Takes the exponent of {}"),
    ("frexp_mant", "Takes the significand of {}, between 0.5 and 1 in size"),
    ("trig_preop", "Looks up a stretch of the bits of 2/π, to reduce the argument of a sine of {}"),
    ("div_scale", "Scales the operands of an exact division of {}, to keep it clear of denormals"),
    ("div_fmas", "Does the last multiply-add of an exact division of {}, and undoes its scaling"),
    ("div_fixup div_fixup_legacy", "Mends the quotient of {} for zeros, infinities and NaNs"),
    ("cubeid", "Finds the face of a cube map at which a direction points"),
    ("cubesc", "Finds the S coordinate of a direction on its face of a cube map"),
    ("cubetc", "Finds the T coordinate of a direction on its face of a cube map"),
    ("cubema", "Gives twice the largest component of a direction, by which cube map coordinates are divided"),
    // Lanes.
    ("wqm", "Sets all four bits of each quad in which the mask has one, so that helper lanes run for derivatives"),
    ("quadmask", "Reduces each four bits of a mask to one, which is set if any of them is"),
    ("readfirstlane", "Copies the first active lane's value to a scalar register"),
    ("readlane", "Copies one lane's value to a scalar register, active or not"),
    ("writelane", "Copies a scalar into one lane of a VGPR, active or not"),
    ("mbcnt_lo", "Counts the ones of mask bits 0 to 31 that lie below this lane, and adds b"),
    ("mbcnt_hi", "Counts the ones of mask bits 32 to 63 that lie below this lane, and adds b"),
    ("permlane16 permlane16_var", "Takes the value of a chosen lane in the same row of 16"),
    ("permlanex16 permlanex16_var", "Takes the value of a chosen lane in the neighbouring row of 16"),
    ("permlane64", "Takes the value of the matching lane in the other half of a wave64"),
    ("screen_partition_4se", "Finds which of four shader engines a primitive touches"),
    ("interp_p1 interp_p1ll interp_p1lv", "Starts to interpolate an attribute: P0 + I × P10, read from LDS"),
    ("interp_p2 interp_p2_legacy", "Finishes interpolating an attribute: adds J × P20, read from LDS"),
    ("interp_mov", "Reads one vertex's value of an attribute, without interpolation"),
    (
        "interp_p10_inreg interp_p10_rtz_inreg",
        "Starts to interpolate an attribute that the quad has loaded: P0 + I × P10",
    ),
    (
        "interp_p2_inreg interp_p2_rtz_inreg",
        "Finishes interpolating an attribute that the quad has loaded: adds J × P20",
    ),
];

/// `{}` stands for the type of the source and `[]` for that of the result, each in the plural.
const CONVERSIONS: Table = &[
    ("cvt", "Converts {} to []"),
    ("cvt_hi", "Converts the {} in the high half of a register to []"),
    ("cvt_rpi", "Converts {} to [], rounding halves up"),
    ("cvt_flr", "Converts {} to [], rounding down"),
    ("cvt_off", "Converts {} to sixteenths of a pixel, as []"),
    ("cvt_sr", "Converts {} to [], with stochastic rounding"),
    ("cvt_norm", "Converts {} to normalised []"),
    ("cvt_pk cvt_pkaccum", "Converts {} to [], with several of the narrower kind in one register"),
    ("cvt_pknorm", "Converts two {} to normalised [] in one register"),
    ("cvt_pkrtz cvt_pk_rtz", "Converts two {} to [] in one register, rounding toward zero"),
    ("cvt_ubyte0 cvt_ubyte1 cvt_ubyte2 cvt_ubyte3", "Converts one unsigned byte of a register to []"),
    ("dot2 dot4 dot8", "Takes the dot product of two short vectors of {}, and adds c, as []"),
    ("dot2c dot4c dot8c", "Adds the dot product of two short vectors of {} to the result register, as []"),
];

const RELATIONS: Table = &[
    ("eq", "a = b"),
    ("lg ne", "a ≠ b"),
    ("lt", "a < b"),
    ("le", "a ≤ b"),
    ("gt", "a > b"),
    ("ge", "a ≥ b"),
    ("neq", "a ≠ b or either is NaN"),
    ("nlg", "a = b or either is NaN"),
    ("nlt", "a ≥ b or either is NaN"),
    ("nle", "a > b or either is NaN"),
    ("ngt", "a ≤ b or either is NaN"),
    ("nge", "a < b or either is NaN"),
    ("o", "neither is NaN"),
    ("u", "either is NaN"),
    ("f", "false holds, which is never"),
    ("t tru", "true holds, which is always"),
    ("class", "a is in one of the classes that b lists, such as NaN, infinity or zero"),
];

/// What the opcodes that change EXEC put there.
const EXEC_FORMULAS: Table = &[
    ("and", "a & EXEC, which narrows the wave to the lanes that enter a divergent branch"),
    ("or", "a | EXEC, which brings lanes back"),
    ("xor", "a ^ EXEC"),
    ("nand", "~(a & EXEC)"),
    ("nor", "~(a | EXEC)"),
    ("xnor", "~(a ^ EXEC)"),
    ("andn1", "~a & EXEC"),
    ("andn2", "a & ~EXEC"),
    ("orn1", "~a | EXEC"),
    ("orn2", "a | ~EXEC"),
];

pub(super) fn describe(opcode: Opcode) -> Option<String> {
    let is_vector = opcode.family() == Family::Valu;
    let (types, words): (Vec<_>, Vec<_>) = opcode.name().split('_').skip(1).partition(|part| type_name(part).is_some());
    let plural = |part: Option<&&str>| part.and_then(|part| type_name(part)).unwrap_or_default() + "s";
    let (results, sources) = (plural(types.first()), plural(types.last()));
    let simple = |words: &[&str]| Some(look_up(OPERATIONS, &words.join("_"))?.replace("{}", &sources));
    let scope = if is_vector { "It runs in each active lane." } else { "It runs once for the whole wave." };
    Some(match words[..] {
        _ if opcode.is(Flags::MFMA | Flags::WMMA | Flags::SPARSE) => {
            let shape: Vec<_> = words.get(1)?.split(|c: char| !c.is_ascii_digit()).take(3).collect();
            let sparse = if opcode.is(Flags::SPARSE) { ", the first of them sparse," } else { "" };
            let shape = shape.join(" × ");
            format!(
                "Multiplies two matrices{sparse} that are spread over the wave, and adds a third. M × N × K is {shape}."
            )
        }
        [kind, relation] if kind.starts_with("cmp") => {
            let outcome = match kind {
                _ if !is_vector => "Sets SCC if",
                "cmpx" | "cmpsx" => "Keeps in EXEC only the lanes in which",
                _ => "Makes a mask of the active lanes in which",
            };
            let constant = if kind == "cmpk" { "; b is a 16-bit constant" } else { "" };
            format!("Compares {sources}{constant}. {outcome} {}.", look_up(RELATIONS, relation)?)
        }
        [logic, "saveexec"] => format!("Saves EXEC, and sets it to {}.", look_up(EXEC_FORMULAS, logic)?),
        [logic, "wrexec"] => format!("Sets EXEC and the result to {}.", look_up(EXEC_FORMULAS, logic)?),
        ["pk", ..] => format!("{}. It works on two packed values in each active lane.", simple(&words[1..])?),
        ["s", ..] => format!("{}, once for the wave, from a scalar to a scalar register.", simple(&words[1..])?),
        _ if is_vector && opcode.results().is_empty() => return None,
        _ => {
            let conversion = look_up(CONVERSIONS, &words.join("_"));
            let text =
                conversion.map(|text| text.replace("{}", &sources).replace("[]", &results)).or(simple(&words))?;
            match opcode {
                _ if opcode.is(Flags::IGNORES_EXEC) || opcode == Opcode::v_readfirstlane_b32 => format!("{text}."),
                _ if opcode.is_transcendental() => format!("{text}. It runs in each active lane, below the full rate."),
                _ => format!("{text}. {scope}"),
            }
        }
    })
}
