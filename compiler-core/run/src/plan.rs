//! Settles every input of a run, and launches it. Launching a plan again repeats the run exactly.

use wavescope_core::{Diagnostic, Stage};
use wavescope_emulator::{self as emulator, Corner, Draw, Error, Observer, Resources, Shaded, Triangle, Vertex};
use wavescope_isa::launch::{HardwareStage, Varying};

use crate::draw::{self, mesh};
use crate::inputs::{Inputs, in_a_square};
use crate::{Picture, Settings, Shader};

const PICTURE_SIZE: [u32; 2] = [256; 2];
const VERTICES: u32 = 36;
/// Of the mesh that a pipeline draws.
const CELLS: u32 = 16;
const MOST_VERTICES: u32 = 1 << 16;
/// Of a dispatch along one axis, and along each of two.
const INVOCATIONS: [u32; 2] = [1024, 64];
const ELEMENTS: std::ops::RangeInclusive<u32> = 1024..=1 << 20;

pub struct Plan {
    pub shader: Shader,
    pub resources: Resources,
    pub launch: Launch,
    pub(crate) dimensions: Dimensions,
}

#[derive(Clone, Debug)]
pub enum Launch {
    Dispatch([u32; 3]),
    Draw(Draw),
    /// Covers the picture.
    Pixels(Box<Triangle>),
}

/// The numbers of the settings, or their defaults.
pub(crate) struct Dimensions {
    pub groups: [u32; 3],
    pub invocations: [u32; 3],
    pub size: [u32; 2],
    pub vertices: u32,
    pub elements: u32,
    pub budget: u64,
}

impl Dimensions {
    pub fn new(shader: &Shader, settings: &Settings) -> Self {
        let workgroup = shader.workgroup_size();
        let is_planar = workgroup[1] > 1;
        let wanted = if is_planar { [INVOCATIONS[1], INVOCATIONS[1], 1] } else { [INVOCATIONS[0], 1, 1] };
        let groups = settings.groups.unwrap_or(std::array::from_fn(|axis| wanted[axis].div_ceil(workgroup[axis])));
        let invocations: [u32; 3] = std::array::from_fn(|axis| groups[axis].saturating_mul(workgroup[axis]));
        let covered = [0, 1].map(|axis| invocations[axis].clamp(1, Picture::MOST_ACROSS / 2));
        let threads = invocations.into_iter().fold(1, u32::saturating_mul);
        let per_cell = mesh::vertices_per_cell(draw::topology(shader).1);
        Dimensions {
            groups,
            invocations,
            size: settings.size.unwrap_or(if is_planar { covered } else { PICTURE_SIZE }),
            vertices: settings.vertices.unwrap_or(if shader.is_pipeline() { CELLS * per_cell } else { VERTICES }),
            elements: settings.elements.unwrap_or(threads.clamp(*ELEMENTS.start(), *ELEMENTS.end())),
            budget: settings.budget.unwrap_or(emulator::Options::default().budget),
        }
    }

    fn check(&self) -> Result<(), String> {
        if !(1..=MOST_VERTICES).contains(&self.vertices) {
            return Err(format!("a draw has from 1 to {MOST_VERTICES} vertices"));
        }
        if self.groups[1].max(self.groups[2]) > u16::MAX.into() {
            return Err(format!("a dispatch has at most {} workgroups along Y and Z", u16::MAX));
        }
        Picture::check_size(self.size)
    }
}

impl Plan {
    pub fn new(shader: Shader, settings: &Settings) -> Result<Self, Diagnostic> {
        let dimensions = Dimensions::new(&shader, settings);
        dimensions.check().map_err(Diagnostic::error)?;
        let mut inputs = Inputs::new(&shader, settings, &dimensions);
        let resources = inputs.resources().map_err(Diagnostic::error)?;
        let launch = match shader.first_stage {
            Stage::Compute => Ok(Launch::Dispatch(dimensions.groups)),
            Stage::Fragment => covering_triangle(&mut inputs, dimensions.size).map(Box::new).map(Launch::Pixels),
            _ => vertices(&mut inputs, &shader, dimensions.vertices).map(Launch::Draw),
        };
        Ok(Plan { launch: launch.map_err(Diagnostic::error)?, shader, resources, dimensions })
    }

    /// Gives the vertices that reach the rasteriser.
    pub(crate) fn execute(
        &self,
        resources: &mut Resources,
        observer: &dyn Observer,
        take_pixel: &mut dyn FnMut(&Shaded),
    ) -> Result<Vec<Vertex>, Error> {
        let options =
            emulator::Options { budget: self.dimensions.budget, observer: Some(observer), ..Default::default() };
        let (shader, first) = (&self.shader, &self.shader.programs[0]);
        let (triangles, vertices) = match &self.launch {
            Launch::Dispatch(groups) => {
                return emulator::dispatch(first, resources, *groups, &options).map(|_| Vec::new());
            }
            Launch::Draw(draw) if !shader.is_pipeline() => {
                return emulator::shade_vertices(first, resources, draw, &options);
            }
            Launch::Draw(draw) => {
                let primitives = draw::primitives(shader, resources, draw, &options)?;
                (draw::triangles(&primitives, self.dimensions.size), primitives.concat())
            }
            Launch::Pixels(triangle) => (vec![Triangle::clone(triangle)], Vec::new()),
        };
        if let Some(index) = shader.program_of(HardwareStage::Ps) {
            emulator::shade_each_pixel(&shader.programs[index], resources, &triangles, &options, take_pixel)?;
        }
        Ok(vertices)
    }

    /// About how many waves a program will run.
    pub(crate) fn expected_waves(&self, program: usize) -> f64 {
        let program = &self.shader.programs[program];
        let wave_size = f64::from(program.wave_size);
        let product = |numbers: &[u32]| numbers.iter().copied().map(f64::from).product::<f64>();
        match &self.launch {
            Launch::Dispatch(groups) => product(groups) * (product(&self.shader.workgroup_size()) / wave_size).ceil(),
            Launch::Draw(draw) if program.stage != HardwareStage::Ps => f64::from(draw.vertices) / wave_size,
            _ => product(&self.dimensions.size) / wave_size,
        }
    }
}

/// Twice as wide and as high as the picture, so that no edge runs through it.
fn covering_triangle(inputs: &mut Inputs, size: [u32; 2]) -> Result<Triangle, String> {
    const PLACES: [[f64; 2]; 3] = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]];
    let values = inputs.stage_inputs(3, &|corner| PLACES[corner])?;
    let corners = std::array::from_fn(|corner| {
        let [x, y] = [0, 1].map(|axis| PLACES[corner][axis] as f32 * size[axis] as f32);
        let parameters = (0..).map(Varying::Location).zip(values[corner].iter().copied()).collect();
        Corner { position: [x, y, 0.5, 1.0], parameters }
    });
    Ok(Triangle { corners, size, front_facing: true, ..Triangle::default() })
}

/// A vertex shader alone makes no primitives, so its vertices fill a square.
fn vertices(inputs: &mut Inputs, shader: &Shader, count: u32) -> Result<Draw, String> {
    let values = match shader.is_pipeline() {
        true => inputs.stage_inputs(count, &mesh::places(count, draw::topology(shader).1)),
        false => inputs.stage_inputs(count, &in_a_square(count)),
    };
    mesh::draw(&values?, &shader.state)
}
