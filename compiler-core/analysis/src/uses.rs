//! Where each register is written and read.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegisterUses {
    /// One dword: `v4`, `s12`, `a0`, `vcc_lo`, `exec_hi`, `m0` or `scc`.
    pub name: String,
    pub writes: Vec<u32>,
    pub reads: Vec<u32>,
}
