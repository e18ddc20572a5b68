//! `wavescope_ir::link`, on shaders whose inputs and outputs the translator has listed.

use expect_test::{Expect, expect};
use wavescope_ir::{Options, Output, Shader, link, optimise, validate};
use wavescope_source::Stage::{self, *};

use crate::{from_glsl, listing};

fn linked(stages: &[(Stage, &str)]) -> Result<Vec<Shader>, String> {
    let options = Options { has_f16: true, ..Default::default() };
    let mut shaders: Vec<Shader> = stages.iter().map(|&(stage, code)| from_glsl(stage, code)).collect();
    shaders.iter_mut().for_each(|shader| optimise(shader, &options).unwrap());
    let line = |error: wavescope_source::Diagnostic| format!("{}: {}\n", error.line.unwrap(), error.message);
    link(&mut shaders, Some(&options)).map_err(|errors| errors.into_iter().map(line).collect::<String>())?;
    shaders.iter().for_each(|shader| validate(shader).unwrap());
    Ok(shaders)
}

#[track_caller]
fn check(stages: &[(Stage, &str)], expected: Expect) {
    let listings = |shaders: Vec<Shader>| shaders.iter().map(listing).collect();
    expected.assert_eq(&linked(stages).map_or_else(|errors| errors, listings));
}

