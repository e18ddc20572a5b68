// Makes nodes. Strings become text, never markup.

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** An error in the form of the compiler's own. */
export function problem(error: unknown): HTMLElement {
  const message = error instanceof Error ? error.message : String(error);
  const list = make("ul", "problems", make("li", "error", make("strong", "", "error"), " ", message));
  list.ariaLabel = "Problems";
  return list;
}
