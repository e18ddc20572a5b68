//! One pass over a module's words that notes what translation must know before it gets there: the entry point, the
//! decorations, where each block and function lies, and how pointers are used.

mod decorations;

use bitflags::bitflags;
use spirv::{Op, StorageClass};
use wavescope_source::{Diagnostic, Stage};

pub use self::decorations::{Annotation, allows_fast_math};
use crate::binary::{self, HEADER_WORDS, Id, Instruction};
use crate::entry_point::EntryPoint;
use crate::error::{Error, Result, bail, ensure};
use crate::text::SourceMap;
use crate::{Options, invariance};

bitflags! {
    /// What is known of an id.
    #[derive(Clone, Copy, Default)]
    pub struct Marks: u16 {
        const CONSTANT = 1;
        const NON_UNIFORM = 1 << 1;
        /// No rewrite may change this result.
        const EXACT = 1 << 2;
        /// A variable that may be indexed by something other than a constant.
        const INDEXED = 1 << 3;
        /// A pointer to something other than a buffer.
        const UNSHARED = 1 << 4;
        /// An input or output of the chosen entry point.
        const INTERFACE = 1 << 5;
        const HAS_PHI = 1 << 6;
        /// A value that is used after the region that defines it.
        const ESCAPES = 1 << 7;
        /// A block, or a function's end, that is reached from inside another construct.
        const BREAK_TARGET = 1 << 8;
        /// An output, or the type of one, that is decorated `Invariant` or has such a member.
        const INVARIANT = 1 << 9;
        /// A block that does nothing but discard.
        const DISCARDS = 1 << 10;
        /// Types that are decorated so.
        const BLOCK = 1 << 11;
        const BUFFER_BLOCK = 1 << 12;
        /// It, or a member of it, is decorated `Patch`.
        const PATCH = 1 << 13;
        const ROUNDS_TO_EVEN = 1 << 14;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub marks: Marks,
    /// How many branches lead to a block, not counting those of `OpSwitch`; or how many returns a function has.
    pub arrivals: u16,
    /// The word offset of a block or function.
    pub at: u32,
    /// The word offset of a loop header's `OpLoopMerge`, or of a function's `OpFunctionEnd`; otherwise 0.
    pub end_at: u32,
    /// The variable that a pointer leads into.
    pub root: Id,
    /// The word offset of its `OpName`, or 0.
    name_at: u32,
    /// The latest of its decorations, counted from 1.
    decorations: u32,
}

pub struct Module<'a> {
    pub words: &'a [u32],
    /// If the words were assembled from text.
    pub source: Option<&'a SourceMap>,
    /// Whether it may say which source lines it came from.
    pub has_lines: bool,
    has_invariants: bool,
    is_generated: bool,
    pub entry_point: EntryPoint,
    /// The word offsets of the instructions before the first function that translation must read.
    pub declarations: Vec<u32>,
    /// Whether any instruction may write a buffer or an image.
    pub writes_memory: bool,
    pub has_aliases: bool,
    facts: Vec<Facts>,
    annotations: Vec<Annotation>,
}

/// How far the scan has come.
#[derive(Default)]
struct Cursor {
    function: Option<Id>,
    block: Id,
    entry_points: Vec<usize>,
}

impl<'a> Module<'a> {
    pub fn scan(words: &'a [u32], source: Option<&'a SourceMap>, options: &Options) -> Result<Self, Diagnostic> {
        let bound = binary::id_bound(words)? as usize;
        let mut module = Module {
            words,
            source,
            has_lines: false,
            has_invariants: false,
            is_generated: options.is_generated,
            entry_point: EntryPoint { stage: Stage::Compute, function: 0, at: 0, assumption: None },
            declarations: Vec::with_capacity(128),
            writes_memory: false,
            has_aliases: false,
            facts: vec![Facts::default(); bound],
            annotations: Vec::with_capacity(64),
        };
        let mut cursor = Cursor::default();
        let mut at = HEADER_WORDS;
        while at < words.len() || cursor.function.is_some() {
            at += module.note(&mut cursor, at).map_err(|error| module.diagnostic(error, at))?;
        }
        module.choose_entry_point(&cursor.entry_points, options)?;
        if module.has_invariants {
            invariance::mark_invariant_code(&mut module);
        }
        Ok(module)
    }

