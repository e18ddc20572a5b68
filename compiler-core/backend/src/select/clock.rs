//! Reads the clocks, with the instructions that the driver uses.

use wavescope_ir::Value;
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Modifiers, immediate};
use wavescope_source::Diagnostic;

use super::Selector;
use crate::abilities::CycleCounter;
use crate::mir::{File, Operand, Order};

const MSG_RTN_GET_REALTIME: u32 = 131;
const SHADER_CYCLES: u32 = 29;
const SHADER_CYCLES_HIGH: u32 = 30;

impl Selector<'_> {
    pub(super) fn clock(&mut self, value: Value, real_time: bool) -> Result<(), Diagnostic> {
        let (opcode, immediate) = match (real_time, self.config.abilities.cycle_counter) {
            (true, _) if self.config.has(s_memrealtime) => (s_memrealtime, 0),
            (true, _) if self.config.has(s_sendmsg_rtn_b64) => (s_sendmsg_rtn_b64, MSG_RTN_GET_REALTIME),
            (true, _) => return Err(self.unsupported(format_args!("the real-time clock"))),
            (false, CycleCounter::Memory) => (s_memtime, 0),
            (false, CycleCounter::Register) => {
                let cycles = self.hardware_register(SHADER_CYCLES, 20);
                self.settle(value, &[cycles, Operand::Constant(0)]);
                return Ok(());
            }
            (false, CycleCounter::RegisterPair) => {
                self.cycles_in_halves(value);
                return Ok(());
            }
        };
        let time = self.define(value);
        self.read_in_place(opcode, time, immediate);
        Ok(())
    }

    /// If the low half wraps round between the two reads of the high one, the moment at which it did is the answer.
    fn cycles_in_halves(&mut self, value: Value) {
        let [before, low, high] = [SHADER_CYCLES_HIGH, SHADER_CYCLES, SHADER_CYCLES_HIGH]
            .map(|register| self.hardware_register(register, 32));
        let checked = self.fresh(File::Scalar, 1);
        self.bundle(Order::Free, |this| {
            this.emit(s_cmp_eq_u32, &[], &[before, high]);
            this.emit(s_cselect_b32, &[checked], &[low, Operand::Constant(0)]);
        });
        self.settle(value, &[checked, high]);
    }

    fn hardware_register(&mut self, number: u32, bits: u32) -> Operand {
        let result = self.fresh(File::Scalar, 1);
        self.read_in_place(s_getreg_b32, result, immediate::hardware_register(number, 0, bits));
        result
    }

    /// The scheduler moves nothing across it, so that it times the code that the source puts around it.
    fn read_in_place(&mut self, opcode: Opcode, result: Operand, imm: u32) {
        let inst = self.emit(opcode, &[result], &[]);
        (inst.modifiers, inst.order) = (Modifiers { imm, ..Modifiers::default() }, Order::Fence);
    }
}
