//! Words to assembly text, with ids named after their `OpName`, their type or their value.

use rspirv::grammar::OperandKind;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;
use wavescope_source::Diagnostic;

use super::grammar::{self, Context, Row};
use crate::binary::{self, HEADER_WORDS, Id, Instruction};
use crate::error::{Result, bail};

/// The columns before each opcode.
const INDENT: usize = 15;
const LONGEST_NAME: usize = 64;

pub fn disassemble(words: &[u32]) -> Result<String, Diagnostic> {
    let bound = binary::id_bound(words)?;
    let names = Names::of(words);
    let mut text = format!("; SPIR-V\n; Version: 1.{}\n; Bound: {bound}\n", words[1] >> 8 & 0xff);
    let (mut context, mut at) = (Context::default(), HEADER_WORDS);
    while at < words.len() {
        let mut print = || {
            let (row, inst) = read(words, at)?;
            text += &line(row, inst, &context, &names)?;
            context.note(row, inst);
            Ok(inst.word_count())
        };
        at += print().map_err(|error: crate::error::Error| error.at(words, at))?;
    }
    Ok(text)
}

fn read(words: &[u32], at: usize) -> Result<(Row, Instruction<'_>)> {
    let inst = Instruction::read(words, at)?;
    let Some(row) = grammar::row(inst.op as u32) else { bail!("unknown opcode") };
    Ok((row, inst))
}

fn line(row: Row, inst: Instruction, context: &Context, names: &Names) -> Result<String> {
    let (mut result, mut operands) = (String::new(), String::new());
    for (kind, words) in grammar::operands(row, inst, context)? {
        let text = if grammar::is_id(kind) {
            format!("%{}", names.get(words[0]))
        } else if kind == OperandKind::LiteralString {
            let (text, _) = Instruction { operands: words, ..inst }.string(0)?;
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
        } else {
            grammar::name_of(kind, words[0], context.set(inst.operands))
                .unwrap_or_else(|| context.number(kind, inst.operands).print(binary::literal(words)))
        };
        match kind {
            OperandKind::IdResult => result = text + " = ",
            _ => operands.extend([" ", &text]),
        }
    }
    Ok(format!("{result:>INDENT$}Op{}{operands}\n", row.opname))
}

#[derive(Default)]
struct Names {
    by_id: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
}

impl Names {
    fn of(words: &[u32]) -> Self {
        let (mut names, mut context) = (Names::default(), Context::default());
        for inst in Instruction::all(words).take_while(|inst| inst.op != Op::Function) {
            if let Some((id, name)) = names.suggest(inst, &context) {
                names.add(id, &name);
            }
            grammar::row(inst.op as u32).into_iter().for_each(|row| context.note(row, inst));
        }
        names
    }

    fn get(&self, id: Id) -> String {
        self.by_id.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn suggest(&self, inst: Instruction, context: &Context) -> Option<(Id, String)> {
        let class = |class| grammar::name_of(OperandKind::StorageClass, class, None);
        Some(match (inst.op, inst.operands) {
            (Op::Name, &[id, ..]) => (id, inst.string(1).ok()?.0),
            (Op::TypeVoid, &[id]) => (id, "void".into()),
            (Op::TypeBool, &[id]) => (id, "bool".into()),
            (Op::TypeInt, &[id, bits, signed]) => (id, format!("{}{bits}", if signed != 0 { 'i' } else { 'u' })),
            (Op::TypeFloat, &[id, bits]) => (id, format!("f{bits}")),
            (Op::TypeVector | Op::TypeMatrix, &[id, element, length]) => {
                (id, format!("{}x{length}", self.get(element)))
            }
            (Op::TypePointer, &[id, storage, pointee]) => {
                (id, format!("ptr_{}_{}", class(storage)?, self.get(pointee)))
            }
            (Op::ConstantTrue, &[_, id]) => (id, "true".into()),
            (Op::ConstantFalse, &[_, id]) => (id, "false".into()),
            (Op::Constant, &[ty, id, ..]) => {
                let number = context.number(OperandKind::LiteralContextDependentNumber, inst.operands);
                let value = number.print(binary::literal(inst.rest(2)));
                (id, format!("{}_{}", self.get(ty), value.replace('-', "n")))
            }
            _ => return None,
        })
    }

    /// Leaves out a function's signature, and never makes a name that could be read as a number.
    fn add(&mut self, id: Id, name: &str) {
        let name = name.split('(').next().unwrap_or(name).chars().take(LONGEST_NAME);
        let mut name: String = name.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        if self.by_id.contains_key(&id) || name.bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        while self.taken.contains(&name) {
            name = format!("{name}_{id}");
        }
        self.taken.insert(name.clone());
        self.by_id.insert(id, name);
    }
}
