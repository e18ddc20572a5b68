//! Writes out the registers and the LDS of the wave that is being stepped.

use wavescope_core::ShaderReport;
use wavescope_run::{Plan, Reg, Stepper};

use crate::run::messages::{Cell, LDS_DWORDS_PER_PAGE, Look, Notation, Wave};

const UNDEFINED: &str = "–";

pub fn show(stepper: &Stepper, plan: &Plan, shader: &ShaderReport, look: Look, lane: Option<u32>) -> Wave {
    let ([before, now], lanes) = (stepper.states(), 0..shader.wave_size as usize);
    let cell =
        |old: Option<u32>, new: Option<u32>, notation| Cell { text: write(new, notation), is_changed: old != new };
    let register = |reg: Reg, lane, notation| cell(before.read(reg, lane), now.read(reg, lane), notation);
    let (mut scalars, mut vectors) = (Vec::new(), Vec::new());
    for &reg in stepper.registers() {
        let (number, statistics) = (u32::from(reg.number()), &shader.statistics);
        if reg.is_sgpr() && number < statistics.sgprs {
            scalars.push((format!("s{number}"), register(reg, 0, look.notation)));
        } else if reg.is_vgpr() && number < statistics.vgprs || reg.is_agpr() && now.read(reg, 0).is_some() {
            let name = format!("{}{number}", if reg.is_vgpr() { 'v' } else { 'a' });
            vectors.push((name, lanes.clone().map(|lane| register(reg, lane, look.notation)).collect()));
        }
    }
    let masks =
        [("vcc_lo", Reg::VCC_LO), ("exec_lo", Reg::EXEC_LO), ("vcc_hi", Reg::VCC_HI), ("exec_hi", Reg::EXEC_HI)];
    let special = masks.into_iter().take(lanes.len() / 16).chain([("m0", Reg::M0)]);
    scalars.extend(special.map(|(name, reg)| (name.into(), register(reg, 0, Notation::Hexadecimal))));
    scalars.push(("scc".into(), register(Reg::SCC, 0, Notation::Integer)));
    let is_active =
        |lane: usize| now.read(Reg::exec(64).part((lane / 32) as u8), 0).unwrap_or(0) >> (lane % 32) & 1 == 1;
    let lds = before.lds().zip(now.lds()).skip(look.lds_start as usize).take(LDS_DWORDS_PER_PAGE as usize);
    let (offset, instruction) = stepper.instruction(plan);
    Wave {
        program: stepper.program,
        number: stepper.wave,
        lane,
        position: stepper.position(),
        length: stepper.length(),
        offset,
        instruction: instruction.into(),
        exec: lanes.map(is_active).collect(),
        scalars,
        vectors,
        lds_dwords: now.lds().count() as u32,
        lds: lds.map(|(old, new)| cell(old, new, look.notation)).collect(),
    }
}

/// A guess takes small numbers as integers, and the bits of a float of ordinary size as that float.
fn write(bits: Option<u32>, notation: Notation) -> String {
    let Some(bits) = bits else { return UNDEFINED.into() };
    let (integer, float) = (bits.cast_signed(), f32::from_bits(bits));
    match notation {
        Notation::Integer => integer.to_string(),
        Notation::Float => narrow(float),
        Notation::Guess if integer.unsigned_abs() < 1 << 24 => integer.to_string(),
        Notation::Guess if (1e-9..1e9).contains(&float.abs()) => narrow(float),
        Notation::Guess | Notation::Hexadecimal => format!("{bits:#010x}"),
    }
}

/// No wider than a word in hexadecimal, so that it fits a column with its exponent.
fn narrow(float: f32) -> String {
    const WIDTH: usize = 10;
    let exact = format!("{float:?}");
    match exact.len() {
        ..=WIDTH => exact,
        _ if (0.01..1e6).contains(&float.abs()) => exact[..WIDTH].into(),
        _ => format!("{float:.3e}"),
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_guess_tells_integers_floats_and_other_bits_apart() {
        let values = [Some(7), Some(u32::MAX), Some(0x3fc0_0000), Some(0x8000_0000), Some(0x7fc0_0000), None];
        assert_eq!([-0.414_891_93, 0.000_465_193, 3.314e-15].map(narrow), ["-0.4148919", "4.652e-4", "3.314e-15"]);
        assert_eq!(
            values.map(|bits| write(bits, Notation::Guess)),
            ["7", "-1", "1.5", "0x80000000", "0x7fc00000", "–"]
        );
    }
}
