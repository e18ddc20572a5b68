//! What every generated program finds around it: buffers, built-ins and shared memory, as GLSL and as data.

use fastrand::Rng;
use wavescope_core::Stage;
use wavescope_emulator::{Channels, Format, Image, Numeric, Resource, Resources, Sampler};
use wavescope_isa::Dim;

use super::operations::integer::COMMUTATIVE_ATOMICS;
use super::tree::{Invocation, Shape, Storage, Variable};
use super::types::{Type, interesting_word};
use crate::job::{self, Job, Launch, to_bytes};

/// What results, totals and counters hold at the start.
pub const INITIAL_WORD: u32 = 0x5a5a_5a5a;
/// Words of the result buffer before the first slot.
pub const TOTAL_WORDS: u32 = 8;
pub const SLOT_WORDS: u32 = 8;
const MAX_SLOTS: u32 = 512;
const INPUT_WORDS: u32 = 96;
const PUSH_CONSTANT_WORDS: usize = 8;
/// Where among the input words a fragment program's flat input starts.
const FLAT_WORDS: usize = 8;
const TEXTURE_SIZE: u32 = 16;
const TEXTURE_LEVELS: u32 = 5;

/// Declarations, each with the text whose use calls for it. The storage buffers are always declared, so that the
/// bindings have no gap.
pub const DECLARATIONS: [(&str, &str); 6] = [
    ("Record ", "struct Record { uint key; uvec2 pair; uint items[3]; };"),
    (
        "",
        "struct Slot { uvec4 vector; uint words[4]; };
layout(std430, binding = 0) buffer Results { uint totals[8]; Slot slots[]; };
layout(std430, binding = 1) readonly buffer Inputs { uint words[64]; uvec4 rows[7]; uvec4 vector; } inputs;",
    ),
    ("constants.", "layout(std140, binding = 2) uniform Constants { uvec4 vector; uvec4 rows[15]; } constants;"),
    ("(image", "layout(binding = 3) uniform usampler2D image;"),
    ("pushed.", "layout(push_constant) uniform Pushed { uvec4 vector; uint word; } pushed;"),
    ("", "uint me;"),
];

pub const FRAGMENT_INTERFACE: &str = "layout(location = 0) flat in uvec4 flatWords;
layout(location = 1) noperspective in vec2 place;
layout(location = 0) out uvec4 colour;";

/// The one divergent source that is the same in every invocation of many workgroups: those with a single row.
pub const ROW: &str = "(gl_LocalInvocationID.y + 5u * gl_LocalInvocationID.z)";

/// Among which invocations a value is the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// Among all that a barrier or a derivative involves.
    Uniform,
    /// It is computed from uniform values, but control flow may have split it.
    MostlyUniform,
    Divergent,
}

fn variable(name: &str, shape: Shape, storage: Storage) -> Variable {
    Variable { name: name.into(), ty: Type::Uint, shape, storage }
}

fn builtin(name: &str, spread: Spread, value: fn(&Invocation) -> u32) -> (Variable, Spread) {
    (variable(name, Shape::Scalar, Storage::Builtin(value)), spread)
}

fn input(name: &str, shape: Shape, first: u32) -> (Variable, Spread) {
    (variable(name, shape, Storage::Input(first)), Spread::Uniform)
}

/// The values that a program of this stage can read.
pub fn sources(stage: Stage) -> Vec<(Variable, Spread)> {
    let mut sources = vec![
        input("inputs.words", Shape::Array(64), 0),
        input("inputs.rows", Shape::Rows(7), 64),
        input("inputs.vector", Shape::Vector(4), 92),
        input("constants.vector", Shape::Vector(4), 0),
        input("constants.rows", Shape::Rows(15), 4),
    ];
    if stage == Stage::Compute {
        sources.extend([
            builtin("gl_LocalInvocationIndex", Spread::Divergent, |at| at.index),
            builtin("gl_LocalInvocationID.x", Spread::Divergent, |at| at.local[0]),
            builtin(ROW, Spread::Divergent, |at| at.local[1] + 5 * at.local[2]),
            builtin("(gl_WorkGroupID.x | gl_WorkGroupID.y | gl_WorkGroupID.z)", Spread::Uniform, |at| at.group),
        ]);
    } else {
        sources.extend([
            builtin("me", Spread::Divergent, |at| at.index),
            builtin("uint(place.x)", Spread::Divergent, |at| at.local[0]),
            builtin("uint(place.y)", Spread::Divergent, |at| at.local[1]),
            input("flatWords", Shape::Vector(4), FLAT_WORDS as u32),
            // Differs between quads, but not within one.
            builtin("((me & 0xeeu) * 0x9e3779b1u >> 9u)", Spread::Uniform, |at| {
                (at.index & 0xee).wrapping_mul(0x9e37_79b1) >> 9
            }),
        ]);
    }
    sources
}

