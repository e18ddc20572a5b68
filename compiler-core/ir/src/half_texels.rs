//! Has the texture unit deliver half floats, two to a register, where a shader wants nothing else of a texel.

use crate::{Alu, Body, Dimension, ImageAction, ImageOp, Op, Pass, Rebuild, Type, Value};

pub fn pack_half_texels(body: &mut Body) {
    let is_narrowing =
        |value: Value| body[value].op == Op::Alu(Alu::FToF) && body[value].ty == Type::B16 && !body[value].exact;
    let narrows_component = |value| is_narrowing(value) && matches!(body[body.args(value)[0]].op, Op::Extract(_));
    if !body.values().any(narrows_component) {
        return;
    }
    // For a texel: the components that are used. For a texel or a component: whether all 32 bits are.
    let (mut channels, mut is_wide) = (vec![0; body.len()], vec![false; body.len()]);
    for value in body.values().rev() {
        let needs_all_bits = match body[value].op {
            Op::Extract(component) => {
                channels[body.args(value)[0].index()] |= 1 << component;
                is_wide[value.index()]
            }
            _ => !is_narrowing(value),
        };
        body.args(value).iter().for_each(|arg| is_wide[arg.index()] |= needs_all_bits);
        channels[value.index()] = match body[value].op {
            Op::Image(image) if is_wide[value.index()] || image.sparse || image.dimension == Dimension::Buffer => 0,
            Op::Image(ImageOp { action: ImageAction::Sample | ImageAction::Load, .. }) => channels[value.index()],
            Op::Image(ImageOp { action: ImageAction::Gather(_), .. }) => 0xf,
            _ => 0,
        };
    }
    let mut rebuild = Rebuild::new(body);
    rebuild.run(&mut Pack { channels });
    *body = rebuild.builder.finish();
}

struct Pack {
    /// For each texel that is packed, a bit for each channel that it has.
    channels: Vec<u8>,
}

impl Pass for Pack {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let body = rebuild.old;
        if let (Op::Image(image), half_channels @ 1..) = (body[old].op, self.channels[old.index()]) {
            let args = rebuild.args(old);
            return Some(rebuild.builder.emit(Op::Image(ImageOp { half_channels, ..image }), Type::Tuple, &args));
        }
        let [single] = body.matches(old, Alu::FToF)?;
        let (Op::Extract(component), &[texel]) = (body[single].op, body.args(single)) else { return None };
        let channels = Some(self.channels[texel.index()]).filter(|&channels| channels != 0)?;
        let (position, texel) = ((channels & ((1 << component) - 1)).count_ones(), rebuild.value(texel));
        let word = rebuild.builder.extract(texel, position as u8 / 2);
        let bits = rebuild.builder.alu_with(Alu::UShr, word, position % 2 * 16);
        Some(rebuild.builder.alu(Alu::BitsToHalf, [bits]))
    }
}
