// OpenCode's part. A hook's two arguments go to Python as `{input, output}`, and an event as it is, each with
// what only this process knows: the folder, the session's parent and model, and who is there to see it.
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const OWNER = Symbol.for("recall.plugin");
const TOAST_MS = 10000;
const JUST_TYPED_MS = 10000;
const IS_TERMINAL = /tui.worker/.test(process.argv[1]); // the terminal interface runs its server in a worker
const IS_RUN = process.argv.slice(2).includes("run");

/** The prompt without its pastes, if it is the last one that a terminal's input box has saved. */
const savedAs = safely(async (prompt) => {
  const file = join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "opencode/prompt-history.jsonl");
  // A terminal does not save a repeat, so its own server cannot ask for a new entry.
  if (!IS_TERMINAL && Date.now() - (await stat(file)).mtimeMs > JUST_TYPED_MS) return undefined;
  const { input, parts } = JSON.parse((await readFile(file, "utf8")).trimEnd().split("\n").at(-1));
  const pastes = parts.filter((part) => part.type === "text");
  const filled = (fill) => pastes.reduce((all, part) => all.replace(part.source.text.value, () => fill(part)), input);
  return filled((part) => part.text).trim() === prompt.trim() ? filled(() => "\n\n").trim() : undefined;
});

/** What a person typed of a prompt, or `undefined`. Plugins and programs send theirs by the same route. */
async function typedPart(prompt) {
  let typed = await savedAs(prompt);
  // The terminal saves a prompt just after sending it.
  for (let tries = IS_TERMINAL ? 10 : 2; typed === undefined && tries; tries--) {
    typed = await sleep(30).then(() => savedAs(prompt));
  }
  return typed;
}

