//! Image and texel buffer instructions. `lower` has already put their addresses into the hardware's form.

use smallvec::SmallVec;
use wavescope_ir::{AccessFlags, Dimension, ImageAction, ImageArgs, ImageOp, Slot, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Dim, Features, Modifiers};
use wavescope_source::Diagnostic;

use super::memory::Request;
use super::{Selector, opcodes};
use crate::mir::{File, Operand};

/// The bit of the residency code among the components of a result.
const RESIDENCY: u8 = 1 << 4;
const REMEMBERED_ADDRESSES: usize = 16;

/// Plain, with a comparison, with an offset, and with both.
#[rustfmt::skip]
fn sampling_opcodes(image: ImageOp, is_level_zero: bool) -> [Opcode; 4] {
    let (bias, clamp) = (image.has(Slot::Bias), image.has(Slot::MinLod));
    match image.action {
        ImageAction::Gather(_) if bias => [image_gather4_b, image_gather4_c_b, image_gather4_b_o, image_gather4_c_b_o],
        ImageAction::Gather(_) if image.has(Slot::Lod) && !is_level_zero =>
            [image_gather4_l, image_gather4_c_l, image_gather4_l_o, image_gather4_c_l_o],
        ImageAction::Gather(_) => [image_gather4_lz, image_gather4_c_lz, image_gather4_lz_o, image_gather4_c_lz_o],
        _ if is_level_zero => [image_sample_lz, image_sample_c_lz, image_sample_lz_o, image_sample_c_lz_o],
        _ if image.has(Slot::Lod) => [image_sample_l, image_sample_c_l, image_sample_l_o, image_sample_c_l_o],
        _ if image.has(Slot::DxX) && clamp =>
            [image_sample_d_cl, image_sample_c_d_cl, image_sample_d_cl_o, image_sample_c_d_cl_o],
        _ if image.has(Slot::DxX) => [image_sample_d, image_sample_c_d, image_sample_d_o, image_sample_c_d_o],
        _ if bias && clamp => [image_sample_b_cl, image_sample_c_b_cl, image_sample_b_cl_o, image_sample_c_b_cl_o],
        _ if bias => [image_sample_b, image_sample_c_b, image_sample_b_o, image_sample_c_b_o],
        _ if clamp => [image_sample_cl, image_sample_c_cl, image_sample_cl_o, image_sample_c_cl_o],
        _ => [image_sample, image_sample_c, image_sample_o, image_sample_c_o],
    }
}

fn dim(image: ImageOp) -> Dim {
    match (image.dimension, image.arrayed, image.multisampled) {
        (Dimension::One, false, _) => Dim::D1,
        (Dimension::One, true, _) => Dim::D1Array,
        (Dimension::Three, ..) => Dim::D3,
        (Dimension::Cube, ..) => Dim::Cube,
        (_, false, false) => Dim::D2,
        (_, true, false) => Dim::D2Array,
        (_, false, true) => Dim::D2Msaa,
        (_, true, true) => Dim::D2MsaaArray,
    }
}

