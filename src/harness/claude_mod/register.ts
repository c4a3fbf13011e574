// ctxroute's mod for Claude Code. It asks the binary what to show or do, and decides nothing.
// @MARK@

const PROGRAM = "@PROGRAM@";

type Cues = Partial<Record<"toast" | "suggestion" | "restart" | "row", string | null>>;

/** The part of Claude Code's interface that this file uses. */
interface Engine {
  session: { id(): Promise<string> };
  process: { run(argv: string[]): Promise<{ stdout: string }> };
  command: { run(input: { command: string }): Promise<unknown> };
  prompt: Record<"submit" | "suggest", (input: { text: string }) => Promise<unknown>>;
  clock: { after(milliseconds: number, then: () => Promise<void>): unknown };
  ui: {
    toast(text: string): void;
    invalidate(event: "ui.render"): void;
    resolve(event: Event): { Text(props: { dimColor: boolean; children: string }): unknown };
  };
}

type Event = { agentId?: string; isAborted?: boolean };
type Hook = ($: Engine, event: Event, next: (event: Event) => Promise<unknown>) => unknown;
type On = (name: string, ...rest: [Hook] | [{ component: string }, Hook]) => void;

let row: string | null | undefined;

/** A binary that is missing or fails has no cues: the session must go on without it. */
async function cues($: Engine, flags: string[]): Promise<Cues> {
  try {
    const { stdout } = await $.process.run([PROGRAM, "cues", ...flags, "--", await $.session.id()]);
    return JSON.parse(stdout) as Cues;
  } catch {
    return {};
  }
}

async function follow($: Engine, flags: string[]): Promise<void> {
  const { toast, suggestion, restart, row: latest } = await cues($, flags);
  if (toast) $.ui.toast(toast);
  if (latest !== row) {
    row = latest;
    $.ui.invalidate("ui.render");
  }
  // Neither can be done until the turn is over.
  if (restart) {
    $.clock.after(0, async () => {
      await $.command.run({ command: "clear" });
      await $.prompt.submit({ text: restart });
    });
  } else if (suggestion) {
    $.clock.after(100, async () => {
      await $.prompt.suggest({ text: suggestion });
    });
  }
}

export function register(on: On): void {
  on("tool.call", async ($, event, next) => {
    const result = await next(event);
    await follow($, []);
    return result;
  });
  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    await follow($, event.agentId || event.isAborted ? [] : ["--idle"]);
    return result;
  });
  on("ui.render", { component: "AbovePrompt" }, ($, event, next) =>
    row ? $.ui.resolve(event).Text({ dimColor: true, children: row }) : next(event),
  );
}
