//! The pattern of `ds_swizzle_b32`, by the names that LLVM gives it.

use std::fmt::{self, Display};

/// A pattern whose name would assemble to other bits is shown as a number.
pub(super) struct Swizzle(pub u32);

impl Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let pattern = self.0;
        if pattern >> 8 == 0x80 {
            let [a, b, c, d] = [0, 2, 4, 6].map(|shift| pattern >> shift & 3);
            return write!(f, "swizzle(QUAD_PERM,{a},{b},{c},{d})");
        }
        // A lane reads lane `(id & and | or) ^ xor` of its 32.
        let [and, or, xor] = [0, 5, 10].map(|shift| pattern >> shift & 31);
        let group = 32 - and;
        if pattern >> 15 != 0 || and & or != 0 || xor & !and != 0 {
            write!(f, "{pattern:#x}")
        } else if and == 31 && xor.is_power_of_two() {
            write!(f, "swizzle(SWAP,{xor})")
        } else if and == 31 && xor > 0 && (xor + 1).is_power_of_two() {
            write!(f, "swizzle(REVERSE,{})", xor + 1)
        } else if group > 1 && group.is_power_of_two() && xor == 0 {
            write!(f, "swizzle(BROADCAST,{group},{or})")
        } else {
            let letter =
                |bit: u32| [['0', '1'], ['p', 'i']][(and >> bit & 1) as usize][((or | xor) >> bit & 1) as usize];
            write!(f, "swizzle(BITMASK_PERM,\"{}\")", (0..5).rev().map(letter).collect::<String>())
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Machine, Target};

    #[test]
    fn every_pattern_reads_back_the_same() {
        let machine = Machine::new(Target::find("gfx900").unwrap(), 64);
        for pattern in (0..=0xffff).step_by(7) {
            let text = format!("ds_swizzle_b32 v0, v0 offset:{}", super::Swizzle(pattern));
            assert_eq!(machine.parse(&text).unwrap().words[0] & 0xffff, pattern, "{text}");
        }
    }
}
