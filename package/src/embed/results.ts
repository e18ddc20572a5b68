// One variant's results, which the worker writes as HTML, and its link to the playground.

import { client } from "../browser-client.js";
import { Crash } from "../client.js";
import { trusted } from "../trusted.js";
import { make, problem } from "./dom.js";
import type { Markup } from "./markup.js";
import { currentLink, type Variant } from "./variants.js";

export class Results {
  readonly #body = make("div", "", make("p", "note", "Loading the compiler…"));
  readonly #opener = make("a", "", "Open in playground");
  readonly node = make(
    "div",
    "results",
    this.#body,
    make("footer", "", "Wavescope’s compiler, not AMD’s", this.#opener),
  );
  readonly variant: Variant;
  readonly #markup: Markup;
  #isBusy = false;
  #isOutdated = false;

  constructor(variant: Variant, markup: Markup) {
    this.variant = variant;
    this.#markup = markup;
    Object.assign(this.#opener, { hidden: true, target: "_blank", rel: "noopener" });
  }

  /** Edits that come while the worker is busy share one more compile. */
  async refresh(): Promise<void> {
    this.#isOutdated = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#isOutdated) {
      this.#isOutdated = false;
      await this.#compile().catch((error: unknown) => this.#fail(error));
    }
    this.#isBusy = false;
  }

  async #compile(): Promise<void> {
    const { html, fragment } = await client.ask("render", [currentLink(this.variant), this.#markup.layout]);
    const wereOpen = [...this.#body.querySelectorAll("details")].map(({ open }) => open);
    this.#body.innerHTML = trusted().createHTML(html);
    this.#body
      .querySelectorAll("details")
      .forEach((details, index) => (details.open = wereOpen[index] ?? details.open));
    this.#leadTo(fragment);
  }

  /** A shader that crashes the compiler still leads to the playground, which offers a bug report. */
  async #fail(error: unknown): Promise<void> {
    this.#body.replaceChildren(problem(error));
    this.#leadTo(null);
    if (error instanceof Crash) this.#leadTo(await client.ask("fragment", currentLink(this.variant)).catch(() => null));
  }

  #leadTo(fragment: string | null): void {
    const { playground } = this.#markup;
    this.#opener.hidden = !playground || !fragment;
    if (playground && fragment) this.#opener.href = new URL(`#${fragment}`, new URL(playground, document.baseURI)).href;
  }
}
