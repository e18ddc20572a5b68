//! Tessellation and geometry shaders, and transform feedback.

use expect_test::expect;
use wavescope_ir::{Capture, Options, optimise};
use wavescope_source::{Domain, Geometry, Primitive, Spacing, Stage, Tessellation};

use crate::{from_glsl, listing};

#[test]
fn a_control_shader_stores_at_once_and_guards_an_unknown_index() {
    let code = "layout(vertices = 2) out; layout(location = 1) in float a[]; layout(location = 2) out float b[];
        void main() {
            b[gl_InvocationID] = a[gl_InvocationID];
            barrier();
            gl_TessLevelInner[gl_InvocationID] = b[1];
        }";
    let shader = from_glsl(Stage::TessellationControl, code);
    assert_eq!(shader.tessellation.output_vertices, Some(2));
    expect![[r#"
        %0: B32 = InvocationId
        %1: B32 = StageInput { output: Location(1), component: 0 } %0
        StoreOutput { output: Location(2), component: 0 } %0, %1
        Barrier(Barrier(EXECUTION | SHARED))
        %2: B32 = LoadOutput { output: Location(2), component: 0 } 1
        %3: Bool = IEq %0, 0
        if %3
          StoreOutput { output: TessLevelInner, component: 0 } 0, %2
        else
        end
        %4: Bool = IEq %0, 1
        if %4
          StoreOutput { output: TessLevelInner, component: 1 } 0, %2
        else
        end
    "#]]
    .assert_eq(&listing(&shader.body));
}

#[test]
fn an_evaluation_shader_reads_patch_values_at_vertex_zero() {
    let code = "layout(isolines, point_mode) in; layout(location = 3) patch in float p[2];
        void main() { gl_Position.xy = vec2(p[gl_PrimitiveID], gl_in[gl_PrimitiveID].gl_CullDistance[1]); }";
    let shader = from_glsl(Stage::TessellationEvaluation, code);
    let (domain, spacing, counter_clockwise) = (Some(Domain::Isolines), Some(Spacing::Equal), Some(true));
    assert_eq!(
        shader.tessellation,
        Tessellation { domain, spacing, counter_clockwise, point_mode: true, output_vertices: None }
    );
    expect![[r#"
        %0: B32 = PrimitiveId
        %1: B32 = StageInput { output: Patch(3), component: 0 } 0
        %2: Bool = IEq %0, 1
        %3: B32 = StageInput { output: Patch(4), component: 0 } 0
        %4: B32 = Select %2, %3, %1
        %5: B32 = StageInput { output: Distances(0), component: 1 } %0
        Output { output: Position, component: 0 } %4
        Output { output: Position, component: 1 } %5
    "#]]
    .assert_eq(&listing(&shader.body));
}

#[test]
fn a_vertex_has_what_a_later_store_in_its_loop_wrote_and_only_its_own_stream() {
    let code = "layout(lines_adjacency, invocations = 3) in; layout(points, max_vertices = 9) out;
        layout(location = 0) out int late; layout(location = 1, stream = 2) out int other;
        void main() { other = 5; for (int i = 0; i < gl_PrimitiveIDIn; i++) { EmitVertex(); late = i; } EmitStreamVertex(2); }";
    let shader = from_glsl(Stage::Geometry, code);
    let (input, output) = (Primitive::LinesAdjacency, Primitive::Points);
    assert_eq!(shader.geometry, Geometry { input, output, max_vertices: 9, invocations: 3 });
    expect![[r#"
        %0: B32 = PrimitiveId
        loop @1 0, 0
          %2: B32 = phi
          %3: B32 = phi
          %4: Bool = ILt %2, %0
          %5: Bool = Not %4
          if %5
            break @1
          else (not reached)
          end
          Output { output: Location(0), component: 0 } %3
          EmitVertex { stream: 0 }
          %6: B32 = IAdd %2, 1
        end %6, %2
        Output { output: Location(1), component: 0 } 5
        EmitVertex { stream: 2 }
    "#]]
    .assert_eq(&listing(&shader.body));
}

#[test]
fn cull_distances_follow_clip_distances_that_are_used_later() {
    let code = "layout(vertices = 1) out;
        void main() { gl_out[gl_InvocationID].gl_CullDistance[0] = 1; gl_out[gl_InvocationID].gl_ClipDistance[4] = 2; }";
    let shader = from_glsl(Stage::TessellationControl, code);
    assert_eq!(shader.outputs.clip_distances, 5);
    expect![[r#"
        %0: B32 = InvocationId
        StoreOutput { output: Distances(1), component: 1 } %0, 0x3f800000
        StoreOutput { output: Distances(1), component: 0 } %0, 0x40000000
    "#]]
    .assert_eq(&listing(&shader.body));
}

#[test]
fn captures_follow_one_another_at_their_alignment() {
    let code = "struct S { float f; double d; };
        layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out S unwritten;
        layout(location = 2, xfb_buffer = 2) out Block { float skipped; layout(xfb_offset = 4) int kept; } blocks[2];
        out gl_PerVertex { layout(xfb_offset = 0, xfb_stride = 12) float gl_PointSize; };
        void main() {}";
    let feedback = from_glsl(Stage::Vertex, code).feedback;
    assert_eq!(feedback.strides, [12, 24, 8, 8]);
    let line =
        |Capture { output, component, buffer, offset, .. }| format!("{buffer}+{offset}: {output:?}.{component}\n");
    expect![[r#"
        0+0: PointSize.0
        1+8: Location(0).0
        1+16: Location(1).0
        1+20: Location(1).1
        2+4: Location(3).0
        3+4: Location(5).0
    "#]]
    .assert_eq(&feedback.captures.into_iter().map(line).collect::<String>());
}

#[test]
fn a_copy_of_the_patch_is_not_indexed_unless_it_has_changed() {
    let optimised = |change: &str| {
        let code = format!(
            "layout(vertices = 3) out; struct V {{ float x, y; }}; in V inputs[]; out float o[];
            void main() {{ V copy[32] = inputs; {change} o[gl_InvocationID] = copy[gl_InvocationID].y; }}"
        );
        let mut shader = from_glsl(Stage::TessellationControl, &code);
        optimise(&mut shader, &Options::default()).unwrap();
        listing(&shader.body)
    };
    expect![[r#"
        %0: B32 = InvocationId
        %1: B32 = StageInput { output: Location(1), component: 0 } %0
        StoreOutput { output: Location(0), component: 0 } %0, %1
    "#]]
    .assert_eq(&optimised("copy[1].x = 0;"));
    for change in ["copy[1].y = 0;", "copy[1].y = inputs[2].y;", "copy[gl_PrimitiveID].y = 0;"] {
        assert!(optimised(change).contains("Select"), "{change}");
    }
}
