//! Turns one entry point into IR, in a single walk that follows its control flow.
//!
//! The walk is optimistic. It takes each value to be used only inside the region that defines it, and each construct
//! to be left only at its end unless the branch counts say otherwise. Where that proves wrong it marks the id and
//! goes on, and the walk is then made again. What glslang writes seldom needs a second walk.

mod access;
mod arithmetic;
mod built_ins;
mod calls;
mod composite;
mod control;
mod debug;
mod declarations;
mod extended;
mod float_controls;
mod image;
mod interface;
mod modes;
mod objects;
mod outputs;
mod pointers;
mod regions;
mod slots;
mod subgroup;
mod synchronisation;
mod variables;

use spirv::Op;
use wavescope_ir::{Origin, Shader, Value};
use wavescope_source::{Diagnostic, Stage};

use self::calls::Frame;
use self::interface::{Hindsight, Interface};
use self::modes::Modes;
use self::objects::Definition;
use self::pointers::Place;
use self::regions::Regions;
use self::variables::Cell;
use crate::binary::{Id, Instruction};
use crate::error::{Error, Result, ensure};
use crate::module::{Marks, Module};
use crate::term::Code;
use crate::types::Types;
use crate::{Options, limits};

/// For a guess at the room that the code needs.
const WORDS_PER_INSTRUCTION: usize = 4;
const MAX_RESERVED_INSTRUCTIONS: usize = 1 << 14;

pub fn translate(mut module: Module, options: &Options) -> Result<Shader, Diagnostic> {
    let (mut work, mut hindsight) = (0, Hindsight::default());
    loop {
        let code = Code::new((module.words.len() / WORDS_PER_INSTRUCTION).min(MAX_RESERVED_INSTRUCTIONS));
        let mut translator = Translator::new(&module, options, &code, work);
        translator.interface.hindsight = hindsight;
        let outcome = translator.entry_point();
        let is_outdated = translator.interface.is_outdated;
        if translator.lessons.is_empty() && !is_outdated {
            let shader = outcome.map_err(|error| translator.diagnostic(error)).map(|()| translator.shader)?;
            return Ok(Shader { body: code.finish(), ..shader });
        }
        work = translator.work + module.id_bound();
        hindsight = translator.interface.hindsight;
        let learnt = translator.lessons.into_iter().filter(|&(id, marks)| module.mark(id, marks)).count();
        if learnt == 0 && !is_outdated {
            return Err(module
                .diagnostic(Error::new(format_args!("the control flow is not structured")), module.entry_point.at));
        }
    }
}

struct Translator<'a> {
    module: &'a Module<'a>,
    options: &'a Options,
    code: &'a Code,
    shader: Shader,
    /// The word offset of the instruction in hand.
    at: usize,
    work: usize,
    modes: Modes,
    /// Marks that this walk should have had. If there are any, its code is worthless.
    lessons: Vec<(Id, Marks)>,

    types: Types,
    definitions: Vec<Definition>,
    /// The scalars of every value, side by side.
    scalars: Vec<Value>,
    places: Vec<Place>,
    cells: Vec<Cell>,
    interface: Interface,
    zero: Value,

    frame: Frame,
    /// The position of the call that is being inlined.
    caller: Origin,
    regions: Regions,
}

impl<'a> Translator<'a> {
    fn new(module: &'a Module<'a>, options: &'a Options, code: &'a Code, work: usize) -> Self {
        let mut shader = Shader::new(module.entry_point.stage);
        shader.has_aliases = module.has_aliases;
        shader.assumptions.extend(module.entry_point.assumption.clone());
        Translator {
            module,
            options,
            code,
            shader,
            at: module.entry_point.at,
            work,
            modes: Modes::default(),
            lessons: Vec::new(),
            types: Types::new(),
            definitions: vec![Definition::NONE; module.id_bound()],
            scalars: Vec::with_capacity(module.words.len() / 2),
            places: Vec::with_capacity(64),
            cells: Vec::with_capacity(64),
            interface: Interface::default(),
            zero: code.u32(0).value,
            frame: Frame::default(),
            caller: Origin::NONE,
            regions: Regions::new(),
        }
    }

    fn entry_point(&mut self) -> Result<()> {
        self.declarations()?;
        self.recall_stored_outputs();
        self.zero_shared_memory()?;
        self.at = self.module.entry_point.at;
        self.inline(self.module.entry_point.function, &[], None)?;
        self.at = self.module.entry_point.at;
        self.finish_outputs()
    }

