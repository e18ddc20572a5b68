// The result of a compile. It is the JSON that `wavescope --format=json` prints.

import type { Stage } from "./input.js";

export interface Report {
  files: string[];
  /** The target's LLVM name. */
  target: string;
  /** From input bytes to statistics, registers and machine words. */
  compile_us: number;
  /** Only the command has a cache. */
  cached: boolean;
  diagnostics: Diagnostic[];
  /** What the input left open, and how it was settled. */
  assumptions: string[];
  /** The keys of a `.pipe` file that have no effect. */
  ignored_keys: string[];
  /** What dumps and replacements know the input by. */
  hashes: { pipeline: string; shaders: Partial<Record<Stage, string>> } | null;
  /** One for each hardware stage. There are none if there is an error. */
  shaders: Shader[];
}

/** Lines and columns count from 1. */
export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  file: string | null;
  line: number | null;
  column: number | null;
}

export interface Shader {
  name: string;
  stages: Stage[];
  hardware_stage: "ls" | "hs" | "es" | "gs" | "vs" | "ps" | "cs";
  wave_size: 32 | 64;
  wave_size_reason: string;
  statistics: Statistics;
  occupancy: Occupancy | null;
  program_info: { name: string; value: number; meaning: string }[];
  registers: Register[];
  code: CodeLine[];
  /** The words that follow the code, in hexadecimal. */
  data: string[];
}

/** What is `null` is unknown for this input: machine code alone does not tell what its compiler did. */
export interface Statistics {
  instructions: number;
  valu: number;
  salu: number;
  vmem: number;
  smem: number;
  copies: number | null;
  branches: number;
  vmem_clauses: number;
  smem_clauses: number;
  sgprs: number;
  vgprs: number;
  vgprs_allocated: number;
  presched_sgprs: number | null;
  presched_vgprs: number | null;
  spilled_sgprs: number | null;
  spilled_vgprs: number | null;
  scratch_bytes: number | null;
  lds_bytes: number | null;
  code_bytes: number;
  waves_per_simd: number | null;
  cycles: number;
  latency: number | null;
  inverse_throughput: number | null;
  /** The CRC-32 of the code and its constant data. */
  hash: string;
}

export interface Occupancy {
  waves_per_simd: number;
  max_waves_per_simd: number;
  limited_by: string;
}

export interface Register {
  name: string;
  value: number;
  fields: { name: string; value: number; high: number; low: number; meaning: string; description: string | null }[];
  reserved_bits: number;
}

/** An instruction, or the label of a branch target. */
export interface CodeLine {
  /** In bytes. */
  offset: number;
  /** Eight hexadecimal digits each. A label has none. */
  words: string[];
  /** In LLVM's assembler syntax. */
  text: string;
  /** The source line that caused it. */
  line: number | null;
  /** That line's file, if it is not the shader's own. */
  file: string | null;
  unit: "valu" | "salu" | "vmem" | "smem" | "lds" | "export" | "branch" | "wait" | "control" | "label";
  /** For a branch, the index in `code` of its label. */
  target: number | null;
}
