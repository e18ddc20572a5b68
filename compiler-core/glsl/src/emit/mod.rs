//! Writes what `main` reaches as SPIR-V.
//!
//! Control flow is structured as glslang's is. A local that is written once is just a value, and the others are
//! `Function` variables. Input parameters are passed by value; outputs, samplers and images by pointer.

mod arithmetic;
mod atomic;
mod bits;
mod built_in;
mod capabilities;
mod constants;
mod construct;
mod decorations;
mod entry;
mod expression;
mod function;
mod module;
mod place;
mod statement;
mod texture;
mod types;
mod variable;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, Op, Word};
use wavescope_source::Stage;

use self::constants::Constants;
use self::function::Instance;
use self::module::{Module, Section};
use self::statement::Exit;
use self::types::TypeIds;
use self::variable::Slot;
use crate::limits;
use crate::log::{Log, Result, Span};
use crate::names::Names;
use crate::tree::{FunctionId, Program, VariableId};
use crate::types::Type;

type Words = SmallVec<[Word; 8]>;

pub fn emit(program: &Program, main: FunctionId, stage: Stage, names: &Names, log: &mut Log) -> Result<Vec<Word>> {
    let mut emitter = Emitter {
        program,
        names,
        stage,
        module: Module::new(),
        types: TypeIds::new(),
        constants: Constants::new(),
        slots: vec![Slot::default(); program.variables.len()],
        globals: SmallVec::new(),
        interface: SmallVec::new(),
        file_ids: SmallVec::from_elem(0, log.files.len()),
        instances: FxHashMap::default(),
        unwritten: Vec::new(),
        body: Body { code: Section::with_capacity(program.expressions.len() * 5), ..Body::default() },
        span: Span::default(),
        precise: false,
        specializing: false,
        log,
    };
    let main = emitter.functions(main);
    emitter.entry_point(main);
    emitter.log.status()?;
    Ok(emitter.module.finish())
}

struct Emitter<'a> {
    program: &'a Program,
    names: &'a Names,
    log: &'a mut Log,
    stage: Stage,
    module: Module,
    types: TypeIds,
    constants: Constants,
    /// Indexed by variable.
    slots: Vec<Slot>,
    /// The shader's global variables that are used, and the ids of all global variables.
    globals: SmallVec<[VariableId; 16]>,
    interface: SmallVec<[Word; 16]>,
    /// Each file's `OpString`, or 0.
    file_ids: SmallVec<[Word; 4]>,
    instances: FxHashMap<Instance, Word>,
    unwritten: Vec<(Instance, Word)>,
    body: Body,
    /// The position and the precision of the expression that is being written.
    span: Span,
    precise: bool,
    /// Whether instructions become specialisation constants instead of code.
    specializing: bool,
}

/// The function that is being written.
#[derive(Default)]
struct Body {
    id: Word,
    variables: Section,
    code: Section,
    /// The open block, or `None` where no code can run.
    block: Option<Word>,
    /// The position that the last `OpLine` of this block gave.
    marked: Span,
    exits: SmallVec<[Exit; 4]>,
}

impl Emitter<'_> {
    /// An instruction with a result.
    fn op(&mut self, op: Op, ty: Type, operands: &[Word]) -> Word {
        let ty = self.type_id(ty);
        self.op_typed(op, ty, operands)
    }

    fn op_typed(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        if self.specializing {
            return self.specialized_op(op, ty, operands);
        }
        self.mark_line();
        let id = self.module.new_id();
        self.body.code.push_joined(op, &[ty, id], operands);
        if self.precise && can_contract(op) {
            self.module.decorate(id, None, Decoration::NoContraction, &[]);
        }
        id
    }

    /// An instruction without a result.
    fn command(&mut self, op: Op, operands: &[Word]) {
        self.mark_line();
        self.body.code.push(op, operands);
    }

    #[inline]
    fn mark_line(&mut self) {
        if (self.span.line, self.span.file) != (self.body.marked.line, self.body.marked.file) {
            self.write_line();
        }
    }

    fn write_line(&mut self) {
        self.body.marked = self.span;
        match self.line_operands(self.span) {
            Some(operands) => self.body.code.push(Op::Line, &operands),
            None => self.body.code.push(Op::NoLine, &[]),
        }
    }

    /// Gives a global declaration its line, so that a reader that refuses it can say where it is.
    fn declare_at(&mut self, span: Option<Span>, declare: impl FnOnce(&mut Self) -> Word) -> Word {
        let line = span.and_then(|span| self.line_operands(span));
        line.iter().for_each(|operands| self.module.globals.push(Op::Line, operands));
        let id = declare(self);
        line.iter().for_each(|_| self.module.globals.push(Op::NoLine, &[]));
        id
    }

    /// Those of the `OpLine` for a span that has a position.
    fn line_operands(&mut self, Span { line, column, file }: Span) -> Option<[Word; 3]> {
        if line == 0 {
            return None;
        }
        let id = &mut self.file_ids[usize::from(file)];
        if *id == 0 {
            *id = self.module.new_id();
            self.module.strings.push_text(Op::String, &[*id], &self.log.files[usize::from(file)], &[]);
        }
        Some([*id, line, column.into()])
    }

    /// Makes the next instruction give its position, even if the line is the same.
    fn forget_line(&mut self) {
        self.body.marked.file = u16::MAX;
    }

    /// Whether the module has outgrown its limit. Callers then stop, since their work would be thrown away.
    #[inline]
    fn is_overfull(&mut self) -> bool {
        let Module { functions, globals, names, .. } = &self.module;
        let words = self.body.code.0.len() + functions.0.len() + globals.0.len() + names.0.len();
        words > limits::SPIRV_WORDS && self.report_overfull()
    }

    #[cold]
    fn report_overfull(&mut self) -> bool {
        if !self.log.is_full() {
            self.log.fatal(self.span, format!("the shader needs more than {} words of SPIR-V", limits::SPIRV_WORDS));
        }
        true
    }

    fn error(&mut self, message: String) {
        self.log.error(self.span, message);
    }
}

fn can_contract(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        FAdd | FSub
            | FMul
            | FDiv
            | FMod
            | FNegate
            | Dot
            | OuterProduct
            | VectorTimesScalar
            | MatrixTimesScalar
            | VectorTimesMatrix
            | MatrixTimesVector
            | MatrixTimesMatrix
    )
}
