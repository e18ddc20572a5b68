//! What kind each operand of an instruction is, and the names of its values. The tables are rspirv's; this walk over
//! them serves the assembler, the disassembler and the validator.

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{self, ExtInstOp, InstructionTable, LogicalOperand, OperandKind, OperandQuantifier};
use rustc_hash::FxHashMap;
use spirv::Op;

use super::debug_names;
use super::numbers::Number;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};

pub type Row = &'static grammar::Instruction<'static>;
pub type ExtendedSet = &'static InstructionTable<ExtInstOp>;

/// Also knows the names that instructions had as extensions.
pub fn row_named(name: &str) -> Option<Row> {
    let find = |name: &str| grammar::INSTRUCTION_TABLE.iter().find(|row| row.opname == name);
    find(name).or_else(|| ["KHR", "EXT", "GOOGLE"].iter().find_map(|vendor| find(name.strip_suffix(vendor)?)))
}

pub fn row(opcode: u32) -> Option<Row> {
    grammar::INSTRUCTION_TABLE.lookup_opcode(opcode)
}

/// The operands that an instruction may still have, the next one last.
pub struct Expected(Vec<LogicalOperand>);

impl Expected {
    pub fn of(row: Row) -> Self {
        Expected(row.operands.iter().rev().cloned().collect())
    }

    pub fn is_satisfied(&self) -> bool {
        self.0.last().is_none_or(|next| next.quantifier != OperandQuantifier::One)
    }

    /// Pairs are given a half at a time.
    pub fn take(&mut self) -> Option<OperandKind> {
        use OperandKind::*;
        let next = self.0.last()?.clone();
        if next.quantifier != OperandQuantifier::ZeroOrMore {
            self.0.pop();
        }
        let (first, second) = match next.kind {
            PairLiteralIntegerIdRef => (LiteralContextDependentNumber, IdRef),
            PairIdRefLiteralInteger => (IdRef, LiteralInteger),
            PairIdRefIdRef => (IdRef, IdRef),
            single => return Some(single),
        };
        self.0.push(LogicalOperand { kind: second, quantifier: OperandQuantifier::One });
        Some(first)
    }

    /// Adds the operands that this word of this kind calls for.
    pub fn follow(&mut self, kind: OperandKind, word: u32, set: Option<ExtendedSet>) {
        let more = match kind {
            OperandKind::LiteralSpecConstantOpInteger => row(word).and_then(|row| row.operands.get(2..)).map(Vec::from),
            // The older debug sets mix literals with their ids, and newer ones add ids that the tables lack.
            OperandKind::LiteralExtInstInteger => {
                let any_ids = LogicalOperand { kind: OperandKind::IdRef, quantifier: OperandQuantifier::ZeroOrMore };
                self.0 = vec![any_ids];
                set.and_then(|set| set.lookup_opcode(word)).map(|row| row.operands.into())
            }
            _ => enumerant(kind, word).map(|operand| operand.additional_operands()),
        };
        self.0.extend(more.into_iter().flatten().rev());
    }
}

/// Splits a binary instruction's words into its operands, each with its kind.
pub fn operands<'a>(row: Row, inst: Instruction<'a>, context: &Context) -> Result<Vec<(OperandKind, &'a [u32])>> {
    let (mut expected, mut rest, mut operands) = (Expected::of(row), inst.operands, Vec::new());
    while let Some(&word) = rest.first() {
        let Some(kind) = expected.take() else { bail!("the instruction has too many operands") };
        let length = match kind {
            OperandKind::LiteralString => rest.len() - Instruction { operands: rest, ..inst }.string(0)?.1.len(),
            _ => context.number(kind, inst.operands).words(),
        };
        let Some(words) = rest.split_off(..length) else { bail!("an operand is missing") };
        operands.push((kind, words));
        expected.follow(kind, word, context.set(inst.operands));
    }
    ensure!(expected.is_satisfied(), "an operand is missing");
    Ok(operands)
}

/// What earlier instructions say about the literals of later ones.
#[derive(Default)]
pub struct Context {
    /// For each numeric type, and each value of one.
    numbers: FxHashMap<Id, Number>,
    sets: FxHashMap<Id, ExtendedSet>,
}

