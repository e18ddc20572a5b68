//! Loads the VGPRs of a group's waves. Lanes and bits that the hardware does not vouch for stay undefined.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::{Features, Generation, Reg};
use wavescope_source::Topology;

use super::Pipeline;
use super::assembly::{Group, Input};
use crate::driver::launch::Launch;
use crate::error::{Fault, Outcome};
use crate::wave::{Wave, Word, low_bits};

const MOST_THREADS: u32 = 256;
/// In a stage that runs two shaders, the system's SGPRs come first.
const FIRST_MERGED_USER_SGPR: u16 = 8;

/// One wave of a group whose threads are numbered across its waves.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: u32,
    pub waves: u32,
    pub size: u32,
}

/// Starts as many waves as `threads` need.
pub fn start_waves(launch: &Launch, threads: usize, start: impl FnMut(Share) -> Outcome<Wave>) -> Outcome<Vec<Wave>> {
    if threads > MOST_THREADS as usize {
        return Fault::Launch.stop(format_args!("a group cannot have {threads} threads"));
    }
    let (size, threads) = (launch.program.wave_size, threads as u32);
    let waves = threads.div_ceil(size);
    (0..waves).map(|index| Share { index, waves, size }).map(start).collect()
}

impl Share {
    /// How many of the group's first `threads` this wave has.
    pub fn count(self, threads: usize) -> u32 {
        (threads as u32).saturating_sub(self.index * self.size).min(self.size)
    }

    /// A wave of a stage that runs one shader, on the group's first `threads`.
    pub fn plain_wave(self, launch: &Launch, threads: usize, system_sgprs: &[Word]) -> Outcome<Wave> {
        let mut wave = launch.wave(self.index, 0, system_sgprs)?;
        wave.set_exec(low_bits(self.count(threads)).into());
        Ok(wave)
    }

    /// A wave of a stage that runs two, with s2 to s5. EXEC is left undefined: the code must set it itself.
    pub fn merged_wave(self, launch: &Launch, system_sgprs: [Word; 4]) -> Outcome<Wave> {
        let mut wave = launch.wave(self.index, FIRST_MERGED_USER_SGPR, &[Word::UNDEFINED; 0])?;
        (2..).zip(system_sgprs).for_each(|(number, word)| wave.set_scalar(Reg::sgpr(number, 1), word));
        Ok(wave)
    }

    /// The SGPR that says how many lanes each of the two shaders has, and where the wave stands in its group.
    pub fn wave_info(self, first_threads: usize, second_threads: usize) -> u32 {
        self.count(first_threads) | self.count(second_threads) << 8 | self.index << 24 | self.waves << 28
    }

    /// Gives each of the group's first `threads` its VGPRs from `first_vgpr` on.
    pub fn load(
        self,
        launch: &Launch,
        wave: &mut Wave,
        first_vgpr: u16,
        threads: usize,
        words: impl Fn(usize) -> Vec<Word>,
    ) -> Outcome {
        for lane in 0..self.count(threads) as usize {
            for (number, word) in (first_vgpr..).zip(words((self.index * self.size) as usize + lane)) {
                let reg = Reg::vgpr(number, 1);
                launch.runner.code.allocation.check_register(reg)?;
                wave.vector_mut(reg).set(lane, word);
            }
        }
        Ok(())
    }
}

/// A word with only some of its bits defined: each field is a value, its lowest bit and its width.
pub fn packed(fields: impl IntoIterator<Item = (u32, u32, u32)>) -> Word {
    let insert =
        |word: Word, (value, low, width)| word.insert(Word::from(value << low), (low_bits(width) << low) as u32);
    fields.into_iter().fold(Word::UNDEFINED, insert)
}

