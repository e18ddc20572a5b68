//! Reads multisampled images through FMASK, which says for each sample of a pixel which stored fragment has its colour.
//!
//! An image's FMASK descriptor is in the shadow table: at the same 32-bit address as the image's own descriptor, under
//! another upper half. Without shadow tables, it is in the image's own table if the resource mapping says so. An image
//! with no FMASK has a descriptor with no format.

use wavescope_ir::{Alu, Builder, ImageAction, ImageArgs, ImageOp, Launch, Op, Rebuild, Slot, Type, Value};
use wavescope_isa::Generation;

use super::lanes::for_each_distinct;
use super::launch::Place;
use super::resources::{load_constant, made_uniform};
use super::{Lowering, launch};

/// In the second word of an image descriptor.
const FORMAT_BITS: u32 = 0x3f << 20;

impl Lowering<'_> {
    /// If `old` loads a sample of an image with FMASK, puts the sample's fragment in its place in `args`.
    pub(super) fn look_up_fragment(&self, rebuild: &mut Rebuild, old: Value, args: &mut [Value]) -> Option<()> {
        let Op::Image(image) = rebuild.old[old].op else { return None };
        let reads_sample = image.action == ImageAction::Load && image.multisampled && !image.is_storage;
        if !reads_sample || self.config.target.generation >= Generation::Gfx11 {
            return None;
        }
        let descriptor = rebuild.old.args(old)[0];
        let Op::Descriptor { binding, .. } = rebuild.old[descriptor].op else { return None };
        let is_divergent = self.is_divergent_descriptor(rebuild.old, descriptor);
        let (index, builder) = (rebuild.args(descriptor)[0], &mut rebuild.builder);
        let (table, place) = self.fmask_table(builder, binding)?;
        let slots = ImageArgs::unpack(image, args);
        let mut look_up = |builder: &mut Builder, index| {
            let offset = builder.alu_with(Alu::IMul, index, place.stride);
            let fmask = load_constant(builder, table, offset, place.offset, place.size as u8);
            fragment(builder, image, slots, fmask)
        };
        let fragment = if is_divergent && builder.body().constant(index).is_none() {
            for_each_distinct(builder, index, (Type::B32, 0), false, &mut look_up)
        } else {
            let index = made_uniform(builder, index);
            look_up(builder, index)
        };
        args[slots.range(Slot::Image, Slot::SampleIndex).len() - 1] = fragment;
        Some(())
    }

    /// The table that has the FMASK descriptors of a binding's images, and their place in it.
    fn fmask_table(&self, builder: &mut Builder, binding: u16) -> Option<(Value, Place)> {
        let images = self.launched.place(self.stage, binding, false);
        if let Some(high) = self.config.options.state.shadow_table_high {
            let address = [self.table_pointer(builder, images.home)?, builder.u32(high)];
            return Some((builder.alu(Alu::Pack64, address), images));
        }
        let place = images.of_fmask(&self.launched.layout.resources, self.stage)?;
        let pointer = self.table_pointer(builder, place.home)?;
        Some((launch(builder, Launch::Table, Type::B64, &[pointer]), place))
    }
}

/// A texel of FMASK has four bits for each sample.
fn fragment(builder: &mut Builder, image: ImageOp, mut args: ImageArgs, fmask: Value) -> Value {
    let sample = args[Slot::SampleIndex].take().expect("a multisampled load names its sample");
    args[Slot::Image] = Some(fmask);
    let texel =
        builder.image(ImageOp { multisampled: false, sparse: false, half_channels: 0, ..image }, Type::Tuple, &args);
    let (fragments, shift) = (builder.extract(texel, 0), builder.alu_with(Alu::Shl, sample, 2));
    let shifted = builder.alu(Alu::UShr, [fragments, shift]);
    let fragment = builder.alu_with(Alu::And, shifted, 0xf);
    let word = builder.extract(fmask, 1);
    let format = builder.alu_with(Alu::And, word, FORMAT_BITS);
    let has_none = builder.alu_with(Alu::IEq, format, 0);
    builder.alu(Alu::Select, [has_none, sample, fragment])
}
