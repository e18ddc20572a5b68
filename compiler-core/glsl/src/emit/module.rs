//! The sections of a SPIR-V module while it is being written.

use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op, Word};

use super::capabilities::extension_of;

/// In bytes. It leaves room in an instruction for the other operands.
const LONGEST_TEXT: usize = 4096;

/// Consecutive instructions.
#[derive(Default)]
pub struct Section(pub Vec<Word>);

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Section(Vec::with_capacity(words))
    }

    #[inline]
    pub fn push(&mut self, op: Op, operands: &[Word]) {
        self.push_joined(op, operands, &[]);
    }

    #[inline]
    pub fn push_joined(&mut self, op: Op, first: &[Word], rest: &[Word]) {
        let length = 1 + first.len() + rest.len();
        self.0.reserve(length);
        self.0.push((length as Word) << 16 | op as Word);
        self.0.extend_from_slice(first);
        self.0.extend(rest.iter().copied());
    }

    /// An instruction with a string among its operands. Text that an instruction cannot hold is cut off.
    pub fn push_text(&mut self, op: Op, before: &[Word], text: &str, after: &[Word]) {
        let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
        let (words, rest) = text.as_bytes().as_chunks::<4>();
        let length = 1 + before.len() + words.len() + 1 + after.len();
        self.0.reserve(length);
        self.0.push((length as Word) << 16 | op as Word);
        self.0.extend(before.iter().copied());
        self.0.extend(words.iter().map(|&bytes| Word::from_le_bytes(bytes)));
        self.0.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | Word::from(byte)));
        self.0.extend(after.iter().copied());
    }
}

pub struct Module {
    bound: Word,
    capabilities: SmallVec<[Capability; 8]>,
    extensions: SmallVec<[&'static str; 2]>,
    imports: SmallVec<[(&'static str, Word); 2]>,
    /// The entry point, its modes, and the names of the source files.
    pub entry: Section,
    pub strings: Section,
    pub names: Section,
    annotations: Section,
    /// Types, constants and global variables.
    pub globals: Section,
    pub functions: Section,
}

const SPIRV_1_6: Word = 0x0001_0600;

impl Module {
    pub fn new() -> Self {
        Module {
            bound: 1,
            capabilities: SmallVec::from_slice(&[Capability::Shader]),
            extensions: SmallVec::new(),
            imports: SmallVec::new(),
            entry: Section::with_capacity(32),
            strings: Section::with_capacity(32),
            names: Section::with_capacity(128),
            annotations: Section::with_capacity(128),
            globals: Section::with_capacity(250),
            functions: Section::default(),
        }
    }

    pub fn new_id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    /// The id that `new_id` will give next.
    pub fn bound(&self) -> Word {
        self.bound
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            extension_of(capability).into_iter().for_each(|extension| self.require_extension(extension));
        }
    }

    pub fn require_extension(&mut self, extension: &'static str) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
    }

    /// The id of an extended instruction set.
    pub fn import(&mut self, set: &'static str) -> Word {
        if let Some(&(_, id)) = self.imports.iter().find(|(known, _)| *known == set) {
            return id;
        }
        let id = self.new_id();
        self.imports.push((set, id));
        id
    }

    pub fn name(&mut self, id: Word, name: &str) {
        self.names.push_text(Op::Name, &[id], name, &[]);
    }

    /// Decorates `id`, or one of its members.
    pub fn decorate(&mut self, id: Word, member: Option<u32>, decoration: Decoration, operands: &[Word]) {
        match member {
            Some(member) => {
                self.annotations.push_joined(Op::MemberDecorate, &[id, member, decoration as Word], operands)
            }
            None => self.annotations.push_joined(Op::Decorate, &[id, decoration as Word], operands),
        }
    }

    pub fn finish(self) -> Vec<Word> {
        let sections = [&self.entry, &self.strings, &self.names, &self.annotations, &self.globals, &self.functions];
        let mut out = Section::with_capacity(64 + sections.iter().map(|section| section.0.len()).sum::<usize>());
        out.0.extend([spirv::MAGIC_NUMBER, SPIRV_1_6, 0, self.bound, 0]);
        for &capability in &self.capabilities {
            out.push(Op::Capability, &[capability as Word]);
        }
        for extension in &self.extensions {
            out.push_text(Op::Extension, &[], extension, &[]);
        }
        for &(set, id) in &self.imports {
            out.push_text(Op::ExtInstImport, &[id], set, &[]);
        }
        let has_addresses = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        out.push(Op::MemoryModel, &[addressing as Word, MemoryModel::GLSL450 as Word]);
        for section in sections {
            out.0.extend_from_slice(&section.0);
        }
        out.0
    }
}
