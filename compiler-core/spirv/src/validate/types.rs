//! Checks that the types of an instruction's operands and result go together, for the common instructions.

use spirv::Op::{self, *};

use super::{Definitions, Parsed};
use crate::binary::Id;
use crate::error::{Result, bail, ensure};

/// A scalar type or a vector of one. The sign of an integer is left out, since operations mostly ignore it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    kind: Op,
    bits: u32,
    components: u32,
}

/// `function` is the latest `OpFunction`.
pub fn check(parsed: &Parsed, function: &Parsed, module: &Definitions) -> Result<()> {
    let (op, uses) = (parsed.inst.op, &parsed.uses[..]);
    let same = |id: Id, wanted: Option<Id>| -> Result<()> {
        ensure!(Some(module.type_of(id)?) == wanted, "%{id} does not have the type %{}", wanted.unwrap_or(0));
        Ok(())
    };
    match (op, uses) {
        (TypeVector | TypeMatrix | TypeArray | TypeRuntimeArray | TypePointer, &[element, ..]) => {
            module.is_type(element)
        }
        (TypeStruct | TypeFunction, _) => uses.iter().try_for_each(|&member| module.is_type(member)),
        (Store, &[pointer, value, ..]) => {
            same(value, module.pointee(module.type_of(pointer)?)?.or(module.get(value)?.ty))
        }
        (ReturnValue, &[value]) => same(value, function.ty),
        (Return, _) => {
            let returns = function.ty.map(|ty| module.get(ty)).transpose()?;
            ensure!(returns.is_none_or(|ty| ty.inst.op == TypeVoid), "the function must return a value");
            Ok(())
        }
        (BranchConditional, &[condition, ..]) => {
            module.has_shape(condition, Shape { kind: TypeBool, bits: 0, components: 1 })
        }
        _ => {
            let Some(ty) = parsed.ty else { return Ok(()) };
            module.is_type(ty)?;
            match (op, uses) {
                (Phi, _) => uses.iter().step_by(2).try_for_each(|&value| same(value, parsed.ty)),
                (CopyObject, &[value]) | (CompositeInsert, &[_, value]) => same(value, parsed.ty),
                (Select, &[_, first, second]) => same(first, parsed.ty).and(same(second, parsed.ty)),
                _ => check_result(parsed, ty, module),
            }
        }
    }
}

fn check_result(parsed: &Parsed, ty: Id, module: &Definitions) -> Result<()> {
    match (parsed.inst.op, &parsed.uses[..]) {
        (Variable | AccessChain | InBoundsAccessChain, _) => drop(module.pointee(ty)?),
        (Load, &[pointer, ..]) => {
            let pointee = module.pointee(module.type_of(pointer)?)?;
            ensure!(pointee.is_none_or(|pointee| pointee == ty), "%{pointer} does not point to the type %{ty}");
        }
        (Function, &[signature]) => {
            let signature = module.get(signature)?;
            ensure!(signature.inst.op == TypeFunction && signature.uses[0] == ty, "the function's types do not agree");
        }
        (FunctionCall, [callee, arguments @ ..]) => check_call(module.get(*callee)?, arguments, ty, module)?,
        (op, uses) => return check_arithmetic(op, uses, ty, module),
    }
    Ok(())
}

fn check_call(callee: &Parsed, arguments: &[Id], ty: Id, module: &Definitions) -> Result<()> {
    ensure!(callee.inst.op == Function, "what is called is not a function");
    ensure!(callee.ty == Some(ty), "the function does not return the type %{ty}");
    let parameters = module.get(callee.uses[0])?.uses.get(1..).unwrap_or_default();
    ensure!(parameters.len() == arguments.len(), "the function takes {} arguments", parameters.len());
    for (&argument, &parameter) in arguments.iter().zip(parameters) {
        ensure!(module.type_of(argument)? == parameter, "%{argument} does not have the type %{parameter}");
    }
    Ok(())
}

fn check_arithmetic(op: Op, operands: &[Id], ty: Id, module: &Definitions) -> Result<()> {
    let (takes, gives) = match op {
        FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod => (TypeFloat, TypeFloat),
        SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod | Not | BitwiseAnd | BitwiseOr | BitwiseXor => {
            (TypeInt, TypeInt)
        }
        LogicalNot | LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual => (TypeBool, TypeBool),
        ConvertFToS | ConvertFToU => (TypeFloat, TypeInt),
        ConvertSToF | ConvertUToF => (TypeInt, TypeFloat),
        _ if (IEqual as u32..=SLessThanEqual as u32).contains(&(op as u32)) => (TypeInt, TypeBool),
        _ if (FOrdEqual as u32..=FUnordGreaterThanEqual as u32).contains(&(op as u32)) => (TypeFloat, TypeBool),
        _ => return Ok(()),
    };
    // Cooperative matrices have rules of their own.
    if module.get(ty)?.inst.op == TypeCooperativeMatrixKHR {
        return Ok(());
    }
    let result = module.shape(ty)?;
    ensure!(result.kind == gives, "the result cannot have the type %{ty}");
    let bits = if takes == gives { result.bits } else { module.shape(module.type_of(operands[0])?)?.bits };
    operands.iter().try_for_each(|&operand| module.has_shape(operand, Shape { kind: takes, bits, ..result }))
}

impl Definitions<'_> {
    fn is_type(&self, id: Id) -> Result<()> {
        ensure!(self.get(id)?.inst.op.is_type(), "%{id} is not a type");
        Ok(())
    }

    fn type_of(&self, id: Id) -> Result<Id> {
        let Some(ty) = self.get(id)?.ty else { bail!("%{id} is not a value") };
        Ok(ty)
    }

    /// Absent for an untyped pointer.
    fn pointee(&self, ty: Id) -> Result<Option<Id>> {
        let pointer = self.get(ty)?;
        ensure!(matches!(pointer.inst.op, TypePointer | TypeUntypedPointerKHR), "%{ty} is not a pointer type");
        Ok(pointer.uses.first().copied())
    }

    fn shape(&self, ty: Id) -> Result<Shape> {
        let (scalar, components) = match self.get(ty)?.inst {
            vector if vector.op == TypeVector => (self.get(vector.word(1)?)?.inst, vector.word(2)?),
            scalar => (scalar, 1),
        };
        ensure!(matches!(scalar.op, TypeBool | TypeInt | TypeFloat), "%{ty} is neither a scalar nor a vector type");
        Ok(Shape { kind: scalar.op, bits: scalar.word(1).unwrap_or(0), components })
    }

    fn has_shape(&self, id: Id, shape: Shape) -> Result<()> {
        ensure!(self.shape(self.type_of(id)?)? == shape, "%{id} has the wrong type for this instruction");
        Ok(())
    }
}
