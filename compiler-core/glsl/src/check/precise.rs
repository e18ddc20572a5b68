//! Marks the arithmetic that feeds a `precise` variable, so that it is neither fused nor reordered.
//! The marks spread backwards through assignments and calls, a whole variable at a time.

use crate::qualifiers::Flags;
use crate::tree::{ExprId, ExprKind, FunctionId, Program, Traits, VariableId};
use crate::types::Type;

pub fn propagate(program: &mut Program) {
    let variables = program.variables.iter().map(|(_, variable)| &variable.qualifiers);
    let members = program.types.structs.iter().flat_map(|(_, it)| &it.members).map(|member| &member.qualifiers);
    let precise_functions = || program.functions.iter().filter(|(_, function)| function.precise);
    if !variables.chain(members).any(|qualifiers| qualifiers.has(Flags::PRECISE))
        && precise_functions().next().is_none()
    {
        return;
    }
    let mut pending: Vec<ExprId> =
        precise_functions().flat_map(|(_, function)| function.returns.iter().copied()).collect();
    let mut writes = find_writes(program, &mut pending);
    let mut reached = vec![false; program.functions.len()];
    let mut reach = |function: FunctionId| !std::mem::replace(&mut reached[function.index()], true);
    while let Some(id) = pending.pop() {
        let expr = &mut program.expressions[id];
        if expr.traits.contains(Traits::PRECISE) {
            continue;
        }
        expr.traits |= Traits::PRECISE;
        let kind = expr.kind;
        program.for_each_operand(kind, |operand| pending.push(operand));
        match kind {
            ExprKind::Variable(variable) => pending.append(&mut writes[variable.index()]),
            ExprKind::Call(function, _) if reach(function) => {
                let function = &program.functions[function];
                pending.extend(&function.returns);
                for parameter in function.parameters.iter().filter(|&&parameter| is_output(program, parameter)) {
                    pending.append(&mut writes[parameter.index()]);
                }
            }
            _ => {}
        }
    }
}

/// For each variable the expressions that write it. Those that write a `precise` place go to `precise` instead.
fn find_writes(program: &Program, precise: &mut Vec<ExprId>) -> Vec<Vec<ExprId>> {
    let mut writes = vec![Vec::new(); program.variables.len()];
    for (id, expr) in program.expressions.iter() {
        let mut record = |variable: Option<VariableId>, through_precise_member: bool| {
            if through_precise_member || variable.is_some_and(|it| program.variables[it].qualifiers.has(Flags::PRECISE))
            {
                precise.push(id);
            } else if let Some(variable) = variable {
                writes[variable.index()].push(id);
            }
        };
        let mut record_place = |place| record(program.root_variable(place), has_precise_member(program, place));
        match expr.kind {
            ExprKind::Initialize(variable, _) => record(Some(variable), false),
            ExprKind::Assign(target, _) | ExprKind::Modify { target, .. } => record_place(target),
            ExprKind::Call(function, arguments) => {
                let pairs = program.functions[function].parameters.iter().zip(&program.operands[arguments]);
                pairs
                    .filter(|&(&parameter, _)| is_output(program, parameter))
                    .for_each(|(_, &argument)| record_place(argument));
            }
            _ => {}
        }
    }
    writes
}

fn is_output(program: &Program, parameter: VariableId) -> bool {
    program.variables[parameter].qualifiers.storage.is_output()
}

fn has_precise_member(program: &Program, mut place: ExprId) -> bool {
    loop {
        place = match program.expressions[place].kind {
            ExprKind::Part(base, index)
                if let Type::Struct(id) = program.expressions[base].ty
                    && program.types.structs[id].members[index as usize].qualifiers.has(Flags::PRECISE) =>
            {
                return true;
            }
            ExprKind::Part(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
            _ => return false,
        };
    }
}
