// The bridge carries a host's events to `recall-hook RUNTIME --lines`, and the replies back. A host may
// refuse to start if loading throws, wait on a handler for ever, or block a tool if a handler throws. So
// nothing here runs at load time, and every call has a deadline and a catch-all. Nothing is exported
// either, because a host may take every export for a plugin. It runs on Node and on Bun.
import { spawn } from "node:child_process";

const HOOK_MS = 2000;
const TOOL_MS = 40000; // a tool may wait 30 s for the store's lock

/** Wrap a handler so that it gives `undefined` where it would have thrown. */
function safely(handler) {
  return async (...values) => {
    try {
      return await handler(...values);
    } catch {
      return undefined;
    }
  };
}

/** One Python process for all sessions in a folder, started when it is needed and again if it has died. */
class Bridge {
  #cwd;
  #process;
  #waiting = new Map();
  #lastId = 0;

  constructor(cwd) {
    this.#cwd = cwd;
  }

  /** Whether Recall is on in this folder, or `undefined` if it did not answer. */
  async isEnabled() {
    return (await this.#ask({ open: true })).enabled;
  }

  /** Send a payload to the adapter. The reply may have `context`, `notice`, `stop` and `ask`. */
  async tell(payload) {
    const { stdout } = await this.#ask({ payload });
    return (await safely(JSON.parse)(stdout)) ?? {};
  }

  /** Each tool's `name`, `description` and JSON Schema `parameters`, or `undefined` if it did not answer. */
  async listTools() {
    return (await this.#ask({ tools: true }, TOOL_MS)).tools;
  }

  /** Return a tool's text. Only this method rejects, with a message that is meant for the agent. */
  async callTool(tool, values, session, signal) {
    const aborted = new Promise((resolve) => signal?.addEventListener("abort", () => resolve({})));
    const answered = this.#ask({ tool, arguments: values, session }, TOOL_MS);
    const { text, error } = await Promise.race([answered, aborted]);
    if (text === undefined) throw new Error(error ?? "Recall did not answer. Carry on without it.");
    return text;
  }

  /** Closing stdin lets it record what it has been sent. It then exits by itself, or is killed. */
  stop(child = this.#process) {
    if (!child) return;
    if (child === this.#process) this.#process = undefined;
    child.stdin?.end();
    setTimeout(() => child.kill("SIGKILL"), 5000).unref();
  }

  /** Never rejects: the answer is `{}` if the process is missing, dies or is too slow. */
  #ask(request, milliseconds = HOOK_MS) {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      // A slow list of tools holds up nothing else, and a slow start would be as slow in a new process.
      const mayBeSlow = request.tools || (request.open && !this.#process);
      const child = (this.#process ??= this.#start());
      const line = JSON.stringify({ ...request, id });
      const timer = setTimeout(() => {
        settle({});
        if (!mayBeSlow) this.stop(child);
      }, milliseconds);
      const settle = (answer) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(answer);
      };
      this.#waiting.set(id, { child, settle });
      child.stdin.write(`${line}\n`);
    }).catch(() => ({}));
  }

  #start() {
    const child = spawn(PATHS.hook, [RUNTIME, "--lines"], { cwd: this.#cwd, stdio: ["pipe", "pipe", "ignore"] });
    const onGone = () => {
      if (child === this.#process) this.#process = undefined;
      for (const each of this.#waiting.values()) if (each.child === child) each.settle({});
    };
    child.on("error", onGone).on("close", onGone);
    child.stdin.on("error", onGone);
    let partial = "";
    child.stdout.on("error", onGone).setEncoding("utf8").on("data", (chunk) => {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop();
      for (const line of lines) {
        try {
          const answer = JSON.parse(line);
          this.#waiting.get(answer.id)?.settle(answer);
        } catch {} // not an answer; the deadline covers the request
      }
    });
    for (const handle of [child, child.stdin, child.stdout]) handle.unref?.(); // it must not keep the host alive
    return child;
  }
}
