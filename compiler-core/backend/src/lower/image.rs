//! Image addresses as the texture unit takes them, and queries from what it or the descriptor reports.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, Dimension, ImageAction, ImageArgs, ImageOp, Op, Slot, Type, Value};
use wavescope_isa::Opcode;

use super::{Lowering, bit_field, buffer_images};

/// A bit for each component that the result has.
pub(super) fn result_components(image: ImageOp) -> u8 {
    let count = match image.action {
        ImageAction::Sample if image.has(Slot::Compare) => 1,
        ImageAction::QueryLevels | ImageAction::QuerySamples => 1,
        ImageAction::QueryLod => 2,
        ImageAction::QuerySize => size_axes(image) + u8::from(image.arrayed),
        _ => 4,
    };
    ((1 << count) - 1) | u8::from(image.sparse) << 4
}

pub(super) fn size_axes(image: ImageOp) -> u8 {
    match image.dimension {
        Dimension::One | Dimension::Buffer => 1,
        Dimension::Two | Dimension::Cube => 2,
        Dimension::Three => 3,
    }
}

impl Lowering<'_> {
    pub(super) fn image(&self, builder: &mut Builder, mut image: ImageOp, ty: Type, args: &[Value]) -> Value {
        let mut args = ImageArgs::unpack(image, args);
        if !self.config.has(Opcode::image_load)
            && let Some(result) = buffer_images::lower(builder, image, ty, args)
        {
            return result;
        }
        let is_sampled = matches!(image.action, ImageAction::Sample | ImageAction::Gather(_) | ImageAction::QueryLod);
        match image.action {
            ImageAction::QuerySize | ImageAction::QueryLevels | ImageAction::QuerySamples => {
                let components = self.query(builder, image, args);
                return builder.emit(Op::Tuple, Type::Tuple, &components);
            }
            _ if is_sampled => self.sampling_address(builder, &mut image, &mut args),
            _ => texel_address(builder, &mut image, &mut args),
        }
        if image.dimension == Dimension::One && self.config.abilities.one_dimension_as_two {
            image.dimension = Dimension::Two;
            args[Slot::Y] = Some(builder.float(Type::B32, if is_sampled { 0.5 } else { 0.0 }));
            let level = args[Slot::DxX].map(|_| builder.u32(0));
            (args[Slot::DxY], args[Slot::DyY]) = (level, level);
        }
        builder.image(image, ty, &args)
    }

    fn sampling_address(&self, builder: &mut Builder, image: &mut ImageOp, args: &mut ImageArgs) {
        if matches!(image.action, ImageAction::Gather(_)) && !self.config.has(Opcode::image_gather4_l_o) {
            self.offset_by_coordinates(builder, *image, args);
        }
        // Six bits for each axis, a byte apart.
        let offsets = Slot::OFFSET.map(|slot| args[slot].take());
        for (offset, shift) in offsets.into_iter().flatten().zip([0, 8, 16]) {
            let field = builder.alu_with(Alu::And, offset, 0x3f);
            let field = builder.alu_with(Alu::Shl, field, shift);
            args[Slot::OffsetX] =
                Some(args[Slot::OffsetX].map_or(field, |packed| builder.alu(Alu::Or, [packed, field])));
        }
        if image.action == ImageAction::QueryLod {
            (image.arrayed, args[Slot::Layer]) = (false, None);
        }
        let is_cube = image.dimension == Dimension::Cube;
        if is_cube || !self.config.abilities.rounds_layers {
            args[Slot::Layer] = args[Slot::Layer].map(|layer| builder.alu(Alu::FRoundEven, [layer]));
        }
        if is_cube {
            self.cube_address(builder, args);
        }
        if image.has_integer_texels && self.config.abilities.gathers_integers_from_nearest {
            self.step_back_half_a_texel(builder, *image, args);
        }
    }

    /// From gfx11 only a gather from level 0 takes an offset. Any other moves by the size of its level's texels.
    fn offset_by_coordinates(&self, builder: &mut Builder, image: ImageOp, args: &mut ImageArgs) {
        if args[Slot::OffsetX].is_none() {
            return;
        }
        let Some(lod) = gathered_lod(builder, image, args) else { return };
        let levels = self.ask(builder, image, ImageAction::QueryLevels, args, None)[0];
        let (last, nearest) = (builder.alu_with(Alu::ISub, levels, 1), builder.alu(Alu::FRoundEven, [lod]));
        let nearest = builder.alu_with(Alu::FMax, nearest, 0);
        let nearest = builder.convert(Alu::FToU, Type::B32, nearest);
        let level = builder.alu(Alu::UMin, [nearest, last]);
        let texel = self.texel_size(builder, image, args, Some(level));
        for ((slot, offset), texel) in Slot::COORDINATES.into_iter().zip(Slot::OFFSET).zip(texel) {
            let offset = builder.convert(Alu::IToF, Type::B32, args[offset].take().expect("a gather has two axes"));
            let step = builder.alu(Alu::FMul, [offset, texel]);
            args[slot] = args[slot].map(|place| builder.alu(Alu::FAdd, [place, step]));
        }
    }

    /// The width and the height of a texel, as parts of the image's.
    fn texel_size(&self, builder: &mut Builder, image: ImageOp, args: &ImageArgs, level: Option<Value>) -> [Value; 2] {
        let size = self.ask(builder, image, ImageAction::QuerySize, args, level);
        [size[0], size[1]].map(|texels| {
            let texels = builder.convert(Alu::UToF, Type::B32, texels);
            builder.alu(Alu::FRcp, [texels])
        })
    }

    /// Queries the image that another operation reads.
    fn ask(
        &self,
        builder: &mut Builder,
        image: ImageOp,
        action: ImageAction,
        args: &ImageArgs,
        level: Option<Value>,
    ) -> SmallVec<[Value; 4]> {
        let mut question = ImageArgs::default();
        (question[Slot::Image], question[Slot::Lod]) = (args[Slot::Image], level);
        self.query(builder, ImageOp { action, has_integer_texels: false, sparse: false, ..image }, question)
    }

    /// Like the driver, this takes the size of a texel from level 0.
    fn step_back_half_a_texel(&self, builder: &mut Builder, image: ImageOp, args: &mut ImageArgs) {
        const FORCE_UNNORMALIZED: u32 = 1 << 15;
        let texel = self.texel_size(builder, image, args, None);
        let sampler = builder.extract(args[Slot::Sampler].expect("a gather has a sampler"), 0);
        let mode = builder.alu_with(Alu::And, sampler, FORCE_UNNORMALIZED);
        let (is_normalized, back) = (builder.alu_with(Alu::IEq, mode, 0), builder.float(Type::B32, -0.5));
        for (slot, texel) in Slot::COORDINATES.into_iter().zip(texel) {
            let scaled = builder.alu(Alu::FMul, [texel, back]);
            let step = builder.alu(Alu::Select, [is_normalized, scaled, back]);
            args[slot] = args[slot].map(|place| builder.alu(Alu::FAdd, [place, step]));
        }
    }

    /// A direction becomes a place on a face, from 1 to 2 on each axis, and `face + 8 × layer`.
    fn cube_address(&self, builder: &mut Builder, args: &mut ImageArgs) {
        let direction = Slot::COORDINATES.map(|slot| args[slot].expect("a direction has three axes"));
        let [face, s, t, major] =
            [Alu::CubeFace, Alu::CubeS, Alu::CubeT, Alu::CubeMajorAxis].map(|alu| builder.alu(alu, direction));
        let length = builder.alu(Alu::FAbs, [major]);
        let scale = builder.alu(Alu::FRcp, [length]);
        let place = [s, t].map(|axis| builder.alu(Alu::FMul, [axis, scale]));
        for slots in [Slot::DX, Slot::DY] {
            if let [Some(x), Some(y), Some(z)] = slots.map(|slot| args[slot].take()) {
                let projected = cube_gradient(builder, [x, y, z], [face, major, scale], place);
                [args[slots[0]], args[slots[1]]] = projected.map(Some);
            }
        }
        [args[Slot::X], args[Slot::Y]] = place.map(|axis| Some(builder.alu_with(Alu::FAdd, axis, 1.5_f32.to_bits())));
        args[Slot::Z] = Some(args[Slot::Layer].take().map_or(face, |mut layer| {
            if self.config.abilities.cube_layer_needs_clamp {
                layer = builder.alu_with(Alu::FMax, layer, 0);
            }
            let first_face = builder.alu_with(Alu::FMul, layer, 8_f32.to_bits());
            builder.alu(Alu::FAdd, [first_face, face])
        }));
    }

    fn query(&self, builder: &mut Builder, image: ImageOp, mut args: ImageArgs) -> SmallVec<[Value; 4]> {
        let descriptor = args[Slot::Image].expect("every image operation has an image");
        if image.dimension == Dimension::Buffer {
            return smallvec::smallvec![self.texel_count(builder, descriptor)];
        } else if image.action == ImageAction::QuerySamples {
            // A multisampled image has one level, and keeps the logarithm of its sample count in that field.
            let (one, word) = (builder.u32(1), builder.extract(descriptor, 3));
            let logarithm = bit_field(builder, word, self.config.abilities.last_level_field);
            return smallvec::smallvec![builder.alu(Alu::Shl, [one, logarithm])];
        }
        let is_widened = image.dimension == Dimension::One && self.config.abilities.one_dimension_as_two;
        let dimension = if is_widened { Dimension::Two } else { image.dimension };
        let query = ImageOp { action: ImageAction::QuerySize, dimension, ..image };
        args[Slot::Sampler] = None;
        args[Slot::Lod] = Some(args[Slot::Lod].unwrap_or_else(|| builder.u32(0)));
        let reported = builder.image(query, Type::Tuple, &args);
        if image.action == ImageAction::QueryLevels {
            return smallvec::smallvec![builder.extract(reported, 3)];
        }
        let mut size: SmallVec<[Value; 4]> =
            (0..size_axes(image)).map(|axis| builder.extract(reported, axis)).collect();
        if image.arrayed {
            let layers = builder.extract(reported, size_axes(query));
            size.push(array_length(builder, image, layers));
        }
        size
    }

    fn texel_count(&self, builder: &mut Builder, descriptor: Value) -> Value {
        let records = builder.extract(descriptor, 2);
        if !self.config.abilities.texel_buffers_count_bytes {
            return records;
        }
        // The stride is a power of two, or 12.
        let word = builder.extract(descriptor, 1);
        let stride = bit_field(builder, word, (16, 14));
        let shift = builder.alu(Alu::FindLowestOne, [stride]);
        let units = builder.alu(Alu::UShr, [records, shift]);
        let (is_twelve, triples) = (builder.alu_with(Alu::IEq, stride, 12), third(builder, units));
        builder.alu(Alu::Select, [is_twelve, triples, units])
    }
}

