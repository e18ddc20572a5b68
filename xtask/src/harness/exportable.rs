//! Gets `aco-reference` to keep a fragment shader's three-component outputs.
//!
//! It gives each output a colour target of the same shape. No chip renders to three 32-bit components, so the driver
//! then drops the output with all its code. An unused four-component output at the same location, declared later,
//! changes the target and nothing else.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::{cache, work_file};

const HEADER_WORDS: usize = 5;
/// The header's word that exceeds every id.
const BOUND: usize = 3;
const OUTPUT: u32 = StorageClass::Output as u32;
const LOCATION: u32 = Decoration::Location as u32;

/// The binary itself, unless it has such an output.
pub fn with_exportable_targets(binary: &Path) -> Result<PathBuf> {
    let bytes = fs::read(binary)?;
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let Some(widened) = widen(&words) else { return Ok(binary.to_owned()) };
    let path = work_file(&format!("{:016x}-widened.spv", cache::key(&words)))?;
    fs::write(&path, widened.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;
    Ok(path)
}

fn widen(words: &[u32]) -> Option<Vec<u32>> {
    // The component type of each three-component vector, and of each pointer to one.
    let (mut components, mut locations, mut outputs) = (HashMap::new(), HashMap::new(), Vec::new());
    let (mut at, mut decorations_at) = (HEADER_WORDS, 0);
    loop {
        let length = (words.get(at)? >> 16).max(1) as usize;
        match (Op::from_u32(words[at] & 0xffff), words.get(at + 1..at + length)?) {
            (Some(Op::Function), _) => break,
            (Some(Op::EntryPoint), &[model, ..]) if model != ExecutionModel::Fragment as u32 => return None,
            (Some(Op::Decorate), &[id, LOCATION, location]) => {
                (_, decorations_at) = (locations.insert(id, location), at)
            }
            (Some(Op::TypeVector), &[id, component, 3]) => _ = components.insert(id, component),
            (Some(Op::TypePointer), &[id, OUTPUT, pointee]) => {
                components.extend(components.get(&pointee).map(|&ty| (id, ty)))
            }
            (Some(Op::Variable), &[ty, id, OUTPUT, ..]) => {
                outputs.extend(components.get(&ty).copied().zip(locations.get(&id).copied()))
            }
            _ => {}
        }
        at += length;
    }
    let (mut decorations, mut declarations, mut bound) = (Vec::new(), Vec::new(), words[BOUND]);
    let instruction = |op: Op, [a, b, c]: [u32; 3]| [4 << 16 | op as u32, a, b, c];
    for &(component, location) in &outputs {
        let [vector, pointer, variable] = [bound, bound + 1, bound + 2];
        decorations.extend(instruction(Op::Decorate, [variable, LOCATION, location]));
        declarations.extend(instruction(Op::TypeVector, [vector, component, 4]));
        declarations.extend(instruction(Op::TypePointer, [pointer, OUTPUT, vector]));
        declarations.extend(instruction(Op::Variable, [pointer, variable, OUTPUT]));
        bound += 3;
    }
    let mut widened =
        [&words[..decorations_at], &decorations, &words[decorations_at..at], &declarations, &words[at..]].concat();
    widened[BOUND] = bound;
    (!outputs.is_empty()).then_some(widened)
}
