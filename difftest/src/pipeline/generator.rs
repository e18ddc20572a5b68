//! Writes random `.pipe` files with tessellation, geometry and transform feedback.
//!
//! What varies is what decides the layout of LDS and the rings, and the size of a group: the counts of control points,
//! varyings, invocations and vertices. All values are hashes of what the stage before passed on, so there is one right
//! result, and any dword that goes astray changes it.

use fastrand::Rng;

const HEAD: &str =
    "#version 450\nuint hash(uint a, uint b) { uint x = (a ^ b * 0x9e3779b9u) * 0x85ebca6bu; return x ^ x >> 15; }\n";
/// Vulkan's least limit on the components that one geometry shader invocation emits.
const MOST_EMITTED_COMPONENTS: u32 = 1024;

/// Each topology, with its geometry shader input and the vertices of that.
const TOPOLOGIES: [(&str, &str, u32); 10] = [
    ("POINT_LIST", "points", 1),
    ("LINE_LIST", "lines", 2),
    ("TRIANGLE_LIST", "triangles", 3),
    ("LINE_STRIP", "lines", 2),
    ("TRIANGLE_STRIP", "triangles", 3),
    ("TRIANGLE_FAN", "triangles", 3),
    ("LINE_LIST_WITH_ADJACENCY", "lines_adjacency", 4),
    ("LINE_STRIP_WITH_ADJACENCY", "lines_adjacency", 4),
    ("TRIANGLE_LIST_WITH_ADJACENCY", "triangles_adjacency", 6),
    ("TRIANGLE_STRIP_WITH_ADJACENCY", "triangles_adjacency", 6),
];

/// The number of components at each location of an interface.
type Varyings = Vec<u32>;

pub fn generate(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: format!("; Generated from seed {seed}.\n") };
    let (tessellates, has_geometry) = [(true, false), (false, true), (true, true), (false, true)][seed as usize % 4];
    let (mut topology, mut varyings) = (TOPOLOGIES[writer.rng.usize(..TOPOLOGIES.len())], writer.varyings());
    let mut state = format!("topology = VK_PRIMITIVE_TOPOLOGY_{}", topology.0);
    writer.vertex_shader(&varyings);
    if tessellates {
        let (given, made, passed) = (writer.count(4, 32), writer.count(4, 32), writer.varyings());
        state = format!("topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST\npatchControlPoints = {given}");
        writer.control_shader((&varyings, given), (&passed, made));
        varyings = writer.varyings();
        topology = TOPOLOGIES[writer.evaluation_shader((&passed, made), &varyings, !has_geometry) - 1];
    }
    if has_geometry {
        writer.geometry_shader((&varyings, topology.2), topology.1, tessellates);
    }
    format!("{}\n[GraphicsPipelineState]\n{state}\n", writer.text)
}

struct Writer {
    rng: Rng,
    text: String,
}

