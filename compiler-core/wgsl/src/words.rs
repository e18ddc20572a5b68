//! Rewrites of SPIR-V words, before naga reads them and after it has written them.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{Decoration, Op, StorageClass};

use crate::lines::Lines;

const HEADER_WORDS: usize = 5;
/// Where the header has the limit on ids.
const BOUND: usize = 3;

/// Each instruction's opcode, and all its words. Whatever cannot be split comes last, for naga to refuse.
fn instructions(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let inst;
        (inst, rest) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
        Some((Op::from_u32(first & 0xffff).unwrap_or(Op::Nop), inst))
    })
}

fn header(words: &[u32]) -> Vec<u32> {
    words.iter().take(HEADER_WORDS).copied().collect()
}

fn new_id(module: &mut [u32]) -> u32 {
    let id = module[BOUND];
    module[BOUND] = id.saturating_add(1);
    id
}

fn push(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

/// Turns the columns of one long line into positions. Drops the copy of that line, and the position 1:1 that naga
/// gives to statements of its own making.
pub fn tidy_debug_information(words: &[u32], lines: &Lines) -> Vec<u32> {
    let mut out = header(words);
    for (op, inst) in instructions(words) {
        match (op, &inst[1..]) {
            (Op::Source | Op::SourceContinued, _) | (Op::Line, [_, _, ..=1]) => {}
            (Op::Line, &[file, _, column]) => {
                let (line, start) = lines.find(column as usize - 1);
                push(&mut out, op, &[file, line, column - start as u32]);
            }
            _ => out.extend(inst),
        }
    }
    out
}

/// naga reads positions only inside functions.
pub fn drop_global_lines(words: &[u32]) -> Vec<u32> {
    let mut is_global = true;
    let kept = instructions(words).filter(|&(op, _)| {
        is_global &= op != Op::Function;
        !(is_global && matches!(op, Op::Line | Op::NoLine))
    });
    header(words).into_iter().chain(kept.flat_map(|(_, inst)| inst).copied()).collect()
}

/// naga reads only `OpKill`, and writes it as a `discard` that demotes. Since `OpKill` must end its block, a demote
/// becomes the call of a function that holds one.
pub fn kill_for_discard(words: &[u32]) -> Vec<u32> {
    let entry_point = instructions(words).find_map(|(op, inst)| inst.get(2).filter(|_| op == Op::EntryPoint));
    let signature = instructions(words).find_map(|(op, inst)| match (op, inst) {
        (Op::Function, &[_, void, id, _, ty]) if Some(&id) == entry_point => Some((void, ty)),
        _ => None,
    });
    let Some((void, ty)) = signature else { return words.to_vec() };
    let (mut out, mut function) = (header(words), None);
    for (op, inst) in instructions(words) {
        match op {
            Op::TerminateInvocation => push(&mut out, Op::Kill, &[]),
            Op::DemoteToHelperInvocation => {
                let operands = [void, new_id(&mut out), *function.get_or_insert_with(|| new_id(&mut out))];
                push(&mut out, Op::FunctionCall, &operands);
            }
            _ => out.extend(inst),
        }
    }
    if let Some(function) = function {
        let label = new_id(&mut out);
        push(&mut out, Op::Function, &[void, function, 0, ty]);
        push(&mut out, Op::Label, &[label]);
        push(&mut out, Op::Kill, &[]);
        push(&mut out, Op::FunctionEnd, &[]);
    }
    out
}

/// WGSL, HLSL and MSL have no `sampler2D`, and naga reads none. So each such variable becomes a texture, and gains
/// a sampler at a binding past all others. Those in arrays or passed to functions stay, and naga refuses them.
pub fn split_combined_samplers(words: &[u32]) -> Vec<u32> {
    let combined = Combined::find(words);
    if combined.variables.is_empty() {
        return words.to_vec();
    }
    let mut out = header(words);
    let (sampler_type, sampler_pointer) = (new_id(&mut out), new_id(&mut out));
    let samplers: BTreeMap<u32, u32> = combined.variables.keys().map(|&id| (id, new_id(&mut out))).collect();
    let mut bindings = combined.last_binding.saturating_add(1)..=u32::MAX;
    let class = StorageClass::UniformConstant as u32;
    let mut declared = false;
    for (op, inst) in instructions(words) {
        match (op, &inst[1..]) {
            // The sampler gets the same name, which naga then makes unique.
            (Op::Name, [id, name @ ..]) if samplers.contains_key(id) => {
                out.extend(inst);
                push(&mut out, op, &[&[samplers[id]], name].concat());
            }
            (Op::Decorate, &[id, decoration, value]) if samplers.contains_key(&id) => {
                let value = if decoration == Decoration::Binding as u32 { bindings.next() } else { Some(value) };
                out.extend(inst);
                push(&mut out, op, &[samplers[&id], decoration, value.unwrap_or_default()]);
            }
            (Op::Variable, &[_, id, ..]) if samplers.contains_key(&id) => {
                if !std::mem::replace(&mut declared, true) {
                    push(&mut out, Op::TypeSampler, &[sampler_type]);
                    push(&mut out, Op::TypePointer, &[sampler_pointer, class, sampler_type]);
                }
                let image_pointer = new_id(&mut out);
                push(&mut out, Op::TypePointer, &[image_pointer, class, combined.variables[&id]]);
                push(&mut out, op, &[image_pointer, id, class]);
                push(&mut out, op, &[sampler_pointer, samplers[&id], class]);
            }
            (Op::Load, &[ty, id, variable, ..]) if samplers.contains_key(&variable) => {
                let (image, sampler) = (new_id(&mut out), new_id(&mut out));
                push(&mut out, op, &[combined.variables[&variable], image, variable]);
                push(&mut out, op, &[sampler_type, sampler, samplers[&variable]]);
                push(&mut out, Op::SampledImage, &[ty, id, image, sampler]);
            }
            _ => out.extend(inst),
        }
    }
    out
}

#[derive(Default)]
struct Combined {
    /// The image type of each variable that is an image and a sampler in one.
    variables: BTreeMap<u32, u32>,
    last_binding: u32,
}

impl Combined {
    fn find(words: &[u32]) -> Self {
        let mut combined = Combined::default();
        let (mut sampled, mut pointers, mut passed) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::<u32>::new());
        for (op, inst) in instructions(words) {
            match (op, &inst[1..]) {
                (Op::Decorate, &[_, decoration, binding]) if decoration == Decoration::Binding as u32 => {
                    combined.last_binding = combined.last_binding.max(binding);
                }
                (Op::TypeSampledImage, &[id, image]) => _ = sampled.insert(id, image),
                (Op::TypePointer, &[id, _, pointee]) => pointers.extend(sampled.get(&pointee).map(|&it| (id, it))),
                (Op::Variable, &[ty, id, ..]) => combined.variables.extend(pointers.get(&ty).map(|&it| (id, it))),
                (Op::FunctionCall, [_, _, _, arguments @ ..]) => passed.extend(arguments),
                _ => {}
            }
        }
        combined.variables.retain(|variable, _| !passed.contains(variable));
        combined
    }
}
