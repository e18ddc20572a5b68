//! Checks a whole module against the rules that hold for every instruction.
//!
//! Translation looks only at what an entry point reaches, and only at the operands that it needs. This looks at all
//! of it: operands against the grammar, ids, capabilities, the order of the sections and the shape of functions here,
//! and types and dominance in the modules below.

mod dominance;
mod layout;
mod types;

use rspirv::grammar::OperandKind;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op};

use self::dominance::Function;
use self::layout::Layout;
use crate::binary::{HEADER_WORDS, Id, Instruction, id_bound};
use crate::error::{Error, Result, bail, ensure};
use crate::text::grammar::{self, Context, Row};

/// A broken rule, and the word offset of the instruction that breaks it.
pub type Fault = (Error, usize);

/// An instruction with its ids told apart.
struct Parsed<'a> {
    inst: Instruction<'a>,
    at: usize,
    ty: Option<Id>,
    result: Option<Id>,
    /// The other ids that it names.
    uses: Vec<Id>,
}

struct Definitions<'a> {
    instructions: Vec<Parsed<'a>>,
    /// Where in them each id is defined.
    places: FxHashMap<Id, usize>,
    /// What comes before this place is global.
    first_function: usize,
}

impl<'a> Definitions<'a> {
    fn get(&self, id: Id) -> Result<&Parsed<'a>> {
        let Some(&place) = self.places.get(&id) else { bail!("%{id} is never defined") };
        Ok(&self.instructions[place])
    }
}

pub fn validate(words: &[u32]) -> Result<(), Fault> {
    let module = parse(words)?;
    let mut layout = Layout::default();
    let mut function_start = 0;
    for (place, parsed) in module.instructions.iter().enumerate() {
        let checked = layout.add(parsed, &module).and_then(|()| check_ids(parsed, place, &module));
        if parsed.inst.op == Op::Function {
            function_start = place;
        }
        let function = &module.instructions[function_start];
        checked.and_then(|()| types::check(parsed, function, &module)).map_err(|error| (error, parsed.at))?;
        if parsed.inst.op == Op::FunctionEnd {
            Function::new(&module, function_start..place).check()?;
        }
    }
    layout.finish().map_err(|error| (error, module.instructions.last().map_or(0, |last| last.at)))
}

fn parse(words: &[u32]) -> Result<Definitions<'_>, Fault> {
    let bound = id_bound(words).map_err(|error| (error, 0))?;
    let mut parser = Parser { bound, context: Context::default(), capabilities: capabilities(words) };
    let mut module = Definitions { instructions: Vec::new(), places: FxHashMap::default(), first_function: 0 };
    let mut at = HEADER_WORDS;
    while at < words.len() {
        let parsed =
            Instruction::read(words, at).and_then(|inst| parser.parse(inst, at)).map_err(|error| (error, at))?;
        if let Some(id) = parsed.result.filter(|&id| module.places.insert(id, module.instructions.len()).is_some()) {
            return Err((Error::new(format_args!("%{id} is defined twice")), at));
        }
        at += parsed.inst.word_count();
        module.instructions.push(parsed);
    }
    module.first_function = module.instructions.iter().take_while(|parsed| parsed.inst.op != Op::Function).count();
    Ok(module)
}

/// Those that the module declares, and those that they imply.
fn capabilities(words: &[u32]) -> FxHashSet<Capability> {
    let declared = Instruction::all(words).filter(|inst| inst.op == Op::Capability);
    let mut waiting: Vec<_> = declared.filter_map(|inst| Capability::from_u32(inst.word(0).ok()?)).collect();
    let mut all = FxHashSet::default();
    while let Some(capability) = waiting.pop() {
        if all.insert(capability) {
            waiting.extend(rspirv::dr::Operand::Capability(capability).required_capabilities());
        }
    }
    all
}

struct Parser {
    bound: Id,
    context: Context,
    capabilities: FxHashSet<Capability>,
}

impl Parser {
    fn parse<'a>(&mut self, inst: Instruction<'a>, at: usize) -> Result<Parsed<'a>> {
        let Some(row) = grammar::row(inst.op as u32) else { bail!("unknown opcode {}", inst.op as u32) };
        self.check_capabilities(inst, row)?;
        let mut parsed = Parsed { inst, at, ty: None, result: None, uses: Vec::new() };
        for (kind, words) in grammar::operands(row, inst, &self.context)? {
            let word = words[0];
            ensure!(!grammar::is_id(kind) || (1..self.bound).contains(&word), "%{word} is outside the module's bound");
            match kind {
                OperandKind::IdResultType => parsed.ty = Some(word),
                OperandKind::IdResult => parsed.result = Some(word),
                _ if grammar::is_id(kind) => parsed.uses.push(word),
                _ => self.check_enumerant(kind, word)?,
            }
        }
        self.context.note(row, inst);
        Ok(parsed)
    }

    fn check_capabilities(&self, inst: Instruction, row: Row) -> Result<()> {
        use Capability::*;
        let for_width: &[Capability] = match (inst.op, inst.operands) {
            (Op::TypeFloat, [_, 64]) => &[Float64],
            (Op::TypeInt, [_, 64, _]) => &[Int64],
            (Op::TypeFloat, [_, 16]) => {
                &[Float16, StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16]
            }
            (Op::TypeInt, [_, 16, _]) => {
                &[Int16, StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16]
            }
            (Op::TypeInt, [_, 8, _]) => &[Int8, StorageBuffer8BitAccess, StoragePushConstant8],
            _ => row.capabilities,
        };
        self.require_one_of(for_width)
    }

    /// Built-in variables may be declared without their capabilities, and newer masks are not in the tables.
    fn check_enumerant(&self, kind: OperandKind, word: u32) -> Result<()> {
        use OperandKind::*;
        if !matches!(
            kind,
            ExecutionModel | AddressingModel | MemoryModel | StorageClass | Dim | ImageFormat | GroupOperation
        ) {
            return Ok(());
        }
        let Some(operand) = grammar::enumerant(kind, word) else { bail!("{word} is no {kind:?}") };
        self.require_one_of(&operand.required_capabilities())
    }

    fn require_one_of(&self, needed: &[Capability]) -> Result<()> {
        let is_met = needed.is_empty() || needed.iter().any(|capability| self.capabilities.contains(capability));
        ensure!(is_met, "this needs the capability {:?}", needed[0]);
        Ok(())
    }
}

/// Every id is defined, and before its use unless SPIR-V lets it be named ahead.
fn check_ids(parsed: &Parsed, place: usize, module: &Definitions) -> Result<()> {
    let op = parsed.inst.op;
    let names_ahead = layout::is_preamble(op)
        || matches!(op, Op::Phi | Op::TypeForwardPointer | Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
    for &id in parsed.ty.iter().chain(&parsed.uses) {
        let defined_by = module.get(id)?.inst.op;
        let may_follow = names_ahead || matches!(defined_by, Op::Label | Op::Function | Op::TypePointer);
        ensure!(may_follow || module.places[&id] < place, "%{id} is used before it is defined");
    }
    Ok(())
}
