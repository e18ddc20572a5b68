//! Exports, and the packing of 16-bit channels for them.

use smallvec::SmallVec;
use wavescope_ir::{Packing, Value};
use wavescope_isa::Opcode::*;
use wavescope_isa::launch::export_format;
use wavescope_isa::{Modifiers, export_target};

use super::Selector;
use super::instructions::EXEC;
use crate::mir::{File, Operand, Order};

impl Selector<'_> {
    pub(super) fn pack_channels(&mut self, value: Value, packing: Packing) {
        let opcode = match packing {
            Packing::Half => v_cvt_pkrtz_f16_f32,
            Packing::Unorm => v_cvt_pknorm_u16_f32,
            Packing::Snorm => v_cvt_pknorm_i16_f32,
            Packing::Unsigned => v_cvt_pk_u16_u32,
            Packing::Signed => v_cvt_pk_i16_i32,
        };
        let packed = self.compute(opcode, &[self.arg(value, 0), self.arg(value, 1)]);
        self.settle(value, &[packed]);
    }

    pub(super) fn export_sources(&mut self, values: &[Value]) -> SmallVec<[Operand; 8]> {
        values.iter().map(|&value| self.in_vgpr(self.get(value))).collect()
    }

    /// The first export has both colours of each even lane's pixel, and the second those of each odd lane's. So a lane
    /// must take part even if only its neighbour has a pixel.
    pub(super) fn export_both_sources(&mut self, mask: u8, values: &[Value]) {
        const NEIGHBOUR: u8 = 0b10_11_00_01;
        let sources = self.export_sources(values);
        let (first, second) = sources.split_at(sources.len() / 2);
        let [even, odd] = [0x5555_5555, 0xaaaa_aaaa]
            .map(|lanes| self.tuple(File::Scalar, &[Operand::Constant(lanes); 2][..self.config.mask_dwords()]));
        self.bundle(Order::Fence, |this| {
            let saved = this.new_mask(s_mov_b64, &[EXEC]);
            this.emit_mask(s_wqm_b64, EXEC, &[EXEC]);
            let exchanged = [(first, second, even), (second, first, odd)].map(|(kept, taken, keepers)| {
                let exchange = |(&kept, &taken)| {
                    let result = this.fresh(File::Vector, 1);
                    this.emit(v_cndmask_b32, &[result], &[taken, kept, keepers]).modifiers = this.quad_dpp(NEIGHBOUR);
                    result
                };
                kept.iter().zip(taken).map(exchange).collect::<SmallVec<[Operand; 4]>>()
            });
            this.emit_mask(s_mov_b64, EXEC, &[saved]);
            this.export(export_target::DUAL_SOURCE0, mask, false, &exchanged[0]);
            this.export(export_target::DUAL_SOURCE0 + 1, mask, true, &exchanged[1]);
        });
    }

    /// Takes a VGPR for each bit of the mask.
    pub(super) fn export(&mut self, target: u8, mask: u8, done: bool, values: &[Operand]) {
        let mut values = values.iter();
        let sources: [Operand; 4] = std::array::from_fn(|channel| match mask >> channel & 1 {
            0 => Operand::Off,
            _ => *values.next().expect("a value for each channel"),
        });
        let valid_mask = done && target <= export_target::NULL && self.config.abilities.null_exports;
        let format = self.launched.usage.colour_formats.checked_shr(4 * u32::from(target)).unwrap_or(0) & 15;
        let compressed = self.config.abilities.compressed_exports
            && (export_format::FLOAT16..=export_format::SINT16).contains(&format);
        let dmask = if compressed { (mask & 1) * 0b11 + (mask & 2) * 0b110 } else { mask };
        let export = self.emit(exp, &[], &sources);
        export.modifiers =
            Modifiers { export_target: target, dmask, done, valid_mask, compressed, ..Modifiers::default() };
        export.order = Order::Store;
    }
}
