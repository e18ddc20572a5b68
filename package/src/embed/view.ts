// Lays out an element's variants: one beside its source, or several side by side below the source that they share.

import type { StoredFile } from "../protocol.js";
import { make } from "./dom.js";
import type { Markup } from "./markup.js";
import { Results } from "./results.js";
import { sourceView } from "./source.js";
import type { Variant } from "./variants.js";

export class View {
  readonly node = make("div", "");
  readonly #markup: Markup;
  readonly #results: Results[];
  readonly #sources = new Map<StoredFile, HTMLElement[]>();

  constructor(markup: Markup, variants: Variant[]) {
    this.#markup = markup;
    this.#results = variants.map((variant) => new Results(variant, markup));
    const isShared = (file: StoredFile) => variants.every(({ sources }) => sources.includes(file));
    const shared = this.#sourcesView(variants[0]?.sources.filter(isShared) ?? []);
    const [only, second] = this.#results;
    if (only && !second) {
      this.node.append(heading(only.variant), make("div", "variant", shared, only.node));
    } else {
      const column = ({ variant, node }: Results) =>
        make("div", "column", heading(variant), this.#sourcesView(variant.sources.filter((it) => !isShared(it))), node);
      this.node.append(shared, make("div", "columns", ...this.#results.map(column)));
    }
    this.node.addEventListener("pointerover", ({ target }) => {
      this.#point(target instanceof Element ? target.closest("[data-line]") : null);
    });
    this.node.addEventListener("pointerleave", () => {
      this.#point(null);
    });
    this.#highlight();
  }

  async compile(results = this.#results): Promise<void> {
    await Promise.all(results.map((it) => it.refresh()));
    this.#highlight();
  }

  #sourcesView(files: StoredFile[]): HTMLElement {
    const { showsSource, editable } = this.#markup;
    const showsNames = this.#results.some(({ variant }) => variant.sources.length > 1);
    const views = (showsSource ? files : []).map((file) => {
      const view = sourceView(file, showsNames, editable ? () => void this.#edited(file) : undefined);
      this.#sources.set(file, [...(this.#sources.get(file) ?? []), view]);
      return view;
    });
    return make("div", "sources", ...views);
  }

  async #edited(file: StoredFile): Promise<void> {
    const affected = this.#results.filter(({ variant }) => variant.sources.includes(file));
    for (const { variant } of affected) delete variant.link.compiler;
    this.#highlight();
    await this.compile(affected);
  }

  /** The source lines and the instructions of a variant. */
  #lines({ variant, node }: Results): HTMLElement[] {
    const scopes = [node, ...variant.sources.flatMap((file) => this.#sources.get(file) ?? [])];
    return scopes.flatMap((scope) => [...scope.querySelectorAll<HTMLElement>("[data-line]")]);
  }

  #highlight(): void {
    for (const results of this.#results) {
      const { file, ranges = [] } = results.variant.highlight ?? {};
      const covers = (line: number) => ranges.some(([first, last]) => first <= line && line <= last);
      for (const { dataset, classList } of this.#lines(results)) {
        if (dataset.file === file && covers(Number(dataset.line))) classList.add("marked");
      }
    }
  }

  /** Marks a source line with its instructions, in the variants that the pointed line belongs to. */
  #point(pointed: HTMLElement | null): void {
    for (const line of this.node.querySelectorAll(".pointed")) line.classList.remove("pointed");
    if (!pointed) return;
    const lines = this.#results.map((it) => this.#lines(it)).filter((lines) => lines.includes(pointed));
    for (const { dataset, classList } of lines.flat()) {
      if (dataset.file === pointed.dataset.file && dataset.line === pointed.dataset.line) classList.add("pointed");
    }
  }
}

const heading = ({ label }: Variant) => make("div", "heading", ...(label ? [label] : []));