    /// The diagnostic for a fault in the instruction at this word offset.
    pub fn diagnostic(&self, error: Error, at: usize) -> Diagnostic {
        match self.source {
            Some(source) => source.diagnostic(&error.to_string(), at),
            None if self.is_generated => error.into(),
            None => error.at(self.words, at),
        }
    }

    pub fn id_bound(&self) -> usize {
        self.facts.len()
    }

    #[inline]
    pub fn facts(&self, id: Id) -> Facts {
        self.facts.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn is(&self, id: Id, marks: Marks) -> bool {
        self.facts(id).marks.contains(marks)
    }

    /// Gives whether that is news.
    pub fn mark(&mut self, id: Id, marks: Marks) -> bool {
        let Some(facts) = self.facts.get_mut(id as usize) else { return false };
        let is_news = !facts.marks.contains(marks);
        facts.marks |= marks;
        is_news
    }

    /// Empty if it has none.
    pub fn name(&self, id: Id) -> String {
        self.naming(id).and_then(|inst| inst.string(1).ok()).map(|(name, _)| name).unwrap_or_default()
    }

    /// The same as it is stored.
    #[inline]
    pub fn name_words(&self, id: Id) -> &'a [u32] {
        self.naming(id).map_or(&[], |inst| inst.rest(1))
    }