impl Writer {
    /// Mostly up to `usual`, and now and then up to `most`.
    fn count(&mut self, usual: u32, most: u32) -> u32 {
        let limit = if self.rng.u32(..3) == 0 { most } else { usual };
        self.rng.u32(1..=limit.min(most))
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn varyings(&mut self) -> Varyings {
        (0..self.count(3, 20)).map(|_| self.rng.u32(1..=4)).collect()
    }

    /// A shader whose `main` keeps its running hash in `h`. Some put it through an array that only scratch can hold.
    fn shader(&mut self, section: &str, declarations: &str, seed: &str, body: &str) {
        let scratch =
            "uint big[300]; for (uint i = 0; i < 4; i++) big[(h + i) % 300] = h * i; h ^= big[(h + h % 4) % 300];\n";
        let detour = if self.rng.u32(..8) == 0 { scratch } else { "" };
        self.text += &format!(
            "\n[{section}]\n{HEAD}{declarations}void main() {{\nuint h = hash({seed}, 1u);\n{detour}{body}}}\n"
        );
    }

    /// Mixes most of the components of some of the `vertices` into `h`.
    fn read(&mut self, name: &str, (varyings, vertices): (&Varyings, u32)) -> String {
        let mut code = String::new();
        for (location, &components) in varyings.iter().enumerate() {
            let vertex =
                if self.rng.bool() { format!("h % {vertices}u") } else { self.rng.u32(..vertices).to_string() };
            for component in (0..components).filter(|_| self.rng.u32(..6) > 0) {
                code += &format!("h = hash(h, {name}{location}[{vertex}].{});\n", &"xyzw"[component as usize..][..1]);
            }
        }
        code
    }

    /// Gives each component a value of its own. A few are constant.
    fn write(&mut self, varyings: &Varyings, place: impl Fn(usize) -> Option<String>) -> String {
        let mut code = String::new();
        for (place, &components) in varyings.iter().enumerate().filter_map(|(at, count)| Some((place(at)?, count))) {
            let value = |_| match self.rng.u32(..1000) {
                constant @ ..100 => format!("{constant}u"),
                salt => format!("hash(h, {salt}u)"),
            };
            code += &format!(
                "{place} = {}({});\n",
                type_name(components),
                Vec::from_iter((0..components).map(value)).join(", ")
            );
        }
        code
    }

    fn vertex_shader(&mut self, outputs: &Varyings) {
        let body = self.write(outputs, |location| Some(format!("o{location}")));
        self.shader(
            "VsGlsl",
            &declare(outputs, "out", "o", "", |_| String::new()),
            "gl_VertexIndex + 7 * gl_InstanceIndex",
            &body,
        );
    }

    fn control_shader(&mut self, inputs: (&Varyings, u32), (outputs, points): (&Varyings, u32)) {
        let declarations = format!("layout(vertices = {points}) out;\nlayout(location = 24) patch out uint whole;\n")
            + &declare(inputs.0, "in", "i", "[]", |_| String::new())
            + &declare(outputs, "out", "o", "[]", |_| String::new());
        let mut body =
            self.read("i", inputs) + &self.write(outputs, |location| Some(format!("o{location}[gl_InvocationID]")));
        if self.rng.bool() {
            body += &format!("barrier();\n{}", self.read("o", (outputs, points)));
        }
        let writer = if self.rng.bool() { 0 } else { self.rng.u32(..points) };
        body += &format!(
            "if (gl_InvocationID == {writer}) {{\nwhole = h;\n\
            gl_TessLevelOuter = float[](h % 3, 1 + h % 5 / 4, 1, 1 + h % 7 / 6);\n\
            gl_TessLevelInner = float[](1 + h % 11 / 10, 1);\n}}\n"
        );
        self.shader("TcsGlsl", &declarations, "64 * gl_PrimitiveID + gl_InvocationID", &body);
    }

    /// Returns how many corners its primitives have.
    fn evaluation_shader(&mut self, inputs: (&Varyings, u32), outputs: &Varyings, is_last: bool) -> usize {
        let (domain, is_points) = (self.pick(&["isolines", "triangles", "quads"]), self.rng.u32(..5) == 0);
        let (spacing, order) = (self.pick(&["equal", "fractional_odd"]), self.pick(&["cw", "ccw"]));
        let captures = is_last && self.rng.bool();
        let declarations = format!(
            "layout({domain}, {spacing}_spacing, {order}{}) in;\n",
            if is_points { ", point_mode" } else { "" }
        ) + "layout(location = 24) patch in uint whole;\n"
            + &declare(inputs.0, "in", "i", "[]", |_| String::new())
            + &declare(outputs, "out", "o", "", |location| {
                if captures { feedback(location, location % 2) } else { String::new() }
            });
        let body = self.read("i", inputs) + &self.write(outputs, |location| Some(format!("o{location}")));
        let level = self.pick(&["0u", "uint(gl_TessLevelOuter[1])", "uint(gl_PrimitiveID)"]);
        let seed = format!("whole + {level} + uint(dot(floor(gl_TessCoord * 64.5), vec3(1, 100, 10000)))");
        self.shader("TesGlsl", &declarations, &seed, &(body + "gl_Position = vec4(gl_TessCoord, h % 1000);\n"));
        if is_points { 1 } else { 2 + usize::from(domain != "isolines") }
    }

    /// Unless a shader can emit but little, most of its invocations emit much less than they may.
    fn geometry_shader(&mut self, inputs: (&Varyings, u32), input: &str, follows_tessellation: bool) {
        let (outputs, kind) = (self.varyings(), self.rng.u32(..3));
        let (output, least) = (["points", "line_strip", "triangle_strip"][kind as usize], kind + 1);
        let most = self.count(8, (MOST_EMITTED_COMPONENTS / (4 + 4 * outputs.len() as u32)).min(256)).max(least);
        let (invocations, captures) =
            (self.count(2, if follows_tessellation { 4 } else { 32 }), self.rng.u32(..3) == 0);
        let streams = if captures && output == "points" { self.rng.usize(1..=most.min(4) as usize) } else { 1 };
        let qualifiers = |location: usize| match captures {
            true => format!(", stream = {}{}", location % 4 % streams, feedback(location, location % 4)),
            false => String::new(),
        };
        let declarations =
            format!("layout({input}, invocations = {invocations}) in;\nlayout({output}, max_vertices = {most}) out;\n")
                + &declare(inputs.0, "in", "i", "[]", |_| String::new())
                + &declare(&outputs, "out", "o", "", qualifiers);
        let (mut body, share) = (self.read("i", inputs), most / streams as u32);
        for stream in 0..streams.min(outputs.len()) {
            let count = match most * invocations <= 8 && self.rng.bool() {
                true => format!("{share}u"),
                false => format!(
                    "h % {}u == 0 ? {share}u : min(h % 9u / {}u, {share}u)",
                    2 * most * invocations,
                    2 * invocations.min(4)
                ),
            };
            let values =
                self.write(&outputs, |location| (location % 4 % streams == stream).then(|| format!("o{location}")));
            let position = if stream == 0 { "gl_Position = vec4(h % 1000, n, gl_InvocationID, 1);\n" } else { "" };
            let cut = self.pick(&["false", "h % 5u == 0", "n % 4u == 3"]);
            body += &format!(
                "for (uint n = 0, count = {count}; n < count; n++) {{\nh = hash(h, n);\n{values}{position}\
                EmitStreamVertex({stream});\nif ({cut}) EndStreamPrimitive({stream});\n}}\n"
            );
        }
        // After tessellation, Vulkan does not say whether the ids count patches or primitives.
        let seed = if follows_tessellation { "gl_InvocationID" } else { "32 * gl_PrimitiveIDIn + gl_InvocationID" };
        self.shader("GsGlsl", &declarations, seed, &body);
    }
}

fn type_name(components: u32) -> String {
    if components == 1 { "uint".into() } else { format!("uvec{components}") }
}

fn declare(varyings: &Varyings, side: &str, name: &str, array: &str, qualifiers: impl Fn(usize) -> String) -> String {
    let line = |(location, &components)| {
        format!(
            "layout(location = {location}{}) {side} {} {name}{location}{array};\n",
            qualifiers(location),
            type_name(components)
        )
    };
    varyings.iter().enumerate().map(line).collect()
}

/// Neighbouring locations go to different buffers, so they can share an offset.
fn feedback(location: usize, buffer: usize) -> String {
    format!(", xfb_buffer = {buffer}, xfb_offset = {}", 16 * (location / 2))
}
