//! Source positions, from `OpLine` and from `NonSemantic.Shader.DebugInfo`.
//!
//! A position holds until the next, even across blocks: a nearby line is more use to a reader than none.

use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};
use wavescope_ir::{Origin, SourcePosition};

use super::Translator;
use super::objects::Item;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail};
use crate::text::SourceMap;

impl Translator<'_> {
    pub(super) fn line(&mut self, inst: Instruction) -> Result<()> {
        let [file, line, column] = if inst.op == Op::Line { inst.take(0)? } else { [0; 3] };
        self.set_position(file, line, column)
    }

    pub(super) fn debug_information(&mut self, inst: Instruction) -> Result<()> {
        match Debug::from_u32(inst.word(3)?) {
            Some(Debug::DebugSource) => self.declare(inst.word(1)?, Item::File(None)),
            Some(Debug::DebugLine) => {
                let [source, line, _, column] = inst.take(4)?;
                let (line, column) = (self.constant(line)?, self.constant(column)?);
                self.set_position(source, line, column)
            }
            Some(Debug::DebugNoLine) => self.set_position(0, 0, 0),
            _ => Ok(()),
        }
    }

    /// Line 0 is no position.
    fn set_position(&mut self, file: Id, line: u32, column: u32) -> Result<()> {
        self.code.builder().origin = Origin::NONE;
        if line != 0 {
            let file = self.file(file)?;
            self.move_to(SourcePosition { file, line, column: column.max(1) });
        }
        Ok(())
    }

    /// Assembly text that names no other source is its own.
    pub(super) fn set_text_position(&mut self, source: &SourceMap) {
        if self.shader.files.is_empty() {
            self.shader.files.push(source.file.clone());
        }
        let [line, column] = source.locate(self.at);
        self.move_to(SourcePosition { file: 0, line, column });
    }

    fn move_to(&mut self, position: SourcePosition) {
        if self.shader.positions.last() != Some(&position) {
            self.shader.positions.push(position);
        }
        self.code.builder().origin = Origin(self.shader.positions.len() as u32 - 1);
    }

    /// The index in `Shader::files` of an `OpString`, or of the one that a `DebugSource` names.
    fn file(&mut self, id: Id) -> Result<u32> {
        let Item::File(known) = self.item(id) else { bail!("%{id} does not name a file") };
        if let Some(index) = known {
            return Ok(index);
        }
        let defining = |id: Id| {
            let at = self.definitions.get(id as usize).map_or(0, |definition| definition.at);
            Instruction::read(self.module.words, at as usize)
        };
        let inst = defining(id)?;
        let (name, _) = if inst.op == Op::String { inst } else { defining(inst.word(4)?)? }.string(1)?;
        self.charge(name.len())?;
        let index = self.shader.files.len() as u32;
        self.shader.files.push(name);
        self.definitions[id as usize].item = Item::File(Some(index));
        Ok(index)
    }
}