/// The level of detail of a gather, unless it is plainly 0.
fn gathered_lod(builder: &mut Builder, image: ImageOp, args: &ImageArgs) -> Option<Value> {
    let Some(bias) = args[Slot::Bias] else {
        return args[Slot::Lod].filter(|&lod| builder.body().constant(lod) != Some(0));
    };
    let mut question = ImageArgs::default();
    for slot in [Slot::Image, Slot::Sampler, Slot::X, Slot::Y] {
        question[slot] = args[slot];
    }
    let query = ImageOp { action: ImageAction::QueryLod, arrayed: false, sparse: false, ..image };
    let answer = builder.image(query, Type::Tuple, &question);
    let unclamped = builder.extract(answer, 1);
    Some(builder.alu(Alu::FAdd, [unclamped, bias]))
}

/// A cube takes six layers.
pub(super) fn array_length(builder: &mut Builder, image: ImageOp, layers: Value) -> Value {
    if image.dimension != Dimension::Cube {
        return layers;
    }
    let pairs = builder.alu_with(Alu::UShr, layers, 1);
    third(builder, pairs)
}

fn third(builder: &mut Builder, value: Value) -> Value {
    let two_thirds = builder.alu_with(Alu::UMulHigh, value, 0xaaaa_aaab);
    builder.alu_with(Alu::UShr, two_thirds, 1)
}