export const Recall = async ({ client, directory }) => {
  if ((globalThis[OWNER] ??= import.meta.url) !== import.meta.url) return {}; // a second copy stays idle
  const bridge = new Bridge(directory);
  const sessions = new Map();
  const pending = new Set(); // OpenCode does not wait for an event's handler, so `dispose` does
  const [tools, schemas] = [{}, new Map()];
  let isOn, listing; // each is unset until Recall has answered
  let servers = [];
  let toast = { at: 0 };

  /** No answer is not a no: it is asked again at the next prompt. */
  async function open() {
    isOn ??= await bridge.isEnabled();
    if (isOn === false) bridge.stop();
    if (isOn) listing ??= listTools().catch(() => (listing = undefined));
    return isOn;
  }

  async function listTools() {
    for (const { name, description, parameters } of await bridge.listTools()) {
      const execute = (values, { sessionID, abort }) =>
        bridge.callTool(name, values, sessions.get(sessionID)?.root.info.id ?? sessionID, abort);
      tools[`recall_${name}`] = { description, args: parameters.properties ?? {}, execute };
      schemas.set(`recall_${name}`, parameters);
    }
  }

  function remember(info, isResumed) {
    const session = { info, isResumed, unsent: [], calls: new Set(), asking: new Map(), rejected: new Set() };
    session.root = sessions.get(info.parentID)?.root ?? session;
    sessions.set(info.id, session);
    return session;
  }

  async function find(id) {
    return sessions.get(id) ?? remember((await client.session.get({ path: { id } })).data ?? { id }, true);
  }

  async function tell(session, payload) {
    const { root, turnID, prompt } = session;
    const hasUI = IS_TERMINAL || Boolean(root.wasTyped);
    // `run --attach` has left by the time a turn ends. Only `run` makes sessions that forbid questions.
    const isFromRun = root.info.permission?.some((rule) => rule.permission === "question" && rule.action === "deny");
    const isRun = IS_RUN || (!hasUI && Boolean(isFromRun));
    const model = prompt?.model && `${prompt.model.providerID}/${prompt.model.modelID}`;
    const reply = await bridge.tell({ ...payload, cwd: directory, rootID: root.info.id, turnID, model, hasUI, isRun, servers });
    if (reply.notice) show(reply.notice);
    return reply;
  }

  const show = safely((notice) => {
    const message = Date.now() - toast.at < TOAST_MS ? `${toast.notice}\n${notice}` : notice; // one hides another
    toast = { notice, at: Date.now() };
    return client.tui.showToast({ body: { title: "Recall", message, variant: "info", duration: TOAST_MS } });
  });

  const about = (session, type) => ({ type, properties: { sessionID: session.info.id, info: session.info } });
  const takeUnsent = (session) => session.unsent.splice(0).join("\n\n");

  /** Context waits for the session's next prompt or tool result. */
  async function advise(session, payload) {
    const reply = await tell(session, payload);
    if (reply.context) session.unsent.push(reply.context);
    return reply;
  }

  /** If this reply is lost, the session's next event brings the briefing. */
  const brief = (session, payload) => (session.briefing = tell(session, payload).then(({ context }) => context));

  async function onPrompt(input, { message, parts }) {
    const patience = sleep(HOOK_MS, undefined, { ref: false }); // what comes later goes with the next result
    if (!(await open())) return;
    const session = await find(input.sessionID);
    const own = parts.filter((part) => part.type === "text" && !part.synthetic);
    const { isCommand } = session;
    const mayBeTyped = own.length === 1 && !(IS_RUN || isCommand || session.info.parentID);
    const typed = mayBeTyped ? await typedPart(own[0].text) : undefined;
    // The mark is saved with the session, so `recall learn` finds it too.
    const mark = isCommand ? { isCommand } : typed !== undefined && { typed };
    for (const part of mark ? own : []) part.metadata = { ...part.metadata, recall: mark };
    session.wasTyped ||= typed !== undefined;
    session.turnID ??= message.id;
    Object.assign(session, { prompt: message, isBusy: true, isCommand: false, answer: { text: "", finish: "error" } });
    if (!session.briefing) brief(session, { ...about(session, "session.created"), isResumed: session.isResumed });
    const advised = session.briefing.then(() => advise(session, { input, output: { parts: own } }));
    // OpenCode reads the tools once, after the first prompt. `open` asks again if their list has failed meanwhile.
    await Promise.race([advised.then(open).then(() => listing), patience]);
    if (!session.unsent.length) return;
    const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}r`; // parts are ordered by id
    parts.push({ id, sessionID: input.sessionID, messageID: message.id, type: "text", text: takeUnsent(session), synthetic: true });
  }

  async function onIdle(session, event) {
    if (!session.isBusy) return; // it comes twice after an error, and also after the user's own `!command`
    const { prompt, answer, info } = session;
    session.isBusy = false;
    const hasBackgroundWork = [...sessions.values()].some((each) => each.root === session && each.isBusy);
    const { stop } = await tell(session, { ...event, answer, hasBackgroundWork });
    if (info.parentID) sessions.delete(info.id);
    if (!(stop || hasBackgroundWork || session.isBusy)) session.turnID = undefined;
    if (!stop) return;
    // Without these it would go on as the default agent, which may edit what this one may not.
    const { agent, model, system } = prompt;
    const body = { agent, model, variant: model?.variant, system, parts: [{ type: "text", text: stop }] };
    await client.session.promptAsync({ path: { id: info.id }, body });
  }

  /** An error raises no `tool.execute.after`. A fork replays old ones, which are not among the open calls. */
  async function onPart(session, event) {
    const { part } = event.properties;
    if (part.type === "text" && part.messageID === session.answer?.id && part.text) session.answer.text = part.text;
    if (part.type !== "tool" || part.state.status !== "error" || !session.calls.delete(part.callID)) return;
    await advise(session, { ...event, wasRejected: session.rejected.delete(part.callID) });
  }

  const onEvent = safely(async (event) => {
    const { sessionID, info, tool, reply, id, requestID } = event.properties;
    if (event.type === "session.created") return isOn === false || remember(info, false);
    const session = sessions.get(sessionID);
    switch (session?.briefing && event.type) {
      case "message.part.updated":
        return onPart(session, event);
      case "message.updated":
        if (info.role !== "assistant" || info.summary) return;
        if (info.id !== session.answer.id) session.answer = { id: info.id, text: "" };
        return (session.answer.finish = info.error ? "error" : (info.finish ?? "error"));
      case "permission.asked":
        return session.asking.set(id, tool?.callID);
      case "permission.replied":
        if (reply === "reject") session.rejected.add(session.asking.get(requestID));
        return session.asking.delete(requestID);
      case "session.compacted":
        session.unsent = []; // the new briefing has all of it
        return brief(session, event);
      case "session.idle":
        return onIdle(session, event);
      case "session.deleted":
        return sessions.delete(sessionID);
    }
  });

  /** For the hooks that come only after a session's first prompt. */
  const inSession = (handler) =>
    safely((input, output) => {
      const session = sessions.get(input.sessionID);
      return session?.briefing && handler(session, input, output);
    });

  const refusalOf = safely(async (input, output) => {
    if (!(await open())) return undefined;
    const session = await find(input.sessionID);
    const { stop } = await advise(session, { input, output });
    if (!stop) session.calls.add(input.callID);
    return stop;
  });

  return {
    tool: tools,
    config: safely(async (config) => {
      servers = Object.keys(config.mcp ?? {});
      if (await open()) config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), PATHS.skills] };
    }),
    // From `args` alone, OpenCode would require every argument.
    "tool.definition": safely(({ toolID }, output) => schemas.has(toolID) && (output.jsonSchema = schemas.get(toolID))),
    "shell.env": inSession((session, _, output) => (output.env.OPENCODE_SESSION_ID = session.root.info.id)),
    "command.execute.before": safely(async ({ sessionID }) => isOn && ((await find(sessionID)).isCommand = true)),
    "chat.message": safely(onPrompt),
    "experimental.chat.system.transform": inSession(async (session, _, { system }) => {
      const briefing = await session.briefing;
      if (!briefing || system[0]?.startsWith("You are a title generator")) return;
      system.push([system.pop(), briefing].filter(Boolean).join("\n\n")); // some models take only one system message
    }),
    "tool.execute.before": async (input, output) => {
      const refusal = await refusalOf(input, output);
      if (refusal) throw new Error(refusal); // the only error that may leave this file
    },
    "tool.execute.after": inSession(async (session, input, output) => {
      session.calls.delete(input.callID);
      const content = output.content?.filter((block) => block.type === "text"); // an MCP server's result
      const result = { output: output.output, metadata: { exit: output.metadata?.exit }, content, isError: output.isError };
      await advise(session, { input, output: result });
      if (!session.unsent.length) return;
      if (content) output.content.push({ type: "text", text: takeUnsent(session) });
      else output.output += `\n\n${takeUnsent(session)}`;
    }),
    "experimental.session.compacting": inSession((session) => tell(session, about(session, "session.compacting"))),
    event: ({ event }) => {
      const handled = onEvent(event).finally(() => pending.delete(handled));
      pending.add(handled);
    },
    dispose: safely(async () => {
      await Promise.all(pending);
      const begun = [...sessions.values()].filter((session) => session.briefing && !session.info.parentID);
      await Promise.all(begun.map((session) => tell(session, about(session, "dispose"))));
      isOn = false;
      bridge.stop();
    }),
  };
};
