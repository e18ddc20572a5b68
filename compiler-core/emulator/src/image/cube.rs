//! The geometry of cube maps. Faces are numbered +X, -X, +Y, -Y, +Z, -Z.

/// For each face, the axis and sign of its s and t coordinates.
const FACE_AXES: [[(usize, f32); 2]; 6] = [
    [(2, -1.0), (1, -1.0)],
    [(2, 1.0), (1, -1.0)],
    [(0, 1.0), (2, 1.0)],
    [(0, 1.0), (2, -1.0)],
    [(0, 1.0), (1, -1.0)],
    [(0, -1.0), (1, -1.0)],
];

/// The axis and sign of s, t and the distance along the face's normal.
fn axes(face: u8) -> [(usize, f32); 3] {
    let [s, t] = FACE_AXES[usize::from(face)];
    [s, t, (usize::from(face / 2), if face.is_multiple_of(2) { 1.0 } else { -1.0 })]
}

/// Z wins a tie, then Y.
pub fn face_of(direction: [f32; 3]) -> u8 {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { u8::from(y >= x) };
    2 * axis + u8::from(direction[usize::from(axis)] < 0.0)
}

/// A direction in a face's own axes.
pub fn to_face(direction: [f32; 3], face: u8) -> [f32; 3] {
    axes(face).map(|(axis, sign)| sign * direction[axis])
}

/// The direction of a point whose coordinates run from 0 to 1 across a face, and may lie beyond it.
pub fn direction([s, t]: [f32; 2], face: u8) -> [f32; 3] {
    let mut direction = [0.0; 3];
    for ((axis, sign), value) in axes(face).into_iter().zip([2.0 * s - 1.0, 2.0 * t - 1.0, 1.0]) {
        direction[axis] = sign * value;
    }
    direction
}

/// The inverse of [`direction`].
pub fn project(direction: [f32; 3], face: u8) -> [f32; 2] {
    let [s, t, distance] = to_face(direction, face);
    [s, t].map(|coordinate| 0.5 * coordinate / distance.abs() + 0.5)
}

/// The face and position of the texel that lies one step over an edge of a face.
pub fn across_edge(position: [i32; 2], face: u8, size: u32) -> ([u32; 2], u8) {
    let direction = direction(position.map(|at| (at as f32 + 0.5) / size as f32), face);
    let neighbour = face_of(direction);
    (project(direction, neighbour).map(|coordinate| ((coordinate * size as f32) as u32).min(size - 1)), neighbour)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_lead_to_the_adjoining_texel() {
        for along in 0..8 {
            // The right edge of +X meets the left edge of -Z, and its top edge the right edge of +Y, reversed.
            assert_eq!(across_edge([8, along], 0, 8), ([0, along as u32], 5));
            assert_eq!(across_edge([along, -1], 0, 8), ([7, 7 - along as u32], 2));
        }
    }
}
