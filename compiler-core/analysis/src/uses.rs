//! Where each register is written and read.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use wavescope_isa::{Inst, Listing, Reg};

use crate::Rows;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegisterUses {
    /// One dword: `v4`, `s12`, `a0`, `vcc_lo`, `exec_hi`, `m0` or `scc`.
    pub name: String,
    pub writes: Vec<u32>,
    /// Without the vector instructions that merely obey EXEC.
    pub reads: Vec<u32>,
}

impl RegisterUses {
    /// Those of every register that the code uses.
    pub fn all(listing: &Listing, rows: &Rows) -> Vec<Self> {
        let writes = by_register(listing, |inst, wave_size| inst.writes(wave_size).collect());
        let reads = by_register(listing, |inst, wave_size| inst.reads(wave_size).collect());
        let in_rows = |instructions: Vec<usize>| instructions.into_iter().map(|index| rows.of(index)).collect();
        let used =
            (0..).zip(writes.into_iter().zip(reads)).filter(|(_, (writes, reads))| writes.len() + reads.len() > 0);
        used.filter_map(|(index, (writes, reads))| {
            Some(RegisterUses { name: name(Reg::new(index, 1))?, writes: in_rows(writes), reads: in_rows(reads) })
        })
        .collect()
    }
}

/// For each register index, the instructions that have it among their `registers`, in order.
pub(crate) fn by_register(listing: &Listing, registers: fn(&Inst, u32) -> SmallVec<[Reg; 8]>) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new(); Reg::COUNT];
    for (index, line) in listing.lines.iter().enumerate() {
        for register in registers(&line.inst, listing.machine.wave_size).into_iter().flat_map(Reg::indices) {
            if let Some(list) = lists.get_mut(register).filter(|list| list.last() != Some(&index)) {
                list.push(index);
            }
        }
    }
    lists
}

/// The name of a register or a tuple, unless it is one of the rarer special registers.
pub fn name(reg: Reg) -> Option<String> {
    let file = match reg {
        _ if reg.is_sgpr() => 's',
        _ if reg.is_vgpr() => 'v',
        _ if reg.is_agpr() => 'a',
        Reg::VCC_LO => return Some("vcc_lo".into()),
        Reg::VCC_HI => return Some("vcc_hi".into()),
        Reg::EXEC_LO => return Some("exec_lo".into()),
        Reg::EXEC_HI => return Some("exec_hi".into()),
        Reg::M0 => return Some("m0".into()),
        Reg::SCC => return Some("scc".into()),
        _ => return None,
    };
    let (first, last) = (reg.number(), reg.number() + u16::from(reg.dwords) - 1);
    Some(if first == last { format!("{file}{first}") } else { format!("{file}[{first}:{last}]") })
}
