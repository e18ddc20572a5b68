// What the compiler knows about each line, drawn in the gutter and behind the text. It all moves with the edits.

import { type EditorState, type Extension, type Range, RangeSet, type RangeValue, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, gutter, gutterLineClass, GutterMarker } from "@codemirror/view";

/** A measured figure for a line. `heat` goes from 0 to 100. */
export interface Figure {
  line: number;
  text: string;
  title: string;
  heat: number;
}

/** `web-ui/src/linking.rs` picks among the colours in the same way. */
const LINE_COLOURS = 6;
const colour = (line: number) => `hue-${String(line % LINE_COLOURS)}`;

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
    return this.elementClass === other.elementClass && this.heat === other.heat && this.title === other.title && this.texts.join() === other.texts.join();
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

const short = (count: number) => (count < 10_000 ? String(count) : count < 1e6 ? `${(count / 1e3).toFixed(0)}k` : `${(count / 1e6).toFixed(0)}M`);

class Breakpoint extends GutterMarker {
  override elementClass = "cm-breakpoint";
}

const costs = layer<GutterMarker>();
const figures = layer<GutterMarker>();
const breakpoints = layer<GutterMarker>();
const highlights = layer<Decoration>();

export const annotations: Extension = [
  [costs, figures, breakpoints, highlights].map(({ field }) => field),
  gutterLineClass.from(breakpoints.field),
  EditorView.decorations.from(highlights.field),
  gutter({
    class: "cm-costs",
    markers: ({ state }) => state.field(state.field(figures.field).size > 0 ? figures.field : costs.field),
  }),
];

/** `triples` holds a line, its instructions and its cycles, over and over. Of two for one line, the last counts. */
export function placeCosts(state: EditorState, triples: Uint32Array): StateEffect<unknown> {
  const dearest = triples.reduce((most, value, at) => (at % 3 === 2 ? Math.max(most, value) : most), 1);
  const cells = new Map<number, GutterMarker>();
  for (let at = 0; at < triples.length; at += 3) {
    const [line = 0, instructions = 0, cycles = 0] = [triples[at], triples[at + 1], triples[at + 2]];
    cells.set(line, new Cell(colour(line), [instructions, cycles], Math.round((cycles * 100) / dearest)));
  }
  return costs.place(state, cells);
}

export function placeRun(state: EditorState, measured: Figure[], stops: Uint32Array): StateEffect<unknown>[] {
  return [
    figures.place(state, measured.map(({ line, text, title, heat }) => [line, new Cell(colour(line), [text], heat, title)])),
    breakpoints.place(state, Array.from(stops, (line) => [line, new Breakpoint()])),
  ];
}

/** More selected lines than this are shown well enough by the selection itself. */
const MOST_HIGHLIGHTED = 200;

/** Line 0 stands for none. */
export function placeHighlights(state: EditorState, first: number, last: number, pointed: number, current: number): StateEffect<unknown> {
  const mark = (line: number, kind: string): [number, Decoration] => [line, Decoration.line({ class: `${kind} ${colour(line)}` })];
  const selected = Array.from({ length: Math.min(last - first + 1, MOST_HIGHLIGHTED) }, (_, at) => mark(first + at, "linked"));
  return highlights.place(state, [...selected, mark(pointed, "pointed"), mark(current, "current")]);
}
