//! Has llvm-mc assemble our listings, many in one run, and compares its words with ours.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};

use super::Verdict;
use crate::harness::{CodeLine, Compiled, cache, work_file};
use crate::process::command;

pub(super) fn check(processor: &str, shaders: &[(&Path, &Compiled)]) -> Result<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    for wave_size in [32, 64] {
        let shaders = || shaders.iter().filter(|(_, shader)| shader.wave_size == wave_size);
        let listings: Vec<_> = shaders().map(|(_, shader)| (cache::key(&shader.code), &shader.code[..])).collect();
        let assembler = Assembler { processor, wave_size };
        let faults =
            cache::answers(&format!("llvm-mc-{processor}-{wave_size}"), &listings, |new| assembler.faults(new))?;
        verdicts.extend(shaders().zip(faults).map(|(&(path, _), fault)| Verdict { path: path.into(), fault }));
    }
    Ok(verdicts)
}

struct Assembler<'a> {
    processor: &'a str,
    wave_size: u32,
}

enum Assembly {
    Object(Vec<u8>),
    /// Each with the index of its line.
    Errors(Vec<(usize, String)>),
}

impl Assembler<'_> {
    /// An error anywhere leaves no object file, so the listings with errors are taken out and the rest tried again.
    fn faults(&self, listings: &[&&[CodeLine]]) -> Result<Vec<Option<String>>> {
        let mut faults = vec![None; listings.len()];
        loop {
            let sound: Vec<_> = (0..listings.len()).filter(|&index| faults[index].is_none()).collect();
            let source = sound.iter().flat_map(|&index| section(index, listings[index]).map(move |line| (index, line)));
            let (owners, lines): (Vec<_>, Vec<_>) = source.unzip();
            match self.assemble(&lines)? {
                Assembly::Object(object) => {
                    let object = object::File::parse(&*object)?;
                    for index in sound {
                        let section =
                            object.section_by_name(&format!(".text.{index}")).context("a section is missing")?;
                        faults[index] = first_difference(listings[index], section.data()?);
                    }
                    return Ok(faults);
                }
                Assembly::Errors(errors) => {
                    for (line, message) in errors {
                        faults[owners[line]].get_or_insert(format!("{message}: {}", lines[line]));
                    }
                }
            }
        }
    }

    fn assemble(&self, lines: &[String]) -> Result<Assembly> {
        let (source, object) = (work_file("listings.s")?, work_file("listings.o")?);
        fs::write(&source, lines.join("\n"))?;
        let mut assembler = command("llvm-mc");
        assembler.args(["-triple=amdgcn-amd-amdpal", "-filetype=obj", &format!("-mcpu={}", self.processor)]);
        assembler.arg(format!("-mattr=+wavefrontsize{}", self.wave_size)).arg("-o").arg(&object).arg(&source);
        let output = assembler.output().context("cannot start llvm-mc")?;
        if output.status.success() {
            return Ok(Assembly::Object(fs::read(object)?));
        }
        let log = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = log.lines().filter_map(parse_error).collect();
        ensure!(!errors.is_empty(), "llvm-mc failed: {log}");
        Ok(Assembly::Errors(errors))
    }
}

/// A listing in a section of its own, with its labels made unique.
fn section(index: usize, listing: &[CodeLine]) -> impl Iterator<Item = String> {
    let lines = listing.iter().map(move |line| line.text.replace(".L", &format!(".L{index}_")));
    std::iter::once(format!(".section .text.{index}, \"ax\"")).chain(lines)
}

/// Reads `FILE:LINE:COLUMN: error: MESSAGE`.
fn parse_error(line: &str) -> Option<(usize, String)> {
    let (place, message) = line.split_once(": error: ")?;
    Some((place.rsplit(':').nth(1)?.parse::<usize>().ok()? - 1, message.into()))
}

fn first_difference(listing: &[CodeLine], bytes: &[u8]) -> Option<String> {
    let mut words = bytes.as_chunks().0.iter().map(|&word| format!("{:08x}", u32::from_le_bytes(word)));
    for line in listing {
        let theirs: Vec<_> = words.by_ref().take(line.words.len()).collect();
        if theirs != line.words {
            return Some(format!("{} is {}, not {}", line.text, theirs.join(" "), line.words.join(" ")));
        }
    }
    words.next().map(|_| "llvm-mc makes more words".into())
}
