//! Reads ISA text: cuts it into functions, and collects the settings and register words that stand beside the code.

use std::collections::HashMap;

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::{Machine, Target};
use wavescope_pal::code_object::{Metadata, known_words};
use wavescope_source::{Diagnostic, Position};

use super::{Function, Module, Wave, origin, own_target};
use crate::devices::find_target;
use crate::input::without_comment;
use crate::registers;

const MOST_WARNINGS: usize = 10;

pub(crate) fn read(
    name: &str,
    text: &str,
    asked: &'static Target,
    wave_size: Option<u32>,
) -> Result<Module, Diagnostic> {
    let target = own_target(named_target(text).map_or(Ok(asked), find_target)?, asked);
    let settings = settings(text);
    let words = known_words(text.lines().filter_map(|line| register_word(line, target)), target);
    let function = |body: Body| {
        let mut metadata = settings.get(body.name).cloned().unwrap_or_else(|| Metadata::for_symbol(body.name));
        metadata.stage = metadata.stage.or_else(|| sole_stage(&words, target));
        metadata.set_words(&words, target);
        body.assemble(target, metadata, wave_size).map_err(|error| error.in_file(name))
    };
    let functions = bodies(name, text).into_iter().map(function).collect::<Result<Vec<_>, _>>()?;
    let lines: Vec<_> = text.lines().collect();
    functions.iter().try_for_each(|function| origin::check(function, &lines, target))?;
    let skipped = functions.iter().flat_map(|function| skipped_lines(function, &lines)).take(MOST_WARNINGS);
    let warning = |line| {
        Diagnostic::warning("this line is no instruction, so it is left out").at(Position {
            file: name.into(),
            line,
            column: 1,
        })
    };
    Ok(Module { target, warnings: skipped.map(warning).collect(), functions })
}

/// The lines amid a function's instructions that gave no words, though they are no comment, label or harmless directive.
fn skipped_lines(function: &Function, lines: &[&str]) -> impl Iterator<Item = u32> {
    let between = function.lines.windows(2).flat_map(|pair| pair[0] + 1..pair[1]);
    between.filter(|&number| {
        let code = without_comment(lines[number as usize - 1]).trim();
        let is_data =
            [".long", ".byte", ".short", ".quad", ".fill"].iter().any(|directive| code.starts_with(directive));
        is_data || !(code.is_empty() || code.starts_with('.') || code.ends_with(':'))
    })
}

/// The processor of `.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"`.
fn named_target(text: &str) -> Option<&str> {
    let triple = text.lines().find_map(|line| line.trim_start().strip_prefix(".amdgcn_target"))?;
    triple.split(|c: char| !c.is_ascii_alphanumeric()).find(|part| part.starts_with("gfx"))
}

struct Body<'a> {
    name: &'a str,
    text: &'a str,
    first_line: u32,
}

impl Body<'_> {
    fn assemble(
        &self,
        target: &'static Target,
        metadata: Metadata,
        wave_size: Option<u32>,
    ) -> Result<Function, Diagnostic> {
        let wave = Wave::choose(target, metadata.wave_size, wave_size, || hinted_wave_size(self.text));
        let lines_before = self.first_line - 1;
        let code = Machine::new(target, wave.size).parse(self.text).map_err(|error| {
            let message = format!("{} (read as {} code, wave{})", error.message, target.name, wave.size);
            Diagnostic {
                line: Some(error.line + lines_before),
                column: Some(error.column),
                ..Diagnostic::error(message)
            }
        })?;
        let lines = code.lines.into_iter().map(|line| line + lines_before).collect();
        Ok(Function { name: self.name.into(), words: code.words, data: Vec::new(), lines, wave, metadata })
    }
}

/// The functions that LLVM's or llvm-objdump's output marks, or else the whole text as one.
fn bodies<'a>(file_name: &'a str, text: &'a str) -> Vec<Body<'a>> {
    let mut bodies = Vec::new();
    let mut open: Option<(Body, usize)> = None;
    let mut offset = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let name = function_name(line.trim());
        let ends = [".Lfunc_end", ".amdhsa_kernel", ".amdgpu_metadata", ".amdgpu_pal_metadata"];
        if name.is_some() || ends.iter().any(|end| line.trim_start().starts_with(end)) {
            bodies.extend(open.take().map(|(body, start)| Body { text: &text[start..offset], ..body }));
        }
        offset += line.len();
        if let Some(name) = name {
            open = Some((Body { name, text: &text[offset..], first_line: number + 1 }, offset));
        }
    }
    bodies.extend(open.map(|(body, _)| body));
    if bodies.is_empty() {
        bodies.push(Body { name: file_name, text, first_line: 1 });
    }
    bodies
}

