// Pi's part of the extension. `Bridge`, `safely`, `PATHS` and `HOOK_MS` come from the bridge, above it.
import { randomUUID } from "node:crypto";

// A question that has no answer after this long counts as a no.
const ASK_MS = 300000;
const OWNER = Symbol.for("recall.extension");

export default function (pi) {
  let bridge; // unset where Recall is off
  let start; // the session_start event, until Recall has answered it
  let listing; // the request for tools, unset again if it fails
  let typed; // the last input, before a template or another extension changed it
  let turnId; // shared by what is typed while the agent works
  let unsent = []; // context that waits for the next prompt or tool result

  const isOn = (name) => name === "session_start" || (bridge && (!start || ["input", "session_shutdown"].includes(name)));
  const on = (name, handler) => pi.on(name, safely((event, ctx) => (isOn(name) ? handler(event, ctx) : undefined)));

  async function tell(event, ctx) {
    const { cwd, hasUI, sessionManager } = ctx;
    const place = { cwd, hasUI, sessionId: sessionManager.getSessionId(), sessionFile: sessionManager.getSessionFile() };
    const model = ctx.model && `${ctx.model.provider}/${ctx.model.id}`;
    const reply = await bridge.tell({ ...event, ...place, model });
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
    const tools = await bridge.listTools();
    const taken = new Set(pi.getAllTools().map((tool) => tool.name));
    for (const tool of tools.filter(({ name }) => !taken.has(`recall_${name}`))) {
      pi.registerTool({
        ...tool,
        name: `recall_${tool.name}`,
        label: `Recall: ${tool.name}`,
        async execute(_id, values, signal, _onUpdate, ctx) {
          if (!bridge) throw new Error("Recall is off in this session. Carry on without it.");
          const text = await bridge.callTool(tool.name, values, ctx?.sessionManager?.getSessionId(), signal);
          return { content: [{ type: "text", text }], details: {} };
        },
      });
    }
  }

  /** No answer is not a no: it is asked again at the next prompt. */
  async function open(ctx) {
    const enabled = await bridge.isEnabled();
    if (enabled === false) close();
    if (!enabled) return;
    await tell({ ...start, entries: branch(ctx) }, ctx);
    start = undefined;
  }

  function close() {
    bridge?.stop();
    bridge = start = listing = undefined;
    unsent = [];
  }

  /** Begun while the user is still typing, and again at a prompt if it has failed. */
  function listTools() {
    return (listing ??= registerTools().catch(() => (listing = undefined)));
  }

  on("session_start", async (event, ctx) => {
    if ((globalThis[OWNER] ??= import.meta.url) !== import.meta.url) return; // a second copy stays idle
    close(); // the event can come twice
    [bridge, start] = [new Bridge(ctx.cwd), event];
    await open(ctx);
    if (bridge && !start) listTools();
  });

  on("resources_discover", () => ({ skillPaths: [PATHS.skills] }));

  on("input", async ({ type, text, source }, ctx) => {
    typed = text;
    if (ctx.isIdle()) turnId = randomUUID();
    if (start) await open(ctx);
    if (!bridge || start) return;
    let timer;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, HOOK_MS)));
    await Promise.all([tell({ type, text, source, turnId }, ctx), Promise.race([listTools(), patience])]);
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
    // The older Pi, which has no `mode`, does not wait for this handler: when headless, it prints and exits.
    const canContinue = ctx.hasUI || ctx.mode !== undefined;
    const answer = messages.filter(({ role }) => role === "assistant").slice(-1);
    const { stop } = await tell({ type, messages: answer, canContinue }, ctx);
    if (!stop) return;
    const sendBack = { customType: "recall-send-back", content: stop, display: true };
    pi.sendMessage(sendBack, { triggerTurn: true, deliverAs: "followUp" });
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
