// Reads what the author of a page wrote in and on an element.

import type { Options, Stage } from "../input.js";
import type { Layout, StoredFile } from "../protocol.js";

/** What a <wavescope-shader> or one of its <wavescope-variant> children says. */
export interface Settings {
  label?: string;
  link?: string;
  files: StoredFile[];
  target?: string;
  options: Options;
  /** For the first file. */
  choices: Pick<StoredFile, "stage" | "entry_point" | "constants">;
  /** Lines of the first file, such as `3-5, 9`. */
  highlight?: string;
}

export interface Markup {
  common: Settings;
  variants: Settings[];
  showsSource: boolean;
  layout: Layout;
  editable: boolean;
  playground?: string;
}

/** The options that have an attribute of their own, which has hyphens for the underscores. */
const OPTIONS = [
  ...["wave_size", "vgpr_limit", "sgpr_limit", "waves_per_eu", "denormals", "wgp_mode", "robust_buffer_access"],
  ...["xnack", "disable_gs_on_chip", "tess_off_chip", "disable_optimisation", "disable_unrolling", "unlinked"],
  ...["max_waves_per_eu", "lower_dynamic_indices", "ignore_colour_formats", "auto_layout", "validate", "verify_ir"],
];
const ENDINGS: Partial<Record<string, string>> = {
  vertex: ".vert",
  tessellation_control: ".tesc",
  tessellation_evaluation: ".tese",
  geometry: ".geom",
  fragment: ".frag",
  compute: ".comp",
} satisfies Record<Stage, string>;
const DEFAULT_PANES = "source isa statistics registers";
const DEFAULT_STATISTICS = "instructions valu salu vmem vgprs sgprs waves_per_simd";

export function readMarkup(element: Element): Markup {
  const panes = words(element.getAttribute("panes") ?? DEFAULT_PANES);
  const statistics = element.getAttribute("statistics") ?? DEFAULT_STATISTICS;
  return {
    common: readSettings(element),
    variants: [...element.querySelectorAll("wavescope-variant")].map(readSettings),
    showsSource: panes.includes("source"),
    layout: {
      panes: panes.filter((pane) => pane !== "source"),
      statistics: statistics === "all" ? undefined : words(statistics),
      // Someone who names the panes wants to see them.
      folded: !element.hasAttribute("panes"),
    },
    editable: element.hasAttribute("editable") && element.getAttribute("editable") !== "false",
    playground: element.getAttribute("playground") ?? undefined,
  };
}

function readSettings(element: Element): Settings {
  const attribute = (name: string) => element.getAttribute(name) ?? undefined;
  const constants = attribute("constants");
  return {
    label: attribute("label"),
    link: attribute("link"),
    files: readFiles(element),
    target: attribute("target"),
    options: readOptions(element),
    choices: withoutAbsent({
      stage: attribute("stage") as Stage | undefined,
      entry_point: attribute("entry-point"),
      constants: constants ? (Object.fromEntries(words(constants).map(pair)) as Record<string, string>) : undefined,
    }),
    highlight: attribute("highlight"),
  };
}

/** The compiler checks the names and the values. */
function readOptions(element: Element): Options {
  const options = { ...parseOptions(element.getAttribute("options") ?? "{}") };
  for (const key of OPTIONS) {
    const value = element.getAttribute(key.replaceAll("_", "-"));
    if (value === null) continue;
    Object.assign(options, {
      [key]: /^(?:true|false|\d+)$/.test(value) ? (JSON.parse(value) as unknown) : value || true,
    });
  }
  const defines = element.getAttribute("defines")?.match(/\S+/g);
  return defines ? { ...options, defines: [...(options.defines ?? []), ...defines] } : options;
}

function parseOptions(json: string): Options {
  try {
    return JSON.parse(json) as Options;
  } catch (cause) {
    throw new Error(`the attribute \`options\` is not JSON: ${String(cause)}`, { cause });
  }
}

/** Markdown renderers and code highlighters wrap a <pre> and add to it, so it may lie deeper, and its <code> counts. */
function readFiles(element: Element): StoredFile[] {
  const owner = (node: Element) => node.closest("wavescope-shader, wavescope-variant");
  const holders = [...element.querySelectorAll("script[type='text/plain' i], pre")].filter(
    (it) => owner(it) === element,
  );
  return holders.map((holder, index) => {
    const stage =
      holder.getAttribute("data-stage") ?? (index ? null : holder.closest("[stage]")?.getAttribute("stage"));
    const name =
      holder.getAttribute("data-name") ?? `shader${ENDINGS[stage ?? ""] ?? (index ? String(index + 1) : "")}`;
    const { textContent } = holder.querySelector("code") ?? holder;
    return holder.hasAttribute("data-base64") ? { name, base64: textContent } : { name, text: dedent(textContent) };
  });
}

/** Removes the blank lines around a text, and the indentation that it has from the page. */
function dedent(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  const common = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((line) => line.slice(common)).join("\n");
}

const words = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

function pair(text: string): [string, string] {
  const [key = "", value = ""] = text.split("=");
  return [key, value];
}

function withoutAbsent<T extends object>(members: T): T {
  return Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined)) as T;
}
