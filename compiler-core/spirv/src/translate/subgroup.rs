//! Subgroup operations, made from the IR's ballot, lane reads and scans.

use spirv::{GroupOperation, Op, Scope, SpvAmdShaderBallotOp};
use wavescope_ir::{self as ir, Alu, Scan, Subgroup};
use wavescope_source::Stage;

use super::Translator;
use super::objects::Class;
use crate::binary::{Id, Instruction};
use crate::error::{Error, Result, bail, ensure};
use crate::term::{Scalar, Term, Vector};

/// The widest subgroup.
const LANES: u32 = 64;

impl<'a> Term<'a> {
    fn ballot(self) -> Self {
        self.code.emit(ir::Op::Subgroup(Subgroup::Ballot), Scalar::I64, &[self.value])
    }

    fn to_mask_vector(self) -> Vector<'a> {
        let ([low, high], zero) = (self.halves(), self.code.u32(0));
        [low, high, zero, zero].into()
    }

    fn any(self) -> Self {
        !self.ballot().eq(0)
    }

    fn all(self) -> Self {
        (!self).ballot().eq(0)
    }

    fn count_ones(self) -> Self {
        self.unary(Alu::BitCount).retyped(Scalar::I32)
    }

    fn count_below(self) -> Self {
        self.code.emit(ir::Op::Subgroup(Subgroup::CountBelow), Scalar::I32, &[self.value])
    }

    fn bit(self, index: Self) -> Self {
        !((self >> index).resize(Scalar::I32) & 1).eq(0)
    }

    /// Another lane's value, moved a dword at a time.
    fn across(self, movement: Subgroup, lane: Option<Self>) -> Self {
        let dwords = self.dwords();
        Term::from_dwords(self.scalar, |index| {
            let args = [dwords[index as usize].value, lane.unwrap_or(self).value];
            self.code.emit(ir::Op::Subgroup(movement), Scalar::I32, &args[..1 + usize::from(lane.is_some())])
        })
    }

    /// The value of the lane whose number differs in these bits, which are 1 to 3.
    fn quad_neighbour(self, bits: u8) -> Self {
        self.across(Subgroup::QuadPermute(0b11_10_01_00 ^ (bits * 0b01_01_01_01)), None)
    }

    fn scan(self, alu: Alu, scan: Scan) -> Self {
        let emit =
            |value: Self| self.code.emit(ir::Op::Subgroup(Subgroup::Scan(alu, scan)), value.scalar, &[value.value]);
        match (self.scalar, alu, scan) {
            (Scalar::Bool, Alu::And, Scan::Reduce) => self.all(),
            (Scalar::Bool, Alu::Or, Scan::Reduce) => self.any(),
            (Scalar::Bool, _, Scan::Reduce) => self.ballot().count_ones().bit(self.code.u32(0)),
            (Scalar::Bool, Alu::And, Scan::Inclusive | Scan::Exclusive) => !(!self).scan(Alu::Or, scan),
            (Scalar::Bool, _, Scan::Inclusive) => self.scan(alu, Scan::Exclusive).binary(alu, self),
            (Scalar::Bool, Alu::Or, Scan::Exclusive) => !self.ballot().count_below().eq(0),
            (Scalar::Bool, _, Scan::Exclusive) => self.ballot().count_below().bit(self.code.u32(0)),
            (Scalar::Bool, ..) => emit(self.to_bits()).bit(self.code.u32(0)),
            (Scalar::I8 | Scalar::I16, Alu::IMin | Alu::IMax, _) => {
                // In the top bits, the sign and the identity are those of 32 bits.
                let spare = 32 - self.scalar.bits();
                (emit(self.retyped(Scalar::I32) << spare) >> spare).retyped(self.scalar)
            }
            (Scalar::I8 | Scalar::I16, ..) => emit(self.retyped(Scalar::I32)).resize(self.scalar),
            _ => emit(self),
        }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn subgroup(&mut self, inst: Instruction) -> Result<()> {
        use Op::*;
        let within = |first, last| (first..=last).contains(&inst.op);
        let args = match inst.op {
            SubgroupBallotKHR | SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR => inst.rest(2),
            SubgroupAllKHR | SubgroupAnyKHR | SubgroupAllEqualKHR => inst.rest(2),
            GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR | GroupNonUniformPartitionEXT => inst.rest(2),
            _ if within(GroupNonUniformElect, GroupNonUniformQuadSwap)
                || within(GroupAll, GroupSMax)
                || within(GroupIAddNonUniformAMD, GroupSMaxNonUniformAMD)
                || inst.op == GroupNonUniformRotateKHR =>
            {
                ensure!(self.constant(inst.word(2)?)? == Scope::Subgroup as u32, "the scope must be Subgroup");
                inst.rest(3)
            }
            op => return Err(Error::unsupported(op)),
        };
        let args = Instruction { operands: args, ..inst };
        let result = if let Some((alu, class)) = combiner(inst.op) {
            self.scan(args, alu, class)?
        } else if matches!(inst.op, GroupNonUniformBallot | SubgroupBallotKHR) {
            self.scalar(args.word(0)?, Class::Bool)?.ballot().to_mask_vector()
        } else if inst.op == GroupNonUniformPartitionEXT {
            let value = self.vector(args.word(0)?, Class::Any)?;
            self.partition(&value).to_mask_vector()
        } else if let Some(answer) = self.vote(args)? {
            let (scalar, _) = self.result_shape(inst, Class::Any)?;
            Vector::from_iter([if scalar.is_integer() && answer.scalar.is_integer() {
                answer.resize_signed(scalar)
            } else {
                answer
            }])
        } else {
            self.exchange(args)?
        };
        self.define_vector(inst, &result)
    }

    fn lane(&self) -> Term<'a> {
        self.supplied(ir::BuiltIn::SubgroupInvocation)
    }

    fn mask(&mut self, id: Id) -> Result<Term<'a>> {
        let dwords = self.vector_of(id, Class::Exactly(Scalar::I32), 4)?;
        Ok(dwords[0].join(dwords[1]))
    }

    /// The operations that give one boolean or count. Here and below, `args` has only the operands after the scope.
    fn vote(&mut self, args: Instruction) -> Result<Option<Term<'a>>> {
        use Op::*;
        let first = args.word(0);
        Ok(Some(match args.op {
            GroupNonUniformElect => self.code.bool(true).ballot().lowest_bit().eq(self.lane()),
            GroupNonUniformAll | SubgroupAllKHR | GroupAll => self.scalar(first?, Class::Bool)?.all(),
            GroupNonUniformAny | SubgroupAnyKHR | GroupAny => self.scalar(first?, Class::Bool)?.any(),
            GroupNonUniformAllEqual | SubgroupAllEqualKHR => {
                let agrees = |all, x: &Term<'a>| x.eq(x.across(Subgroup::ReadFirst, None)) & all;
                self.vector(first?, Class::Any)?.iter().fold(self.code.bool(true), agrees).all()
            }
            GroupNonUniformQuadAllKHR => !self.scalar(first?, Class::Bool).map(|own| self.any_in_quad(!own))?,
            GroupNonUniformQuadAnyKHR => self.scalar(first?, Class::Bool).map(|own| self.any_in_quad(own))?,
            GroupNonUniformInverseBallot => self.mask(first?)?.bit(self.lane()),
            GroupNonUniformBallotBitExtract => self.mask(first?)?.bit(self.integer(args.word(1)?)?),
            GroupNonUniformBallotFindLSB => self.mask(first?)?.lowest_bit(),
            GroupNonUniformBallotFindMSB => (self.mask(first?)? & self.all_lanes()).highest_bit(Alu::LeadingZeros),
            GroupNonUniformBallotBitCount => {
                let mask = self.mask(args.word(1)?)?;
                match GroupOperation::from_u32(first?) {
                    Some(GroupOperation::Reduce) => (mask & self.all_lanes()).count_ones(),
                    Some(GroupOperation::InclusiveScan) => {
                        mask.count_below() + ((mask >> self.lane()).resize(Scalar::I32) & 1)
                    }
                    Some(GroupOperation::ExclusiveScan) => mask.count_below(),
                    _ => bail!("bits are counted by a reduction or a scan"),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// Reading the neighbours would not do, since only the active ones count.
    fn any_in_quad(&mut self, holds: Term<'a>) -> Term<'a> {
        self.shader.subgroups_include_helpers |= self.shader.stage == Stage::Fragment;
        !((holds.ballot() >> (self.lane() & !3)).resize(Scalar::I32) & 0xf).eq(0)
    }

    /// The operations that give each lane the value of another.
    fn exchange(&mut self, args: Instruction) -> Result<Vector<'a>> {
        use Op::*;
        let vector = self.vector(args.word(0)?, Class::Any)?;
        let each = |formula: &dyn Fn(Term<'a>) -> Term<'a>| Ok(vector.iter().copied().map(formula).collect());
        if matches!(args.op, GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR) {
            return each(&|x| x.across(Subgroup::ReadFirst, None));
        }
        let operand = self.integer(args.word(1)?)?;
        let of_quad = |x: Term<'a>, lane: u8| x.across(Subgroup::QuadPermute(lane * 0b01_01_01_01), None);
        let source = match (args.op, operand.constant()) {
            (GroupNonUniformQuadSwap, Some(direction @ 0..3)) => {
                return each(&|x| x.quad_neighbour(direction as u8 + 1));
            }
            (GroupNonUniformQuadSwap, _) => bail!("a quad swap's direction is 0, 1 or 2"),
            (GroupNonUniformShuffleXor, Some(bits @ 1..4)) => return each(&|x| x.quad_neighbour(bits as u8)),
            (GroupNonUniformQuadBroadcast, Some(lane)) => return each(&|x| of_quad(x, lane as u8 & 3)),
            // A shuffle would not keep the quad's helper lanes running.
            (GroupNonUniformQuadBroadcast, None) => {
                let choose = |x, rest, lane: u8| operand.eq(u32::from(lane)).select(of_quad(x, lane), rest);
                return each(&|x| (1..4).fold(of_quad(x, 0), |rest: Term<'a>, lane| choose(x, rest, lane)));
            }
            (GroupNonUniformShuffle, None) => operand,
            (GroupNonUniformShuffleXor, _) => self.lane() ^ operand,
            (GroupNonUniformShuffleUp, _) => self.lane() - operand,
            (GroupNonUniformShuffleDown, _) => self.lane() + operand,
            (GroupNonUniformRotateKHR, _) => {
                let cluster = args.rest(2).first().map(|&size| self.integer(size)).transpose()?;
                let wrap = cluster.unwrap_or_else(|| self.supplied(ir::BuiltIn::SubgroupSize)) - 1;
                wrap.ternary(Alu::BitSelect, self.lane() + operand, self.lane())
            }
            (_, constant) => {
                let lane = if constant.is_some() { operand & (LANES - 1) } else { operand };
                return each(&|x| x.across(Subgroup::ReadLane, Some(lane)));
            }
        };
        each(&|x| x.across(Subgroup::Shuffle, Some(source)))
    }

    fn scan(&mut self, args: Instruction, alu: Alu, class: Class) -> Result<Vector<'a>> {
        let [operation, value] = args.take(0)?;
        let vector = self.vector(value, class)?;
        let scan = match GroupOperation::from_u32(operation) {
            Some(GroupOperation::Reduce) => Scan::Reduce,
            Some(GroupOperation::InclusiveScan) => Scan::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Scan::Exclusive,
            Some(GroupOperation::ClusteredReduce) => match self.constant(args.word(2)?)? {
                size if !size.is_power_of_two() => bail!("a cluster's size must be a power of two"),
                1 => return Ok(vector),
                LANES.. => Scan::Reduce,
                size => Scan::Clustered(size as u8),
            },
            Some(GroupOperation::PartitionedReduceEXT) => Scan::Reduce,
            Some(GroupOperation::PartitionedInclusiveScanEXT) => Scan::Inclusive,
            Some(GroupOperation::PartitionedExclusiveScanEXT) => Scan::Exclusive,
            None => bail!("there is no group operation {operation}"),
        };
        if operation >= GroupOperation::PartitionedReduceEXT as u32 {
            let partition = self.mask(args.word(2)?)? & self.all_lanes();
            return Ok(self.among_equals(&[partition], &vector, |component| component.scan(alu, scan)));
        }
        Ok(vector.iter().map(|component| component.scan(alu, scan)).collect())
    }

    /// The lanes whose value equals this lane's. A NaN equals only itself.
    fn partition(&self, value: &[Term<'a>]) -> Term<'a> {
        self.among_equals(value, &[self.code.constant(Scalar::I64, 0)], |_| self.code.bool(true).ballot())[0]
    }

    /// Maps each of `values` with only those lanes active that have the same key, one such set after another.
    fn among_equals(&self, key: &[Term<'a>], values: &[Term<'a>], map: impl Fn(Term<'a>) -> Term<'a>) -> Vector<'a> {
        let results: Vec<_> = values.iter().map(|value| self.code.builder().variable(value.scalar.ir())).collect();
        let each = self.code.builder().begin_loop();
        let is_first = self.lane().eq(self.lane().across(Subgroup::ReadFirst, None));
        let is_equal = |all: Term<'a>, part: &Term<'a>| all & part.eq(part.across(Subgroup::ReadFirst, None));
        let takes_part = is_first | key.iter().fold(self.code.bool(true), is_equal);
        self.code.builder().begin_if(takes_part.value);
        for (&variable, &value) in results.iter().zip(values) {
            let result = map(value);
            self.code.builder().set(variable, result.value);
        }
        let mut builder = self.code.builder();
        builder.break_to(each);
        builder.end();
        builder.end();
        let take = |(&variable, value): (_, &Term)| {
            let result = builder.get(variable);
            builder.retire(variable);
            self.code.term(value.scalar, result)
        };
        results.iter().zip(values).map(take).collect()
    }

    pub(super) fn amd_ballot(&mut self, op: SpvAmdShaderBallotOp, inst: Instruction) -> Result<()> {
        use SpvAmdShaderBallotOp::*;
        if op == MbcntAMD {
            return self.map(inst, Class::Integer, |[mask]| mask.resize(Scalar::I64).count_below());
        }
        let (vector, lane) = (self.vector(inst.word(2)?, Class::Any)?, self.lane());
        let source = match op {
            WriteInvocationAMD => {
                let (new, chosen) = (self.vector_like(inst.word(3)?, &vector)?, self.integer(inst.word(4)?)?);
                let written = vector.iter().zip(new).map(|(&old, new)| lane.eq(chosen).select(new, old));
                return self.define_vector(inst, &written.collect::<Vector>());
            }
            SwizzleInvocationsAMD => {
                let sources = self.vector_of(inst.word(3)?, Class::Exactly(Scalar::I32), 4)?;
                let pattern = sources.iter().rev().fold(lane.like(0), |higher, &source| higher << 2 | source & 3);
                lane & !3 | (pattern >> ((lane & 3) << 1)) & 3
            }
            _ => {
                let masks = self.vector_of(inst.word(3)?, Class::Exactly(Scalar::I32), 3)?;
                ((lane & masks[0] | masks[1]) ^ masks[2]) & 31 | lane & 32
            }
        };
        // An inactive lane reads as zero.
        let is_active = self.code.bool(true).ballot().bit(source);
        let read = |x: &Term<'a>| is_active.select(x.across(Subgroup::Shuffle, Some(source)), 0);
        self.define_vector(inst, &vector.iter().map(read).collect::<Vector>())
    }
}

/// How a reduction or scan combines its values.
fn combiner(op: Op) -> Option<(Alu, Class)> {
    use Op::*;
    Some(match op {
        GroupNonUniformIAdd | GroupIAdd | GroupIAddNonUniformAMD => (Alu::IAdd, Class::Integer),
        GroupNonUniformSMin | GroupSMin | GroupSMinNonUniformAMD => (Alu::IMin, Class::Integer),
        GroupNonUniformUMin | GroupUMin | GroupUMinNonUniformAMD => (Alu::UMin, Class::Integer),
        GroupNonUniformSMax | GroupSMax | GroupSMaxNonUniformAMD => (Alu::IMax, Class::Integer),
        GroupNonUniformUMax | GroupUMax | GroupUMaxNonUniformAMD => (Alu::UMax, Class::Integer),
        GroupNonUniformFAdd | GroupFAdd | GroupFAddNonUniformAMD => (Alu::FAdd, Class::Float),
        GroupNonUniformFMin | GroupFMin | GroupFMinNonUniformAMD => (Alu::FMin, Class::Float),
        GroupNonUniformFMax | GroupFMax | GroupFMaxNonUniformAMD => (Alu::FMax, Class::Float),
        GroupNonUniformIMul => (Alu::IMul, Class::Integer),
        GroupNonUniformFMul => (Alu::FMul, Class::Float),
        GroupNonUniformBitwiseAnd => (Alu::And, Class::Integer),
        GroupNonUniformBitwiseOr => (Alu::Or, Class::Integer),
        GroupNonUniformBitwiseXor => (Alu::Xor, Class::Integer),
        GroupNonUniformLogicalAnd => (Alu::And, Class::Bool),
        GroupNonUniformLogicalOr => (Alu::Or, Class::Bool),
        GroupNonUniformLogicalXor => (Alu::Xor, Class::Bool),
        _ => return None,
    })
}
