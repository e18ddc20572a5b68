//! Checks that instructions come in the order that SPIR-V prescribes, in the module and in each function.

use spirv::{Op, StorageClass};

use super::{Definitions, Parsed};
use crate::error::{Result, bail, ensure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Decorations,
    Declarations,
    Functions,
}

/// The section before the declarations to which an instruction belongs.
fn preamble_section(op: Op) -> Option<Section> {
    use Op::*;
    Some(match op {
        Capability => Section::Capabilities,
        Extension => Section::Extensions,
        ExtInstImport => Section::Imports,
        MemoryModel => Section::MemoryModel,
        EntryPoint => Section::EntryPoints,
        ExecutionMode | ExecutionModeId => Section::ExecutionModes,
        String | Source | SourceContinued | SourceExtension => Section::Sources,
        Name | MemberName => Section::Names,
        ModuleProcessed => Section::Processes,
        Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString | DecorationGroup
        | GroupDecorate | GroupMemberDecorate => Section::Decorations,
        _ => return None,
    })
}

pub fn is_preamble(op: Op) -> bool {
    preamble_section(op).is_some()
}

pub fn ends_block(op: Op) -> bool {
    rspirv::grammar::reflect::is_block_terminator(op)
}

/// Where in a function the next instruction is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Outside,
    Parameters,
    /// At the start of the first block.
    Variables,
    /// At the start of a later block.
    Phis,
    Body,
    AfterMerge,
    BetweenBlocks,
}

#[derive(Default)]
pub struct Layout {
    section: Section,
    place: Place,
    memory_models: u32,
    has_entry_point: bool,
}

impl Layout {
    pub fn add(&mut self, parsed: &Parsed, module: &Definitions) -> Result<()> {
        let op = parsed.inst.op;
        if matches!(op, Op::Line | Op::NoLine) {
            return Ok(());
        } else if self.place != Place::Outside {
            self.place = self.next_place(parsed)?;
            return Ok(());
        }
        let section = match op {
            Op::Function => Section::Functions,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.section.max(Section::Declarations),
            Op::Variable if is_local(parsed) => bail!("a variable of a function is outside it"),
            Op::Variable | Op::UntypedVariableKHR | Op::Undef | Op::TypeForwardPointer => Section::Declarations,
            _ if op.is_type() || op.is_constant() => Section::Declarations,
            _ => match preamble_section(op) {
                Some(section) => section,
                None => bail!("this instruction must be in a function"),
            },
        };
        ensure!(section >= self.section, "this instruction belongs before the section of {:?}", self.section);
        self.section = section;
        self.memory_models += u32::from(op == Op::MemoryModel);
        if op == Op::Function {
            self.place = Place::Parameters;
        } else if op == Op::EntryPoint {
            self.has_entry_point = true;
            ensure!(module.get(parsed.uses[0])?.inst.op == Op::Function, "the entry point is not a function");
        }
        Ok(())
    }

    fn next_place(&self, parsed: &Parsed) -> Result<Place> {
        use Place::*;
        let op = parsed.inst.op;
        ensure!(!is_preamble(op) && !op.is_type() && !op.is_constant(), "this instruction cannot be in a function");
        Ok(match (self.place, op) {
            (Parameters, Op::FunctionParameter) => Parameters,
            (Parameters, Op::Label) => Variables,
            (BetweenBlocks, Op::Label) => Phis,
            (Parameters | BetweenBlocks, Op::FunctionEnd) => Outside,
            // Debug information may stand anywhere.
            (place, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) if place != AfterMerge => place,
            (Parameters | BetweenBlocks, _) => bail!("this instruction is in no block"),
            (_, Op::Label | Op::FunctionEnd | Op::Function) => bail!("the block before this has no terminator"),
            (_, Op::FunctionParameter) => bail!("a parameter must come before the function's first block"),
            (Variables, Op::Variable | Op::UntypedVariableKHR) => {
                ensure!(is_local(parsed), "a variable in a function must have the storage class Function");
                Variables
            }
            (_, Op::Variable) => bail!("a variable must be at the start of its function's first block"),
            (Phis, Op::Phi) => Phis,
            (_, Op::Phi) => bail!("a phi must be at the start of a block that has predecessors"),
            (_, Op::Branch | Op::BranchConditional | Op::Switch) => BetweenBlocks,
            (AfterMerge, _) => bail!("a branch must follow the merge instruction"),
            (_, Op::LoopMerge | Op::SelectionMerge) => AfterMerge,
            _ if ends_block(op) => BetweenBlocks,
            _ => Body,
        })
    }

    pub fn finish(&self) -> Result<()> {
        ensure!(self.place == Place::Outside, "the last function has no end");
        ensure!(self.memory_models == 1, "the module must have one OpMemoryModel");
        ensure!(self.has_entry_point, "the module has no entry point");
        Ok(())
    }
}

fn is_local(variable: &Parsed) -> bool {
    variable.inst.operands.get(2) == Some(&(StorageClass::Function as u32))
}
