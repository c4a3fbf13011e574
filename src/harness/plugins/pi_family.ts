// What Pi and its fork Oh-My-Pi have in common.

export interface Context {
  cwd: string;
  hasUI: boolean;
  model?: { id: string; provider: string };
  ui: { notify(text: string, level: "info"): void };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getEntries(): { type: string; agent?: string }[];
  };
  getContextUsage(): { tokens: number | null; contextWindow: number } | undefined;
  abort(): void;
}

export interface Events {
  on<Event>(name: string, handler: (event: Event, context: Context) => unknown): void;
}

export interface Call {
  toolName: string;
  toolCallId: string;
  input: Record<string, unknown>;
}

/** The fields of every payload. `usable` turns the model's window into the size at which the harness compacts. */
export function circumstances(context: Context, usable: (window: number) => number) {
  const usage = context.getContextUsage();
  return {
    session_id: context.sessionManager.getSessionId(),
    cwd: context.cwd,
    transcript_path: context.sessionManager.getSessionFile(),
    attended: context.hasUI,
    model: context.model?.id,
    context_tokens: usage?.tokens ?? undefined,
    usable_window: usage && usable(usage.contextWindow),
  };
}

export function callFields(call: Call) {
  return { tool_name: call.toolName, tool_input: call.input, tool_use_id: call.toolCallId };
}

/** One notification for all lines, because each replaces the one before it. */
export function show(context: Context, lines: string[] = []): void {
  if (lines.length === 0) return;
  if (context.hasUI) context.ui.notify(lines.join("\n"), "info");
  else console.error(lines.join("\n"));
}

/** A message that the model reads and the user does not see. */
export function hidden(content: string) {
  return { customType: "ctxroute", content, display: false };
}
