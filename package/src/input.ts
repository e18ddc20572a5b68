// What to compile. These are the keys of a link's JSON, so what works in one works in the other.

export type Stage = "vertex" | "tessellation_control" | "tessellation_evaluation" | "geometry" | "fragment" | "compute";

export interface Input {
  /** Those that no other file includes form one pipeline. */
  files: File[];
  /** An LLVM name (`gfx1030`), a gfxip (`10.3.0`) or an ASIC name (`navi21`). */
  target: string;
  options?: Options;
}

/** GLSL, WGSL, SPIR-V, a `.pipe` file, ISA text or an AMDGPU code object. */
export type File = FileChoices & ({ text: string } | { bytes: Uint8Array });

export interface FileChoices {
  /** Its ending gives a GLSL file's stage, and `#include` finds a file by it. */
  name: string;
  stage?: Stage;
  entry_point?: string;
  /** Specialisation constants, by id or name. */
  constants?: Record<string, number | boolean | string>;
}

export interface Options {
  wave_size?: 32 | 64;
  vgpr_limit?: number;
  sgpr_limit?: number;
  waves_per_eu?: number;
  denormals?: "flush" | "keep";
  wgp_mode?: boolean;
  robust_buffer_access?: boolean;
  xnack?: boolean;
  /** Each is `NAME` or `NAME=VALUE`. */
  defines?: string[];
  state?: PipelineState;
  disable_gs_on_chip?: boolean;
  tess_off_chip?: boolean;
  disable_optimisation?: boolean;
  verify_ir?: boolean;
  max_waves_per_eu?: number;
  disable_unrolling?: boolean;
  lower_dynamic_indices?: boolean;
  unlinked?: boolean;
  ignore_colour_formats?: boolean;
  auto_layout?: boolean;
  validate?: boolean;
}

/** A format is the name of a `VkFormat`, such as `R8G8B8A8_UNORM`. A number that is left out is 0. */
export interface PipelineState {
  vertex_bindings?: { binding?: number; stride?: number; rate?: "vertex" | { instance: number } }[];
  vertex_attributes?: { location?: number; binding?: number; format: string; offset?: number }[];
  topology?: Topology;
  patch_control_points?: number;
  ngg?: boolean;
  multiview?: boolean;
  provoking_vertex_last?: boolean;
  rasteriser_discard?: boolean;
  raster_stream?: number;
  samples?: number;
  per_sample_shading?: boolean;
  colour_targets?: ColourTarget[];
  alpha_to_coverage?: boolean;
  dual_source_blend?: boolean;
  device_index?: number;
  resources?: { nodes?: RootNode[]; immutable_samplers?: { set?: number; binding?: number; words: number[] }[] };
  shadow_table_high?: number;
}

export type Topology =
  "point_list" | `${"line" | "triangle"}_${"list" | "strip"}${"" | "_with_adjacency"}` | "triangle_fan" | "patch_list";

export interface ColourTarget {
  location?: number;
  format: string;
  /** Red is the lowest bit. Every channel is written unless this is given. */
  write_mask?: number;
  blend?: boolean;
  blend_reads_alpha?: boolean;
}

/** A range of PAL's root table. Offsets and sizes are in dwords. */
export interface RootNode {
  stages: Stage[];
  offset?: number;
  size: number;
  content?:
    | "push_constants"
    | "vertex_buffer_table"
    | "stream_out_table"
    | { table: DescriptorRange[] }
    | { descriptors: DescriptorRange };
}

export interface DescriptorRange {
  kind?:
    | `${"" | "compact_" | "inline_" | "texel_"}buffer`
    | "image"
    | "sampler"
    | "combined_image_sampler"
    | "fmask"
    | "mutable";
  set?: number;
  binding?: number;
  offset?: number;
  size: number;
  stride?: number;
}
