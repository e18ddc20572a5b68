// What the compiler knows about each line, drawn in the gutter and behind the text. It all moves with the edits.

import {
  type EditorState,
  type Extension,
  type Range,
  RangeSet,
  type RangeValue,
  StateEffect,
  StateField,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, gutter, gutterLineClass, GutterMarker } from "@codemirror/view";

/** A measured figure for a line. `heat` goes from 0 to 100. */
export interface Figure {
  line: number;
  text: string;
  title: string;
  heat: number;
}

/** A set of things at the starts of lines, with the effect that replaces it. */
function layer<T extends RangeValue>() {
  const effect = StateEffect.define<RangeSet<T>>();
  const field = StateField.define<RangeSet<T>>({
    create: () => RangeSet.empty as RangeSet<T>,
    update: (set, { effects, changes }) => effects.find((it) => it.is(effect))?.value ?? set.map(changes),
  });
  const place = ({ doc }: EditorState, values: Iterable<[number, T]>) => {
    const ranges: Range<T>[] = [];
    for (const [line, value] of values) {
      if (line >= 1 && line <= doc.lines) ranges.push(value.range(doc.line(line).from));
    }
    return effect.of(RangeSet.of(ranges, true));
  };
  return { field, place };
}

/** A cell of the gutter: some texts over a bar. */
class Cell extends GutterMarker {
  constructor(
    override readonly elementClass: string,
    readonly texts: (number | string)[],
    readonly heat: number,
    readonly title?: string,
  ) {
    super();
  }

  override eq(other: Cell): boolean {
    return (
      this.elementClass === other.elementClass &&
      this.heat === other.heat &&
      this.title === other.title &&
      this.texts.join() === other.texts.join()
    );
  }

  override toDOM(): Node {
    const cell = document.createElement("div");
    const [instructions, cycles] = this.texts.map(String);
    cell.title = this.title ?? `${instructions ?? ""} instructions, about ${cycles ?? ""} cycles`;
    cell.style.setProperty("--share", `${String(this.heat)}%`);
    for (const text of this.texts) {
      cell.appendChild(document.createElement("span")).textContent = typeof text === "number" ? short(text) : text;
    }
    return cell;
  }
}

const short = (count: number) =>
  count < 10_000 ? String(count) : count < 1e6 ? `${(count / 1e3).toFixed(0)}k` : `${(count / 1e6).toFixed(0)}M`;

class Label extends GutterMarker {
  constructor(override readonly elementClass: string) {
    super();
  }
}

const costs = layer<GutterMarker>();
const figures = layer<GutterMarker>();
const breakpoints = layer<GutterMarker>();
const highlights = layer<GutterMarker>();

/** The class that gives the colour of the line which starts here. */
function colourAt(state: EditorState, start: number): string {
  const { value, from } = state.field(costs.field).iter(start);
  return value && from === start ? value.elementClass : "";
}

function decorations(state: EditorState): DecorationSet {
  const lines: Range<Decoration>[] = [];
  state.field(highlights.field).between(0, state.doc.length, (from, _, { elementClass }) => {
    lines.push(
      Decoration.line({ class: `${elementClass} ${colourAt(state, from)}` }).range(state.doc.lineAt(from).from),
    );
  });
  return Decoration.set(lines, true);
}

export const annotations: Extension = [
  [costs, figures, breakpoints, highlights].map(({ field }) => field),
  gutterLineClass.from(breakpoints.field),
  EditorView.decorations.compute([costs.field, highlights.field], decorations),
  gutter({
    class: "cm-costs",
    markers: ({ state }) => state.field(state.field(figures.field).size > 0 ? figures.field : costs.field),
  }),
];

/** `table` holds a line, its colour, its instructions and its cycles, over and over. Of two for a line, the last counts. */
export function placeCosts(state: EditorState, table: Uint32Array): StateEffect<unknown> {
  const dearest = table.reduce((most, value, at) => (at % 4 === 3 ? Math.max(most, value) : most), 1);
  const cells = new Map<number, GutterMarker>();
  for (let at = 0; at < table.length; at += 4) {
    const [line = 0, colour = 0, instructions = 0, cycles = 0] = table.subarray(at, at + 4);
    cells.set(line, new Cell(`hue-${String(colour)}`, [instructions, cycles], Math.round((cycles * 100) / dearest)));
  }
  return costs.place(state, cells);
}

export function placeRun(state: EditorState, measured: Figure[], stops: Uint32Array): StateEffect<unknown>[] {
  return [
    figures.place(
      state,
      measured.map(({ line, text, title, heat }) => {
        const colour = line <= state.doc.lines ? colourAt(state, state.doc.line(line).from) : "";
        return [line, new Cell(colour, [text], heat, title)];
      }),
    ),
    breakpoints.place(
      state,
      Array.from(stops, (line) => [line, new Label("cm-breakpoint")]),
    ),
  ];
}

/** More selected lines than this are shown well enough by the selection itself. */
const MOST_HIGHLIGHTED = 200;

/** Line 0 stands for none. */
export function placeHighlights(
  state: EditorState,
  first: number,
  last: number,
  pointed: number,
  current: number,
): StateEffect<unknown> {
  const mark = (line: number, kind: string): [number, GutterMarker] => [line, new Label(kind)];
  const selected = Array.from({ length: Math.min(last - first + 1, MOST_HIGHLIGHTED) }, (_, at) =>
    mark(first + at, "linked"),
  );
  return highlights.place(state, [...selected, mark(pointed, "pointed"), mark(current, "current")]);
}
