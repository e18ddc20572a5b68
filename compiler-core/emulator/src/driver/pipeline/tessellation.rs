//! Runs LS and HS groups, reads the levels that they leave in the factor ring, and has the patches tessellated.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::pipeline::Patches;
use wavescope_isa::{Features, Generation};
use wavescope_source::{Domain, Spacing};

use super::assembly::{Assembled, Batch, Group, Input, Limits, Reuse, groups, keep_outputs};
use super::inputs::{Share, packed, start_waves};
use super::rings::Ring;
use super::{FixedFunction, Pipeline};
use crate::driver::Resources;
use crate::driver::launch::Launch;
use crate::error::{Fault, Outcome};
use crate::memory::Region;
use crate::wave::{Wave, Word};

/// What gfx7 and gfx8 look for before the levels of a group whose control points are off-chip.
const CONTROL_WORD: u32 = 0x8000_0000;

/// Divides patches. For each, it gives the u and v of every corner of every primitive. Vulkan leaves their order to
/// the device, so the caller says which device's it is.
pub type Tessellator<'a> = &'a dyn Fn(Tessellation, &[Levels]) -> Vec<Vec<[f32; 2]>>;

/// The tessellator's mode, with the domain's origin at the upper left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tessellation {
    pub domain: Domain,
    pub spacing: Spacing,
    /// Of each primitive that it makes.
    pub corners: usize,
    pub counter_clockwise: bool,
}

/// As a shader numbers them. Those that the domain lacks are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Levels {
    pub outer: [f32; 4],
    pub inner: [f32; 2],
}

impl Tessellation {
    fn of(pipeline: &Pipeline) -> Outcome<Self> {
        let field = |name| pipeline.field("VGT_TF_PARAM", name) as usize;
        let domain = [Domain::Isolines, Domain::Triangles, Domain::Quads].get(field("TYPE")).copied();
        let spacings = [Some(Spacing::Equal), None, Some(Spacing::FractionalOdd), Some(Spacing::FractionalEven)];
        match (domain, spacings.get(field("PARTITIONING")), field("TOPOLOGY")) {
            (Some(domain), Some(&Some(spacing)), topology @ 0..4) => {
                Ok(Tessellation { domain, spacing, corners: topology.min(2) + 1, counter_clockwise: topology == 3 })
            }
            _ => Fault::Launch.stop("VGT_TF_PARAM names no mode of the tessellator"),
        }
    }

    /// How many outer and inner levels a patch has in the ring.
    fn level_counts(self) -> (usize, usize) {
        match self.domain {
            Domain::Isolines => (2, 0),
            Domain::Triangles => (3, 1),
            Domain::Quads => (4, 2),
        }
    }
}

/// Gives a batch for each group of patches.
pub fn run(
    pipeline: &Pipeline,
    resources: &mut Resources,
    patches: &[Assembled],
    fixed: &FixedFunction,
) -> Outcome<Vec<Batch>> {
    let tessellator = fixed.tessellator.ok_or_else(|| Fault::Launch.error("no tessellator is given"))?;
    let control = Control::new(pipeline, fixed.control_points)?;
    let per_group = pipeline.field("VGT_LS_HS_CONFIG", "NUM_PATCHES");
    let groups =
        groups(patches, &Limits { vertices: u32::MAX, primitives: per_group, overshoots: false, reuse: Reuse::Never });
    let mut batches: Vec<Batch> = groups.iter().map(|_| Batch::default()).collect();
    if !pipeline.has(Features::MERGED_STAGES) {
        pipeline.launch(HardwareStage::Ls, resources, |launch| {
            groups.iter().zip(&mut batches).try_for_each(|(group, batch)| {
                batch.memory.push(launch.fresh_lds());
                pipeline.run_vertices(launch, group, &mut batch.memory, |_| Vec::new()).map(drop)
            })
        })?;
    }
    let mut levels = Vec::new();
    pipeline.launch(HardwareStage::Hs, resources, |launch| {
        groups.iter().zip(&mut batches).enumerate().try_for_each(|(number, (group, batch))| {
            control.run_group(launch, number, group, batch).map(|of_group| levels.extend(of_group))
        })
    })?;
    let mut divided = tessellator(control.mode, &levels).into_iter();
    for (group, batch) in groups.iter().zip(&mut batches) {
        batch.primitives = primitives_of(group, &mut divided, control.mode.corners);
    }
    Ok(batches)
}

/// Takes from `divided` the points of each of the group's patches.
fn primitives_of(group: &Group, divided: impl Iterator<Item = Vec<[f32; 2]>>, corners: usize) -> Vec<Assembled> {
    let mut primitives = Vec::new();
    for ((patch_in_group, &(patch, _)), points) in (0..).zip(&group.primitives).zip(divided) {
        let corner = |&uv: &[f32; 2]| Input::Point { uv, patch_in_group, patch };
        let primitive = |points: &[[f32; 2]]| Assembled { id: patch, corners: points.iter().map(corner).collect() };
        primitives.extend(points.chunks_exact(corners).map(primitive));
    }
    primitives
}