#[test]
fn constants_and_equal_outputs_cross_every_stage_and_what_is_unread_goes() {
    let vertex =
        "in float a, b; out float same, again, two, lost; void main() { same = again = a; two = 2; lost = b; }";
    let control = "layout(vertices = 1) out; in float same[], again[], two[], lost[]; out float sum[], passed[];
        patch out float four;
        void main() { sum[gl_InvocationID] = same[0] * again[0]; passed[gl_InvocationID] = lost[0]; four = two[0] * 2; }";
    let evaluation = "layout(quads) in; in float sum[], passed[]; patch in float four; out float x, y, z;
        void main() { x = sum[0]; y = four; z = passed[0]; }";
    let fragment = "in float x, y, z; out float colour; void main() { colour = y == 4 ? x : z; }";
    let stages =
        [(Vertex, vertex), (TessellationControl, control), (TessellationEvaluation, evaluation), (Fragment, fragment)];
    check(
        &stages,
        expect![[r#"
        ; vertex shader
        %0: B32 = Attribute { location: 0, component: 0 }
        Output { output: Location(0), component: 0 } %0
        ; tessellation control shader
        %0: B32 = InvocationId
        %1: B32 = StageInput { output: Location(0), component: 0 } 0
        %2: B32 = FMul %1, %1
        StoreOutput { output: Location(0), component: 0 } %0, %2
        ; tessellation evaluation shader
        %0: B32 = StageInput { output: Location(0), component: 0 } 0
        Output { output: Location(0), component: 0 } %0
        ; fragment shader
        %0: B32 = Barycentric { perspective: true, at: Centre, component: 0 }
        %1: B32 = Barycentric { perspective: true, at: Centre, component: 1 }
        %2: B32 = Interpolate { varying: Location(0), component: 0 } %0, %1
        Output { output: Location(0), component: 0 } %2
    "#]],
    );
}

#[test]
fn a_control_shader_keeps_its_levels_and_what_it_reads_back() {
    let control = "layout(vertices = 2) out; out float kept[], lost[], feeds_lost[];
        void main() {
            kept[gl_InvocationID] = feeds_lost[gl_InvocationID] = gl_InvocationID;
            barrier();
            lost[gl_InvocationID] = feeds_lost[0];
            gl_TessLevelOuter[0] = kept[1];
        }";
    check(
        &[(TessellationControl, control), (TessellationEvaluation, "layout(quads) in; void main() {}")],
        expect![[r#"
            ; tessellation control shader
            %0: B32 = InvocationId
            %1: B32 = IToF %0
            StoreOutput { output: Location(0), component: 0 } %0, %1
            Barrier(Barrier(EXECUTION | SHARED))
            %2: B32 = LoadOutput { output: Location(0), component: 0 } 1
            StoreOutput { output: TessLevelOuter, component: 0 } 0, %2
            ; tessellation evaluation shader
        "#]],
    );
}

#[test]
fn outputs_that_differ_at_any_vertex_stay_apart() {
    let geometry = "layout(points) in; layout(points, max_vertices = 2) out; out float a, b, c;
        void main() { a = b = gl_PrimitiveIDIn; c = 1; EmitVertex(); b = c = 2; EmitVertex(); }";
    let fragment = "in float a, b, c; out vec3 colour; void main() { colour = vec3(a, b, c); }";
    check(
        &[(Geometry, geometry), (Fragment, fragment)],
        expect![[r#"
        ; geometry shader
        %0: B32 = PrimitiveId
        %1: B32 = IToF %0
        Output { output: Location(0), component: 0 } %1
        Output { output: Location(0), component: 1 } %1
        Output { output: Location(0), component: 2 } 0x3f800000
        EmitVertex { stream: 0 }
        Output { output: Location(0), component: 0 } %1
        Output { output: Location(0), component: 1 } 0x40000000
        Output { output: Location(0), component: 2 } 0x40000000
        EmitVertex { stream: 0 }
        ; fragment shader
        %0: B32 = Barycentric { perspective: true, at: Centre, component: 0 }
        %1: B32 = Barycentric { perspective: true, at: Centre, component: 1 }
        %2: B32 = Interpolate { varying: Location(0), component: 0 } %0, %1
        %3: B32 = Interpolate { varying: Location(0), component: 1 } %0, %1
        %4: B32 = Interpolate { varying: Location(0), component: 2 } %0, %1
        Output { output: Location(0), component: 0 } %2
        Output { output: Location(0), component: 1 } %3
        Output { output: Location(0), component: 2 } %4
    "#]],
    );
}

#[test]
fn flat_components_are_packed_apart_and_captures_follow_their_outputs() {
    let vertex = "in vec4 v; layout(xfb_offset = 0) out float captured; out float a; flat out float b;
        layout(xfb_offset = 4) noperspective out float c;
        void main() { captured = v.w; a = b = v.x; c = v.z; }";
    let fragment = "layout(location = 1) in float a; layout(location = 2) flat in float b;
        layout(location = 3) noperspective in float c; out vec3 colour; void main() { colour = vec3(a, b, c); }";
    let stages = [(Vertex, vertex), (Fragment, fragment)];
    let captures = linked(&stages).unwrap().remove(0).feedback.captures;
    let slots: Vec<_> = captures.iter().map(|capture| (capture.output, capture.component)).collect();
    assert_eq!(slots, [(Output::Location(2), 0), (Output::Location(0), 1)]);
    check(
        &stages,
        expect![[r#"
        ; vertex shader
        %0: B32 = Attribute { location: 0, component: 3 }
        %1: B32 = Attribute { location: 0, component: 0 }
        %2: B32 = Attribute { location: 0, component: 2 }
        Output { output: Location(2), component: 0 } %0
        Output { output: Location(0), component: 0 } %1
        Output { output: Location(1), component: 0 } %1
        Output { output: Location(0), component: 1 } %2
        ; fragment shader
        %0: B32 = Barycentric { perspective: true, at: Centre, component: 0 }
        %1: B32 = Barycentric { perspective: true, at: Centre, component: 1 }
        %2: B32 = Interpolate { varying: Location(0), component: 0 } %0, %1
        %3: B32 = VertexValue { varying: Location(1), component: 0, vertex: 0 }
        %4: B32 = Barycentric { perspective: false, at: Centre, component: 0 }
        %5: B32 = Barycentric { perspective: false, at: Centre, component: 1 }
        %6: B32 = Interpolate { varying: Location(0), component: 1 } %4, %5
        Output { output: Location(0), component: 0 } %2
        Output { output: Location(0), component: 1 } %3
        Output { output: Location(0), component: 2 } %6
    "#]],
    );
}

#[test]
fn cull_distances_are_found_behind_the_clip_distances_of_the_stage_before() {
    let vertex = "in vec2 v; void main() { gl_ClipDistance[3] = v.x; gl_CullDistance[1] = v.y; }";
    let fragment = "out float colour; void main() { colour = gl_CullDistance[1]; }";
    check(
        &[(Vertex, vertex), (Fragment, fragment)],
        expect![[r#"
        ; vertex shader
        %0: B32 = Attribute { location: 0, component: 0 }
        %1: B32 = Attribute { location: 0, component: 1 }
        Output { output: Distances(0), component: 3 } %0
        Output { output: Distances(1), component: 1 } %1
        ; fragment shader
        %0: B32 = Barycentric { perspective: true, at: Centre, component: 0 }
        %1: B32 = Barycentric { perspective: true, at: Centre, component: 1 }
        %2: B32 = Interpolate { varying: Distances(1), component: 1 } %0, %1
        Output { output: Location(0), component: 0 } %2
    "#]],
    );
}

#[test]
fn a_mismatch_shows_both_sides() {
    let control = "layout(vertices = 1) out;
        layout(location = 0) out vec2 shorter[]; layout(location = 1) out vec4 longer[];
        layout(location = 2) out int kind[];
        layout(location = 3) patch out float whole;
        layout(location = 4) out float moved[];
        void main() {}";
    let evaluation = "layout(quads) in;
        layout(location = 0) in vec3 shorter[]; layout(location = 1) in vec2 longer[];
        layout(location = 2) in float kind[];
        layout(location = 3) in float whole[];
        layout(location = 5, component = 1) in float moved[];
        layout(location = 6) in float missing[]; layout(location = 7) in float unread[];
        void main() { gl_Position.x = shorter[0].x + longer[0].y + kind[0] + whole[0] + moved[0] + missing[0]; }";
    check(
        &[(TessellationControl, control), (TessellationEvaluation, evaluation)],
        expect![[r#"
        4: the tessellation evaluation input `shorter` (vec3 at location 0) does not match the tessellation control output `shorter` (vec2 at location 0) in a:4
        4: the tessellation control output `shorter` (vec2 at location 0) does not match the tessellation evaluation input `shorter` (vec3 at location 0) in a:4
        5: the tessellation evaluation input `kind` (float at location 2) does not match the tessellation control output `kind` (int at location 2) in a:5
        5: the tessellation control output `kind` (int at location 2) does not match the tessellation evaluation input `kind` (float at location 2) in a:5
        6: the tessellation evaluation input `whole` (float at location 3) does not match the tessellation control output `whole` (patch float at location 3) in a:6
        6: the tessellation control output `whole` (patch float at location 3) does not match the tessellation evaluation input `whole` (float at location 3) in a:6
        7: the tessellation evaluation input `moved` (float at location 5, component 1) does not match the tessellation control output `moved` (float at location 4) in a:7
        7: the tessellation control output `moved` (float at location 4) does not match the tessellation evaluation input `moved` (float at location 5, component 1) in a:7
        8: the tessellation evaluation input `missing` (float at location 6) matches nothing: the tessellation control shader has no output there
    "#]],
    );
}

#[test]
fn stages_with_one_missing_between_them_are_left_alone() {
    let evaluation = "layout(quads) in; in vec4 v[]; void main() { gl_Position.x = v[0].x; }";
    check(
        &[(Vertex, "out int other; void main() { other = 1; }"), (TessellationEvaluation, evaluation)],
        expect![[r#"
            ; vertex shader
            Output { output: Location(0), component: 0 } 1
            ; tessellation evaluation shader
            %0: B32 = StageInput { output: Location(0), component: 0 } 0
            Output { output: Position, component: 0 } %0
        "#]],
    );
}
