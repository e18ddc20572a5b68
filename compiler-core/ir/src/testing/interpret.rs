//! Runs one lane of a shader.

use rustc_hash::FxHashMap;

use crate::{Access, Alu, Launch, Op, Shader, Space, Type, Value};

/// The values that a lane exported, up to where it was discarded.
pub type Trace = Vec<u64>;

const MAX_STEPS: usize = 1_000_000;

/// With `is_rough`, reciprocals and roots of doubles have only the precision that the hardware gives them.
pub fn interpret(shader: &Shader, inputs: &[u64], is_rough: bool) -> Trace {
    let body = &shader.body;
    let mut values = vec![0; body.len()];
    let mut memory = Memory { shader, bytes: FxHashMap::default() };
    let mut trace = Vec::new();
    let mut at = Value(0);
    for _ in 0..MAX_STEPS {
        if at == body.end() {
            return trace;
        }
        let args: Vec<u64> = body.args(at).iter().map(|arg| values[arg.index()]).collect();
        if let Some(marker) = body.edge_destination(at) {
            body.phis(marker).zip(args).for_each(|(phi, arg)| values[phi.index()] = arg);
            at = marker.next();
            continue;
        }
        let (slot, ty) = (&mut values[at.index()], body[at].ty);
        match body[at].op {
            Op::Const(bits) => *slot = bits,
            Op::Alu(alu) => {
                *slot = alu.evaluate(body[body.args(at)[0]].ty, ty, &args);
                if is_rough && ty == Type::B64 && matches!(alu, Alu::FRcp | Alu::FRsq | Alu::FSqrt) {
                    *slot &= u64::MAX << 29;
                }
            }
            Op::Launch(Launch::Vgpr(index)) => *slot = inputs[usize::from(index)] & ty.mask(),
            Op::Launch(Launch::Export { .. }) => trace.push(args[0]),
            Op::Load(access) => *slot = memory.load(access, args[1]),
            Op::Store(access) => memory.store(access, args[1], args[2]),
            Op::If { otherwise } if args[0] == 0 => at = otherwise,
            Op::Discard if args[0] != 0 => return trace,
            Op::If { .. } | Op::Block { .. } | Op::Phi { .. } | Op::Discard => {}
            _ => panic!("cannot run `{}` in\n{shader}", body.display(at)),
        }
        at = at.next();
    }
    panic!("it does not end:\n{shader}");
}

struct Memory<'a> {
    shader: &'a Shader,
    bytes: FxHashMap<(Space, u64), u8>,
}

impl Memory<'_> {
    fn addresses(&self, access: Access, offset: u64) -> std::ops::Range<u64> {
        let first = offset + u64::from(access.offset);
        let end = first + u64::from(access.bytes);
        let size = match access.space {
            Space::Scratch => self.shader.scratch_bytes.into(),
            Space::ConstantData => 4 * self.shader.constant_data.len() as u64,
            _ => u64::MAX,
        };
        assert!(end <= size, "{access} at {offset} is out of range");
        first..end
    }

    fn load(&self, access: Access, offset: u64) -> u64 {
        let byte = |address: u64| match access.space {
            Space::ConstantData => self.shader.constant_data[address as usize / 4].to_le_bytes()[address as usize % 4],
            space => self.bytes.get(&(space, address)).copied().unwrap_or(0),
        };
        self.addresses(access, offset).rev().fold(0, |bits, address| bits << 8 | u64::from(byte(address)))
    }

    fn store(&mut self, access: Access, offset: u64, value: u64) {
        let bytes = self.addresses(access, offset).zip(value.to_le_bytes());
        self.bytes.extend(bytes.map(|(address, byte)| ((access.space, address), byte)));
    }
}
