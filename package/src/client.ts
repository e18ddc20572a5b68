// Puts questions to one worker, in turn. It starts with the first, and is replaced if it traps or hangs.

import type { Message, Program, Questions, Reply } from "./protocol.js";

const HANG_LIMIT_SECONDS = 20;

export interface Port {
  /** The programs that go with this worker's script. */
  urls: Record<Program, URL>;
  post(message: Message): void;
  close(): void;
}

/** Starts a worker. Its own errors come as replies too. */
export type Spawn = (onReply: (reply: Reply) => void) => Port;

class LoadError extends Error {}
/** The worker trapped, hung or ran out of memory. */
export class Crash extends Error {}

export class Client {
  /** With it, a program that cannot be loaded is tried once more, after this has run. */
  renew?: () => Promise<void>;
  #renewal?: Promise<void>;
  readonly #spawn: Spawn;
  #started?: Promise<Connection>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(spawn: Spawn) {
    this.#spawn = spawn;
  }

  async ask<Q extends keyof Questions>(kind: Q, argument: Questions[Q][0]): Promise<Questions[Q][1]> {
    const question = JSON.stringify({ [kind]: argument });
    const json = await this.#put(question).catch((error: unknown) => {
      if (error instanceof LoadError && this.renew) return this.#put(question);
      throw error;
    });
    const answer = JSON.parse(json) as { Ok: Questions[Q][1] } | { Err: string };
    if ("Err" in answer) throw new Error(answer.Err);
    return answer.Ok;
  }

  async #put(question: string): Promise<string> {
    // Waiting here, before the queue, lets all who wait share one failed download.
    await this.#connection();
    const turn = this.#queue.then(async () => this.#orForget((await this.#connection()).ask(question)));
    this.#queue = turn.catch(() => undefined);
    return turn;
  }

  #connection(): Promise<Connection> {
    return (this.#started ??= this.#orForget(Promise.resolve(this.#renewal).then(() => Connection.start(this.#spawn))));
  }

  /** After a failure, the next question starts a new worker. */
  #orForget<T>(attempt: Promise<T>): Promise<T> {
    return attempt.catch((error: unknown) => {
      this.#started = undefined;
      if (error instanceof LoadError) this.#renewal = this.renew?.().catch(() => undefined);
      throw error;
    });
  }
}

/** A worker that has loaded the compiler. Any failure ends it. */
class Connection {
  readonly #port: Port;
  #onReply?: (reply: Reply) => void;

  private constructor(spawn: Spawn) {
    this.#port = spawn((reply) => this.#onReply?.(reply));
  }

  static async start(spawn: Spawn): Promise<Connection> {
    const connection = new Connection(spawn);
    await connection.#load("compiler");
    return connection;
  }

  async ask(question: string): Promise<string> {
    const cause = `it ran for ${String(HANG_LIMIT_SECONDS)} seconds`;
    const timer = setTimeout(() => this.#onReply?.({ kind: "failed", cause }), HANG_LIMIT_SECONDS * 1000);
    const reply = await this.#send({ question }, "the compiler gave up on this shader").finally(() => {
      clearTimeout(timer);
    });
    if (reply.kind === "answer") return reply.json;
    await this.#load("naga");
    return this.ask(question);
  }

  async #load(program: Program): Promise<void> {
    const name = program === "naga" ? program : `the ${program}`;
    await this.#send({ load: program, url: this.#port.urls[program].href }, `${name} could not be loaded`);
  }

  async #send(message: Message, failure: string): Promise<Reply> {
    const reply = await new Promise<Reply>((resolve) => {
      this.#onReply = resolve;
      this.#port.post(message);
    });
    if (reply.kind !== "failed") return reply;
    this.#port.close();
    throw new ("load" in message ? LoadError : Crash)(`${failure}: ${reply.cause}`);
  }
}
