//! Takes triangles from the viewport transform to the colour targets, one after the other.

use wavescope_emulator::{Corner, Error, Options, Pixel, Primitive, Resources, Triangle, shade_pixels};
use wavescope_isa::program::Program;

use crate::job::TARGET_SIZE;

/// Stands for a component that a vertex does not have: a NaN, and no small integer.
const POISON: u32 = 0x7fc0_dead;
/// Rasterisers snap corners to 1/256 of a pixel, and so may disagree on a centre that is this close to an edge.
const EDGE_MARGIN: f32 = 1.0 / 128.0;

/// For each pixel, what the last triangle to draw it gave.
pub fn draw(
    program: &Program,
    resources: &mut Resources,
    triangles: &[Primitive],
    options: &Options,
) -> Result<Vec<Pixel>, Error> {
    let mut picture = vec![Pixel::default(); TARGET_SIZE.pow(2) as usize];
    for vertices in triangles {
        let filled = |components: [Option<u32>; 4]| components.map(|word| word.unwrap_or(POISON));
        let corners = std::array::from_fn(|index| Corner {
            position: window(&vertices[index].positions[0]),
            parameters: vertices[index]
                .parameters
                .iter()
                .map(|(&varying, &values)| (varying, filled(values)))
                .collect(),
        });
        let [a, b, c] = corners.each_ref().map(|corner| corner.position);
        let triangle =
            Triangle { corners, size: [TARGET_SIZE; 2], front_facing: area(a, b, c) > 0.0, ..Triangle::default() };
        let pixels = picture.iter_mut().zip(shade_pixels(program, resources, &triangle, options)?);
        pixels.filter(|(_, new)| new.covered && !new.killed).for_each(|(old, new)| *old = new);
    }
    Ok(picture)
}

fn window(clip: &[Option<u32>; 4]) -> [f32; 4] {
    let [x, y, z, w] = clip.map(|word| f32::from_bits(word.unwrap_or(POISON)));
    let half = TARGET_SIZE as f32 / 2.0;
    [x / w * half + half, y / w * half + half, z / w, w]
}

/// Twice the signed area.
fn area(a: [f32; 4], b: [f32; 4], c: [f32; 4]) -> f32 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// Whether some vertex lies behind the eye, where [`draw`] would have to cut its triangle.
pub fn needs_clipping(positions: &[Option<u32>]) -> bool {
    !positions.as_chunks().0.iter().map(window).all(|[x, y, _, w]| w > 0.0 && (x + y).is_finite())
}

/// For each pixel, whether its centre is nearly on an edge of one of the triangles with these positions.
pub fn doubtful_pixels(positions: &[Option<u32>]) -> Vec<bool> {
    let corners: Vec<[f32; 4]> = positions.as_chunks().0.iter().map(window).collect();
    let is_doubtful = |pixel: u32| {
        let centre = [pixel % TARGET_SIZE, pixel / TARGET_SIZE, 0, 0].map(|at| at as f32 + 0.5);
        let is_near = |from: [f32; 4], to: [f32; 4]| {
            let is_between = |axis: usize| {
                (from[axis].min(to[axis]) - EDGE_MARGIN..from[axis].max(to[axis]) + EDGE_MARGIN).contains(&centre[axis])
            };
            is_between(0)
                && is_between(1)
                && area(from, to, centre).abs() <= EDGE_MARGIN * (to[0] - from[0]).hypot(to[1] - from[1])
        };
        corners.as_chunks().0.iter().any(|&[a, b, c]| is_near(a, b) || is_near(b, c) || is_near(c, a))
    };
    (0..TARGET_SIZE.pow(2)).map(is_doubtful).collect()
}
