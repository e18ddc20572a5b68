//! Just enough reading of SPIR-V to make assertions about it.

use spirv::{Decoration, Op};

pub struct Module(Vec<(Op, Vec<u32>)>);

impl Module {
    #[track_caller]
    pub fn compile(name: &str, text: &str) -> Self {
        Module::read(&crate::spirv(crate::compile(name, text)))
    }

    pub fn read(words: &[u32]) -> Self {
        let mut instructions = Vec::new();
        let mut rest = &words[5..];
        while let Some(&first) = rest.first() {
            let (instruction, after) = rest.split_at(first as usize >> 16);
            instructions.push((Op::from_u32(first & 0xffff).expect("the opcode exists"), instruction[1..].to_vec()));
            rest = after;
        }
        Module(instructions)
    }

    /// The operands of each instruction of a kind.
    pub fn all(&self, wanted: Op) -> impl Iterator<Item = &[u32]> {
        self.0.iter().filter(move |(op, _)| *op == wanted).map(|(_, operands)| &operands[..])
    }

    /// The opcodes of the functions, without their positions.
    pub fn code(&self) -> String {
        let code = self.0.iter().map(|&(op, _)| op).skip_while(|&op| op != Op::Function).filter(|&op| op != Op::Line);
        code.map(|op| format!("{op:?}")).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn named(&self, name: &str) -> u32 {
        self.all(Op::Name).find(|operands| text(&operands[1..]) == name).expect("the name is there")[0]
    }

    /// The operand of a decoration of the named thing.
    pub fn decoration(&self, name: &str, decoration: Decoration) -> Option<u32> {
        let key = [self.named(name), decoration as u32];
        self.all(Op::Decorate).find(|operands| operands.starts_with(&key)).map(|operands| operands[2])
    }

    pub fn count_decorations(&self, decoration: Decoration) -> usize {
        self.all(Op::Decorate).filter(|operands| operands[1] == decoration as u32).count()
    }

    pub fn offsets(&self, block: &str) -> Vec<u32> {
        let id = self.named(block);
        let is_offset = |operands: &&[u32]| operands[0] == id && operands[2] == Decoration::Offset as u32;
        self.all(Op::MemberDecorate).filter(is_offset).map(|operands| operands[3]).collect()
    }

    /// The file and line of each instruction of a kind.
    pub fn lines_of(&self, wanted: Op) -> Vec<(String, u32)> {
        let mut position = (String::new(), 0);
        let mut found = Vec::new();
        for (op, operands) in &self.0 {
            if *op == Op::Line {
                let file = self.all(Op::String).find(|string| string[0] == operands[0]).expect("the file is named");
                position = (text(&file[1..]), operands[1]);
            } else if *op == wanted {
                found.push(position.clone());
            }
        }
        found
    }
}

fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8(bytes.collect()).expect("strings are UTF-8")
}
