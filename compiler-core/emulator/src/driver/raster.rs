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

/// A pixel's centre as a triangle sees it.
pub(super) struct Sample {
    pub position: [u32; 2],
    pub weights: [f64; 3],
    pub is_covered: bool,
}

impl Triangle {
    /// The weights of the corners at a pixel's centre, linear in screen space.
    fn weights(&self, pixel: [u32; 2]) -> [f64; 3] {
        let [x, y] = pixel.map(|at| f64::from(at) + 0.5);
        let areas = [0, 1, 2].map(|corner| {
            let [from, to] = self.opposite_edge(corner);
            (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
        });
        let whole: f64 = areas.iter().sum();
        areas.map(|area| area / whole)
    }

    fn opposite_edge(&self, corner: usize) -> [[f64; 4]; 2] {
        [1, 2].map(|step| self.corners[(corner + step) % 3].position.map(f64::from))
    }

    /// A centre that lies on an edge belongs to the triangle to its right, or below it if the edge is level.
    fn sample(&self, position: [u32; 2]) -> Sample {
        let in_rectangle = (0..2).all(|axis| position[axis].wrapping_sub(self.origin[axis]) < self.size[axis]);
        let ([x, y], weights) = (position, self.weights(position));
        let wins_tie = |corner: usize| [[x + 1, y], [x, y + 1]].map(|at| self.weights(at)[corner]) > [0.0; 2];
        let is_inside = |corner: usize| weights[corner] > 0.0 || weights[corner] == 0.0 && wins_tie(corner);
        Sample { position, weights, is_covered: in_rectangle && (0..3).all(is_inside) }
    }

    /// The quads that have a covered pixel, in tiles of 8 by 8 pixels, since hardware too fills a wave with neighbours.
    pub(super) fn touched_quads(&self) -> impl Iterator<Item = [Sample; 4]> {
        let tiles = self.tiles_along(1).flat_map(|y| self.tiles_along(0).map(move |x| [x, y]));
        let starts = tiles.flat_map(|[x, y]| (0..16).map(move |quad| [x + quad % 4 * 2, y + quad / 4 * 2]));
        let quads = starts.map(|[x, y]| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|at| self.sample(at)));
        quads.filter(|quad| quad.iter().any(|sample| sample.is_covered))
    }

    /// Where the tiles start that both the rectangle and the triangle's bounds reach.
    fn tiles_along(&self, axis: usize) -> impl Iterator<Item = u32> + use<> {
        let [a, b, c] = self.corners.each_ref().map(|corner| corner.position[axis]);
        let start = self.origin[axis].max(a.min(b).min(c) as u32);
        let end = (self.origin[axis] + self.size[axis]).min(a.max(b).max(c).ceil() as u32);
        (start & !7..end).step_by(8)
    }

    /// The weights divided by each corner's w. They sum to 1/w at the pixel.
    pub(super) fn perspective_weights(&self, weights: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|corner| weights[corner] / f64::from(self.corners[corner].position[3]))
    }

    pub(super) fn depth(&self, weights: [f64; 3]) -> f64 {
        self.corners.iter().zip(weights).map(|(corner, weight)| weight * f64::from(corner.position[2])).sum()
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
