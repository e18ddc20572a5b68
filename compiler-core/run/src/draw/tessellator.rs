//! Divides patches as the Vulkan specification says. Where it leaves a choice, such as the order of the primitives and
//! how two rings of points are joined, the choice is ours.

use wavescope_emulator::{Levels, Tessellation};
use wavescope_source::{Domain, Spacing};

const HIGHEST_LEVEL: f32 = 64.0;

/// The u and v of a point of the domain.
type Point = [f32; 2];

/// The corners of every primitive of one patch.
pub fn tessellate(mode: Tessellation, levels: &Levels) -> Vec<Point> {
    let is_kept = |edges: usize| levels.outer[..edges].iter().all(|&level| level > 0.0);
    let mut corners = match mode.domain {
        Domain::Isolines if is_kept(2) => isolines(mode.spacing, levels),
        Domain::Triangles if is_kept(3) => triangle(mode.spacing, levels),
        Domain::Quads if is_kept(4) => quad(mode.spacing, levels),
        _ => Vec::new(),
    };
    if mode.corners == 1 {
        corners.sort_by(|a, b| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
        corners.dedup();
    }
    // The triangles are made with a positive area, which is clockwise when v points down.
    if mode.corners == 3 && mode.counter_clockwise {
        corners.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    corners
}

/// Where a level cuts an edge, from 0 to 1. A fractional level shortens the two segments next to the middle.
fn cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    let within = |lowest: f32, highest: f32| level.max(lowest).min(highest);
    let (level, segments) = match spacing {
        Spacing::Equal => (within(1.0, HIGHEST_LEVEL).ceil(), within(1.0, HIGHEST_LEVEL).ceil() as usize),
        Spacing::FractionalEven => (within(2.0, HIGHEST_LEVEL), (within(2.0, HIGHEST_LEVEL).ceil() as usize + 1) & !1),
        Spacing::FractionalOdd => {
            (within(1.0, HIGHEST_LEVEL - 1.0), within(1.0, HIGHEST_LEVEL - 1.0).ceil() as usize | 1)
        }
    };
    let from_the_end = |index: usize| match segments - 2 * index {
        _ if index == 0 => 0.0,
        0 => 0.5,
        1 => 0.5 - 0.5 / level,
        _ => index as f32 / level,
    };
    let cut =
        |index: usize| if 2 * index <= segments { from_the_end(index) } else { 1.0 - from_the_end(segments - index) };
    (0..=segments).map(cut).collect()
}

/// An inner level of one counts as a little more, so that the patch has an inside.
fn inner_cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    cuts(spacing, level.max(1.001))
}

fn is_undivided(spacing: Spacing, levels: &[&[f32]]) -> bool {
    levels.concat().into_iter().all(|level| cuts(spacing, level).len() == 2)
}

fn between(from: Point, to: Point, cuts: impl IntoIterator<Item = f32>) -> Vec<Point> {
    let point = |cut: f32| if cut == 1.0 { to } else { [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * cut) };
    cuts.into_iter().map(point).collect()
}

/// Fills the strip between two rows of points that run the same way.
fn join(outer: &[Point], inner: &[Point], corners: &mut Vec<Point>) {
    let (mut i, mut o) = (0, 0);
    while o + 1 < outer.len() || i + 1 < inner.len() {
        let outer_is_behind =
            i + 1 == inner.len() || o + 1 < outer.len() && (o + 1) * inner.len() <= (i + 1) * outer.len();
        corners.extend([outer[o], if outer_is_behind { outer[o + 1] } else { inner[i + 1] }, inner[i]]);
        *(if outer_is_behind { &mut o } else { &mut i }) += 1;
    }
}

fn isolines(spacing: Spacing, levels: &Levels) -> Vec<Point> {
    let (lines, along) = (cuts(Spacing::Equal, levels.outer[0]), cuts(spacing, levels.outer[1]));
    let line = |&v: &f32| along.windows(2).flat_map(move |ends| [[ends[0], v], [ends[1], v]]);
    lines[..lines.len() - 1].iter().flat_map(line).collect()
}

