//! What each instruction starts that a later one may have to wait for, and in which order such things finish.

use wavescope_isa::{Counter, Family, Features, Flags, Inst, Machine, Opcode, export_target};

use crate::finish::clauses;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A vector memory access, under the counter that gfx12 has for it.
    Vector(Counter),
    /// A flat access counts as both vector memory and LDS, in no order with either.
    Flat(Counter),
    Lds,
    Gds,
    /// GDS has yet to read its sources.
    GdsSources,
    /// A scalar load or a message. These finish in any order.
    Scalar,
    /// The first target of its kind.
    Export(u8),
    Parameter,
}

impl Event {
    pub fn counter(self, machine: Machine) -> Counter {
        match self {
            Self::Vector(counter) | Self::Flat(counter) => counter,
            Self::Lds | Self::Gds => Counter::Lds,
            Self::Scalar => Counter::Scalar,
            Self::GdsSources | Self::Export(_) | Self::Parameter => Counter::Export,
        }
        .on(machine.target)
    }

    /// Whether it is known to finish after an older one.
    pub fn follows(self, older: Event, machine: Machine) -> bool {
        match (self, older) {
            (Self::Vector(_), Self::Vector(_)) => self.counter(machine) == older.counter(machine),
            (Self::Scalar | Self::Flat(_), _) => false,
            _ => self == older,
        }
    }

    /// Whether it writes its registers after an older one has.
    pub fn overwrites_in_order(self, older: Event, machine: Machine) -> bool {
        let has = |features| machine.target.has(features);
        self == older
            && match self {
                Self::Vector(Counter::Sample) if has(Features::POINT_SAMPLE_SHORTCUT) => false,
                Self::Vector(_) => !has(Features::UNORDERED_LOADS),
                _ => matches!(self, Self::Lds | Self::Gds),
            }
    }

    /// Its registers are sources that must not be overwritten yet, and not results.
    pub fn holds_sources(self) -> bool {
        matches!(self, Self::Export(_) | Self::GdsSources)
    }
}

/// The event that an instruction starts, and a second one if it has that.
pub fn events(inst: &Inst) -> Option<(Event, Option<Event>)> {
    let access = if inst.defs.is_empty() && inst.opcode.is(Flags::STORE) { Counter::Store } else { Counter::Load };
    let event = match inst.opcode.family() {
        Family::Valu => return None,
        Family::Salu | Family::Control => match inst.opcode {
            Opcode::s_sendmsg | Opcode::s_sendmsghalt | Opcode::s_sendmsg_rtn_b32 | Opcode::s_sendmsg_rtn_b64 => {
                Event::Scalar
            }
            _ => return None,
        },
        Family::Smem => Event::Scalar,
        Family::LdsDirect => Event::Parameter,
        Family::Ds if inst.mods.gds => return Some((Event::Gds, Some(Event::GdsSources))),
        Family::Ds => Event::Lds,
        Family::Flat => return Some((Event::Flat(access), Some(Event::Flat(Counter::Lds)))),
        Family::Image if inst.opcode.is(Flags::RAY) => Event::Vector(Counter::Bvh),
        Family::Image if clauses::uses_sampler(inst) => Event::Vector(Counter::Sample),
        // A cache operation may be counted, so a barrier after it must wait, but nothing may rely on its count.
        _ if inst.srcs.is_empty() && inst.opcode == Opcode::global_inv => Event::Flat(Counter::Load),
        _ if inst.srcs.is_empty() => Event::Flat(Counter::Store),
        Family::Buffer | Family::Image | Family::Global | Family::Scratch => Event::Vector(access),
        Family::Export => {
            use export_target::{DUAL_SOURCE0, MRT0, PARAM0, POS0, PRIMITIVE};
            let kinds = [PARAM0, DUAL_SOURCE0, PRIMITIVE, POS0];
            Event::Export(kinds.into_iter().find(|&first| first <= inst.mods.export_target).unwrap_or(MRT0))
        }
    };
    Some((event, None))
}
