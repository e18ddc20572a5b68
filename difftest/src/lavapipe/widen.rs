//! Gives a fragment shader colour outputs of 32 bits, since lavapipe takes narrower ones and draws garbage.
//!
//! Each narrow output becomes a private variable, which is converted to a new output wherever `main` returns. The new
//! types may repeat older ones, which lavapipe allows.

use anyhow::{Error, Result, ensure};
use spirv::{Op, StorageClass};
use wavescope_core::Stage;
use wavescope_run::reflect::{Choice, Field, Module, Scalar};

use crate::reflect::{HEADER_WORDS, instructions};

/// The header's word that is greater than every id.
const BOUND: usize = 3;
const OUTPUT: u32 = StorageClass::Output as u32;
const PRIVATE: u32 = StorageClass::Private as u32;

/// A narrow output, and the ids of what replaces it.
struct Output {
    old: u32,
    old_type: u32,
    field: Field,
    new: u32,
    new_type: u32,
}

pub fn colours(words: &[u32]) -> Result<Vec<u32>> {
    let choice = Choice { stage: Stage::Fragment, entry_point: None, constants: &[] };
    let module = Module::scan(words, choice).map_err(Error::msg)?;
    let mut writer = Writer(words[..HEADER_WORDS].into());
    let outputs = narrow_outputs(&module, &mut writer)?;
    if outputs.is_empty() {
        return Ok(words.into());
    }
    let output = |id: u32| outputs.iter().find(|output| output.old == id);
    let is_narrow = |ty: u32| {
        module.locations(ty, 0).is_ok_and(|(block, _)| block.fields.iter().any(|field| field.scalar.bytes() < 4))
    };
    let (mut main, mut function) = (None, None);
    for (op, range) in instructions(words) {
        let mut operands = words[range].to_vec();
        match (op, &mut operands[..]) {
            (Op::EntryPoint, &mut [_, id, ..]) => {
                main = Some(id);
                operands.extend(outputs.iter().map(|output| output.new));
            }
            (Op::Decorate, [id, ..]) if let Some(output) = output(*id) => *id = output.new,
            (Op::TypePointer, [_, class @ OUTPUT, ty]) if is_narrow(*ty) => *class = PRIVATE,
            (Op::Variable, [_, id, class, ..]) if let Some(output) = output(*id) => {
                *class = PRIVATE;
                writer.declare(output);
            }
            (Op::Function, &mut [_, id, ..]) => function = Some(id),
            (Op::Return, _) if function == main => outputs.iter().for_each(|output| writer.convert(output)),
            _ => {}
        }
        writer.push(op, &operands);
    }
    Ok(writer.0)
}

fn narrow_outputs(module: &Module, writer: &mut Writer) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    for variable in module.variables().map_err(Error::msg)?.into_iter().filter(|it| it.class == StorageClass::Output) {
        for field in module.varying(variable).map_err(Error::msg)?.fields.into_iter().filter(|it| it.scalar.bytes() < 4)
        {
            ensure!(field.arrays.is_empty(), "an array of 16-bit colours, which lavapipe lacks");
            outputs.push(Output {
                old: variable.id,
                old_type: variable.ty,
                field,
                new: writer.id(),
                new_type: writer.id(),
            });
        }
    }
    Ok(outputs)
}

struct Writer(Vec<u32>);

impl Writer {
    fn id(&mut self) -> u32 {
        self.0[BOUND] += 1;
        self.0[BOUND] - 1
    }

    fn push(&mut self, op: Op, operands: &[u32]) {
        self.0.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.0.extend(operands);
    }

    fn declare(&mut self, &Output { ref field, new, new_type, .. }: &Output) {
        let components = field.rows.length;
        let (scalar, pointer) = (if components == 1 { new_type } else { self.id() }, self.id());
        match field.scalar {
            Scalar::Float(_) => self.push(Op::TypeFloat, &[scalar, 32]),
            other => self.push(Op::TypeInt, &[scalar, 32, matches!(other, Scalar::Int(_)).into()]),
        }
        if components > 1 {
            self.push(Op::TypeVector, &[new_type, scalar, components]);
        }
        self.push(Op::TypePointer, &[pointer, OUTPUT, new_type]);
        self.push(Op::Variable, &[pointer, new, OUTPUT]);
    }

    fn convert(&mut self, output: &Output) {
        let conversion = match output.field.scalar {
            Scalar::Float(_) => Op::FConvert,
            Scalar::Int(_) => Op::SConvert,
            _ => Op::UConvert,
        };
        let (narrow, wide) = (self.id(), self.id());
        self.push(Op::Load, &[output.old_type, narrow, output.old]);
        self.push(conversion, &[output.new_type, wide, narrow]);
        self.push(Op::Store, &[output.new, wide]);
    }
}