/// Integer coordinates take no offset, and see a cube as an array of faces.
pub(super) fn texel_address(builder: &mut Builder, image: &mut ImageOp, args: &mut ImageArgs) {
    args[Slot::Sampler] = None;
    for (coordinate, offset) in Slot::COORDINATES.into_iter().zip(Slot::OFFSET) {
        if let (Some(place), Some(offset)) = (args[coordinate], args[offset].take()) {
            args[coordinate] = Some(builder.alu(Alu::IAdd, [place, offset]));
        }
    }
    if image.dimension == Dimension::Cube {
        (image.dimension, image.arrayed) = (Dimension::Two, true);
    }
}

/// How the place on a face changes as the direction does: the quotient rule for `axis × scale`.
fn cube_gradient(
    builder: &mut Builder,
    [x, y, z]: [Value; 3],
    [face, major, scale]: [Value; 3],
    place: [Value; 2],
) -> [Value; 2] {
    let is_x = builder.alu_with(Alu::FLt, face, 2_f32.to_bits());
    let is_x_or_y = builder.alu_with(Alu::FLt, face, 4_f32.to_bits());
    let is_negative = builder.alu_with(Alu::FLt, major, 0);
    let [outward_x, outward_y, outward_z] = [x, y, z].map(|axis| {
        let negated = builder.alu(Alu::FNeg, [axis]);
        builder.alu(Alu::Select, [is_negative, negated, axis])
    });
    let [inward_z, down] = [outward_z, y].map(|axis| builder.alu(Alu::FNeg, [axis]));
    let [along_s, along_t, outward] =
        [[inward_z, x, outward_x], [down, outward_z, down], [outward_x, outward_y, outward_z]].map(
            |[on_x, on_y, on_z]| {
                let off_x = builder.alu(Alu::Select, [is_x_or_y, on_y, on_z]);
                builder.alu(Alu::Select, [is_x, on_x, off_x])
            },
        );
    let growth = builder.alu_with(Alu::FMul, outward, (-2_f32).to_bits());
    [(along_s, place[0]), (along_t, place[1])].map(|(along, place)| {
        let drift = builder.alu(Alu::FMul, [place, growth]);
        let change = builder.alu(Alu::FAdd, [along, drift]);
        builder.alu(Alu::FMul, [change, scale])
    })
}
