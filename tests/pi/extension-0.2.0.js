// Managed by Recall: `recall pi setup` replaces this file, and `recall pi uninstall` removes it.
//
// It only carries events to `recall-hook pi --lines` and replies back. Pi will not start if loading
// throws, waits on a handler for ever, and blocks a tool if `tool_call` throws: so nothing here
// runs at load time, and every call has a deadline and a catch-all.
import { spawn } from "node:child_process";

const PATHS = { "hook": "recall-hook", "skills": "" };
const HOOK_MS = 2000;
const TOOL_MS = 40000; // a tool may wait 30 s for the store's lock
const ASK_MS = 300000;
const OWNER = Symbol.for("recall.extension");

/** One Python process, started when it is needed and again if it has died. */
class Child {
  #process;
  #waiting = new Map();
  #lastId = 0;

  constructor(cwd) {
    this.cwd = cwd;
  }

  /** Never rejects: the answer is `{}` if the process is missing, dies or is too slow. */
  ask(request, milliseconds = HOOK_MS) {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const child = (this.#process ??= this.#start());
      const line = JSON.stringify({ ...request, id });
      const timer = setTimeout(() => {
        settle({});
        if (!request.tools) this.stop(child); // a slow list of tools holds up nothing else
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

  /** Closing stdin lets it record what it has been sent. It then exits by itself, or is killed. */
  stop(child = this.#process) {
    if (!child) return;
    if (child === this.#process) this.#process = undefined;
    child.stdin?.end();
    setTimeout(() => child.kill("SIGKILL"), 5000).unref();
  }

  #start() {
    const child = spawn(PATHS.hook, ["pi", "--lines"], { cwd: this.cwd, stdio: ["pipe", "pipe", "ignore"] });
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
    for (const handle of [child, child.stdin, child.stdout]) handle.unref?.(); // it must not keep Pi alive
    return child;
  }
}

export default function (pi) {
  let child; // unset where Recall is off
  let start; // the session_start event, until the child has answered it
  let listing; // the request for tools, unset again if it fails
  let typed; // the last input, before a template or another extension changed it
  let unsent = []; // context that waits for the next prompt or tool result

  const on = (name, handler) =>
    pi.on(name, async (event, ctx) => {
      try {
        const isOn = name === "session_start" || (child && (!start || ["input", "session_shutdown"].includes(name)));
        return isOn ? await handler(event, ctx) : undefined;
      } catch {
        return undefined;
      }
    });

  async function tell(event, ctx) {
    const { cwd, hasUI, sessionManager } = ctx;
    const place = { cwd, hasUI, sessionId: sessionManager.getSessionId(), sessionFile: sessionManager.getSessionFile() };
    const model = ctx.model && `${ctx.model.provider}/${ctx.model.id}`;
    const { stdout } = await child.ask({ payload: { ...event, ...place, model } });
    const reply = stdout ? JSON.parse(stdout) : {};
    if (reply.context) unsent.push(reply.context);
    if (reply.notice) ctx.ui.notify(reply.notice, "info");
    return reply;
  }

  const takeUnsent = () => unsent.splice(0).join("\n\n");
  const message = () => ({ customType: "recall", content: takeUnsent(), display: false });
  const saveUnsent = () => unsent.length && pi.sendMessage(message(), { triggerTurn: false });
  const branch = (ctx) => ctx.sessionManager.getBranch().map(({ type, customType }) => ({ type, customType }));
  const textOnly = (content) => content.filter((block) => block.type === "text");

  /** No answer is a no: an RPC client may never show the question. */
  async function isAllowed(question, ctx) {
    try {
      return await ctx.ui.confirm("Recall: allow this call?", question, { timeout: ASK_MS, signal: ctx.signal });
    } catch {
      return false;
    }
  }

  async function registerTools() {
    const { tools } = await child.ask({ tools: true }, TOOL_MS);
    const taken = new Set(pi.getAllTools().map((tool) => tool.name));
    for (const tool of tools.filter(({ name }) => !taken.has(`recall_${name}`))) {
      pi.registerTool({
        ...tool,
        name: `recall_${tool.name}`,
        label: `Recall: ${tool.name}`,
        async execute(_id, values, signal, _onUpdate, ctx) {
          const request = { tool: tool.name, arguments: values, session: ctx?.sessionManager?.getSessionId() };
          const aborted = new Promise((resolve) => signal?.addEventListener("abort", () => resolve({})));
          const { text, error } = (await Promise.race([child?.ask(request, TOOL_MS), aborted])) ?? {};
          if (text === undefined) throw new Error(error ?? "Recall did not answer. Carry on without it.");
          return { content: [{ type: "text", text }], details: {} };
        },
      });
    }
  }

  /** No answer is not a no: it is asked again at the next prompt. */
  async function open(ctx) {
    const { enabled } = await child.ask({ open: true });
    if (enabled === false) close();
    if (!enabled) return;
    await tell({ ...start, entries: branch(ctx) }, ctx);
    start = undefined;
  }

  function close() {
    child?.stop();
    child = start = listing = undefined;
    unsent = [];
  }

  /** Begun while the user is still typing, and again at a prompt if it has failed. */
  function listTools() {
    return (listing ??= registerTools().catch(() => (listing = undefined)));
  }

  on("session_start", async (event, ctx) => {
    if ((globalThis[OWNER] ??= import.meta.url) !== import.meta.url) return; // a second copy stays idle
    close(); // the event can come twice
    [child, start] = [new Child(ctx.cwd), event];
    await open(ctx);
    if (child && !start) listTools();
  });

  on("resources_discover", () => ({ skillPaths: [PATHS.skills] }));

  on("input", async ({ type, text, source }, ctx) => {
    typed = text;
    if (start) await open(ctx);
    if (!child || start) return;
    let timer;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, HOOK_MS)));
    await Promise.all([tell({ type, text, source }, ctx), Promise.race([listTools(), patience])]);
    clearTimeout(timer);
  });

  on("before_agent_start", async ({ prompt }, ctx) => {
    // The session file will show it as the user's own words.
    if (prompt && prompt !== typed) await tell({ type: "input", text: prompt, source: "extension" }, ctx);
    return unsent.length ? { message: message() } : undefined;
  });

  on("tool_call", async (event, ctx) => {
    const { stop, ask } = await tell(event, ctx);
    const reason = stop || (ask && !(await isAllowed(ask, ctx)) && `The user did not allow this call. ${ask}`);
    return reason ? { block: true, reason } : undefined;
  });

  on("tool_result", async (event, ctx) => {
    const { details, structuredContent, ...result } = event;
    await tell({ ...result, content: textOnly(event.content) }, ctx);
    if (!unsent.length) return undefined;
    return { content: [...event.content, { type: "text", text: takeUnsent() }], details, structuredContent };
  });

  on("session_compact", async ({ type }, ctx) => {
    unsent = []; // the new briefing has all of it
    await tell({ type }, ctx);
    saveUnsent();
  });

  on("session_tree", ({ type }, ctx) => tell({ type, entries: branch(ctx) }, ctx).then(() => undefined));

  on("session_before_compact", ({ type }, ctx) => tell({ type }, ctx).then(() => undefined));

  on("agent_end", async ({ type, messages }, ctx) => {
    await tell({ type, messages: messages.filter(({ role }) => role === "assistant").slice(-1) }, ctx);
  });

  on("session_shutdown", async (event, ctx) => {
    try {
      if (!start) await tell(event, ctx);
      saveUnsent(); // for a resume
    } finally {
      close();
    }
  });
}
