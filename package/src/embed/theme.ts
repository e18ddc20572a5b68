// Follows the page's theme by the colour of its text, since many dark pages never declare a colour scheme.

import { make } from "./dom.js";

/** The probe inherits the text colour, and its styles give each change of that a transition. */
export class ThemeProbe {
  readonly node = make("span", "probe");

  constructor(onChange: () => void) {
    this.node.addEventListener("transitionend", onChange);
  }

  get scheme(): "light" | "dark" {
    const lightness = Number(/^oklab\(([\d.]+)/.exec(getComputedStyle(this.node).color)?.[1]);
    return lightness > 0.65 ? "dark" : "light";
  }
}