pub fn push_constants() -> [(Variable, Spread); 2] {
    let pushed = |name, shape, first| (variable(name, shape, Storage::Pushed(first)), Spread::Uniform);
    [pushed("pushed.vector", Shape::Vector(4), 0), pushed("pushed.word", Shape::Scalar, 4)]
}

pub fn subgroup_sources() -> [(Variable, Spread); 3] {
    [
        builtin("gl_SubgroupInvocationID", Spread::Divergent, |at| at.index % at.subgroup_size),
        builtin("gl_SubgroupID", Spread::MostlyUniform, |at| at.index / at.subgroup_size),
        builtin("gl_SubgroupSize", Spread::Uniform, |at| at.subgroup_size),
    ]
}

/// The vector and the array of the invocation's slot.
pub fn slot() -> [Variable; 2] {
    [
        variable("slots[me].vector", Shape::Vector(4), Storage::Slot(0)),
        variable("slots[me].words", Shape::Array(4), Storage::Slot(4)),
    ]
}

pub fn colour() -> Variable {
    variable("colour", Shape::Vector(4), Storage::Colour)
}

/// Element `n` of this and of [`counters`] is only ever updated by the `n`th atomic operation.
pub fn totals() -> Variable {
    variable("totals", Shape::Array(COMMUTATIVE_ATOMICS), Storage::Totals)
}

pub fn counters() -> Variable {
    variable("counters", Shape::Array(COMMUTATIVE_ATOMICS), Storage::Counters)
}

pub fn tile(invocations: u32) -> Variable {
    variable("tile", Shape::Array(invocations), Storage::Tile)
}

/// The contents of the input buffer, the uniform buffer and the push constants alike.
pub fn input_words() -> Vec<u32> {
    let mut rng = Rng::with_seed(1);
    (0..INPUT_WORDS).map(|index| if index % 3 == 1 { interesting_word(&mut rng) } else { rng.u32(..) }).collect()
}

pub fn initial_results() -> Vec<u32> {
    vec![INITIAL_WORD; (TOTAL_WORDS + MAX_SLOTS * SLOT_WORDS) as usize]
}

/// The job of a compute program over these groups, or with none, of a fragment program.
pub fn job(groups: Option<[u32; 3]>) -> Job {
    let inputs = input_words();
    let mut resources = Resources { push_constants: to_bytes(&inputs[..PUSH_CONSTANT_WORDS]), ..Resources::default() };
    for (binding, words) in (0..).zip([&initial_results(), &inputs, &inputs]) {
        resources.bind(0, binding, Resource::Buffer(to_bytes(words)));
    }
    let launch = groups.map(Launch::Dispatch).unwrap_or_else(|| {
        resources.bind(0, 3, Resource::Combined(texture(), Sampler::default()));
        let mut triangle = job::triangle();
        for corner in &mut triangle.corners {
            let [x, y, ..] = corner.position.map(f32::to_bits);
            corner.parameters =
                job::by_location([std::array::from_fn(|index| inputs[FLAT_WORDS + index]), [x, y, 0, 0]]);
        }
        Launch::Pixels { triangle, targets: vec![(0, Numeric::Uint)], depth: false }
    });
    Job { resources, written: vec![(0, 0)], launch }
}

/// One channel of the texture, which repeats.
pub fn texel(level: u32, place: [i32; 2], channel: u32) -> u32 {
    let [x, y] = place.map(|coordinate| coordinate as u32 % (TEXTURE_SIZE >> level));
    (((level * TEXTURE_SIZE + y) * TEXTURE_SIZE + x) * 4 + channel + 1).wrapping_mul(0x9e37_79b1).rotate_left(13)
}

fn texture() -> Image {
    let level = |level: u32| {
        let size = TEXTURE_SIZE as i32 >> level;
        (0..4 * size * size).map(move |word| texel(level, [word / 4 % size, word / 4 / size], word as u32 % 4))
    };
    let bytes = to_bytes(&Vec::from_iter((0..TEXTURE_LEVELS).flat_map(level)));
    let (format, extent) = (Format::new(Channels::Rgba32, Numeric::Uint), [TEXTURE_SIZE, TEXTURE_SIZE, 1]);
    Image { dim: Dim::D2, format, extent, layers: 1, levels: TEXTURE_LEVELS, samples: 1, bytes }
}
