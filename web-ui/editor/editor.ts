// The code editor: CodeMirror 6 behind the one class that the Rust side binds. Colours come from the page's styles.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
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

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, onEdit: (text: string) => void) {
    this.#extensions = [
      lineNumbers(),
      history(),
      drawSelection(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      highlightSelectionMatches(),
      bracketMatching(),
      closeBrackets(),
      indentOnInput(),
      indentUnit.of("    "),
      shaderLanguage,
      syntaxHighlighting(classHighlighter),
      placeholder("Paste GLSL or AMD assembly, or drop a file."),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      keymap.of([indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": "Shader source. Press Escape, then Tab, to leave the editor." }),
      // The page opens a dropped file; CodeMirror would insert it into the text.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onEdit(update.state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  /** Shows another document, with an undo history of its own. This is not reported as an edit. */
  open(text: string): void {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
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
