// Colouring and indentation for GLSL. It also knows the main words of WGSL, HLSL, MSL, SPIR-V and AMD assembly.

import { StreamLanguage, type StringStream } from "@codemirror/language";

interface State {
  inComment: boolean;
  /** How many brackets are open. */
  depth: number;
}

const oneOf = (patterns: string) => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`);

const KEYWORD = oneOf(`
  attribute break buffer case centroid coherent const continue default demote discard do else flat for highp if in
  inout invariant layout lowp mediump noperspective nonuniformEXT out patch precise precision readonly restrict return
  sample shared smooth struct switch uniform varying volatile while writeonly
  alias cbuffer constant continuing device enable fn kernel let loop override static typedef using var Op[A-Z]\\w+
  (?:s|v|ds|buffer|tbuffer|image|flat|global|scratch|lds)_[a-z0-9_]+_[biuf]\\d+\\w* s_(?:endpgm|waitcnt|c?branch)\\w*`);

const TYPE = oneOf(`
  void bool u?int float double atomic_uint (?:u?int|float)\\d+_t (?:[biud]|[iuf]\\d+)?vec[234]
  (?:d|f\\d+)?mat[234](?:x[234])? sampler(?:Shadow)? [iu]?subpassInput(?:MS)?
  [iu]?(?:sampler|texture|image)(?:[123]D|Cube|Buffer)(?:Rect|MS)?(?:Array)?(?:Shadow)?
  [iuf](?:16|32|64) vec[234][iufh] mat[234]x[234][fh] array atomic ptr texture_\\w+
  (?:bool|u?int|float|half)[234](?:x[234])?`);

const BUILT_IN = oneOf("true false gl_\\w+");
const NUMBER = /^(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[a-z]*/i;

function blockComment(stream: StringStream, state: State): string {
  state.inComment = !stream.match(/^.*?\*\//);
  if (state.inComment) stream.skipToEnd();
  return "comment";
}

function word(stream: StringStream): string | null {
  const text = stream.current();
  if (KEYWORD.test(text)) return "keyword";
  if (TYPE.test(text)) return "typeName";
  if (BUILT_IN.test(text)) return "atom";
  return stream.match(/^\s*\(/, false) ? "variableName.special" : null;
}

function token(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) return blockComment(stream, state);
  if (stream.sol() && stream.match(/^; .*/)) return "comment";
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^(?:#\s*|@)\w*/)) return "meta";
  if (stream.match(/^"[^"]*"?/)) return "string";
  if (stream.match(/^%\w+/)) return null;
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^\w+/)) return word(stream);
  if (stream.eat(/[{(]/)) state.depth += 1;
  else if (stream.eat(/[})]/)) state.depth = Math.max(state.depth - 1, 0);
  else stream.next();
  return null;
}

export const shaderLanguage = StreamLanguage.define<State>({
  name: "glsl",
  startState: () => ({ inComment: false, depth: 0 }),
  token,
  indent: (state, textAfter, context) => context.unit * Math.max(state.depth - (/^[})]/.test(textAfter) ? 1 : 0), 0),
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    closeBrackets: { brackets: ["(", "[", "{"] },
    indentOnInput: /^\s*\}$/,
  },
});
