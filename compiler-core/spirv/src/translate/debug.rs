//! Source positions, from `OpLine` and from `NonSemantic.Shader.DebugInfo`, and the names of values.
//!
//! A position holds until the next, even across blocks: a nearby line is more use to a reader than none.

use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};
use wavescope_ir::{Origin, SourcePosition, Subject, Value};

use super::Translator;
use super::objects::{Item, Object};
use crate::binary::{Id, Instruction};
use crate::error::Result;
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

    /// Line 0 is no position, and nor is a line of a file whose name has been stripped.
    fn set_position(&mut self, file: Id, line: u32, column: u32) -> Result<()> {
        self.code.builder().origin = Origin::NONE;
        if line != 0
            && let Some(file) = self.file(file)?
        {
            self.move_to(SourcePosition::new(file, line, column.max(1)));
        }
        Ok(())
    }

    /// Assembly text that names no other source is its own.
    pub(super) fn set_text_position(&mut self, source: &SourceMap) {
        if self.shader.debug.files.is_empty() {
            self.shader.debug.files.push(source.file.clone());
        }
        let [line, column] = source.locate(self.at);
        self.move_to(SourcePosition::new(0, line, column));
    }

    fn move_to(&mut self, position: SourcePosition) {
        self.code.builder().origin = self.shader.debug.add(SourcePosition { caller: self.caller, ..position });
    }

    /// Notes that the scalars of `value` from `first_new` on are the variable with this id. One that an
    /// earlier line has named keeps its name.
    pub(super) fn name_value(&mut self, value: Object, variable: Id, first_new: Value) {
        /// What glslang calls the variables through which it passes arguments.
        const ARGUMENT: &[u32] = &[u32::from_le_bytes(*b"para"), b'm' as u32];
        const MAX_NAME_WORDS: usize = 16;
        let (mut builder, debug) = (self.code.builder(), &mut self.shader.debug);
        let name = self.module.name_words(variable);
        let Some(&here) = debug.position(builder.origin).filter(|_| !matches!(name, [] | [0] | ARGUMENT)) else {
            return;
        };
        let mut subject = None;
        for &scalar in self.scalars.iter().skip(value.first as usize).take(self.types[value.ty].scalars()) {
            let maker = builder.body().maker(scalar);
            let origin = builder.body()[maker].origin;
            let is_free = |made: &SourcePosition| {
                made.subject == Subject::Nothing || ((made.line, made.caller) == (here.line, here.caller))
            };
            if maker.0 >= first_new.0
                && builder.body().constant(maker).is_none()
                && debug.position(origin).is_some_and(is_free)
            {
                let bytes = name.iter().take(MAX_NAME_WORDS).flat_map(|word| word.to_le_bytes());
                let subject = *subject.get_or_insert_with(|| debug.add_name(bytes));
                builder.set_origin(maker, debug.with_subject(origin, subject));
            }
        }
    }

    /// The index in `DebugInfo::files` of an `OpString`, or of the one that a `DebugSource` names.
    fn file(&mut self, id: Id) -> Result<Option<u32>> {
        let Item::File(known) = self.item(id) else { return Ok(None) };
        if known.is_some() {
            return Ok(known);
        }
        let defining = |id: Id| {
            let at = self.definitions.get(id as usize).map_or(0, |definition| definition.at);
            Instruction::read(self.module.words, at as usize)
        };
        let inst = defining(id)?;
        let (name, _) = if inst.op == Op::String { inst } else { defining(inst.word(4)?)? }.string(1)?;
        self.charge(name.len())?;
        let index = self.shader.debug.files.len() as u32;
        self.shader.debug.files.push(name);
        self.definitions[id as usize].item = Item::File(Some(index));
        Ok(Some(index))
    }
}
