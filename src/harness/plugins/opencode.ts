import { fileURLToPath } from "node:url";
import { ask, newReplyId, report, textOf, type Block, type Reply, type Window } from "./ask";

const MAX_OUTPUT = Number(process.env.OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX) || 32_000;
const MAX_RESERVE = 20_000;
const ERROR_TOAST_MS = 1_000;

type Limit = { context: number; input?: number; output: number };
type Compaction = { auto?: boolean; reserved?: number };
type Tokens = { total?: number; input: number; output: number; cache: { read: number; write: number } };
type Part = Block & { id: string; sessionID: string; messageID: string; synthetic?: boolean; auto?: boolean; url?: string };
type Call = { tool: string; sessionID: string; callID: string };
type Result = { output?: string; content?: Block[]; isError?: boolean; metadata?: { exit?: number | null } };
type ById = { path: { id: string } };

interface Message {
  id: string;
  role: string;
  agent: string;
  providerID: string;
  modelID: string;
  tokens?: Tokens;
  summary?: unknown;
  error?: unknown;
}

/** The part of OpenCode's interface that this file uses. */
interface Client {
  session: {
    get(request: ById): Promise<{ data?: { parentID?: string; agent?: string } }>;
    messages(request: ById & { query: { limit: number } }): Promise<{ data?: { info: Message; parts: Part[] }[] }>;
    create(request: { body: object }): Promise<{ data?: { id: string } }>;
    promptAsync(request: ById & { body: object }): Promise<unknown>;
  };
  tui: Record<"showToast" | "publish", (request: { body: object }) => Promise<unknown>>;
}

interface Event {
  type: string;
  properties: { sessionID?: string; info?: Message; part?: Part };
}

/** What is known of one agent: a root session, or a subagent's. */
interface Agent {
  identity: { session_id: string; agent_id?: string; agent_type?: string };
  usage: Window & { model?: string; context_tokens?: number };
  replyId?: string;
  /** Whether messages have been deleted since the last prompt, as an undo does. */
  isRewound?: boolean;
  compactsByItself?: boolean;
  /** The reply at which it last stopped. OpenCode may report one stop twice. */
  stoppedAt?: string;
}

function window(limit: Limit, { auto, reserved }: Compaction): Window {
  if (!limit.context) return { usable_window: undefined };
  if (auto === false) return { usable_window: limit.input || limit.context, compacts: false };
  const output = Math.min(limit.output || MAX_OUTPUT, MAX_OUTPUT);
  const usable = limit.input ? limit.input - (reserved ?? Math.min(MAX_RESERVE, output)) : limit.context - output;
  return { usable_window: Math.max(0, usable) };
}

/** The files that are attached to a prompt. OpenCode reads them with no tool event. */
function attachmentsOf(parts: Part[]) {
  return parts.flatMap(({ type, url }) =>
    type === "file" && url?.startsWith("file:///") ? [{ type, file_path: fileURLToPath(url) }] : [],
  );
}

function total(tokens: Tokens): number {
  return tokens.total || tokens.input + tokens.output + tokens.cache.read + tokens.cache.write;
}

