//! Reads register values as driver logs, hang dumps, compilers and people write them.
//!
//! Punctuation varies too much to mean anything, so a line is a list of words: a register's name or offset, then
//! either its value or pairs of a field's name and value. Fields may go on in the lines that follow.

use wavescope_isa::Target;
use wavescope_isa::register::{Field, Register};
use wavescope_source::Diagnostic;

use super::list;
use crate::suggest::did_you_mean;

/// A log is mostly lines about other things, which are not worth an error each.
const MOST_ERRORS: usize = 10;

/// The registers and their words, and an error for each of the first few lines that could not be read.
pub fn parse(text: &str, target: &Target) -> (Vec<(&'static Register, u32)>, Vec<Diagnostic>) {
    let mut parser = Parser { target, registers: Vec::new(), open: None };
    let mut errors = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if let Err(fault) = parser.line(line)
            && errors.len() < MOST_ERRORS
        {
            let message = fault.message(target);
            errors.push(Diagnostic { line: Some(number), ..Diagnostic::error(message) });
        }
    }
    (parser.registers, errors)
}

/// The register and word of a line that gives one.
pub(crate) fn parse_line(line: &str, target: &Target) -> Option<(&'static Register, u32)> {
    parse(line, target).0.pop()
}

/// Why a line could not be read. Finding the names near an unknown one is slow, so that waits for the message.
enum Fault {
    UnknownRegister(String),
    Other(String),
}

impl Fault {
    fn message(self, target: &Target) -> String {
        match self {
            Fault::UnknownRegister(word) => {
                format!("unknown register `{word}`{}", did_you_mean(&word, list(target).map(|register| register.name)))
            }
            Fault::Other(message) => message,
        }
    }
}

struct Parser<'a> {
    target: &'a Target,
    registers: Vec<(&'static Register, u32)>,
    /// The last register, if it is being built from fields.
    open: Option<&'static Register>,
}

impl Parser<'_> {
    fn line(&mut self, line: &str) -> Result<(), Fault> {
        let line = line.replace("<-", " ").replace("->", " ").to_ascii_uppercase();
        let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').collect();
        let words: Vec<_> = words.into_iter().filter(|word| word.contains(char::is_alphanumeric)).collect();
        let (mut rest, mut understood) = (&words[..], false);
        while let [word, tail @ ..] = rest {
            let after = match (by_name(word), self.open_field(word)) {
                (Some(register), _) => Some(self.register(register, tail).map_err(Fault::Other)?),
                (None, Some(field)) => Some(self.field(field, tail).map_err(Fault::Other)?),
                (None, None) => None,
            };
            understood |= after.is_some();
            rest = after.unwrap_or(tail);
        }
        match &words[..] {
            [first, tail @ ..] if !understood => {
                let register = self.by_offset(first).ok_or_else(|| Fault::UnknownRegister((*first).into()))?;
                self.register(register, tail).map(drop).map_err(Fault::Other)
            }
            _ => Ok(()),
        }
    }

    /// Reads what follows a register's name, and returns the words that are left.
    fn register<'w>(&mut self, register: &'static Register, words: &'w [&'w str]) -> Result<&'w [&'w str], String> {
        let name = register.name;
        if register.offset(self.target).is_none() {
            return Err(format!("{} has no {name}", self.target.name));
        }
        match words {
            [] => Err(format!("{name} has no value")),
            [first, ..] if register.field(self.target, first).is_some() => {
                if self.open.replace(register) != Some(register) {
                    self.registers.push((register, 0));
                }
                Ok(words)
            }
            [offset, value, ..] if self.by_offset(offset) == Some(register) && number(value).is_some() => {
                self.register(register, &words[1..])
            }
            [first, rest @ ..] => {
                let word = number(first).ok_or_else(|| {
                    let hint = did_you_mean(first, register.fields(self.target).map(|field| field.name));
                    format!("`{first}` is neither a 32-bit number nor a field of {name}{hint}")
                })?;
                self.registers.push((register, word));
                self.open = None;
                Ok(rest)
            }
        }
    }

    fn open_field(&self, name: &str) -> Option<&'static Field> {
        self.open?.field(self.target, name)
    }

    fn field<'w>(&mut self, field: &Field, words: &'w [&'w str]) -> Result<&'w [&'w str], String> {
        let invalid = || format!("{} takes a number from 0 to {}", field.name, field.max());
        let ([value, rest @ ..], Some((_, word))) = (words, self.registers.last_mut()) else { return Err(invalid()) };
        *word = number(value).and_then(|value| field.write(*word, value)).ok_or_else(invalid)?;
        Ok(rest)
    }

    /// PAL gives dword offsets and Mesa byte addresses. Their ranges overlap, but no two of our registers clash.
    fn by_offset(&self, word: &str) -> Option<&'static Register> {
        let wanted = number(word)?;
        list(self.target)
            .find(|register| register.offset(self.target).is_some_and(|at| at == wanted || at * 4 == wanted))
    }
}