impl Pipeline<'_> {
    /// Loads the inputs of the vertex, evaluation or copy shader, as many as the stage's registers ask for.
    pub(super) fn load_vertices(
        &self,
        launch: &Launch,
        wave: &mut Wave,
        share: Share,
        first_vgpr: u16,
        group: &Group,
    ) -> Outcome {
        let (stage, generation) = (launch.program.stage, launch.program.target.generation);
        let last = match stage {
            HardwareStage::Hs => launch.field(stage.rsrc1(), "LS_VGPR_COMP_CNT"),
            HardwareStage::Gs => launch.field(stage.rsrc2(), "ES_VGPR_COMP_CNT"),
            _ => launch.field(stage.rsrc1(), "VGPR_COMP_CNT"),
        };
        let has_primitive_id = stage == HardwareStage::Vs && self.field("VGT_PRIMITIVEID_EN", "PRIMITIVEID_EN") == 1;
        share.load(launch, wave, first_vgpr, group.vertices.len(), |thread| {
            let (input, primitive) = group.vertices[thread];
            let inputs = match input {
                Input::Vertex(index) => {
                    let (index, instance, in_group) = (Some(index), Some(self.draw.instance), Some(thread as u32));
                    let primitive = has_primitive_id.then_some(primitive);
                    match (matches!(stage, HardwareStage::Ls | HardwareStage::Hs), generation) {
                        (_, Generation::Gfx12) => [index, instance, None, None],
                        (true, _) => [index, in_group.filter(|_| generation < Generation::Gfx11), None, instance],
                        (false, _) => [index, None, primitive, instance],
                    }
                }
                Input::Point { uv: [u, v], patch_in_group, patch } => {
                    [u.to_bits(), v.to_bits(), patch_in_group, patch].map(Some)
                }
                Input::Emitted(offset) => [Some(offset), None, None, None],
            };
            inputs.into_iter().take(last as usize + 1).map(Word::from).collect()
        })
    }

    /// Loads both shaders' inputs into a wave of the merged ES and GS stage. `threads` are those of the second.
    pub(super) fn load_merged_geometry(
        &self,
        launch: &Launch,
        wave: &mut Wave,
        share: Share,
        group: &Group,
        threads: &[Invocation],
    ) -> Outcome {
        let is_gfx12 = launch.program.target.generation >= Generation::Gfx12;
        let count = match launch.field(launch.program.stage.rsrc1(), "GS_VGPR_COMP_CNT") {
            3 => 5,
            last => last as usize + 1,
        };
        share.load(launch, wave, 0, threads.len(), |thread| {
            self.primitive_words(launch.program.target.generation, &threads[thread]).into_iter().take(count).collect()
        })?;
        self.load_vertices(launch, wave, share, if is_gfx12 { 3 } else { 5 }, group)
    }

    fn primitive_words(&self, generation: Generation, invocation: &Invocation) -> Vec<Word> {
        let (id, number) = (Word::from(invocation.primitive), invocation.number);
        if !self.has_geometry() && (generation >= Generation::Gfx12 || self.enables("PRIMGEN_PASSTHRU_EN")) {
            let export = super::ngg::pack_primitive(&invocation.corners, generation).into();
            return if generation >= Generation::Gfx12 { vec![export, id] } else { vec![export, Word::UNDEFINED, id] };
        }
        let item_size = self.find("VGT_ESGS_RING_ITEMSIZE", "ITEMSIZE").unwrap_or(1);
        let fields = |first: usize, count: usize, step: u32, width: u32| {
            let corners = invocation.corners.iter().skip(first).take(count);
            (0..).zip(corners).map(move |(place, index)| (index * item_size, place * step, width))
        };
        if generation >= Generation::Gfx12 {
            return vec![packed(fields(0, 3, 9, 8).chain([(number, 27, 5)])), id, packed(fields(3, 3, 9, 8))];
        }
        // From gfx10, edge flags lie above the invocation.
        let number = packed([(number, 0, if generation >= Generation::Gfx10 { 7 } else { 32 })]);
        let [first, second, third] = [0, 2, 4].map(|first| packed(fields(first, 2, 16, 16)));
        vec![first, second, id, number, third]
    }

    /// The threads that run a group's geometry shader, or that stand for its primitives if there is none.
    pub(super) fn invocations(&self, group: &Group) -> Vec<Invocation> {
        let is_rotated = self.topology == Topology::TriangleStripWithAdjacency && !self.has(Features::NGG);
        let of_primitive = |(id, corners): &(u32, Vec<u32>)| {
            let (primitive, mut corners) = (*id, corners.clone());
            if is_rotated && primitive % 2 == 1 {
                corners.rotate_left(2);
            }
            (0..self.invocations_per_primitive()).map(move |number| Invocation {
                primitive,
                number,
                corners: corners.clone(),
            })
        };
        group.primitives.iter().flat_map(of_primitive).collect()
    }

    pub(super) fn invocations_per_primitive(&self) -> u32 {
        (self.field("VGT_GS_INSTANCE_CNT", "ENABLE") * self.field("VGT_GS_INSTANCE_CNT", "CNT")).max(1)
    }
}

/// A lane of the second shader of the GS stage.
pub struct Invocation {
    pub primitive: u32,
    pub number: u32,
    /// Indices of the group's vertices.
    pub corners: Vec<u32>,
}
