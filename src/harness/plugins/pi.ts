import { ask, newReplyId, report, textOf, type Block, type Reply, type Window } from "./ask";
import { callFields, circumstances, guarded, hasLeft, hidden, show, type Call, type Context, type Events } from "./pi_family";

/** The command that opens a new session. Only a command is allowed to. */
const RESTART_COMMAND = "ctxroute-restart";
const DEFAULT_RESERVE = 16_384;
const SOURCES: Record<string, string> = { new: "clear", resume: "resume", fork: "resume" };

type Reserve = { reserveTokens?: number };
type Session = { sendUserMessage(text: string): Promise<void> };
type CommandContext = { newSession(options: { withSession(session: Session): Promise<void> }): Promise<unknown> };

/** The part of Pi's interface that this file uses. */
interface Pi extends Events {
  getSettings?(): { compaction?: Reserve & { enabled?: boolean; modelOverrides?: Record<string, Reserve> } };
  sendMessage(message: object, options: { deliverAs: string }): void;
  sendUserMessage(text: string, options: { expandPromptTemplates: boolean }): void;
  registerCommand(name: string, command: { description: string; handler(args: string, context: CommandContext): unknown }): void;
}

export default function ctxroute(pi: Pi): void {
  let lastReply = "";
  let restart: string | undefined;
  let replyId: string | undefined;
  const failed = (error: unknown) => report("pi", error);
  const events = guarded(pi, failed);

  function window({ model }: Context, size: number): Window {
    const settings = pi.getSettings?.().compaction;
    if (settings?.enabled === false) return { usable_window: size, compacts: false };
    const override = settings?.modelOverrides?.[`${model?.provider}/${model?.id}`];
    return { usable_window: Math.max(0, size - (override?.reserveTokens ?? settings?.reserveTokens ?? DEFAULT_RESERVE)) };
  }

  async function tell(context: Context, name: string, fields: object): Promise<Reply> {
    const common = circumstances(context, (size) => window(context, size), failed);
    const reply = await ask("pi", { hook_event_name: name, ...common, ...fields });
    show(context, [...(reply.notices ?? []), ...(reply.answer ? [reply.answer] : [])]);
    return reply;
  }

  events.on("turn_start", () => void (replyId = newReplyId()));

  events.on<{ oldLeafId?: string | null }>("session_tree", async (move, context) => {
    if (hasLeft(move, context)) await tell(context, "SessionStart", { source: "rewind" });
  });

  events.on<{ reason: string }>("session_start", async ({ reason }, context) => {
    if (reason === "reload") return;
    // `pi --continue` also starts with the reason `startup`.
    const continued = context.sessionManager.getEntries().some((entry) => entry.type === "message");
    await tell(context, "SessionStart", { source: SOURCES[reason] ?? (continued ? "resume" : "startup") });
  });

  // The event before a compaction also fires for one that is then cancelled or fails.
  events.on<{ reason: string }>("session_compact", async ({ reason }, context) => {
    await tell(context, "PreCompact", { trigger: reason === "manual" ? "manual" : "auto" });
    await tell(context, "SessionStart", { source: "compact" });
  });

  events.on<{ text: string; streamingBehavior?: string }>("input", async (event, context) => {
    const reply = await tell(context, "UserPromptSubmit", { prompt: event.text });
    if (reply.context) pi.sendMessage(hidden(reply.context), { deliverAs: event.streamingBehavior ?? "nextTurn" });
    return { action: reply.answer ? "handled" : "continue" };
  });

  events.on<Call>("tool_call", async (call, context) => {
    const { refuse } = await tell(context, "PreToolUse", { ...callFields(call), reply_id: replyId });
    return refuse ? { block: true, reason: refuse } : undefined;
  });

  type Result = Call & { content: Block[]; structuredContent?: unknown; parentToolCallId?: string };
  events.on<Result>("tool_result", async (result, context) => {
    const { content, structuredContent } = result;
    // The result of a nested call goes to a script.
    const unseen = result.parentToolCallId !== undefined;
    const reply = await tell(context, "PostToolUse", { ...callFields(result), tool_response: textOf(content), unseen });
    return reply.context ? { content: [...content, { type: "text", text: reply.context }], structuredContent } : undefined;
  });

  events.on<{ message: { role: string; content: Block[] } }>("message_end", ({ message }) => {
    if (message.role === "assistant") lastReply = textOf(message.content);
  });

  events.on<{ outcome: string; entries: object[] }>("agent_before_settle", async ({ outcome, entries }, context) => {
    if (outcome !== "completed") return undefined;
    const reply = await tell(context, "Stop", { last_assistant_message: lastReply });
    restart = reply.restart;
    if (!reply.hold) return undefined;
    return { entries: [...entries, { type: "custom_message", ...hidden(reply.hold), display: true }], continue: true };
  });

  events.on("agent_settled", () => {
    if (restart) pi.sendUserMessage(`/${RESTART_COMMAND}`, { expandPromptTemplates: true });
  });

  pi.registerCommand(RESTART_COMMAND, {
    description: "Carry on in a new session (ctxroute runs this itself)",
    async handler(_, context) {
      const prompt = restart;
      restart = undefined;
      if (prompt) await context.newSession({ withSession: (session) => session.sendUserMessage(prompt) });
    },
  });
}