/// The name in `.type NAME,@function`, or in llvm-objdump's `0000000000000100 <NAME>:`.
fn function_name(line: &str) -> Option<&str> {
    if let Some(declaration) = line.strip_prefix(".type") {
        return declaration.split_once(',').filter(|(_, kind)| kind.contains("@function")).map(|(name, _)| name.trim());
    }
    let (address, name) = line.strip_suffix(">:")?.split_once(" <")?;
    let is_label = name.strip_prefix('L').is_some_and(|number| number.parse::<u32>().is_ok());
    (u64::from_str_radix(address, 16).is_ok() && !is_label).then_some(name)
}

/// The `.amdhsa_` directives of each kernel, and the stage that PAL's metadata gives each entry point.
fn settings(text: &str) -> HashMap<&str, Metadata> {
    let mut functions = HashMap::new();
    let (mut kernel, mut stage) = (None, None);
    for line in text.lines() {
        let mut words = line.split_whitespace();
        match (words.next().unwrap_or_default(), words.next()) {
            (".amdhsa_kernel", name) => kernel = name,
            (".entry_point:" | ".entry_point_symbol:", Some(name)) => {
                functions.insert(name, Metadata { stage, ..Metadata::default() });
            }
            (heading, None) => {
                let name = heading.strip_prefix('.').and_then(|heading| heading.strip_suffix(':'));
                stage = HardwareStage::ALL.into_iter().find(|known| Some(known.name()) == name).or(stage);
            }
            (directive, Some(value)) => {
                if let (Some(name), Some(key)) = (kernel, directive.strip_prefix(".amdhsa_"))
                    && let Some(value) = registers::number(&value.to_ascii_uppercase())
                {
                    functions.entry(name).or_insert_with(Metadata::for_kernel).set(key, value);
                }
            }
        }
    }
    functions
}

/// A register's dword offset and word, from PAL's `'0x2e12 (NAME)': WORD` or from a line such as `NAME = WORD`.
fn register_word(line: &str, target: &Target) -> Option<(u32, u32)> {
    let line = line.trim();
    if let Some((key, word)) = line.strip_prefix('\'').and_then(|entry| entry.split_once("':")) {
        let number = |text: &str| registers::number(&text.split_whitespace().next()?.to_ascii_uppercase());
        return number(key).zip(number(word));
    }
    // LLVM's comments give only some of a word's fields, as in `COMPUTE_PGM_RSRC2:USER_SGPR: 2`.
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let is_whole_word = words.count() == 2 && ["COMPUTE_", "SPI_"].iter().any(|prefix| line.contains(prefix));
    let (register, word) = is_whole_word.then(|| registers::parse_line(line, target))??;
    Some((register.offset(target)?, word))
}

/// The stage whose PGM_RSRC1 is the only one that the text gives.
fn sole_stage(words: &[(u32, u32)], target: &Target) -> Option<HardwareStage> {
    let offset = |stage: &HardwareStage| registers::Register::find(stage.rsrc1())?.offset(target);
    let mut stages =
        HardwareStage::ALL.into_iter().filter(|stage| words.iter().any(|word| Some(word.0) == offset(stage)));
    stages.next().filter(|_| stages.next().is_none())
}

/// The width of the lane masks that the text names. Wave64 code also names halves, but wave32 code never a whole.
fn hinted_wave_size(text: &str) -> Option<u32> {
    let mut hint = None;
    for line in text.lines() {
        let code = without_comment(line);
        let mut words = code.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let Some(mnemonic) = words.next() else { continue };
        let operands: Vec<_> = words.collect();
        let mask = if mnemonic.starts_with("v_cmp_") { operands.first() } else { None };
        let is_wide = |word: &&str| matches!(*word, "exec" | "vcc") && !mnemonic.starts_with("v_cmpx");
        if mnemonic.ends_with("exec_b64")
            || operands.iter().any(is_wide)
            || mask.is_some_and(|mask| mask.starts_with("s["))
        {
            return Some(64);
        }
        let is_narrow = |word: &&str| matches!(*word, "exec_lo" | "vcc_lo");
        if mnemonic.ends_with("exec_b32")
            || mnemonic.starts_with("v_dual_")
            || mask.is_some()
            || operands.iter().any(is_narrow)
        {
            hint = Some(32);
        }
    }
    hint
}
