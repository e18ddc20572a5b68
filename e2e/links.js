// Links as an outside script makes and reads them, and text that would do harm as markup.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";

export const fragmentOf = (content) => `#v1=${deflateRawSync(JSON.stringify(content)).toString("base64url")}`;

export const contentOf = (address) => JSON.parse(inflateRawSync(Buffer.from(address.split("#v1=")[1], "base64url")));

export const fixture = (name) =>
  readFileSync(join(import.meta.dirname, "../link/tests/formats/fixtures", name), "utf8");

/** A small shader, another for each number. */
export const scaling = (factor) => `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float x[]; };
void main() {
    x[gl_LocalInvocationIndex] *= ${factor}.5;
}`;

export const linkTo = (text, more = {}) =>
  fragmentOf({ files: [{ name: "a.comp", text }], target: "gfx1030", ...more });

export const MARKUP = `"'></pre></script></title><img src=//elsewhere.invalid/ id=injected>`;
/** Without what a file name or a SPIR-V string cannot hold. */
export const NAME_MARKUP = "'><img src=x id=injected>";

/** Files with markup in a name, the source, a SPIR-V string and an error. Each is compiled alone. */
export const MARKUP_FILES = [
  { name: `${NAME_MARKUP}.comp`, text: `${scaling(2)}\n// ${MARKUP}` },
  { name: "error.comp", text: `#error ${NAME_MARKUP}` },
  {
    name: "strings.spvasm",
    text: `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "${NAME_MARKUP}"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "${NAME_MARKUP}"
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%block = OpTypeStruct %int
%block_pointer = OpTypePointer StorageBuffer %block
%int_pointer = OpTypePointer StorageBuffer %int
%data = OpVariable %block_pointer StorageBuffer
%main = OpFunction %void None %function
%start = OpLabel
OpLine %file 7 1
%member = OpAccessChain %int_pointer %data %zero
OpStore %member %zero
OpReturn
OpFunctionEnd`,
  },
];
