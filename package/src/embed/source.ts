// A file's text, coloured. To edit it, a transparent text area lies over the coloured lines.

import { NUMBER, wordClass } from "../../../web-ui/editor/words.js";
import type { StoredFile } from "../protocol.js";
import { make } from "./dom.js";

const PIECES = new RegExp(
  String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))|(?<meta>[#@]\w*)|(?<number>${NUMBER})|(?<word>\w+)(?=(?<call>\()?)|[^]`,
  "gi",
);

/** Without `onEdit`, the text is read-only. */
export function sourceView(file: StoredFile, showsName: boolean, onEdit?: () => void): HTMLElement {
  const section = make("section", "source");
  if (showsName) section.append(make("header", "", make("strong", "", file.name)));
  if (file.text === undefined) {
    section.append(make("p", "note", `${file.name} is a binary.`));
    return section;
  }
  const lines = make("pre", "", colouredLines(file.name, onEdit ? file.text : file.text.trimEnd()));
  const scroller = make(
    "div",
    "scroller",
    onEdit ? make("div", "editor", lines, textArea(file, lines, onEdit)) : lines,
  );
  if (!onEdit) scroller.tabIndex = 0;
  section.append(scroller);
  return section;
}

function textArea(file: StoredFile, lines: HTMLElement, onEdit: () => void): HTMLTextAreaElement {
  const area = make("textarea", "");
  Object.assign(area, { value: file.text, wrap: "off", spellcheck: false, autocapitalize: "off" });
  area.ariaLabel = `Shader source: ${file.name}`;
  lines.ariaHidden = "true";
  // Outside the shadow root the key's target is no text field, so a page would take it for one of its shortcuts.
  area.addEventListener("keydown", (event) => {
    event.stopPropagation();
  });
  area.addEventListener("input", () => {
    file.text = area.value;
    lines.replaceChildren(colouredLines(file.name, area.value));
    // It has scrolled to the cursor before the lines beneath it grew.
    area.scrollTo(0, 0);
    onEdit();
  });
  return area;
}

function colouredLines(file: string, text: string): DocumentFragment {
  const lines = document.createDocumentFragment();
  const addLine = (number: number) => {
    const line = lines.appendChild(make("span", "line"));
    Object.assign(line.dataset, { file, line: String(number) });
    return line;
  };
  let [number, line] = [1, addLine(1)];
  for (const { 0: piece, groups = {} } of text.replace(/\r\n?/g, "\n").matchAll(PIECES)) {
    const kind = groups.word
      ? wordClass(piece, Boolean(groups.call))
      : ["comment", "meta", "number"].find((it) => groups[it]);
    for (const part of piece.split(/(\n)/)) {
      if (part) line.append(kind && part !== "\n" ? make("span", `tok-${kind.replace(".", "-")}`, part) : part);
      if (part === "\n") line = addLine((number += 1));
    }
  }
  lines.normalize();
  return lines;
}