    fn diagnostic(&self, error: Error) -> Diagnostic {
        let diagnostic = self.module.diagnostic(error, self.at);
        if diagnostic.line.is_some() {
            diagnostic
        } else {
            self.shader.error(self.code.builder().origin, diagnostic.message)
        }
    }

    /// Takes the instruction at this word offset in hand.
    #[inline]
    fn read(&mut self, at: usize) -> Result<Instruction<'a>> {
        self.at = at;
        let inst = Instruction::read(self.module.words, at)?;
        self.charge(inst.word_count())?;
        Ok(inst)
    }

    #[inline]
    fn charge(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        ensure!(
            self.work <= limits::WORK && self.code.builder().body().len() <= limits::INSTRUCTIONS,
            "the shader is too large once its calls are inlined: the limits are {} words and {} instructions",
            limits::WORK,
            limits::INSTRUCTIONS
        );
        ensure!(
            self.code.builder().merge_work() <= limits::MERGES,
            "too many exits and variables: the limit is {} for their product",
            limits::MERGES
        );
        Ok(())
    }

    fn assume(&mut self, assumption: &str) {
        if !self.shader.assumptions.iter().any(|made| made == assumption) {
            self.shader.assumptions.push(assumption.into());
        }
    }

    fn require_stage(&self, stage: Stage) -> Result<()> {
        ensure!(self.shader.stage == stage, "this needs a {} shader", stage.name());
        Ok(())
    }

    /// Any instruction of a block but its phis, its calls and its control flow.
    fn execute(&mut self, inst: Instruction<'a>) -> Result<()> {
        use Op::*;
        let within = |first, last| (first..=last).contains(&inst.op);
        self.code.builder().exact =
            self.modes.floats.is_all_exact || inst.operands.get(1).is_some_and(|&id| self.module.is(id, Marks::EXACT));
        if let Some(source) = self.module.source.filter(|_| !self.module.has_lines) {
            self.set_text_position(source);
        }
        match inst.op {
            Nop | LifetimeStart | LifetimeStop | AssumeTrueKHR => Ok(()),
            Line | NoLine => self.line(inst),
            Variable => self.variable(inst),
            Load => self.load_instruction(inst),
            Store | CopyMemory => self.store_instruction(inst),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.access_chain(inst),
            ArrayLength => self.array_length(inst),
            ExtInst | ExtInstWithForwardRefsKHR => self.extended(inst),
            Undef | Select | CompositeConstructReplicateEXT => self.composite(inst),
            CopyLogical | ExpectKHR | ArithmeticFenceEXT => self.composite(Instruction { op: CopyObject, ..inst }),
            _ if within(VectorExtractDynamic, CopyObject) => self.composite(inst),
            _ if within(VectorTimesScalar, Dot) || inst.op == Transpose => self.linear_algebra(inst),
            _ if within(ConvertFToU, FwidthCoarse) => self.arithmetic(inst),
            FmaKHR | PtrEqual | PtrNotEqual => self.arithmetic(inst),
            _ if within(SDot, SUDotAccSat) => self.integer_dot(inst),
            _ if within(SampledImage, ImageQuerySamples) => self.image(inst),
            _ if within(ImageSparseSampleImplicitLod, ImageSparseTexelsResident) => self.image(inst),
            ImageSparseRead | ImageTexelPointer => self.image(inst),
            FragmentMaskFetchAMD | FragmentFetchAMD => self.fragment_fetch(inst),
            EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => self.geometry_instruction(inst),
            ControlBarrier | MemoryBarrier => self.barrier_instruction(inst),
            _ if within(AtomicLoad, AtomicXor) => self.atomic(inst),
            AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => self.atomic(inst),
            ReadClockKHR => {
                let scope = self.constant(inst.word(2)?)?;
                self.read_clock(inst, scope == spirv::Scope::Device as u32)
            }
            DemoteToHelperInvocation => self.stop_lanes(wavescope_ir::Op::Demote, self.code.bool(true)),
            IsHelperInvocationEXT => self.define_vector(inst, &[self.built_in(spirv::BuiltIn::HelperInvocation, 0)?]),
            _ => self.subgroup(inst),
        }
    }
}
