//! The rasteriser's part: which pixels a triangle covers, and what is interpolated at each.

use std::collections::BTreeMap;

use wavescope_isa::launch::{Parameter, Reading, Varying};

use crate::wave::Plane;

/// A triangle, and the rectangle of a single-sampled target within which it is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangle {
    /// The first is the provoking vertex.
    pub corners: [Corner; 3],
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub front_facing: bool,
    pub layer: u32,
    pub view_index: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corner {
    /// Window x, y and z, then the clip-space w.
    pub position: [f32; 4],
    /// What is missing here reads as zero.
    pub parameters: BTreeMap<Varying, [u32; 4]>,
}

impl Triangle {
    /// The weights of the corners at a pixel's centre, linear in screen space.
    pub(super) fn weights(&self, pixel: [u32; 2]) -> [f64; 3] {
        let [x, y] = pixel.map(|at| f64::from(at) + 0.5);
        let areas = [0, 1, 2].map(|corner| {
            let [from, to] = self.opposite_edge(corner);
            (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
        });
        areas.map(|area| area / areas.iter().sum::<f64>())
    }

    fn opposite_edge(&self, corner: usize) -> [[f64; 4]; 2] {
        [1, 2].map(|step| self.corners[(corner + step) % 3].position.map(f64::from))
    }

    /// A centre that lies on an edge belongs to the triangle to its right, or below it if the edge is level.
    pub(super) fn covers(&self, pixel: [u32; 2]) -> bool {
        let in_rectangle = (0..2).all(|axis| pixel[axis].wrapping_sub(self.origin[axis]) < self.size[axis]);
        let [x, y] = pixel;
        let [here, right, below] = [pixel, [x + 1, y], [x, y + 1]].map(|at| self.weights(at));
        in_rectangle && (0..3).all(|corner| [here[corner], right[corner], below[corner]] > [0.0; 3])
    }

    /// The weights divided by each corner's w. They sum to 1/w at the pixel.
    pub(super) fn perspective_weights(&self, pixel: [u32; 2]) -> [f64; 3] {
        let weights = self.weights(pixel);
        std::array::from_fn(|corner| weights[corner] / f64::from(self.corners[corner].position[3]))
    }

    pub(super) fn depth(&self, pixel: [u32; 2]) -> f64 {
        self.corners
            .iter()
            .zip(self.weights(pixel))
            .map(|(corner, weight)| weight * f64::from(corner.position[2]))
            .sum()
    }

    pub(super) fn planes(&self, parameter: &Parameter) -> [Plane; 4] {
        let values = self
            .corners
            .each_ref()
            .map(|corner| corner.parameters.get(&parameter.varying).copied().unwrap_or_default());
        std::array::from_fn(|channel| {
            let [p0, p1, p2] = values.map(|value| value[channel]);
            let slope = |to: u32| match parameter.reading {
                Reading::Flat => 0,
                Reading::Interpolated => (f32::from_bits(to) - f32::from_bits(p0)).to_bits(),
                Reading::PerVertex => to,
            };
            [p0, slope(p1), slope(p2)]
        })
    }
}
