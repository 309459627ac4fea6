import { criticised, fixed, implemented, planned, reviewed, taskPlan } from "./replies.js";

export type Role = "plan" | "implement" | "fix" | "review" | "taskPlan" | "critique";
export type Fault = 400 | 401 | 404 | 429 | 500 | 529 | "no_credit" | "overflow" | "cut" | "hang" | "stall" | "empty";
export type Tokens = { input: number; output: number; cacheRead: number; cacheWrite: number };

/** What the model does in one run of a CLI: write, then run, then reply. */
export interface Turn {
  /** Files by path, relative to the agent's folder. Null deletes one. */
  write?: Record<string, string | null>;
  /** Shell commands, sent through the CLI's own tool. */
  run?: string[];
  /** The structured answer, or prose. The role's default if absent. */
  reply?: object | string | ((call: Call) => object | string);
  /** A pause before the first response, with the stream kept alive. */
  thinkMs?: number;
  /** Holds the first response until this settles. The call is already in `calls` by then. */
  until?: Promise<unknown>;
  /** Reported for each request of the turn. */
  usage?: Partial<Tokens>;
  /** Takes the place of the reply. `hang` never answers; `stall` and `cut` begin to. */
  fault?: Fault;
  /** Seconds, sent as Retry-After with a fault. */
  retryAfter?: number;
  /** The model that the responses name, if not the one asked for. */
  servedBy?: string;
  /** Where Codex runs its commands. */
  workdir?: string;
  /** Codex runs its commands from JavaScript, as current models do. */
  fromScript?: boolean;
}

/** One run of a CLI, as the model saw it. */
export interface Call {
  role: Role;
  /** How many calls in this role came before it. */
  index: number;
  vendor: "claude" | "codex";
  model: string;
  effort: string | null;
  prompt: string;
  instructions: string;
  /** The whole conversation at the start of the run. */
  text: string;
  session: string;
  resumed: boolean;
  /** How many images the conversation holds. */
  images: number;
  /** The results of this run's commands, so far. */
  outputs: string[];
}

/** Text in the conversation, a pattern for it, or a test of the call. */
export type Marker = string | RegExp | ((call: Omit<Call, "index" | "outputs">) => boolean);
type Entry = Turn | ((call: Call) => Turn | Promise<Turn>);
export type Roles = Partial<Record<Role, Entry | Entry[]>>;

const DEFAULT_TURNS: Record<Role, () => Turn> = {
  plan: () => planned(),
  implement: () => implemented({}),
  fix: () => fixed({}),
  review: () => reviewed(),
  taskPlan: () => taskPlan(),
  critique: () => criticised(),
};

export class Script {
  readonly calls: Call[] = [];

  constructor(
    private readonly marker: Marker,
    /** A test may replace a role while the script is in use. */
    readonly roles: Roles,
  ) {}

  matches(call: Omit<Call, "index" | "outputs">): boolean {
    if (typeof this.marker === "function") return this.marker(call);
    return typeof this.marker === "string" ? call.text.includes(this.marker) : call.text.search(this.marker) !== -1;
  }

  callsOf(role: Role): Call[] {
    return this.calls.filter((call) => call.role === role);
  }

  async turnFor(call: Call): Promise<Turn> {
    const entries = [this.roles[call.role] ?? []].flat();
    const entry = entries[Math.min(call.index, entries.length - 1)] ?? DEFAULT_TURNS[call.role];
    const turn = typeof entry === "function" ? await entry(call) : entry;
    await turn.until;
    return { ...turn, reply: turn.reply ?? DEFAULT_TURNS[call.role]().reply };
  }
}

export function roleOf(schema: { properties?: object } | undefined): Role {
  const has = (name: string) => name in (schema?.properties ?? {});
  if (has("overall_correctness")) return "review";
  if (has("responses")) return "fix";
  if (has("tasks")) return "taskPlan";
  if (has("tier")) return "plan";
  return has("decisions") ? "implement" : "critique";
}
