// Joins an element's settings, its children's and those of their links into the things to compile.

import type { Link, StoredFile } from "../protocol.js";
import type { Markup, Settings } from "./markup.js";

export interface Variant {
  label?: string;
  link: Link;
  /** Variants that show the same source hold the same object here, and typing changes its text. */
  sources: StoredFile[];
  choices: Settings["choices"];
  highlight?: { file: string; ranges: [number, number][] };
}

/** The links that have been unpacked, by address. Until then a link's element shows its own text. */
export type Unpacked = ReadonlyMap<string, Link>;

export function variantsOf({ common, variants }: Markup, unpacked: Unpacked): Variant[] {
  const base = apply({ link: { files: [] }, sources: [], choices: {} }, common, unpacked);
  return variants.length ? variants.map((settings) => apply(base, settings, unpacked)) : sidesOf(base);
}

/** What to compile now, with the text as it has been edited. */
export function currentLink({ link, sources, choices }: Variant): Link {
  const main = mainFile(link, sources);
  const constants = (file: StoredFile) => ({ ...file.constants, ...choices.constants });
  const files = sources.map((file) => (file === main ? { ...file, ...choices, constants: constants(file) } : file));
  return { ...link, files };
}

function apply(base: Variant, settings: Settings, unpacked: Unpacked): Variant {
  const linked = settings.link === undefined ? undefined : unpacked.get(settings.link);
  const link = { ...(linked ?? base.link) };
  const sources = linked?.files ?? replaceByName(base.sources, settings.files);
  const { target, options, choices } = settings;
  // The link's hash says nothing about other settings.
  if (target ?? Object.keys({ ...options, ...choices }).length) delete link.compiler;
  if (!linked && settings.files.length) delete link.compiler;
  link.target = target ?? link.target;
  link.options = { ...link.options, ...options, defines: joinDefines(link.options?.defines, options.defines) };
  const constants = { ...base.choices.constants, ...choices.constants };
  return {
    label: settings.label,
    link,
    sources,
    choices: { ...base.choices, ...choices, constants },
    highlight: highlightOf(settings.highlight, link, sources) ?? base.highlight,
  };
}

function replaceByName(inherited: StoredFile[], own: StoredFile[]): StoredFile[] {
  return [...own, ...inherited.filter((file) => own.every(({ name }) => name !== file.name))];
}

/** A macro may not be defined twice, so a variant's takes the place of the element's. */
function joinDefines(inherited: string[] = [], own: string[] = []): string[] {
  const name = (define: string) => /\w*/.exec(define)?.[0];
  return [...inherited.filter((define) => own.every((other) => name(other) !== name(define))), ...own];
}

const mainFile = (link: Link, files: StoredFile[]) => files.find(({ name }) => name === link.shown) ?? files[0];

function highlightOf(text: string | undefined, link: Link, files: StoredFile[]): Variant["highlight"] {
  const file = mainFile(link, files)?.name ?? "";
  if (text === undefined) {
    const { lines } = link;
    return lines && { file: lines.file ?? file, ranges: [[lines.first, lines.last ?? lines.first]] };
  }
  const ranges = [...text.matchAll(/(\d+)(?:\s*-\s*(\d+))?/g)];
  return { file, ranges: ranges.map(([, first, last]) => [Number(first), Number(last ?? first)]) };
}

/** A link's comparison becomes two variants. */
function sidesOf(own: Variant): Variant[] {
  const { comparison } = own.link;
  if (!comparison) return [own];
  const { pinned, target = own.link.target, wave_size } = comparison;
  const other = pinned
    ? { label: "Pinned", link: pinned, sources: pinned.files, choices: {} }
    : {
        ...own,
        label: undefined,
        link: { ...own.link, target, options: { ...own.link.options, wave_size }, compiler: null },
      };
  return [other, { ...own, label: own.label ?? (pinned && "Edited") }];
}