impl Selector<'_> {
    pub(super) fn image(&mut self, value: Value, image: ImageOp) -> Result<(), Diagnostic> {
        // The bit that asks for a residency code selects the AGPRs there.
        if image.sparse && self.config.target.has(Features::UNIFIED_VGPR_FILE) {
            return Err(self.unsupported(format_args!("a sparse read")));
        }
        let mut args = ImageArgs::unpack(image, self.body.args(value));
        let is_level_zero = image.action != ImageAction::QuerySize
            && args[Slot::Lod].take_if(|lod| self.body.constant(*lod) == Some(0)).is_some();
        let mut data = args.range(Slot::Data0, Slot::Data3);
        if image.action == ImageAction::Store {
            self.drop_default_channels(image, &mut data);
        }
        let (dmask, components) = self.channels(value, image, &data);
        let opcode = self.image_opcode(value, image, dmask, args[Slot::Lod].is_some(), is_level_zero)?;

        let (data, mut result) = match image.action {
            ImageAction::Atomic(_) => self.atomic_data(value, &data),
            ImageAction::Store => {
                (self.tuple(File::Vector, &data.iter().map(|&part| self.get(part)).collect::<Vec<_>>()), None)
            }
            _ => (Operand::Off, None),
        };
        let is_buffer = image.dimension == Dimension::Buffer;
        let mut request =
            if is_buffer { self.texel_request(&args, data) } else { self.image_request(image, &args, data, dmask) };
        request.flags = if matches!(image.action, ImageAction::Load | ImageAction::Store | ImageAction::Atomic(_)) {
            image.flags
        } else {
            AccessFlags::READ_ONLY
        };
        if components != 0 {
            result = Some(self.texel(value, image, components, &mut request));
        }
        let gathers_halves = matches!(image.action, ImageAction::Gather(_)) && image.half_channels != 0;
        if gathers_halves && self.config.target.has(Features::HALF_GATHER_BUG) {
            // With two VGPRs above the allocated ones, the result may lie anywhere.
            self.whole_wave(1);
        }
        self.issue(opcode, result, request);
        Ok(())
    }

    /// The channels that the instruction names, and a bit for each component that it loads.
    fn channels(&self, value: Value, image: ImageOp, data: &[Value]) -> (u8, u8) {
        let used = (self.used_components[value.index()] & !RESIDENCY).max(1);
        let up_to_last = u8::MAX >> used.leading_zeros();
        let (dmask, components) = match image.action {
            ImageAction::Gather(component) => (if image.has(Slot::Compare) { 1 } else { 1 << component }, 0b1111),
            ImageAction::Store | ImageAction::Atomic(_) => {
                ((1 << data.iter().map(|&part| self.part_count(part)).sum::<usize>()) - 1, 0)
            }
            _ if image.dimension == Dimension::Buffer => (up_to_last, up_to_last),
            _ if image.half_channels != 0 => (image.half_channels, image.half_channels),
            _ => (used, used),
        };
        // Half floats come two to a dword, and are extracted by dword.
        (dmask, if image.half_channels != 0 { (1 << u8::count_ones(components).div_ceil(2)) - 1 } else { components })
    }

    /// Makes the registers that these components are loaded into.
    fn texel(&mut self, value: Value, image: ImageOp, components: u8, request: &mut Request) -> Operand {
        let components = components | if image.sparse { RESIDENCY } else { 0 };
        let dwords = components.count_ones() as usize;
        let tuple = if image.sparse {
            // A texel that is not resident leaves its registers as they were.
            let zeros = self.private_tuple(&[Operand::Constant(0); 5][..dwords]);
            let zeros = self.program.list(&zeros);
            request.sources.push(Operand::Updated(zeros));
            request.modifiers.tfe = true;
            Operand::Tuple(zeros)
        } else {
            self.fresh(File::Vector, dwords)
        };
        self.places[value.index()] = [tuple, Operand::Constant(components.into())];
        tuple
    }

    /// A channel that a store leaves out is zero or, from gfx12, the same as the first.
    fn drop_default_channels(&self, image: ImageOp, data: &mut SmallVec<[Value; 16]>) {
        let (first, repeats_first) = (data[0], self.config.abilities.stores_repeat_first_channel);
        let is_default =
            |value: Value| if repeats_first { value == first } else { self.body.constant(value) == Some(0) };
        while image.dimension != Dimension::Buffer && data.len() > 1 && is_default(data[data.len() - 1]) {
            data.pop();
        }
    }

    fn image_opcode(
        &self,
        value: Value,
        image: ImageOp,
        dmask: u8,
        has_level: bool,
        is_level_zero: bool,
    ) -> Result<Opcode, Diagnostic> {
        let (is_buffer, last) = (image.dimension == Dimension::Buffer, dmask.count_ones() as usize - 1);
        let opcode = match image.action {
            ImageAction::Atomic(atomic) => {
                let row = opcodes::atomics(atomic);
                let opcode = if is_buffer { row.buffer[self.part_count(value) - 1] } else { row.image };
                let bits = 32 * self.part_count(value);
                let missing = || self.unsupported(format_args!("the {bits}-bit atomic {atomic:?} on an image"));
                return self.config.has(opcode).then_some(opcode).ok_or_else(missing);
            }
            ImageAction::Load if is_buffer => {
                [buffer_load_format_x, buffer_load_format_xy, buffer_load_format_xyz, buffer_load_format_xyzw][last]
            }
            ImageAction::Store if is_buffer => {
                [buffer_store_format_x, buffer_store_format_xy, buffer_store_format_xyz, buffer_store_format_xyzw][last]
            }
            ImageAction::Load => [image_load, image_load_mip][usize::from(has_level)],
            ImageAction::Store => [image_store, image_store_mip][usize::from(has_level)],
            ImageAction::QueryLod => image_get_lod,
            ImageAction::QuerySize | ImageAction::QueryLevels | ImageAction::QuerySamples => image_get_resinfo,
            ImageAction::Sample | ImageAction::Gather(_) => {
                let variant = usize::from(image.has(Slot::Compare)) + 2 * usize::from(image.has(Slot::OffsetX));
                sampling_opcodes(image, is_level_zero)[variant]
            }
        };
        let missing = || self.unsupported(format_args!("this image operation ({})", opcode.name()));
        self.config.has(opcode).then_some(opcode).ok_or_else(missing)
    }

    fn slot(&self, args: &ImageArgs, slot: Slot) -> Operand {
        args[slot].map_or(Operand::Off, |arg| self.get(arg))
    }

    /// A dword that lies in another address already is copied, so that the two accesses can be under way together.
    fn address_tuple(&mut self, mut dwords: SmallVec<[Operand; 16]>) -> Operand {
        if let Some(&(_, tuple)) = self.addresses.iter().find(|(known, _)| *known == dwords) {
            return tuple;
        }
        let key = dwords.clone();
        for dword in &mut dwords {
            if self.is_in(*dword, File::Vector) && self.addresses.iter().any(|(known, _)| known.contains(dword)) {
                *dword = Operand::Temp(self.copy_to_new(*dword, File::Vector));
            }
        }
        let tuple = self.tuple(File::Vector, &dwords);
        if self.addresses.len() == REMEMBERED_ADDRESSES {
            self.addresses.pop_front();
        }
        self.addresses.push_back((key, tuple));
        tuple
    }

    fn texel_request(&mut self, args: &ImageArgs, data: Operand) -> Request {
        let index = self.in_vgpr(self.slot(args, Slot::X));
        let mut sources = SmallVec::from_slice(&[self.slot(args, Slot::Image), index, Operand::Constant(0)]);
        sources.extend((data != Operand::Off).then_some(data));
        let modifiers = Modifiers { idxen: true, ..Modifiers::default() };
        Request { sources, modifiers, flags: AccessFlags::empty(), is_private: false }
    }

    fn image_request(&mut self, image: ImageOp, args: &ImageArgs, data: Operand, dmask: u8) -> Request {
        let addresses = args.range(Slot::OffsetX, Slot::MinLod);
        let addresses: SmallVec<[Operand; 16]> = addresses.iter().map(|&address| self.get(address)).collect();
        let address = if addresses.len() <= self.config.abilities.scattered_addresses {
            let registers = addresses.iter().map(|&address| self.in_vgpr(address)).collect::<SmallVec<[_; 16]>>();
            let temps: SmallVec<[_; 16]> = registers.iter().map(|register| self.program.temps(register)[0]).collect();
            Operand::Scattered(self.program.list(&temps))
        } else {
            self.address_tuple(addresses)
        };
        let unorm = matches!(image.action, ImageAction::Load | ImageAction::Store | ImageAction::Atomic(_));
        let unorm = unorm && self.config.abilities.images_take_unorm;
        Request {
            sources: SmallVec::from_slice(&[
                self.slot(args, Slot::Image),
                self.slot(args, Slot::Sampler),
                data,
                address,
            ]),
            modifiers: Modifiers {
                dmask,
                dim: dim(image),
                unorm,
                d16: image.half_channels != 0,
                ..Modifiers::default()
            },
            flags: AccessFlags::empty(),
            is_private: false,
        }
    }
}
