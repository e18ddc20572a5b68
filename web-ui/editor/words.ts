// The words that get a colour, in the editor and in embeds: all of GLSL's, and the main ones of the other languages.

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

/** A pattern, to be matched without regard to case. */
export const NUMBER = String.raw`(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[a-z]*`;

/** CodeMirror's name for the kind of word. */
export function wordClass(word: string, isCalled: boolean): string | null {
  if (KEYWORD.test(word)) return "keyword";
  if (TYPE.test(word)) return "typeName";
  if (BUILT_IN.test(word)) return "atom";
  return isCalled ? "variableName.special" : null;
}