fn quad(spacing: Spacing, levels: &Levels) -> Vec<Point> {
    const CORNERS: [Point; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    if is_undivided(spacing, &[&levels.outer, &levels.inner]) {
        return [0, 1, 3, 1, 2, 3].map(|corner| CORNERS[corner]).into();
    }
    let [us, vs] = levels.inner.map(|level| inner_cuts(spacing, level));
    let (us, vs) = (&us[1..us.len() - 1], &vs[1..vs.len() - 1]);
    let rows: Vec<Vec<Point>> = vs.iter().map(|&v| us.iter().map(|&u| [u, v]).collect()).collect();
    let mut corners = Vec::new();
    rows.windows(2).filter(|_| us.len() > 1).for_each(|pair| join(&pair[0], &pair[1], &mut corners));
    let column = |index: usize| rows.iter().map(move |row| row[index]);
    let sides: [Vec<Point>; 4] = [
        rows[0].clone(),
        column(us.len() - 1).collect(),
        rows[rows.len() - 1].iter().rev().copied().collect(),
        column(0).rev().collect(),
    ];
    for (side, inner) in sides.iter().enumerate() {
        let next = (side + 1) % 4;
        join(&between(CORNERS[side], CORNERS[next], cuts(spacing, levels.outer[next])), inner, &mut corners);
    }
    corners
}

/// Rings of ever smaller triangles, each with two segments fewer along a side than the one around it.
fn triangle(spacing: Spacing, levels: &Levels) -> Vec<Point> {
    const CORNERS: [Point; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    /// The outer levels of the sides that start at those corners.
    const LEVELS: [usize; 3] = [1, 2, 0];
    if is_undivided(spacing, &[&levels.outer[..3], &levels.inner[..1]]) {
        return CORNERS.into();
    }
    let side = |ends: [Point; 3], side: usize, cuts: Vec<f32>| between(ends[side], ends[(side + 1) % 3], cuts);
    let mut around = [0, 1, 2].map(|index| side(CORNERS, index, cuts(spacing, levels.outer[LEVELS[index]])));
    let (inner, mut corners) = (inner_cuts(spacing, levels.inner[0]), Vec::new());
    for depth in 1..inner.len().div_ceil(2) {
        let (inset, own) = (inner[depth], &inner[depth..inner.len() - depth]);
        let (near, far) = (2.0 * inset / 3.0, if own.len() == 1 { 2.0 * inset / 3.0 } else { 1.0 - 4.0 * inset / 3.0 });
        let span = (own[own.len() - 1] - inset).max(f32::MIN_POSITIVE);
        let ends = [[near, near], [far, near], [near, far]];
        let ring = [0, 1, 2].map(|index| side(ends, index, own.iter().map(|cut| (cut - inset) / span).collect()));
        around.iter().zip(&ring).for_each(|(outer, inner)| join(outer, inner, &mut corners));
        around = ring;
    }
    corners.extend(around.iter().filter(|side| side.len() == 2).map(|side| side[0]));
    corners
}

#[cfg(test)]
mod tests {
    use super::*;

    fn divide(domain: Domain, spacing: Spacing, corners: usize, outer: [f32; 4], inner: [f32; 2]) -> Vec<Point> {
        tessellate(Tessellation { domain, spacing, corners, counter_clockwise: false }, &Levels { outer, inner })
    }

    #[test]
    fn equal_levels_give_the_counts_of_the_specification() {
        for n in 1..=9 {
            let count =
                |domain, corners| divide(domain, Spacing::Equal, corners, [n as f32; 4], [n as f32; 2]).len() / corners;
            assert_eq!([count(Domain::Quads, 3), count(Domain::Quads, 1)], [2 * n * n, (n + 1) * (n + 1)]);
            assert_eq!([count(Domain::Triangles, 3), count(Domain::Isolines, 2)], [3 * n * n / 2, n * n]);
            assert_eq!(count(Domain::Triangles, 1), 3 * (n + 1) * (n + 1) / 4 + usize::from(n % 2 == 0));
        }
        assert!(divide(Domain::Quads, Spacing::Equal, 3, [2.0, 2.0, 0.0, 2.0], [2.0; 2]).is_empty());
    }

    #[test]
    fn triangles_cover_the_domain_once_and_each_edge_has_its_own_level() {
        let mut rng = fastrand::Rng::with_seed(6);
        for round in 0..300 {
            let spacing = [Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd][round % 3];
            let (domain, whole) = [(Domain::Quads, 2.0), (Domain::Triangles, 1.0)][round % 2];
            let (outer, inner) = ([0; 4].map(|_| 0.1 + 7.0 * rng.f32()), [0; 2].map(|_| 7.0 * rng.f32()));
            let corners = divide(domain, spacing, 3, outer, inner);
            let area = |[a, b, c]: &[Point; 3]| (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
            let areas = || corners.as_chunks().0.iter().map(area);
            assert!(areas().all(|area| area > -1e-6) && (areas().sum::<f32>() - whole).abs() < 1e-4, "round {round}");
            let points = divide(domain, spacing, 1, outer, inner);
            for axis in 0..2 {
                assert_eq!(points.iter().filter(|point| point[axis] == 0.0).count(), cuts(spacing, outer[axis]).len());
            }
        }
    }
}
