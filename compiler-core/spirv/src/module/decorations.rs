//! Keeps each id's decorations in a list, with groups expanded. The ones that are asked for often become marks too.

use spirv::{Decoration, FPFastMathMode, FPRoundingMode};

use super::{Marks, Module};
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;

#[derive(Clone, Copy)]
pub struct Annotation {
    /// `None` if it is about the id itself.
    pub member: Option<u32>,
    pub decoration: Decoration,
    pub value: u32,
    previous: u32,
}

impl Module<'_> {
    /// The decorations of an id and of its members.
    pub fn annotations(&self, id: Id) -> impl Iterator<Item = Annotation> {
        let nth = |number: u32| self.annotations.get((number as usize).wrapping_sub(1)).copied();
        std::iter::successors(nth(self.facts(id).decorations), move |annotation| nth(annotation.previous))
    }

    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.annotations(id).find(|found| found.member.is_none() && found.decoration == decoration).map(|it| it.value)
    }

    pub(super) fn decorate(&mut self, inst: Instruction, member: Option<u32>, first: usize) -> Result<()> {
        match Decoration::from_u32(inst.word(first)?) {
            None | Some(Decoration::RelaxedPrecision) => Ok(()),
            Some(Decoration::FPRoundingMode) if inst.word(first + 1)? != FPRoundingMode::RTE as u32 => {
                bail!("only rounding to nearest even is supported (FPRoundingMode)")
            }
            Some(decoration) if is_unsupported(decoration) => bail!("the decoration {decoration:?} is not supported"),
            Some(decoration) => {
                let value = inst.rest(first + 1).first().copied().unwrap_or(0);
                self.annotate(inst.word(0)?, Annotation { member, decoration, value, previous: 0 })
            }
        }
    }

    pub(super) fn apply_group(&mut self, group: Id, target: Id, member: Option<u32>) -> Result<()> {
        let annotations: Vec<Annotation> = self.annotations(group).collect();
        annotations.into_iter().try_for_each(|annotation| self.annotate(target, Annotation { member, ..annotation }))
    }

    fn annotate(&mut self, target: Id, annotation: Annotation) -> Result<()> {
        ensure!(self.annotations.len() < limits::DECORATIONS, "more than {} decorations", limits::DECORATIONS);
        let number = self.annotations.len() as u32 + 1;
        self.has_aliases |= annotation.decoration == Decoration::Aliased;
        let facts = self.facts_mut(target)?;
        match annotation.decoration {
            Decoration::NonUniform => facts.marks |= Marks::NON_UNIFORM,
            Decoration::Block => facts.marks |= Marks::BLOCK,
            Decoration::BufferBlock => facts.marks |= Marks::BUFFER_BLOCK,
            Decoration::Patch => facts.marks |= Marks::PATCH,
            Decoration::FPRoundingMode => facts.marks |= Marks::ROUNDS_TO_EVEN,
            Decoration::NoContraction => facts.marks |= Marks::EXACT,
            Decoration::FPFastMathMode if !allows_fast_math(annotation.value) => facts.marks |= Marks::EXACT,
            Decoration::Invariant => facts.marks |= Marks::INVARIANT | Marks::EXACT,
            _ => {}
        }
        let previous = std::mem::replace(&mut facts.decorations, number);
        self.annotations.push(Annotation { previous, ..annotation });
        self.has_invariants |= annotation.decoration == Decoration::Invariant;
        Ok(())
    }
}

/// Whether a fast-math mask allows all that the inexact rules do.
pub fn allows_fast_math(mask: u32) -> bool {
    use FPFastMathMode as Mode;
    let mask = Mode::from_bits_retain(mask);
    mask.contains(Mode::FAST) || mask.contains(Mode::NOT_NAN | Mode::NOT_INF | Mode::NSZ | Mode::ALLOW_TRANSFORM)
}

/// Those that would change what a shader does, and that no instruction or type would give away.
fn is_unsupported(decoration: Decoration) -> bool {
    use Decoration::*;
    matches!(
        decoration,
        ArrayStrideIdEXT | OverrideCoverageNV | PassthroughNV | ViewportRelativeNV | SecondaryViewportRelativeNV
    )
}
