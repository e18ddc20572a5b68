// Colouring and indentation for GLSL. It also knows the main words of WGSL, HLSL, MSL, SPIR-V and AMD assembly.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import { NUMBER, wordClass } from "./words";

interface State {
  inComment: boolean;
  /** How many brackets are open. */
  depth: number;
}

const NUMBER_AHEAD = new RegExp(`^${NUMBER}`, "i");

function blockComment(stream: StringStream, state: State): string {
  state.inComment = !stream.match(/^.*?\*\//);
  if (state.inComment) stream.skipToEnd();
  return "comment";
}

function token(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) return blockComment(stream, state);
  if (stream.sol() && stream.match(/^; .*/)) return "comment";
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^(?:#\s*|@)\w*/)) return "meta";
  if (stream.match(/^"[^"]*"?/)) return "string";
  if (stream.match(/^%\w+/)) return null;
  if (stream.match(NUMBER_AHEAD)) return "number";
  if (stream.match(/^\w+/)) return wordClass(stream.current(), Boolean(stream.match(/^\s*\(/, false)));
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
