//! Inlines calls. A return is a branch to the function's own id.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::Op;

use super::Translator;
use super::objects::{Carrier, Object};
use super::variables::Cell;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::types::{Kind, TypeId};

/// The state of one inlined call.
#[derive(Default)]
pub struct Frame {
    pub function: Id,
    /// The word offsets of the function.
    pub code: Range<u32>,
    /// Its outermost scope.
    pub scope: u32,
    /// How many constructs were open when it began.
    pub first_exit: usize,
    /// The carriers of the phis whose blocks have been branched to, but not yet left behind.
    pub phis: FxHashMap<Id, Carrier>,
    /// The cases of open switches that have not had their turn. One that a case other than its neighbour falls into
    /// is translated there too, and must keep its phis for the lanes that come straight from the switch.
    pub waiting_cases: FxHashSet<Id>,
    /// The carriers of the values that outlive their regions.
    pub escapes: FxHashMap<Id, Carrier>,
    result: Option<(TypeId, Carrier)>,
}

impl Translator<'_> {
    pub(super) fn call(&mut self, inst: Instruction) -> Result<()> {
        let args = inst.rest(3).iter().map(|&id| self.object(id)).collect::<Result<SmallVec<[Object; 8]>>>()?;
        let ty = Some(self.result_type(inst)?).filter(|&ty| self.types[ty].kind != Kind::Void);
        let (at, origin) = (self.at, self.code.builder().origin);
        let caller = std::mem::replace(&mut self.caller, origin);
        let result = self.inline(inst.word(2)?, &args, ty)?;
        (self.at, self.caller) = (at, caller);
        self.code.builder().origin = origin;
        result.map_or(Ok(()), |result| self.define_value(inst, result))
    }

    /// Gives the result, if there is one and the function can return at all.
    pub(super) fn inline(&mut self, function: Id, args: &[Object], ty: Option<TypeId>) -> Result<Option<Object>> {
        ensure!(!self.regions.is_inside(function), "%{function} calls itself");
        let result = ty.map(|ty| self.new_carrier(ty).map(|carrier| (ty, carrier))).transpose()?;
        self.regions.open_scope(false);
        let (facts, first_exit) = (self.module.facts(function), self.regions.exit_count());
        let frame = Frame {
            function,
            code: facts.at..facts.end_at,
            scope: self.regions.scope(),
            first_exit,
            result,
            ..Frame::default()
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        let first_cell = self.cells.len();

        let entry = self.bind_parameters(function, args)?;
        self.push_exit(function, self.module.facts(function).arrivals > 1)?;
        self.run(entry, function)?;
        // Its own variables go first, or each would be merged over all of its returns.
        for cell in self.cells.drain(first_cell..) {
            if let Cell::Variable { variable, .. } = cell {
                self.code.builder().retire(variable);
            }
        }
        self.pop_exit();
        self.regions.close_scope();

        let frame = std::mem::replace(&mut self.frame, caller);
        let returns = self.regions.has_lanes();
        let result = frame.result.as_ref().filter(|_| returns).map(|(ty, carrier)| self.unload(carrier, *ty));
        let carriers = frame.phis.values().chain(frame.escapes.values());
        carriers.chain(frame.result.iter().map(|(_, carrier)| carrier)).for_each(|carrier| self.retire(carrier));
        Ok(result)
    }

    /// Gives the function's first block.
    fn bind_parameters(&mut self, function: Id, args: &[Object]) -> Result<Id> {
        let mut at = self.module.facts(function).at as usize;
        let header = Instruction::read(self.module.words, at).ok().filter(|inst| at != 0 && inst.op == Op::Function);
        let Some(header) = header else { bail!("%{function} is not a function") };
        at += header.word_count();
        let mut args = args.iter();
        loop {
            let inst = self.read(at)?;
            match (inst.op, args.as_slice()) {
                (Op::Label, []) => return inst.word(0),
                (Op::FunctionParameter, &[arg, ..]) => {
                    self.bind_parameter(inst, arg)?;
                    args.next();
                }
                (Op::Line | Op::NoLine, _) => self.line(inst)?,
                (Op::ExtInst, _) => {}
                (Op::FunctionEnd, _) => bail!("%{function} has no body"),
                _ => bail!("the arguments of a call do not match the parameters of %{function}"),
            }
            at += inst.word_count();
        }
    }

    fn bind_parameter(&mut self, parameter: Instruction, arg: Object) -> Result<()> {
        if arg.place.is_none() {
            return self.define_copy(parameter, arg);
        }
        let id = parameter.word(1)?;
        self.charge(self.module.annotations(id).count())?;
        self.define_pointer(parameter, self.pointer_in(arg)?.with(self.sharing(id)))
    }

    pub(super) fn return_value(&mut self, id: Id) -> Result<()> {
        let Some((ty, carrier)) = self.frame.result.clone() else { bail!("the function returns no value") };
        let value = self.value_of(id, ty)?;
        self.load_carrier(&carrier, value);
        Ok(())
    }
}
