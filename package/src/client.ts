// Puts questions to one worker, in turn. It starts with the first, and is replaced if it traps or hangs.

import * as urls from "built:urls";
import type { Message, Program, Questions, Reply } from "./protocol.js";

const HANG_LIMIT_SECONDS = 20;

export interface Port {
  post(message: Message): void;
  close(): void;
}

/** Starts a worker. Its own errors come as replies too. */
export type Spawn = (onReply: (reply: Reply) => void) => Port;

export class Client {
  readonly #spawn: Spawn;
  #started?: Promise<Connection>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(spawn: Spawn) {
    this.#spawn = spawn;
  }

  async ask<Q extends keyof Questions>(kind: Q, argument: Questions[Q][0]): Promise<Questions[Q][1]> {
    const question = JSON.stringify({ [kind]: argument });
    // Waiting here, before the queue, lets all who wait share one failed download.
    await this.#connection();
    const turn = this.#queue.then(() => this.#take(question));
    this.#queue = turn.catch(() => undefined);
    const answer = JSON.parse(await turn) as { Ok: Questions[Q][1] } | { Err: string };
    if ("Err" in answer) throw new Error(answer.Err);
    return answer.Ok;
  }

  #connection(): Promise<Connection> {
    return (this.#started ??= Connection.start(this.#spawn).catch((error: unknown) => {
      this.#started = undefined;
      throw error;
    }));
  }

  async #take(question: string): Promise<string> {
    const connection = await this.#connection();
    try {
      return await connection.ask(question);
    } catch (error) {
      this.#started = undefined;
      throw error;
    }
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
    await this.#send({ load: program, url: urls[program].href }, `${name} could not be loaded`);
  }

  async #send(message: Message, failure: string): Promise<Reply> {
    const reply = await new Promise<Reply>((resolve) => {
      this.#onReply = resolve;
      this.#port.post(message);
    });
    if (reply.kind !== "failed") return reply;
    this.#port.close();
    throw new Error(`${failure}: ${reply.cause}`);
  }
}
