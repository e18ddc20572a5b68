//! The extensions that `#extension` knows: those that are supported, and those that are refused by name.

/// Features that are refused as soon as they are enabled, since every use would give a puzzling error.
pub(super) fn later_feature(extension: &str) -> Option<&'static str> {
    [
        ("ray_query", "ray queries"),
        ("ray_tracing", "ray-tracing shaders"),
        ("mesh_shader", "mesh and task shaders"),
        ("cooperative_matrix", "cooperative matrices"),
        ("descriptor_heap", "descriptor heaps"),
    ]
    .into_iter()
    .find_map(|(part, feature)| extension.contains(part).then_some(feature))
}

pub(super) fn is_supported(extension: &str) -> bool {
    let Some((vendor, name)) = extension.strip_prefix("GL_").and_then(|rest| rest.split_once('_')) else {
        return false;
    };
    EXTENSIONS.iter().any(|(known, names)| *known == vendor && names.contains(&name))
}

#[rustfmt::skip]
const EXTENSIONS: &[(&str, &[&str])] = &[
    ("AMD", &[
        "gcn_shader", "gpu_shader_half_float", "gpu_shader_half_float_fetch", "gpu_shader_int16", "gpu_shader_int64",
        "shader_ballot", "shader_early_and_late_fragment_tests", "shader_explicit_vertex_parameter",
        "shader_fragment_mask", "shader_image_load_store_lod", "shader_trinary_minmax", "texture_gather_bias_lod",
    ]),
    ("ARB", &[
        "arrays_of_arrays", "compute_shader", "conservative_depth", "cull_distance", "derivative_control",
        "draw_buffers", "draw_instanced", "enhanced_layouts", "explicit_attrib_location", "explicit_uniform_location",
        "fragment_coord_conventions", "fragment_shader_interlock", "gpu_shader5", "gpu_shader_fp64", "gpu_shader_int64",
        "post_depth_coverage", "sample_shading", "separate_shader_objects", "shader_atomic_counter_ops",
        "shader_atomic_counters", "shader_ballot", "shader_bit_encoding", "shader_clock", "shader_draw_parameters",
        "shader_group_vote", "shader_image_load_store", "shader_image_size", "shader_stencil_export",
        "shader_storage_buffer_object", "shader_texture_image_samples", "shader_texture_lod",
        "shader_viewport_layer_array", "shading_language_420pack", "shading_language_include",
        "shading_language_packing", "sparse_texture2", "sparse_texture_clamp", "tessellation_shader",
        "texture_cube_map_array", "texture_gather", "texture_multisample", "texture_query_levels", "texture_query_lod",
        "texture_rectangle", "uniform_buffer_object", "vertex_attrib_64bit", "viewport_array",
    ]),
    ("EXT", &[
        "blend_func_extended", "buffer_reference", "buffer_reference2", "buffer_reference_uvec2", "clip_cull_distance",
        "conservative_depth", "control_flow_attributes", "control_flow_attributes2", "debug_printf",
        "demote_to_helper_invocation", "device_group", "draw_buffers", "draw_instanced", "expect_assume", "frag_depth",
        "fragment_shader_barycentric", "fragment_shading_rate", "geometry_point_size", "geometry_shader", "gpu_shader4",
        "gpu_shader5", "integer_dot_product", "maximal_reconvergence", "multiview", "nonuniform_qualifier",
        "null_initializer", "post_depth_coverage", "samplerless_texture_functions", "scalar_block_layout",
        "shader_16bit_storage", "shader_8bit_storage", "shader_atomic_float", "shader_atomic_float2",
        "shader_atomic_int64", "shader_explicit_arithmetic_types", "shader_explicit_arithmetic_types_float16",
        "shader_explicit_arithmetic_types_float32", "shader_explicit_arithmetic_types_float64",
        "shader_explicit_arithmetic_types_int16", "shader_explicit_arithmetic_types_int32",
        "shader_explicit_arithmetic_types_int64", "shader_explicit_arithmetic_types_int8", "shader_image_int64",
        "shader_image_load_formatted", "shader_implicit_conversions", "shader_integer_mix", "shader_io_blocks",
        "shader_non_constant_global_initializers", "shader_quad_control", "shader_realtime_clock",
        "shader_subgroup_extended_types_float16", "shader_subgroup_extended_types_int16",
        "shader_subgroup_extended_types_int64", "shader_subgroup_extended_types_int8", "shader_texture_lod",
        "shadow_samplers", "subgroup_uniform_control_flow", "terminate_invocation", "tessellation_point_size",
        "tessellation_shader", "texture_array", "texture_buffer", "texture_cube_map_array", "texture_shadow_lod",
    ]),
    ("GOOGLE", &["cpp_style_line_directive", "include_directive"]),
    ("KHR", &[
        "compute_shader_derivatives", "memory_scope_semantics", "shader_subgroup_arithmetic", "shader_subgroup_ballot",
        "shader_subgroup_basic", "shader_subgroup_clustered", "shader_subgroup_quad", "shader_subgroup_rotate",
        "shader_subgroup_shuffle", "shader_subgroup_shuffle_relative", "shader_subgroup_vote", "vulkan_glsl",
    ]),
    ("NV", &[
        "compute_shader_derivatives", "fragment_shader_barycentric", "shader_atomic_int64",
        "shader_subgroup_partitioned",
    ]),
    ("OES", &[
        "geometry_point_size", "geometry_shader", "gpu_shader5", "sample_variables", "shader_image_atomic",
        "shader_io_blocks", "shader_multisample_interpolation", "standard_derivatives", "tessellation_point_size",
        "tessellation_shader", "texture_3D", "texture_buffer", "texture_cube_map_array",
        "texture_storage_multisample_2d_array", "viewport_array",
    ]),
];
