// <wavescope-shader>. Its source shows at once; all elements compile when the first of them scrolls into view.

import instructionStyles from "../../../html/styles/instructions.css";
import palette from "../../../html/styles/palette.css";
import resultStyles from "../../../html/styles/results.css";
import wordStyles from "../../../web-ui/editor/words.css";
import { client } from "../browser-client.js";
import type { Link } from "../protocol.js";
import { make, problem } from "./dom.js";
import elementStyles from "./element.css";
import { type Markup, readMarkup } from "./markup.js";
import { ThemeProbe } from "./theme.js";
import { variantsOf } from "./variants.js";
import { View } from "./view.js";

const TAG = "wavescope-shader";

/** `playground` is the page that "Open in playground" leads to, unless an element names another. */
export function defineElement(playground?: string): void {
  if (customElements.get(TAG)) return;
  // A constructed sheet needs no permission from a content security policy.
  const styles = new CSSStyleSheet();
  styles.replaceSync(palette + instructionStyles + wordStyles + resultStyles + elementStyles);
  const sight = new Sight();

  class ShaderElement extends HTMLElement {
    readonly #frame = make("div", "wavescope");
    readonly #probe = new ThemeProbe(this.#followTheme.bind(this));
    /** As JSON, to tell whether a change of the page concerns this element. */
    #shownMarkup?: string;

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [styles];
      root.append(this.#probe.node, make("div", "reset", this.#frame));
      const everything = { attributes: true, childList: true, characterData: true, subtree: true };
      new MutationObserver(() => void this.#update()).observe(this, everything);
    }

    connectedCallback(): void {
      sight.observer.observe(this);
      void this.#update();
    }

    disconnectedCallback(): void {
      sight.observer.unobserve(this);
    }

    #followTheme(): void {
      const theme = this.getAttribute("theme");
      this.#frame.style.colorScheme = theme === "light" || theme === "dark" ? theme : this.#probe.scheme;
    }

    async #update(): Promise<void> {
      this.#followTheme();
      let json: string | undefined;
      const isCurrent = () => json === this.#shownMarkup;
      try {
        const markup = readMarkup(this);
        markup.playground ??= playground;
        json = JSON.stringify(markup);
        if (isCurrent()) return;
        this.#shownMarkup = json;
        let view = this.#show(markup, new Map());
        await sight.first;
        const unpacked = await unpackLinks(markup);
        if (!isCurrent()) return;
        if (unpacked.size) view = this.#show(markup, unpacked);
        await view.compile();
      } catch (error) {
        if (json !== undefined && !isCurrent()) return;
        this.#shownMarkup = undefined;
        this.#fail(error);
      }
    }

    #show(markup: Markup, unpacked: Map<string, Link>): View {
      const view = new View(markup, variantsOf(markup, unpacked));
      this.#frame.replaceChildren(view.node);
      return view;
    }

    /** The source stays in view. */
    #fail(error: unknown): void {
      const results = this.#frame.querySelectorAll(".results");
      for (const node of results.length ? results : [this.#frame]) node.replaceChildren(problem(error));
    }
  }

  customElements.define(TAG, ShaderElement);
}

/** Tells when the first of the observed elements comes into view. */
class Sight {
  observer!: IntersectionObserver;
  readonly first = new Promise<void>((resolve) => {
    this.observer = new IntersectionObserver((entries) => {
      if (entries.some((entry) => entry.isIntersecting)) resolve();
    });
  });
}

async function unpackLinks({ common, variants }: Markup): Promise<Map<string, Link>> {
  const addresses = [common, ...variants].flatMap(({ link }) => link ?? []);
  return new Map(await Promise.all(addresses.map(async (it) => [it, await client.ask("unpack", it)] as const)));
}