/// The state of the HS stage.
struct Control<'a> {
    pipeline: &'a Pipeline<'a>,
    mode: Tessellation,
    output_points: usize,
    is_merged: bool,
    is_off_chip: bool,
}

impl<'a> Control<'a> {
    fn new(pipeline: &'a Pipeline, input_points: u32) -> Outcome<Self> {
        if pipeline.find("VGT_LS_HS_CONFIG", "HS_NUM_INPUT_CP").is_some_and(|points| points != input_points) {
            return Fault::Launch.stop(format_args!("the pipeline is not for patches of {input_points} points"));
        }
        let is_merged = pipeline.has(Features::MERGED_STAGES);
        Ok(Control {
            pipeline,
            mode: Tessellation::of(pipeline)?,
            output_points: pipeline.field("VGT_LS_HS_CONFIG", "HS_NUM_OUTPUT_CP") as usize,
            is_merged,
            is_off_chip: is_merged || pipeline.enables("DYNAMIC_HS"),
        })
    }

    /// Leaves in the batch what the evaluation shader may read: the off-chip ring or LDS, but not both.
    fn run_group(&self, launch: &mut Launch, number: usize, group: &Group, batch: &mut Batch) -> Outcome<Vec<Levels>> {
        let ((outer, inner), header) = (self.mode.level_counts(), usize::from(self.is_off_chip && !self.is_merged));
        let (factor_offset, factors) =
            Ring::Factors.piece(number, 4 * (header + group.primitives.len() * (outer + inner)) as u32);
        if self.is_off_chip {
            let (offset, piece) = Ring::OffChip.piece(number, Patches::OFF_CHIP_BYTES);
            batch.off_chip_offset = offset;
            batch.memory.push(piece);
        }
        batch.memory.push(factors);
        let threads = group.primitives.len() * self.output_points;
        let all_threads = if self.is_merged { threads.max(group.vertices.len()) } else { threads };
        let offsets = [batch.off_chip_offset, factor_offset].map(Word::from);
        let mut waves = start_waves(launch, all_threads, |share| self.start_wave(launch, share, group, offsets))?;
        launch.run_sharing(&mut waves, &mut batch.memory)?;
        let factors = batch.memory.pop().expect("it went in last");
        keep_outputs(&mut batch.memory);
        self.read_levels(&factors, header)
    }

    fn start_wave(
        &self,
        launch: &Launch,
        share: Share,
        group: &Group,
        [off_chip, factors]: [Word; 2],
    ) -> Outcome<Wave> {
        let (target, threads) = (launch.program.target, group.primitives.len() * self.output_points);
        let mut wave = if self.is_merged {
            let info = packed([(share.wave_info(group.vertices.len(), threads), 0, 16)]);
            let last = match target.generation >= Generation::Gfx11 {
                true => packed([(share.index, 0, 3)]),
                false => launch.scratch_offset(share.index).into(),
            };
            let mut wave = share.merged_wave(launch, [off_chip, info, factors, last])?;
            let is_shifted = target.has(Features::LS_VGPR_INIT_BUG) && share.count(threads) == 0;
            self.pipeline.load_vertices(launch, &mut wave, share, if is_shifted { 0 } else { 2 }, group)?;
            wave
        } else {
            let off_chip = launch.enables("OC_LDS_EN").then_some(off_chip);
            share.plain_wave(launch, threads, &Vec::from_iter(off_chip.into_iter().chain([factors])))?
        };
        share.load(launch, &mut wave, 0, threads, |thread| {
            let (patch, point) = (thread / self.output_points, thread % self.output_points);
            vec![group.primitives[patch].0.into(), packed([(patch as u32, 0, 8), (point as u32, 8, 5)])]
        })?;
        Ok(wave)
    }

    fn read_levels(&self, factors: &Region, header: usize) -> Outcome<Vec<Levels>> {
        let words = factors.words().map(|word| word.require("a tessellation level")).collect::<Outcome<Vec<u32>>>()?;
        if words[..header].iter().any(|&word| word != CONTROL_WORD) {
            return Fault::Protocol.stop("the control word does not come before the group's levels");
        }
        let (outer, inner) = self.mode.level_counts();
        let levels = |words: &[u32]| {
            let (floats, mut levels) = (Vec::from_iter(words.iter().copied().map(f32::from_bits)), Levels::default());
            levels.outer[..outer].copy_from_slice(&floats[..outer]);
            levels.inner[..inner].copy_from_slice(&floats[outer..]);
            if self.mode.domain == Domain::Isolines {
                levels.outer.swap(0, 1);
            }
            levels
        };
        Ok(words[header..].chunks(outer + inner).map(levels).collect())
    }
}
