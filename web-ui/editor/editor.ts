// The code editor: CodeMirror 6 behind the one class that the Rust side binds. Colours come from the page's styles.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, diagnosticCount, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type StateEffect } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { annotations, type Figure, placeCosts, placeHighlights, placeRun } from "./annotations";
import { shaderLanguage } from "./language";

/** A compiler message. Lines and columns count from 1, columns in Unicode characters. */
interface Message {
  severity: "error" | "warning";
  message: string;
  line: number;
  column?: number;
}

/** Gets the new text, and whether it replaced all of the old. */
type OnEdit = (text: string, isWhole: boolean) => void;

/** Gets what the user did, and the first and last line that it was done to. Pointing at no line gives 0. */
type OnLines = (gesture: "select" | "type" | "point" | "breakpoint", first: number, last: number) => void;

const READING: Extension = [
  highlightSelectionMatches(),
  bracketMatching(),
  shaderLanguage,
  syntaxHighlighting(classHighlighter),
  keymap.of([...defaultKeymap, ...searchKeymap]),
  // The page opens a dropped file; CodeMirror would insert it into the text.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
];

const READ_ONLY: Extension = [lineNumbers(), EditorState.readOnly.of(true)];

/** The lines of the main selection. One that ends at the start of a line does not take that line in. */
function selectedLines({ doc, selection }: EditorState): [number, number] {
  const { from, to } = selection.main;
  return [doc.lineAt(from).number, doc.lineAt(Math.max(from, to - 1)).number];
}

function reportingLines(onLines: OnLines): Extension {
  const toggleBreakpoint = ({ state }: EditorView, position: number) => {
    const { number } = state.doc.lineAt(position);
    onLines("breakpoint", number, number);
    return true;
  };
  return [
    lineNumbers({ domEventHandlers: { click: (view, { from }) => toggleBreakpoint(view, from) } }),
    keymap.of([{ key: "F9", run: (view) => toggleBreakpoint(view, view.state.selection.main.head) }]),
    EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
      if (docChanged || selectionSet) onLines(docChanged ? "type" : "select", ...selectedLines(state));
    }),
  ];
}

/** Tells which line the pointer is beside, over the gutter as over the text. */
function reportPointer(view: EditorView, onLines: OnLines): void {
  let pointed = 0;
  const point = (line: number) => {
    if (line !== pointed) onLines("point", (pointed = line), line);
  };
  view.dom.addEventListener("mouseleave", () => {
    point(0);
  });
  view.dom.addEventListener("mousemove", ({ clientY }) => {
    const height = clientY - view.documentTop;
    const { from, bottom } = view.lineBlockAtHeight(height);
    point(height > bottom ? 0 : view.state.doc.lineAt(from).number);
  });
}

const editing = (onEdit: OnEdit, onLines: OnLines): Extension => [
  history(),
  highlightActiveLineGutter(),
  closeBrackets(),
  indentOnInput(),
  indentUnit.of("    "),
  placeholder("Paste GLSL, WGSL, SPIR-V or AMD assembly, or drop files."),
  keymap.of([...closeBracketsKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
  EditorView.updateListener.of(({ docChanged, changes, state }) => {
    if (!docChanged) return;
    let isWhole = true;
    changes.iterGaps(() => (isWhole = false));
    onEdit(state.doc.toString(), isWhole);
  }),
  reportingLines(onLines),
  annotations,
];

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  /** The documents that are not shown, by id, each with its history and scroll position. */
  readonly #hidden = new Map<number, { state: EditorState; scroll: StateEffect<unknown> }>();
  #shownId?: number;

  /** Without listeners, the text is read-only. */
  constructor(parent: HTMLElement, label: string, onEdit?: OnEdit, onLines?: OnLines) {
    // The text can take the focus anyway. Saying so tells checkers that the area around it scrolls by keyboard.
    const attributes = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
    this.#extensions = [onEdit && onLines ? editing(onEdit, onLines) : READ_ONLY, READING, attributes];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
    if (onLines) reportPointer(this.#view, onLines);
  }

  /** Shows a document as it was left, or else with this text. This is not reported as an edit. */
  open(id: number, text: string, openIds: Uint32Array): void {
    const view = this.#view;
    if (this.#shownId !== undefined) {
      this.#hidden.set(this.#shownId, { state: view.state, scroll: view.scrollSnapshot() });
    }
    const left = this.#hidden.get(id);
    for (const other of this.#hidden.keys()) {
      if (other === id || !openIds.includes(other)) this.#hidden.delete(other);
    }
    this.#shownId = id;
    view.setState(left?.state ?? EditorState.create({ doc: text, extensions: this.#extensions }));
    if (left) view.dispatch({ effects: left.scroll });
    else view.scrollDOM.scrollTo(0, 0);
    if (!left && !text) view.focus();
  }

  /** Changes the text, and keeps the scroll position. */
  replace(text: string): void {
    const { scrollDOM, state } = this.#view;
    const { scrollLeft, scrollTop } = scrollDOM;
    this.#view.dispatch({ changes: { from: 0, to: state.doc.length, insert: text } });
    scrollDOM.scrollTo(scrollLeft, scrollTop);
  }

  /** Underlines the word or character at each message's place. */
  mark(messages: Message[]): void {
    const { state } = this.#view;
    if (messages.length === 0 && diagnosticCount(state) === 0) return;
    const marks = messages.map(({ severity, message, line, column }): Diagnostic => {
      const from = this.#offset(line, column);
      const word = state.wordAt(from);
      const to = word && word.to > from ? word.to : Math.min(from + 1, state.doc.lineAt(from).to);
      return { from, to, severity, message };
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  showCosts(table: Uint32Array): void {
    this.#view.dispatch({ effects: placeCosts(this.#view.state, table) });
  }

  showRun(figures: Figure[], breakpoints: Uint32Array): void {
    this.#view.dispatch({ effects: placeRun(this.#view.state, figures, breakpoints) });
  }

  highlight(first: number, last: number, pointed: number, current: number): void {
    this.#view.dispatch({ effects: placeHighlights(this.#view.state, first, last, pointed, current) });
  }

  /** With a column, the cursor goes there and the editor takes the focus. Without, only the editor's text scrolls. */
  reveal(line: number, column?: number): void {
    const anchor = this.#offset(line, column);
    if (column === undefined) {
      const { scrollDOM } = this.#view;
      const { top, bottom } = this.#view.lineBlockAt(anchor);
      const isInView = top >= scrollDOM.scrollTop && bottom <= scrollDOM.scrollTop + scrollDOM.clientHeight;
      if (!isInView) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 2;
      return;
    }
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }

  destroy(): void {
    this.#view.destroy();
  }

  /** The text may have changed since it was compiled, so a place beyond it is moved to the nearest one. */
  #offset(line: number, column = 1): number {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    const charactersBefore = Array.from(text).slice(0, Math.max(column - 1, 0));
    return from + charactersBefore.join("").length;
  }
}
