// The code editor: CodeMirror 6 behind the one class that the Rust side binds. Colours come from the page's styles.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type StateEffect } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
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

const READING: Extension = [
  lineNumbers(),
  drawSelection(),
  highlightSelectionMatches(),
  bracketMatching(),
  shaderLanguage,
  syntaxHighlighting(classHighlighter),
  keymap.of([...defaultKeymap, ...searchKeymap]),
  // The page opens a dropped file; CodeMirror would insert it into the text.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
];

const READ_ONLY: Extension = [
  EditorState.readOnly.of(true),
  EditorView.contentAttributes.of({ "aria-label": "Translated shader" }),
];

const editing = (onEdit: OnEdit): Extension => [
  history(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  closeBrackets(),
  indentOnInput(),
  indentUnit.of("    "),
  placeholder("Paste GLSL, WGSL, SPIR-V or AMD assembly, or drop files."),
  keymap.of([...closeBracketsKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
  EditorView.contentAttributes.of({ "aria-label": "Shader source. Press Escape, then Tab, to leave the editor." }),
  EditorView.updateListener.of(({ docChanged, changes, state }) => {
    if (!docChanged) return;
    let isWhole = true;
    changes.iterGaps(() => (isWhole = false));
    onEdit(state.doc.toString(), isWhole);
  }),
];

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  /** The documents that are not shown, by id, each with its history and scroll position. */
  readonly #hidden = new Map<number, { state: EditorState; scroll: StateEffect<unknown> }>();
  #shownId?: number;

  /** Without `onEdit`, the text is read-only. */
  constructor(parent: HTMLElement, onEdit?: OnEdit) {
    this.#extensions = [onEdit ? editing(onEdit) : READ_ONLY, READING];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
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
    const marks = messages.map(({ severity, message, line, column }): Diagnostic => {
      const from = this.#offset(line, column);
      const word = state.wordAt(from);
      const to = word && word.to > from ? word.to : Math.min(from + 1, state.doc.lineAt(from).to);
      return { from, to, severity, message };
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  /** Moves the cursor to a place and focuses the editor. */
  reveal(line: number, column?: number): void {
    const anchor = this.#offset(line, column);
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
