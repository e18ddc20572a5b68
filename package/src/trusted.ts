// The Trusted Types policy `wavescope`. It only ever sees our worker's address and markup that our Rust has escaped.

interface Policy {
  createHTML(html: string): string;
  createScriptURL(url: string): string;
}

const rules: Policy = { createHTML: (html) => html, createScriptURL: (url) => url };
const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy(name: string, rules: Policy): Policy } };

let policy: Policy | undefined;

/** It is made on first use. A page may make it only once, and `embed.js` may load a later release of itself. */
export const trusted = () => (policy ??= trustedTypes?.createPolicy("wavescope", rules) ?? rules);
