// The messages between the client and its worker. The questions and answers are those of `web-ui/src/package.rs`.

import type { FileChoices, Options } from "./input.js";
import type { Report } from "./report.js";

export type Program = "compiler" | "naga";

export type Message = { load: Program; url: string } | { question: string };

export type Reply =
  | { kind: "loaded" | "needs naga" }
  | { kind: "answer"; json: string }
  /** The worker is of no more use. */
  | { kind: "failed"; cause: string };

/** A link's JSON, as far as this side reads it. */
export interface Link {
  files: StoredFile[];
  target?: string;
  options?: Options;
  shown?: string;
  comparison?: { pinned?: Link; target?: string; wave_size?: 32 | 64 };
  view?: string;
  lines?: { file?: string; first: number; last?: number };
  compiler?: unknown;
}

export type StoredFile = FileChoices & { text?: string; base64?: string };

export interface Layout {
  panes: string[];
  statistics?: string[];
  folded: boolean;
}

/** Each question's argument and answer. */
export interface Questions {
  compile: [Link, Report];
  pack: [Link, string];
  fragment: [Link, string];
  unpack: [string, Link];
  render: [[Link, Layout], { html: string; fragment: string | null }];
}