export async function ctxroute({ client, directory }: { client: Client; directory: string }) {
  /** OpenCode does not wait for event handlers, so each promise settles once the binary has caught up. */
  const agents = new Map<string, Promise<Agent>>();
  const attended = !process.argv.includes("run");
  let compaction: Compaction = {};
  let rootSessions = 0;

  async function toast(message: string): Promise<void> {
    if (!attended) return console.error(message);
    await client.tui.showToast({ body: { message, variant: "info", duration: 10_000 } }).catch(() => undefined);
  }

  async function tell({ identity, usage }: Agent, name: string, fields: object = {}): Promise<Reply> {
    const reply = await ask("opencode", { hook_event_name: name, cwd: directory, attended, ...identity, ...usage, ...fields });
    if (reply.notices?.length) await toast(reply.notices.join("\n"));
    return reply;
  }

  async function lastMessage(id: string) {
    const page = await client.session.messages({ path: { id }, query: { limit: 1 } }).catch(() => undefined);
    return page?.data?.at(-1);
  }

  /** No event announces a resumed session, so each starts at its first use. */
  async function begin(id: string): Promise<Agent> {
    const session = (await client.session.get({ path: { id } }).catch(() => undefined))?.data;
    const agent: Agent = { identity: { session_id: id }, usage: {} };
    if (session?.parentID) {
      const { session_id } = (await agentOf(session.parentID)).identity;
      agent.identity = { session_id, agent_id: id, agent_type: session.agent };
      await tell(agent, "SubagentStart");
    } else {
      const fresh = rootSessions++ === 0 ? "startup" : "clear";
      await tell(agent, "SessionStart", { source: (await lastMessage(id)) ? "resume" : fresh });
    }
    return agent;
  }

  function agentOf(id: string): Promise<Agent> {
    const agent = agents.get(id) ?? begin(id);
    agents.set(id, agent);
    return agent;
  }

  async function compacted(known: Promise<Agent>): Promise<Agent> {
    const agent = await known;
    agent.usage.context_tokens = undefined;
    await tell(agent, "SessionStart", { source: "compact" });
    return agent;
  }

  /** A stop cannot be refused, so a hold is a new prompt. */
  async function stopped(id: string, agent: Agent): Promise<void> {
    const last = agent.identity.agent_id ? undefined : await lastMessage(id);
    if (last?.info.role !== "assistant" || last.info.error || last.info.summary || last.info.id === agent.stoppedAt) return;
    agent.stoppedAt = last.info.id;
    const { hold, restart } = await tell(agent, "Stop", { last_assistant_message: textOf(last.parts) });

    const { agent: name, providerID, modelID } = last.info;
    const prompt = (id: string, text: string) =>
      client.session.promptAsync({ path: { id }, body: { agent: name, model: { providerID, modelID }, parts: [{ type: "text", text }] } });
    if (hold) {
      await prompt(id, hold);
    } else if (restart) {
      const next = (await client.session.create({ body: {} })).data?.id;
      if (!next) return;
      await client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID: next } } });
      await prompt(next, restart);
    }
  }

  async function follow({ type, properties: { sessionID, info, part } }: Event): Promise<void> {
    const id = sessionID ?? part?.sessionID ?? "";
    const known = agents.get(id);
    if (!known) return;
    if (type === "session.compacted") {
      agents.set(id, compacted(known));
    } else if (type === "session.deleted") {
      agents.delete(id);
    } else if (type === "message.removed") {
      (await known).isRewound = true;
    } else if (type === "session.idle") {
      await stopped(id, await known);
    } else if (part?.type === "compaction") {
      (await known).compactsByItself = part.auto;
    } else if (type === "message.updated" && info?.tokens && !info.summary && total(info.tokens) > 0) {
      (await known).usage.context_tokens = total(info.tokens);
    }
  }

  const callFields = (call: Call, args: unknown) => ({ tool_name: call.tool, tool_input: args, tool_use_id: call.callID });

  return {
    event: ({ event }: { event: Event }) => follow(event).catch((error) => report("opencode", error)),

    async config(config: { compaction?: Compaction }) {
      compaction = config.compaction ?? {};
    },

    async "chat.params"(request: { sessionID: string; agent: string; message: Message; model: { id: string; limit: Limit } }) {
      // Titles and summaries are asked for by other agents, often of another model.
      if (request.agent !== request.message.agent) return;
      const agent = await agentOf(request.sessionID);
      agent.replyId = newReplyId();
      try {
        Object.assign(agent.usage, { model: request.model.id }, window(request.model.limit, compaction));
      } catch (error) {
        report("opencode", error);
      }
    },

    async "chat.message"({ sessionID }: { sessionID: string }, { message, parts }: { message: Message; parts: Part[] }) {
      const prompt = textOf(parts.filter((part) => !part.synthetic));
      const agent = await agentOf(sessionID);
      if (agent.isRewound) await tell(agent, "SessionStart", { source: "rewind" });
      agent.isRewound = false;
      const { answer, context: text } = await tell(agent, "UserPromptSubmit", { prompt, attachments: attachmentsOf(parts) });
      if (answer) {
        // Only an error keeps the prompt from the model. Its toast would replace an earlier one.
        if (attended) setTimeout(() => void toast(answer), ERROR_TOAST_MS);
        else await toast(answer);
        throw new Error(answer);
      }
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}c`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.session.compacting"({ sessionID }: { sessionID: string }) {
      const agent = await agentOf(sessionID);
      await tell(agent, "PreCompact", { trigger: agent.compactsByItself ? "auto" : "manual" });
    },

    async "tool.execute.before"(call: Call, { args }: { args: unknown }) {
      const agent = await agentOf(call.sessionID);
      const { refuse } = await tell(agent, "PreToolUse", { ...callFields(call, args), reply_id: agent.replyId });
      if (refuse) throw new Error(refuse);
    },

    /** An MCP tool has `content`, any other `output`, and a subtask that failed has no result. */
    async "tool.execute.after"(call: Call & { args: unknown }, result?: Result) {
      if (!result) return;
      // A command that was killed has `null` for its exit status.
      const failed = result.isError === true || (result.metadata?.exit !== undefined && result.metadata.exit !== 0);
      const fields = { ...callFields(call, call.args), tool_response: result.output ?? textOf(result.content), failed };
      const { context: text } = await tell(await agentOf(call.sessionID), "PostToolUse", fields);
      if (!text) return;
      if (result.content) result.content.push({ type: "text", text });
      else result.output = `${result.output ?? ""}\n\n${text}`;
    },
  };
}