    #[inline]
    fn naming(&self, id: Id) -> Option<Instruction<'a>> {
        let at = Some(self.facts(id).name_at as usize).filter(|&at| at != 0)?;
        Instruction::read(self.words, at).ok()
    }

    fn facts_mut(&mut self, id: Id) -> Result<&mut Facts> {
        let Some(facts) = self.facts.get_mut(id as usize) else { bail!("%{id} is past the module's id bound") };
        Ok(facts)
    }

    /// Gives the instruction's length.
    #[inline]
    fn note(&mut self, cursor: &mut Cursor, at: usize) -> Result<usize> {
        let inst = Instruction::read(self.words, at)?;
        match cursor.function {
            Some(function) => self.note_code(cursor, function, inst, at as u32)?,
            None => self.note_declaration(cursor, inst, at)?,
        }
        Ok(inst.word_count())
    }

    fn note_declaration(&mut self, cursor: &mut Cursor, inst: Instruction, at: usize) -> Result<()> {
        match inst.op {
            Op::Nop | Op::Source | Op::SourceContinued | Op::SourceExtension | Op::MemberName => {}
            Op::Name => {
                self.facts.get_mut(inst.word(0)? as usize).into_iter().for_each(|facts| facts.name_at = at as u32)
            }
            Op::ModuleProcessed | Op::Capability | Op::Extension | Op::MemoryModel | Op::DecorationGroup => {}
            Op::DecorateString | Op::MemberDecorateString => {}
            Op::EntryPoint => cursor.entry_points.push(at),
            Op::Decorate | Op::DecorateId => self.decorate(inst, None, 1)?,
            Op::MemberDecorate => self.decorate(inst, Some(inst.word(1)?), 2)?,
            Op::GroupDecorate => {
                inst.rest(1).iter().try_for_each(|&target| self.apply_group(inst.word(0)?, target, None))?;
            }
            Op::GroupMemberDecorate => {
                for &[target, member] in inst.rest(1).as_chunks().0 {
                    self.apply_group(inst.word(0)?, target, Some(member))?;
                }
            }
            Op::Function => {
                let function = inst.word(1)?;
                self.note_position(function, at as u32)?;
                cursor.function = Some(function);
            }
            op => {
                match op {
                    Op::Constant | Op::ConstantNull | Op::SpecConstant | Op::SpecConstantOp => {
                        self.mark(inst.word(1)?, Marks::CONSTANT);
                    }
                    Op::TypePointer if !may_be_buffer(inst.word(1)?) => _ = self.mark(inst.word(0)?, Marks::UNSHARED),
                    Op::Variable => self.note_pointer(inst, inst.word(1)?)?,
                    Op::Line | Op::ExtInst => self.has_lines = true,
                    _ => {}
                }
                self.declarations.push(at as u32);
            }
        }
        Ok(())
    }

    #[inline]
    fn note_code(&mut self, cursor: &mut Cursor, function: Id, inst: Instruction, at: u32) -> Result<()> {
        match inst.op {
            Op::FunctionEnd => {
                self.facts_mut(function)?.end_at = at;
                cursor.function = None;
            }
            Op::Label => {
                cursor.block = inst.word(0)?;
                self.note_position(cursor.block, at)?;
            }
            Op::Line => self.has_lines = true,
            Op::Kill | Op::TerminateInvocation if self.begins_block(cursor.block, at) => {
                _ = self.mark(cursor.block, Marks::DISCARDS)
            }
            Op::Phi => _ = self.mark(cursor.block, Marks::HAS_PHI),
            Op::LoopMerge => self.facts_mut(cursor.block)?.end_at = at,
            Op::Branch => self.note_arrival(inst.word(0)?)?,
            Op::BranchConditional => inst.take::<2>(1)?.into_iter().try_for_each(|label| self.note_arrival(label))?,
            Op::Return | Op::ReturnValue => self.note_arrival(function)?,
            Op::Variable | Op::FunctionParameter => self.note_pointer(inst, inst.word(1)?)?,
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                let root = self.facts(inst.word(2)?).root;
                self.note_pointer(inst, root)?;
                if !inst.rest(3).iter().all(|&index| self.is(index, Marks::CONSTANT)) {
                    self.mark(root, Marks::INDEXED);
                }
            }
            Op::FunctionCall => {
                inst.rest(3).iter().for_each(|&arg| _ = self.mark(self.facts(arg).root, Marks::INDEXED))
            }
            Op::Store | Op::CopyMemory | Op::AtomicStore => self.note_write(inst.word(0)?),
            Op::ArithmeticFenceEXT => _ = self.mark(inst.word(2)?, Marks::EXACT),
            Op::ImageWrite => self.writes_memory = true,
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => self.note_write(inst.word(2)?),
            op if (Op::AtomicExchange..=Op::AtomicXor).contains(&op) => self.note_write(inst.word(2)?),
            Op::ExtInst if has_pointer_operand(inst) => self.note_write(inst.word(5)?),
            _ => {}
        }
        Ok(())
    }

    /// Whether nothing but a line stands before this word offset in its block.
    fn begins_block(&self, block: Id, at: u32) -> bool {
        let first = self.facts(block).at as usize + 2;
        let line = Instruction::read(self.words, first).ok().filter(|inst| inst.op == Op::Line);
        first + line.map_or(0, Instruction::word_count) == at as usize
    }

    fn note_position(&mut self, id: Id, at: u32) -> Result<()> {
        ensure!(std::mem::replace(&mut self.facts_mut(id)?.at, at) == 0, "%{id} is defined twice");
        Ok(())
    }

    fn note_arrival(&mut self, id: Id) -> Result<()> {
        let facts = self.facts_mut(id)?;
        facts.arrivals = facts.arrivals.saturating_add(1);
        Ok(())
    }

    fn note_pointer(&mut self, inst: Instruction, root: Id) -> Result<()> {
        let [ty, id] = inst.take(0)?;
        let unshared = self.facts(ty).marks & Marks::UNSHARED;
        let facts = self.facts_mut(id)?;
        facts.root = root;
        facts.marks |= unshared;
        Ok(())
    }

    fn note_write(&mut self, pointer: Id) {
        self.writes_memory |= !self.is(pointer, Marks::UNSHARED);
    }
}

fn may_be_buffer(class: u32) -> bool {
    use StorageClass::*;
    !matches!(StorageClass::from_u32(class), Some(Function | Private | Output | Workgroup))
}

/// `Modf` and `Frexp` write through their second argument.
fn has_pointer_operand(inst: Instruction) -> bool {
    use spirv::GlslStd450Op::{Frexp, Modf};
    matches!(*inst.operands, [_, _, _, number, _, _] if number == Modf as u32 || number == Frexp as u32)
}
