//! Vertex attributes, as loads from the vertex buffers.
//!
//! Channels of 32 and 64 bits are plain loads. Narrower ones are typed loads, which convert them, and the shader itself
//! puts them in order. With no attributes in the pipeline's state, each location has a buffer of 32-bit components.

use wavescope_ir::{Access, AccessFlags, Alu, Builder, BuiltIn, Launch, Op, Space, Type, Value};
use wavescope_isa::buffer_format::{self, data, number};
use wavescope_isa::launch::UserData;
use wavescope_source::{Channel, Format, InputRate, Numeric, PipelineState, VertexAttribute};

use super::resources::load_constant;
use super::{Lowering, launch};

/// The largest offset that every target's loads can hold, less the widest element.
const MAX_OFFSET: u32 = 4095 - 32;
const MAX_BINDINGS: u32 = 64;

/// Where 32 bits of an input come from.
pub(super) enum Source<'a> {
    /// The state has attributes, but none for this location.
    Missing,
    /// The format lacks the channel, which then has these bits.
    Default(u32),
    /// This dword of the element, as it is.
    Dword(&'a VertexAttribute, u32),
    Channel(&'a VertexAttribute, Channel),
}

pub(super) fn source_of(state: &PipelineState, location: u8, component: u8) -> Source<'_> {
    let (location, component) = (u32::from(location), u32::from(component));
    let running_on = || state.vertex_attribute(location.checked_sub(1)?).filter(|it| it.format.bytes() > 16);
    let Some(attribute) = state.vertex_attribute(location).or_else(running_on) else { return Source::Missing };
    let (format, dword) = (attribute.format, 4 * (location - attribute.location) + component);
    match format.max_bits() {
        32.. if dword < format.bytes() / 4 => Source::Dword(attribute, dword),
        ..32 if let Some(channel) = format.channels()[component as usize] => Source::Channel(attribute, channel),
        ..64 if component == 3 => Source::Default(if format.numeric().is_integer() { 1 } else { 1f32.to_bits() }),
        _ => Source::Default(0),
    }
}

pub(super) fn check_attribute(state: &PipelineState, attribute: &VertexAttribute) -> Result<(), String> {
    let VertexAttribute { location, binding, format, offset } = *attribute;
    let is_fetched = format.max_bits() >= 32 || is_array(format) || packed_data_format(format).is_some();
    let problem = if !is_fetched || format.numeric() == Numeric::Srgb {
        format!("no AMD driver offers vertex attributes of the format {format}")
    } else if binding >= MAX_BINDINGS {
        format!("its binding is past the limit of {MAX_BINDINGS} bindings")
    } else if split_offset(state, attribute).1 > MAX_OFFSET {
        format!("its offset, {offset}, is past the limit of {MAX_OFFSET} bytes into an element")
    } else {
        return Ok(());
    };
    Err(format!("the vertex attribute at location {location} cannot be fetched: {problem}"))
}

/// Whether its channels are all bytes, or all pairs of bytes.
fn is_array(format: Format) -> bool {
    matches!(format.max_bits(), 8 | 16) && format.channels().iter().flatten().all(|it| it.bits == format.max_bits())
}

fn packed_data_format(format: Format) -> Option<u8> {
    match format.max_bits() {
        10 => Some(data::RGB10_A2),
        11 => Some(data::RG11_B10),
        _ => None,
    }
}

fn stride_of(state: &PipelineState, binding: u32) -> u32 {
    state.vertex_binding(binding).map_or(0, |binding| binding.stride)
}

/// Whole elements and bytes. The bounds check wants the offset to lie inside the stride.
fn split_offset(state: &PipelineState, attribute: &VertexAttribute) -> (u32, u32) {
    match stride_of(state, attribute.binding) {
        0 => (0, attribute.offset),
        stride => (attribute.offset / stride, attribute.offset % stride),
    }
}

/// What each of a binding's elements is aligned to. Vulkan promises only what its attributes need.
fn alignment_of(state: &PipelineState, binding: u32) -> u32 {
    let needs = state.vertex_attributes.iter().filter(|it| it.binding == binding).map(|it| {
        let bytes = if it.format.is_packed() { it.format.bytes() } else { it.format.max_bits() / 8 };
        if it.offset.is_multiple_of(bytes) { bytes } else { 1 }
    });
    1 << (needs.max().unwrap_or(1) | stride_of(state, binding)).trailing_zeros()
}

/// How the vertex shader steps through the buffer of an input.
pub(super) fn rate_of(state: &PipelineState, location: u8, component: u8) -> InputRate {
    match source_of(state, location, component) {
        Source::Dword(it, _) | Source::Channel(it, _) => state.vertex_binding(it.binding).map(|it| it.rate),
        _ => None,
    }
    .unwrap_or_default()
}

/// A vertex's element: the buffer's descriptor and the index, then the bytes before the attribute.
type Element = ([Value; 2], u32);

