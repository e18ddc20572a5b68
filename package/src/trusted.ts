// The Trusted Types policy `wavescope`. It only ever sees our worker's address and markup that our Rust has escaped.

interface Policy {
  createHTML(html: string): string;
  createScriptURL(url: string): string;
}

const rules: Policy = { createHTML: (html) => html, createScriptURL: (url) => url };
const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy(name: string, rules: Policy): Policy } };

export const trusted = trustedTypes?.createPolicy("wavescope", rules) ?? rules;
