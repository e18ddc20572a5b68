//! Makes primitives of a draw's vertices, and packs primitives into groups that share vertices.

use wavescope_source::Topology;

use crate::driver::launch::Launch;
use crate::memory::Region;

/// What the hardware tells the lane that shades a vertex.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    /// Counted from the draw's first vertex.
    Vertex(u32),
    /// A point of a patch's domain, with the patch's place in its group and in the draw.
    Point { uv: [f32; 2], patch_in_group: u32, patch: u32 },
    /// Where a geometry shader left the vertex, in dwords.
    Emitted(u32),
}

pub struct Assembled {
    pub id: u32,
    pub corners: Vec<Input>,
}

/// Primitives whose vertices are shaded from the same memory. No wave mixes two batches.
#[derive(Default)]
pub struct Batch {
    pub primitives: Vec<Assembled>,
    /// What the stage before left behind.
    pub memory: Vec<Region>,
    pub off_chip_offset: u32,
    pub stream: u32,
}

impl Batch {
    /// The SGPR that locates the patches in the off-chip ring, if the stage asks for it.
    pub fn off_chip_sgpr(&self, launch: &Launch) -> Option<u32> {
        launch.enables("OC_LDS_EN").then_some(self.off_chip_offset)
    }
}

/// Drops the memory that a stage has read. What it has written for the next stage went in last.
pub fn keep_outputs(memory: &mut Vec<Region>) {
    memory.drain(..memory.len().saturating_sub(1));
}

/// Adjacent vertices are dropped unless a geometry shader is there to see them.
pub fn assemble(topology: Topology, vertices: u32, control_points: u32, keeps_adjacent: bool) -> Vec<Assembled> {
    let primitive = |(id, mut corners): (u32, Vec<u32>)| {
        match (corners.len(), keeps_adjacent || topology == Topology::PatchList) {
            (4, false) => corners = vec![corners[1], corners[2]],
            (6, false) => corners = vec![corners[0], corners[2], corners[4]],
            _ => {}
        }
        Assembled { id, corners: corners.into_iter().map(Input::Vertex).collect() }
    };
    (0..).zip(corners_of(topology, vertices, control_points)).map(primitive).collect()
}

/// The numbers of each primitive's vertices, in Vulkan's order.
pub fn corners_of(topology: Topology, vertices: u32, control_points: u32) -> impl Iterator<Item = Vec<u32>> {
    use Topology::*;
    let (size, step) = match topology {
        PointList => (1, 1),
        LineList => (2, 2),
        LineStrip => (2, 1),
        TriangleList => (3, 3),
        TriangleStrip | TriangleFan => (3, 1),
        LineListWithAdjacency => (4, 4),
        LineStripWithAdjacency => (4, 1),
        TriangleListWithAdjacency => (6, 6),
        TriangleStripWithAdjacency => (6, 2),
        PatchList => (control_points, control_points.max(1)),
    };
    let count = vertices.checked_sub(size).map_or(0, |rest| rest / step + 1);
    (0..count).map(move |index| {
        let (first, odd) = (index * step, index % 2);
        match topology {
            TriangleStrip => vec![first, first + 1 + odd, first + 2 - odd],
            TriangleFan => vec![first + 1, first + 2, 0],
            TriangleStripWithAdjacency => {
                let before = if index == 0 { 1 } else { first - 2 };
                let after = first + if index + 1 == count { 5 } else { 6 };
                match odd {
                    0 => vec![first, before, first + 2, after, first + 4, first + 3],
                    _ => vec![first, first + 3, first + 4, after, first + 2, before],
                }
            }
            _ => (first..first + size).collect(),
        }
    })
}

/// Which corners may take a vertex that the group already has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    All,
    ButProvoking,
    Never,
}

pub struct Limits {
    pub vertices: u32,
    pub primitives: u32,
    /// The vertices are counted only after a whole primitive has been added.
    pub overshoots: bool,
    pub reuse: Reuse,
}

#[derive(Default)]
pub struct Group {
    /// Each with the id of the primitive that brought it in.
    pub vertices: Vec<(Input, u32)>,
    /// Each primitive's id, and its corners as indices of `vertices`.
    pub primitives: Vec<(u32, Vec<u32>)>,
}

pub fn groups(primitives: &[Assembled], limits: &Limits) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for primitive in primitives {
        if !groups.last().is_some_and(|group| group.has_room(primitive, limits)) {
            groups.push(Group::default());
        }
        groups.last_mut().expect("there is one").add(primitive, limits.reuse);
    }
    groups
}

impl Group {
    fn has_room(&self, primitive: &Assembled, limits: &Limits) -> bool {
        let new = (0..primitive.corners.len()).filter(|&corner| self.find(primitive, corner, limits.reuse).is_none());
        let needed = if limits.overshoots { 1 } else { new.count() };
        self.primitives.len() < limits.primitives as usize && self.vertices.len() + needed <= limits.vertices as usize
    }

    fn find(&self, primitive: &Assembled, corner: usize, reuse: Reuse) -> Option<usize> {
        let may_reuse = reuse == Reuse::All || reuse == Reuse::ButProvoking && corner > 0;
        self.vertices.iter().rposition(|&(input, _)| may_reuse && input == primitive.corners[corner])
    }

    fn add(&mut self, primitive: &Assembled, reuse: Reuse) {
        let mut indices = Vec::new();
        for (corner, &input) in primitive.corners.iter().enumerate() {
            let known = self.find(primitive, corner, reuse);
            indices.push(known.unwrap_or(self.vertices.len()) as u32);
            self.vertices.extend(known.is_none().then_some((input, primitive.id)));
        }
        self.primitives.push((primitive.id, indices));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(limits: Limits) -> Vec<(usize, usize)> {
        let groups = groups(&assemble(Topology::TriangleStrip, 8, 0, false), &limits);
        groups.iter().map(|group| (group.vertices.len(), group.primitives.len())).collect()
    }

    #[test]
    fn groups_share_vertices_within_their_limits() {
        let limits = Limits { vertices: 5, primitives: 4, overshoots: false, reuse: Reuse::All };
        assert_eq!(sizes(Limits { ..limits }), [(5, 3), (5, 3)]);
        assert_eq!(sizes(Limits { vertices: 9, ..limits }), [(6, 4), (4, 2)]);
        assert_eq!(sizes(Limits { reuse: Reuse::ButProvoking, ..limits }), [(5, 2); 3]);
        assert_eq!(sizes(Limits { reuse: Reuse::Never, overshoots: true, ..limits }), [(6, 2); 3]);
    }
}
