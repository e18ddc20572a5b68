//! What each atomic operation does to a value in memory.

use wavescope_isa::Opcode;

use crate::vector::{max, min};

#[derive(Clone, Copy)]
pub struct Atomic {
    /// From the old value and the two data operands to the new value. A compare-swap stores the first operand if the
    /// old value equals the second.
    operation: fn(u64, u64, u64, Width) -> u64,
}

#[derive(Clone, Copy)]
struct Width {
    wide: bool,
}

impl Width {
    fn signed(self, bits: u64) -> i64 {
        if self.wide { bits as i64 } else { (bits as i32).into() }
    }

    fn float(self, bits: u64) -> f64 {
        if self.wide { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
    }

    fn floats(self, a: u64, b: u64, function: fn(f64, f64) -> f64) -> u64 {
        let result = function(self.float(a), self.float(b));
        if self.wide { result.to_bits() } else { (result as f32).to_bits().into() }
    }
}

impl Atomic {
    /// LDS names its atomics by operation and type, and the other families by operation alone.
    pub fn find(opcode: Opcode) -> Option<Self> {
        let name = opcode.name().replace("_rtn", "");
        let name = name.strip_prefix("ds_").or_else(|| Some(name.split_once("atomic_")?.1))?;
        let name = name.trim_end_matches("_x2").trim_end_matches(|letter: char| letter.is_ascii_digit());
        let operation: fn(u64, u64, u64, Width) -> u64 = match name {
            "swap" | "wrxchg_b" => |_, data, _, _| data,
            "cmpswap" | "cmpst_b" => |old, data, expected, _| if old == expected { data } else { old },
            "fcmpswap" | "cmpst_f" => {
                |old, data, expected, width| if width.float(old) == width.float(expected) { data } else { old }
            }
            "add" | "add_u" => |old, data, _, _| old.wrapping_add(data),
            "sub" | "sub_u" => |old, data, _, _| old.wrapping_sub(data),
            "rsub" | "rsub_u" => |old, data, _, _| data.wrapping_sub(old),
            "csub" | "sub_clamp_u" => |old, data, _, _| old.saturating_sub(data),
            "cond_sub_u" => |old, data, _, _| old.checked_sub(data).unwrap_or(old),
            "inc" | "inc_u" => |old, limit, _, _| if old >= limit { 0 } else { old + 1 },
            "dec" | "dec_u" => |old, limit, _, _| if old == 0 || old > limit { limit } else { old - 1 },
            "umin" | "min_u" => |old, data, _, _| old.min(data),
            "umax" | "max_u" => |old, data, _, _| old.max(data),
            "smin" | "min_i" => |old, data, _, width| width.signed(old).min(width.signed(data)) as u64,
            "smax" | "max_i" => |old, data, _, width| width.signed(old).max(width.signed(data)) as u64,
            "and" | "and_b" => |old, data, _, _| old & data,
            "or" | "or_b" => |old, data, _, _| old | data,
            "xor" | "xor_b" => |old, data, _, _| old ^ data,
            // The low half is the id of the group whose turn it is, and the high half a counter.
            "ordered_add_b" => |old, data, _, _| match old as u32 == data as u32 {
                true => (old >> 32).wrapping_add(data >> 32) << 32 | old.wrapping_add(1) & 0xfff,
                false => old,
            },
            "mskor_b" => |old, mask, data, _| old & !mask | data,
            "add_f" | "add_flt" => |old, data, _, width| width.floats(old, data, |a, b| a + b),
            "fmin" | "min_f" => |old, data, _, width| width.floats(old, data, min),
            "fmax" | "max_f" => |old, data, _, width| width.floats(old, data, max),
            _ => return None,
        };
        Some(Atomic { operation })
    }

    pub fn apply(self, old: u64, [first, second]: [u64; 2], dwords: u8) -> u64 {
        (self.operation)(old, first, second, Width { wide: dwords == 2 })
    }
}
