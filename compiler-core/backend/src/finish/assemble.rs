//! Encodes the code, resolves its branches, and appends padding and constant data.

use wavescope_isa::{Features, Flags, Generation, Inst, Machine, Opcode, Operand};

use super::flow::Edits;
use super::{Assembled, Code, Error, NO_NOTE, Noted, islands};

/// gfx10.1 mistakes a branch over exactly this many words.
const FAULTY_DISTANCE: i64 = 0x3f;

pub fn assemble(code: &mut Code, machine: Machine) -> Result<Assembled, Error> {
    let mut layout = Layout::new(code, machine)?;
    if layout.branches.iter().any(|branch| i16::try_from(layout.distance(branch)).is_err()) {
        islands::insert(code, machine);
        layout = Layout::new(code, machine)?;
    }
    // Distances only grow, so each branch is lengthened at most once.
    while machine.target.has(Features::RDNA1_HAZARDS) && lengthen_faulty_branches(code, &layout) {
        layout = Layout::new(code, machine)?;
    }
    layout.resolve_branches()?;
    let code_words = layout.words.len();
    pad(&mut layout.words, machine);
    layout.append_data(&code.constant_data);
    Ok(Assembled { words: layout.words, code_words, notes: layout.notes })
}

struct Branch {
    word: usize,
    target: usize,
    block: usize,
    index: usize,
}

/// A literal that is to hold a distance to the constant data.
struct DataAddress {
    word: usize,
    /// The word whose address `s_getpc_b64` gave.
    base: usize,
}

struct Layout {
    words: Vec<u32>,
    notes: Vec<u32>,
    block_starts: Vec<usize>,
    branches: Vec<Branch>,
    data_addresses: Vec<DataAddress>,
}

impl Layout {
    fn new(code: &Code, machine: Machine) -> Result<Self, Error> {
        let count = code.blocks.iter().map(Vec::len).sum();
        let (mut words, mut notes) = (Vec::with_capacity(2 * count + 128), Vec::with_capacity(count));
        let (mut block_starts, mut branches, mut data_addresses) =
            (Vec::with_capacity(code.blocks.len()), Vec::new(), Vec::new());
        let mut base = None;
        for (block, insts) in code.blocks.iter().enumerate() {
            block_starts.push(words.len());
            for (index, Noted { inst, note }) in insts.iter().enumerate() {
                let fail = |reason: &str| Error {
                    note: *note,
                    message: format!("cannot encode `{}`: {reason}", machine.print(inst)),
                };
                if inst.opcode.is(Flags::BRANCH) {
                    let target = Some(inst.mods.imm as usize).filter(|&target| target < code.blocks.len());
                    branches.push(Branch {
                        word: words.len(),
                        target: target.ok_or_else(|| fail("no such block"))?,
                        block,
                        index,
                    });
                    machine.encode(&Inst::new(inst.opcode, &inst.defs, &inst.srcs), &mut words)
                } else {
                    machine.encode(inst, &mut words)
                }
                .map_err(|error| fail(error.0))?;
                notes.push(*note);
                match (inst.opcode, inst.src(1), base) {
                    (Opcode::s_getpc_b64, ..) => base = Some(words.len()),
                    (Opcode::s_add_u32, Operand::Literal(_), Some(base)) => {
                        data_addresses.push(DataAddress { word: words.len() - 1, base })
                    }
                    _ => {}
                }
            }
        }
        Ok(Self { words, notes, block_starts, branches, data_addresses })
    }

    fn distance(&self, branch: &Branch) -> i64 {
        self.block_starts[branch.target] as i64 - branch.word as i64 - 1
    }

    fn resolve_branches(&mut self) -> Result<(), Error> {
        for branch in &self.branches {
            let too_far = |_| Error { note: NO_NOTE, message: "the shader has too many long branches".into() };
            let distance = i16::try_from(self.distance(branch)).map_err(too_far)?;
            self.words[branch.word] |= u32::from(distance as u16);
        }
        Ok(())
    }

    fn append_data(&mut self, data: &[u32]) {
        if !data.is_empty() {
            self.words.resize(self.words.len().next_multiple_of(4), 0);
        }
        for address in &self.data_addresses {
            let distance = (self.words.len() - address.base) * 4;
            self.words[address.word] = self.words[address.word].wrapping_add(distance as u32);
        }
        self.words.extend_from_slice(data);
    }
}

fn lengthen_faulty_branches(code: &mut Code, layout: &Layout) -> bool {
    let faulty: Vec<&Branch> =
        layout.branches.iter().filter(|branch| layout.distance(branch) == FAULTY_DISTANCE).collect();
    let mut edits = Edits::default();
    for branches in faulty.chunk_by(|a, b| a.block == b.block) {
        for branch in branches {
            edits.at = branch.index + 1;
            edits.insert_before(Inst::control(Opcode::s_nop, 0));
        }
        edits.apply(&mut code.blocks[branches[0].block]);
    }
    !faulty.is_empty()
}

/// Instruction fetch runs some cache lines ahead, and must not leave the allocation.
fn pad(words: &mut Vec<u32>, machine: Machine) {
    let (filler, lines) =
        if machine.target.has(Features::LONG_PREFETCH) { (Opcode::s_nop, 16) } else { (Opcode::s_code_end, 3) };
    let line_words = if machine.target.generation >= Generation::Gfx11 { 32 } else { 16 };
    let end = words.len().next_multiple_of(line_words) + lines * line_words;
    // The chips that lack `s_code_end` need no padding.
    if machine.encode(&Inst::control(filler, 0), words).is_ok() {
        words.resize(end, words[words.len() - 1]);
    }
}
