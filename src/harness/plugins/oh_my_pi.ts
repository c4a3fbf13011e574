import { ask, textOf, type Block, type Reply } from "./ask";
import { callFields, circumstances, hidden, show, type Call, type Context, type Events } from "./pi_family";

const DEFAULT_RESERVE = 16_384;
const RESERVED_SHARE = 0.15;
const OWN_COMMAND = /^[$/]wash\b/;

type Compaction = { enabled?: boolean; thresholdTokens?: number; thresholdPercent?: number; reserveTokens?: number };

/** The part of Oh-My-Pi's interface that this file uses. */
interface OhMyPi extends Events {
  pi: { settings: { getGroup(name: "compaction"): Compaction } };
}

/** A subagent loads this file anew in the same process, and is not told whose it is. */
const shared = globalThis as { ctxrouteRootSession?: string };

function threshold(window: number, settings: Compaction): number {
  const { enabled, thresholdTokens = 0, thresholdPercent = 0, reserveTokens = DEFAULT_RESERVE } = settings;
  if (enabled === false) return window;
  if (thresholdTokens > 0) return Math.min(window, thresholdTokens);
  if (thresholdPercent > 0) return Math.floor((window * Math.min(thresholdPercent, 99)) / 100);
  const share = Math.floor(window * RESERVED_SHARE);
  return window - (reserveTokens < window - share ? Math.max(share, reserveTokens) : share);
}

/** An MCP call fires its events twice: as this write, and under its own name. */
function wrapsMcpCall({ toolName, input }: Call): boolean {
  return toolName === "write" && String(input.path).startsWith("xd://mcp__");
}

export default function ctxroute(omp: OhMyPi): void {
  let subagent: { session_id: string; agent_id: string; agent_type?: string } | undefined;
  /** The replies to prompts that the binary has seen and the model has not. */
  const told = new Map<string, Reply>();
  let compactsByItself = false;

  /** Never rejects: Oh-My-Pi refuses a tool call whose handler throws. */
  async function tell(context: Context, name: string, fields: object = {}): Promise<Reply> {
    try {
      const common = circumstances(context, (window) => threshold(window, omp.pi.settings.getGroup("compaction")));
      const reply = await ask("oh-my-pi", { hook_event_name: name, ...common, ...subagent, ...fields });
      show(context, [...(reply.notices ?? []), ...(reply.answer ? [reply.answer] : [])]);
      return reply;
    } catch {
      return {};
    }
  }

  async function begin(context: Context, sourceIfEmpty: string): Promise<void> {
    const id = context.sessionManager.getSessionId();
    const entries = context.sessionManager.getEntries();
    const task = entries.find((entry) => entry.type === "session_init");
    if (task && shared.ctxrouteRootSession) {
      subagent = { session_id: shared.ctxrouteRootSession, agent_id: id, agent_type: task.agent };
      await tell(context, "SubagentStart");
    } else {
      shared.ctxrouteRootSession = id;
      const continued = entries.some((entry) => entry.type === "message");
      await tell(context, "SessionStart", { source: continued ? "resume" : sourceIfEmpty });
    }
  }

  omp.on("session_start", (_, context) => begin(context, "startup"));
  omp.on("session_switch", (_, context) => begin(context, "clear"));
  omp.on("session_branch", (_, context) => begin(context, "clear"));

  omp.on("auto_compaction_start", () => void (compactsByItself = true));
  omp.on("auto_compaction_end", () => void (compactsByItself = false));
  omp.on("session_compact", async (_, context) => {
    await tell(context, "PreCompact", { trigger: compactsByItself ? "auto" : "manual" });
    await tell(context, "SessionStart", { source: "compact" });
  });

  // Only `input` can drop a prompt cleanly, but it also fires for `/new` and the like, and never in a headless run.
  omp.on<{ text: string }>("input", async ({ text }, context) => {
    if (!OWN_COMMAND.test(text)) return undefined;
    const reply = await tell(context, "UserPromptSubmit", { prompt: text });
    if (reply.answer) return { handled: true };
    told.set(text, reply);
    return undefined;
  });

  omp.on<{ prompt: string }>("before_agent_start", async ({ prompt }, context) => {
    const reply = told.get(prompt) ?? (await tell(context, "UserPromptSubmit", { prompt }));
    told.delete(prompt);
    if (reply.answer) context.abort();
    return reply.context ? { message: hidden(reply.context) } : undefined;
  });

  omp.on<Call>("tool_call", async (call, context) => {
    if (wrapsMcpCall(call)) return undefined;
    const { refuse } = await tell(context, "PreToolUse", callFields(call));
    return refuse ? { block: true, reason: refuse } : undefined;
  });

  omp.on<Call & { content: Block[] }>("tool_result", async (result, context) => {
    if (wrapsMcpCall(result)) return undefined;
    const reply = await tell(context, "PostToolUse", { ...callFields(result), tool_response: textOf(result.content) });
    return reply.context ? { content: [...result.content, { type: "text", text: reply.context }] } : undefined;
  });

  omp.on<{ last_assistant_message?: { content: Block[] } }>("session_stop", async (event, context) => {
    const reply = await tell(context, "Stop", { last_assistant_message: textOf(event.last_assistant_message?.content) });
    return reply.hold ? { decision: "block", reason: reply.hold } : undefined;
  });
}
