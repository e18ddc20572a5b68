//! Lists a module's entry points and specialisation constants, as far as the module can be read.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};
use wavescope_source::{Constant, Outline, Stage};

use crate::binary::{Instruction, literal};
use crate::entry_point;
use crate::text::Number;

pub fn outline(words: &[u32]) -> Outline {
    let mut outline = Outline::default();
    let (mut names, mut spec_ids, mut numbers) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for inst in Instruction::all(words).take_while(|inst| inst.op != Op::Function) {
        match (inst.op, inst.operands) {
            (Op::EntryPoint, _) => outline.entry_points.extend(entry_point::describe(inst)),
            (Op::Name, &[id, ..]) => _ = names.insert(id, inst),
            (Op::Decorate, &[id, kind, spec_id]) if kind == Decoration::SpecId as u32 => {
                spec_ids.insert(id, spec_id);
            }
            (Op::TypeInt, &[id, bits, sign]) => _ = numbers.insert(id, Number::Integer { bits, signed: sign != 0 }),
            (Op::TypeFloat, &[id, bits]) => _ = numbers.insert(id, Number::Float { bits }),
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &[ty, id, ..]) => {
                let Some(&spec_id) = spec_ids.get(&id) else { continue };
                let name = names.get(&id).and_then(|name| name.string(1).ok()).map(|(name, _)| name);
                let (scalar, default) = type_and_value(inst, numbers.get(&ty).copied());
                outline.constants.push(Constant { id: Some(spec_id), name, scalar, default: Some(default) });
            }
            _ => {}
        }
    }
    // The first is the one that is compiled by default.
    outline.entry_points.sort_by_key(|entry| entry.name != "main");
    // Constants that share an id get one value.
    outline.constants.sort_by_key(|constant| (constant.id, constant.name.is_none()));
    outline.constants.dedup_by_key(|constant| constant.id);
    outline
}

/// The stage of the first entry point.
pub fn first_stage(words: &[u32]) -> Option<Stage> {
    Some(entry_point::describe(Instruction::all(words).find(|inst| inst.op == Op::EntryPoint)?)?.stage)
}

fn type_and_value(inst: Instruction, number: Option<Number>) -> (String, String) {
    let Some(number) = number else { return ("bool".into(), (inst.op == Op::SpecConstantTrue).to_string()) };
    let scalar = match number {
        Number::Integer { bits, signed } => format!("{}{bits}", if signed { 'i' } else { 'u' }),
        Number::Float { bits } => format!("f{bits}"),
    };
    (scalar, number.print(literal(inst.rest(2))))
}
