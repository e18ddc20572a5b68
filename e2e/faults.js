// Faults to put in front of a real worker's script. Each is set off by a word in the question.

import { scaling } from "./links.js";

/** Runs in the worker. */
function addFaults() {
  const memories = [];
  for (const name of ["instantiate", "instantiateStreaming"]) {
    const instantiate = WebAssembly[name];
    WebAssembly[name] = async (...given) => {
      const result = await instantiate(...given);
      memories.push((result.instance ?? result).exports.memory);
      return result;
    };
  }
  /** Takes every page that the program may still have, so that its own allocator fails. */
  const exhaust = (memory) => {
    for (let pages = 1 << 16; pages >= 1; ) {
      try {
        memory.grow(pages);
      } catch {
        pages >>= 1;
      }
    }
  };
  let says;
  addEventListener("message", (event) => {
    const text = event.data instanceof Uint8Array ? new TextDecoder().decode(event.data) : (event.data.question ?? "");
    says = (word) => text.includes(word) && !text.startsWith('{"fragment"');
    if (says("HANG")) for (console.log("hanging"); ; );
    if (says("EXHAUST")) memories.forEach(exhaust);
    if (!says("TRAP")) return;
    event.stopImmediatePropagation();
    throw new WebAssembly.RuntimeError("memory access out of bounds");
  });
  // No shader is known to give an internal error, so the start of another message is overwritten.
  const post = postMessage;
  self.postMessage = (reply) => {
    const at = says?.("BLUNDER") ? String.fromCharCode(...reply).indexOf("there is no variable") : -1;
    if (at >= 0) reply.set(new TextEncoder().encode("internal error, oops"), at);
    post(reply);
  };
}

const FAULTS = `(${addFaults})();`;

/** The second is what wasm-bindgen says in a `--dev` build, if it finds no room for the question itself. */
const OUT_OF_MEMORY = /ran out of memory|invalid malloc request/;

/** For each fault, a text that sets it off and what is then said. The last is larger than the heap's free space. */
export const FAILURES = {
  "a trap": [`${scaling(1)} // TRAP`, /on this shader: .*out of bounds/],
  "a hang": [`${scaling(1)} // HANG`, /(stopped after|ran for) 20 seconds/],
  "running out of memory": [`${scaling(1)} // EXHAUST${" memory".repeat(300_000)}`, OUT_OF_MEMORY],
};

/** Lets a hung worker's time run out. The page's clock must have been installed. */
export function skipHangs(page) {
  page.on("console", (message) => message.text() === "hanging" && page.clock.fastForward(20_000));
}

/** Adds the faults to one of the page's workers. */
export const addFaultsTo = (page, program) =>
  page.context().route(`**/${program}_loader.js`, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: FAULTS + (await response.text()) });
  });

/** Adds them to the worker of the package and the embed, whose script is a blob. */
export const addFaultsToBlobs = (page) =>
  page.addInitScript((faults) => {
    window.Blob = class extends Blob {
      constructor(parts, options) {
        super([faults, ...parts], options);
      }
    };
  }, FAULTS);
