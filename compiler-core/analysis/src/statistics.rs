//! The statistics of one shader, each declared once with its label and meaning.

use serde::{Deserialize, Serialize};

/// One statistic, ready to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatisticRow {
    /// Its name in JSON.
    pub key: &'static str,
    pub label: &'static str,
    pub meaning: &'static str,
    /// Absent when the input cannot give it.
    pub value: Option<String>,
    /// The value, if it is a number.
    pub number: Option<u32>,
    pub better: Better,
}

/// Which way a statistic should move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Lower,
    Higher,
}

macro_rules! statistics {
    ($($key:ident: $type:ty, $label:literal, $meaning:literal;)*) => {
        /// What is `None` is unknown for this input: machine code alone does not tell what its compiler did.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub struct Statistics {
            $(#[doc = $meaning] pub $key: $type,)*
        }

        impl Statistics {
            pub fn rows(&self) -> Vec<StatisticRow> {
                vec![$(StatisticRow {
                    key: stringify!($key),
                    label: $label,
                    meaning: $meaning,
                    value: self.$key.text(),
                    number: self.$key.number(),
                    better: if stringify!($key) == "waves_per_simd" { Better::Higher } else { Better::Lower },
                },)*]
            }
        }
    };
}

statistics! {
    instructions: u32, "Instructions", "Machine instructions, waits and no-ops included";
    valu: u32, "VALU", "Vector ALU instructions, which work on every lane; interpolation counts too";
    salu: u32, "SALU", "Scalar ALU instructions, which run once per wave; branches and waits do not count";
    vmem: u32, "VMEM", "Vector memory instructions: buffers, images, global memory and scratch";
    smem: u32, "SMEM", "Scalar memory instructions, mostly loads of descriptors and uniforms";
    copies: Option<u32>, "Copies", "Moves that only put a value into the register where it is needed";
    branches: u32, "Branches", "Jumps, conditional or not";
    vmem_clauses: u32, "VMEM clauses", "Groups of adjacent vector memory instructions on one resource";
    smem_clauses: u32, "SMEM clauses", "Groups of adjacent scalar memory instructions on one resource";
    sgprs: u32, "SGPRs", "Scalar registers in use, not counting VCC";
    vgprs: u32, "VGPRs", "Vector registers in use";
    vgprs_allocated: u32, "VGPRs allocated", "Vector registers that a wave occupies, rounded up to the chip's granule";
    presched_sgprs: Option<u32>, "Pre-sched SGPRs", "The most scalar registers live at once, before scheduling";
    presched_vgprs: Option<u32>, "Pre-sched VGPRs", "The most vector registers live at once, before scheduling";
    spilled_sgprs: Option<u32>, "Spilled SGPRs", "Scalar registers kept in the lanes of a VGPR for lack of room";
    spilled_vgprs: Option<u32>, "Spilled VGPRs", "Vector registers kept in scratch memory or AGPRs for lack of room";
    scratch_bytes: Option<u32>, "Scratch bytes", "Private memory per lane, for spills and indexed arrays";
    lds_bytes: Option<u32>, "LDS bytes", "Shared memory per workgroup";
    code_bytes: u32, "Code bytes", "The size of the code, without padding and constant data";
    waves_per_simd: Option<u32>, "Waves per SIMD", "How many waves of this shader fit on a SIMD at once";
    cycles: u32, "Cycles", "An estimate: 4 per instruction, each loop taken 4 times, no stalls";
    latency: Option<u32>, "Latency", "An estimate of the cycles for one wave from start to end, stalls included";
    inverse_throughput: Option<u32>, "Inverse throughput", "An estimate of the cycles per 64 lanes on a full SIMD";
    hash: String, "Hash", "The CRC-32 of the code and its constant data";
}

trait Value {
    fn number(&self) -> Option<u32>;

    fn text(&self) -> Option<String> {
        Some(self.number()?.to_string())
    }
}

impl Value for u32 {
    fn number(&self) -> Option<u32> {
        Some(*self)
    }
}

impl Value for Option<u32> {
    fn number(&self) -> Option<u32> {
        *self
    }
}

impl Value for String {
    fn number(&self) -> Option<u32> {
        None
    }

    fn text(&self) -> Option<String> {
        Some(self.clone())
    }
}