impl Context {
    pub fn note(&mut self, row: Row, inst: Instruction) {
        let has_type = row.operands.first().is_some_and(|first| first.kind == OperandKind::IdResultType);
        match (inst.op, inst.operands) {
            (Op::TypeInt, &[id, bits, signed]) => {
                _ = self.numbers.insert(id, Number::Integer { bits, signed: signed != 0 })
            }
            (Op::TypeFloat, &[id, bits, ..]) => _ = self.numbers.insert(id, Number::Float { bits }),
            (Op::ExtInstImport, &[id, ..]) => {
                let set = inst.string(1).ok().and_then(|(name, _)| extended_set(&name));
                self.sets.extend(set.map(|set| (id, set)));
            }
            (_, &[ty, id, ..]) if has_type => self.numbers.extend(self.numbers.get(&ty).map(|&number| (id, number))),
            _ => {}
        }
    }

    /// How a literal of this kind is written, in an instruction with these operands. The first is a constant's type,
    /// or a switch's selector.
    pub fn number(&self, kind: OperandKind, operands: &[u32]) -> Number {
        match kind {
            OperandKind::LiteralFloat => Number::Float { bits: 32 },
            OperandKind::LiteralContextDependentNumber => {
                operands.first().and_then(|id| self.numbers.get(id)).copied().unwrap_or(Number::WORD)
            }
            _ => Number::WORD,
        }
    }

    pub fn set(&self, operands: &[u32]) -> Option<ExtendedSet> {
        self.sets.get(operands.get(2)?).copied()
    }
}

/// The name of a non-semantic set may end in its version, and the first version stands in for later ones.
fn extended_set(name: &str) -> Option<ExtendedSet> {
    let unversioned = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    [name, &format!("{unversioned}100"), unversioned.trim_end_matches('.')]
        .into_iter()
        .find_map(grammar::ext_inst_table)
}

pub fn is_id(kind: OperandKind) -> bool {
    use OperandKind::*;
    matches!(kind, IdResultType | IdResult | IdRef | IdScope | IdMemorySemantics)
}

/// The name of a word of this kind, if it has one.
pub fn name_of(kind: OperandKind, word: u32, set: Option<ExtendedSet>) -> Option<String> {
    match kind {
        OperandKind::LiteralSpecConstantOpInteger => Some(row(word)?.opname.into()),
        OperandKind::LiteralExtInstInteger => Some(set?.lookup_opcode(word)?.opname.into()),
        _ => Some(enumerant(kind, word)?.disassemble()),
    }
}

/// The word of this kind that has this name, or the mask that has these.
pub fn word_named(kind: OperandKind, name: &str, set: Option<ExtendedSet>) -> Option<u32> {
    let bit_named = |name| {
        let mut choices = std::iter::once(0).chain((0..32).map(|bit| 1 << bit));
        choices.find(|&bit| name_of(kind, bit, None).as_deref() == Some(name))
    };
    match kind {
        OperandKind::LiteralSpecConstantOpInteger => Some(row_named(name)?.opcode as u32),
        OperandKind::LiteralExtInstInteger => Some(set?.iter().find(|row| row.opname == name)?.opcode.into()),
        OperandKind::Debuginfo(_) | OperandKind::OpenclDebuginfo100(_) => debug_names::word_named(name),
        OperandKind::Dim => value_named(kind, &format!("Dim{name}")),
        _ => {
            value_named(kind, name).or_else(|| name.split('|').try_fold(0, |mask, name| Some(mask | bit_named(name)?)))
        }
    }
}

macro_rules! named_kinds {
    (values: $($value:ident)*; masks: $($mask:ident)*;) => {
        pub fn enumerant(kind: OperandKind, word: u32) -> Option<Operand> {
            match kind {
                $(OperandKind::$value => spirv::$value::from_u32(word).map(Operand::$value),)*
                $(OperandKind::$mask => spirv::$mask::from_bits(word).map(Operand::$mask),)*
                _ => None,
            }
        }

        fn value_named(kind: OperandKind, name: &str) -> Option<u32> {
            match kind {
                $(OperandKind::$value => name.parse::<spirv::$value>().ok().map(|value| value as u32),)*
                _ => None,
            }
        }
    };
}

// Those of Vulkan. Any other is written as a number.
named_kinds! {
    values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim ImageFormat
        FPRoundingMode LinkageType AccessQualifier Decoration BuiltIn GroupOperation Capability PackedVectorFormat
        FPEncoding;
    masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
        CooperativeMatrixOperands;
}