impl Lowering<'_> {
    pub(super) fn attribute(&self, builder: &mut Builder, location: u8, component: u8) -> Value {
        let state = &self.config.options.state;
        let element = |builder: &mut Builder, attribute: &VertexAttribute| {
            let ((elements, bytes), rate) = (split_offset(state, attribute), rate_of(state, location, component));
            let index = self.element_index(builder, rate);
            ([self.vertex_buffer(builder, attribute.binding), builder.alu_with(Alu::IAdd, index, elements)], bytes)
        };
        match source_of(state, location, component) {
            Source::Dword(attribute, dword) => {
                let element = element(builder, attribute);
                load_dword(builder, element, dword)
            }
            Source::Channel(attribute, channel) => {
                let element = element(builder, attribute);
                self.load_channel(builder, element, attribute, channel)
            }
            // Where there is state, `apply_state` has dealt with these.
            Source::Missing | Source::Default(_) => {
                let element =
                    [self.vertex_buffer(builder, location.into()), self.element_index(builder, InputRate::Vertex)];
                load_dword(builder, (element, 0), component.into())
            }
        }
    }

    fn vertex_buffer(&self, builder: &mut Builder, binding: u32) -> Value {
        let (table, zero) = (self.table(builder, UserData::VertexBufferTable), builder.u32(0));
        load_constant(builder, table, zero, 16 * binding, 16)
    }

    fn element_index(&self, builder: &mut Builder, rate: InputRate) -> Value {
        let InputRate::Instance { divisor } = rate else { return self.built_in(builder, BuiltIn::VertexIndex, &[]) };
        let first = self.user_data(builder, UserData::BaseInstance);
        if divisor == 0 {
            return first;
        }
        let instance = self.vertex_input(builder, self.config.abilities.instance_id_distance);
        let steps = builder.divide_by(instance, divisor);
        builder.alu(Alu::IAdd, [steps, first])
    }

    fn load_channel(
        &self,
        builder: &mut Builder,
        element: Element,
        attribute: &VertexAttribute,
        channel: Channel,
    ) -> Value {
        let format = attribute.format;
        let (data_format, skipped_bytes, position) = match packed_data_format(format) {
            Some(_)
                if channel.bits == 2 && format.numeric().is_signed() && !self.config.abilities.signs_two_bit_alpha =>
            {
                return signed_alpha(builder, element, format.numeric());
            }
            Some(packed) => (packed, 0, channel.first_bit / format.max_bits()),
            None => {
                let (bytes, position) = (channel.bits / 8, channel.first_bit / channel.bits);
                let (first, count) = self.channels_around(attribute, element.1, position);
                let row =
                    if bytes == 1 { [data::R8, data::RG8, data::RGBA8] } else { [data::R16, data::RG16, data::RGBA16] };
                (row[count.ilog2() as usize], first * bytes, position - first)
            }
        };
        let format = buffer_format::encode(data_format, number_format(format.numeric()), self.config.target.generation);
        let fetch = Launch::Fetch { format, offset: (element.1 + skipped_bytes) as u16 };
        let channels = launch(builder, fetch, Type::Tuple, &element.0);
        builder.extract(channels, position as u8)
    }

    /// The first and the number of the channels that are loaded with the one at this position. No load has three.
    fn channels_around(&self, attribute: &VertexAttribute, offset: u32, position: u32) -> (u32, u32) {
        let bytes = attribute.format.max_bits() / 8;
        let alignment = alignment_of(&self.config.options.state, attribute.binding);
        let fits = |&(first, count): &(u32, u32)| {
            let is_aligned = (alignment | offset).is_multiple_of(count * bytes);
            (first + count) * bytes <= attribute.format.bytes()
                && (is_aligned || !self.config.abilities.typed_loads_need_alignment)
        };
        [4, 2].map(|count| (position / count * count, count)).into_iter().find(fits).unwrap_or((position, 1))
    }
}

fn load_dword(builder: &mut Builder, (element, offset): Element, dword: u32) -> Value {
    let access = Access { space: Space::Vertex, bytes: 4, flags: AccessFlags::READ_ONLY, offset: offset + 4 * dword };
    builder.emit(Op::Load(access), Type::B32, &element)
}

fn signed_alpha(builder: &mut Builder, element: Element, numeric: Numeric) -> Value {
    let packed = load_dword(builder, element, 0);
    let alpha = builder.alu_with(Alu::IShr, packed, 30);
    let alpha = if numeric == Numeric::Snorm { builder.alu_with(Alu::IMax, alpha, -1i32 as u32) } else { alpha };
    if numeric.is_integer() { alpha } else { builder.convert(Alu::IToF, Type::B32, alpha) }
}

fn number_format(numeric: Numeric) -> u8 {
    match numeric {
        Numeric::Unorm | Numeric::Srgb => number::UNORM,
        Numeric::Snorm => number::SNORM,
        Numeric::Uscaled => number::USCALED,
        Numeric::Sscaled => number::SSCALED,
        Numeric::Uint => number::UINT,
        Numeric::Sint => number::SINT,
        Numeric::Ufloat | Numeric::Sfloat => number::FLOAT,
    }
}
