//! Storage images on a chip with no image instructions, as texel buffers.
//!
//! The descriptor is that of a texel buffer, then the width, the height, and the depth or the number of layers. The
//! texels are tightly packed, and there is one level.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, Dimension, ImageAction, ImageArgs, ImageOp, Op, Slot, Type, Value};

use super::image::{array_length, size_axes, texel_address};

/// `None` for what needs a sampler, levels or samples, which selection then refuses.
pub(super) fn lower(builder: &mut Builder, mut image: ImageOp, ty: Type, mut args: ImageArgs) -> Option<Value> {
    let is_level_zero = args[Slot::Lod].take().is_none_or(|level| builder.body().constant(level) == Some(0));
    if !is_level_zero || image.multisampled || image.sparse || image.dimension == Dimension::Buffer {
        return None;
    }
    let descriptor = args[Slot::Image]?;
    let extent = [4, 5, 6].map(|word| builder.extract(descriptor, word));
    match image.action {
        ImageAction::QuerySize => return Some(size(builder, image, extent)),
        ImageAction::Load | ImageAction::Store | ImageAction::Atomic(_) => {
            texel_address(builder, &mut image, &mut args)
        }
        _ => return None,
    }
    let place = [args[Slot::X].take(), args[Slot::Y].take(), args[Slot::Z].take().or(args[Slot::Layer].take())];
    let (mut index, mut is_inside) = (builder.u32(0), builder.bool(true));
    for (coordinate, length) in place.into_iter().zip(extent).rev() {
        let Some(coordinate) = coordinate else { continue };
        let (start, fits) = (builder.alu(Alu::IMul, [index, length]), builder.alu(Alu::ULt, [coordinate, length]));
        (index, is_inside) = (builder.alu(Alu::IAdd, [start, coordinate]), builder.alu(Alu::And, [is_inside, fits]));
    }
    // Outside the image, an index past the buffer's end reads zeros and writes nothing.
    let outside = builder.u32(u32::MAX);
    args[Slot::X] = Some(builder.alu(Alu::Select, [is_inside, index, outside]));
    let buffer = [0, 1, 2, 3].map(|word| builder.extract(descriptor, word));
    args[Slot::Image] = Some(builder.emit(Op::Tuple, Type::Tuple, &buffer));
    Some(builder.image(ImageOp { dimension: Dimension::Buffer, arrayed: false, ..image }, ty, &args))
}

fn size(builder: &mut Builder, image: ImageOp, extent: [Value; 3]) -> Value {
    let mut size: SmallVec<[Value; 4]> = extent[..size_axes(image).into()].into();
    size.extend(image.arrayed.then(|| array_length(builder, image, extent[2])));
    builder.emit(Op::Tuple, Type::Tuple, &size)
}