/// Takes the prefixes of AMD's, the kernel's and Mesa's headers, and names shortened as in `RSRC1` or `RSRC1_PS`.
fn by_name(word: &str) -> Option<&'static Register> {
    let name = match word.strip_prefix("R_") {
        Some(address_and_name) => address_and_name.split_once('_')?.1,
        None => word.strip_prefix("MM").or(word.strip_prefix("REG")).unwrap_or(word),
    };
    const OMITTED: [&str; 5] = ["", "COMPUTE_", "COMPUTE_PGM_", "SPI_SHADER_", "SPI_SHADER_PGM_"];
    Register::all()
        .iter()
        .find(|register| register.name.strip_suffix(name).is_some_and(|start| OMITTED.contains(&start)))
}

/// Decimal, or hexadecimal where a `0x`, an `h`, a letter or padding with zeros shows it, or binary after `0b`.
pub(crate) fn number(word: &str) -> Option<u32> {
    let digits = word.replace('_', "");
    let is_padded = digits.len() >= 8 && digits.starts_with('0');
    let (digits, radix) = match (digits.strip_prefix("0X").or(digits.strip_suffix('H')), digits.strip_prefix("0B")) {
        (Some(hexadecimal), _) => (hexadecimal, 16),
        (_, Some(binary)) if digits.len() != 8 => (binary, 2),
        _ if is_padded || digits.contains(char::is_alphabetic) => (&*digits, 16),
        _ => (&*digits, 10),
    };
    // LLVM prints words as signed numbers.
    u32::from_str_radix(digits, radix)
        .ok()
        .or_else(|| digits.parse().ok().filter(|_| radix == 10).map(i32::cast_unsigned))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(&'static str, u32)>, String> {
        let (registers, errors) = parse(text, Target::find("gfx1030").unwrap());
        match errors.into_iter().next() {
            Some(error) => Err(error.message),
            None => Ok(registers.into_iter().map(|(register, word)| (register.name, word)).collect()),
        }
    }

    #[test]
    fn every_usual_spelling_gives_the_same_word() {
        for text in [
            "COMPUTE_PGM_RSRC1=0x00af0041",
            "  compute_pgm_rsrc1 : 11468865\r\n\r\n",
            "mmCOMPUTE_PGM_RSRC1 00af0041",
            "[  12.5] amdgpu: regCOMPUTE_PGM_RSRC1 = AF0041h",
            "gfx1030.mmCOMPUTE_PGM_RSRC1 => 0x00af_0041",
            "R_00B848_COMPUTE_PGM_RSRC1 <- 0x00af0041",
            "COMPUTE_PGM_RSRC1      0x0000000000AF0041",
            "'0x2e12 (COMPUTE_PGM_RSRC1)': 0xaf0041",
            "COMPUTE_PGM_RSRC1 (0x2e12) = 0xaf0041",
            "0x2e12: 0xaf0041",
            "0xB848=0xaf0041",
            "- rsrc1: 0xaf0041",
            "COMPUTE_PGM_RSRC1 <- VGPRS = 1\n SGPRS = 1\n FLOAT_MODE = 240 (0xf0)\n DX10_CLAMP = 1, IEEE_MODE = 1",
            "RSRC1.VGPRS=1 RSRC1.SGPRS=1 RSRC1.FLOAT_MODE=0xf0 RSRC1.DX10_CLAMP=1 RSRC1.IEEE_MODE=1",
        ] {
            assert_eq!(read(text), Ok(vec![("COMPUTE_PGM_RSRC1", 0x00AF_0041)]), "{text}");
        }
    }

    #[test]
    fn a_line_may_hold_several_registers() {
        let expected = vec![("SPI_SHADER_PGM_RSRC1_PS", 0x8000_0000), ("SPI_SHADER_PGM_RSRC2_PS", 4)];
        assert_eq!(read("rsrc1_ps=-2147483648, rsrc2_ps=0b100"), Ok(expected));
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text| read(text).unwrap_err();
        assert!(error("COMPUTE_PGM_RSCR1=1").contains("did you mean COMPUTE_PGM_RSRC1"));
        assert!(error("COMPUTE_PGM_RSRC1=0x100000000").contains("neither a 32-bit number"));
        assert_eq!(error("COMPUTE_PGM_RSRC1="), "COMPUTE_PGM_RSRC1 has no value");
        assert_eq!(error("RSRC1.VGPRS=64"), "VGPRS takes a number from 0 to 63");
        assert_eq!(error("RSRC1_LS=1"), "gfx1030 has no SPI_SHADER_PGM_RSRC1_LS");
    }

    #[test]
    fn no_offset_is_another_register_s_byte_address() {
        for target in Target::all() {
            let offsets: Vec<_> = list(target).filter_map(|register| register.offset(target)).collect();
            assert!(offsets.iter().all(|offset| !offsets.contains(&(offset * 4))), "{}", target.name);
        }
    }
}
