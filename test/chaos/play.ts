// Plays one schedule: sets its faults, gives its command, and waits for its runs to rest.
import { setTimeout as sleep } from "node:timers/promises";
import { isActive } from "../../src/loop/run.js";
import type { IssueHandle, RepoHandle } from "../support/github/index.js";
import type { Call, Turn } from "../support/models/index.js";
import type { Blow, Cluster } from "./cluster.js";
import { type ModelStep, SCENARIOS, type Scenario } from "./scenarios.js";
import type { Fault, Schedule } from "./schedule.js";

export interface Played extends Schedule {
  repo: RepoHandle;
  subject: IssueHandle;
  /** The faults that came about. One whose target was down already, or whose moment never came, is not among them. */
  dealt: Set<Fault>;
  calls: { step: ModelStep; at: number }[];
}

type Play = Omit<Played, "subject"> & { cluster: Cluster };

/** How long a model call is held in the hope that another schedule's blow will serve for it too. */
const SHARE_MS = 10_000;
const LATE_MS = 8_000;
const GITHUB_DOWN_MS = 12_000;
const PATIENCE_MS = 10 * 60_000;
const ANSWERS = {
  "5xx before": { status: 500 },
  "5xx after": { status: 502, afterApply: true },
  "cut after": { status: 0, afterApply: true },
  "primary limit": { rateLimit: "primary", retryAfter: 2 },
  "secondary limit": { rateLimit: "secondary", retryAfter: 2 },
} as const;

export async function play(cluster: Cluster, schedule: Schedule, shareMs = SHARE_MS): Promise<Played> {
  const scenario: Scenario = SCENARIOS[schedule.scenario];
  const { repo, mark, script } = await cluster.stage.project();
  const own: Play = { ...schedule, cluster, repo, dealt: new Set(), calls: [] };
  for (const [step, turn] of Object.entries(scenario.turns)) {
    script.roles[step] = (call: Call) => answer(own, step as ModelStep, turn(call), shareMs);
  }
  watchJournal(own);
  for (const fault of schedule.faults) setTrap(own, fault);
  const subject = await scenario.begin(repo, mark);

  const { catalog } = cluster.stage.store;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(1_000)) {
    const runs = (await catalog.all()).filter(({ repoId }) => repoId === repo.id);
    if (runs.length > 0 && !runs.some(({ status }) => isActive(status))) break;
  }
  return { ...own, subject };
}

function deal({ cluster, repo, dealt }: Play, fault: Fault & { blow: Blow }, runner = cluster.ownerOf(repo.id)) {
  if (cluster.strike(fault.blow, runner ?? 0)) dealt.add(fault);
}

async function answer(own: Play, step: ModelStep, turn: Turn, shareMs: number): Promise<Turn> {
  const { cluster, repo, faults, dealt, calls } = own;
  calls.push({ step, at: Date.now() });
  const due = faults.find((fault) => "step" in fault && fault.step === step && !dealt.has(fault));
  if (due?.kind === "model") {
    dealt.add(due);
    return { ...turn, fault: due.fault };
  }
  if (due?.kind === "mid-step") {
    const [runner, from] = [cluster.ownerOf(repo.id), cluster.struck.length];
    const isServed = () =>
      cluster.struck.slice(from).some((hit) => hit.blow === due.blow && (hit.runner ?? runner) === runner);
    const isCut = () => cluster.struck.slice(from).some((hit) => hit.runner === runner);
    for (let waited = 0; waited < shareMs && !isServed() && !isCut(); waited += 100) await sleep(100);
    if (isServed()) dealt.add(due);
    else if (!isCut()) deal(own, due, runner);
  }
  return turn;
}

function watchJournal(own: Play) {
  const { cluster, repo, faults, dealt } = own;
  const { github } = cluster.stage;
  cluster.ambushers.set(repo.id, ({ marks }, runner) => {
    const due = faults.filter((fault) => "mark" in fault && marks.includes(fault.mark) && !dealt.has(fault));
    for (const fault of due.filter(({ kind }) => kind !== "boundary")) {
      dealt.add(fault);
      if (fault.kind === "tokens expire") github.expireTokens(repo);
      else setTimeout(github.fault({ repo, status: 503, times: Infinity }).clear, GITHUB_DOWN_MS);
    }
    const blow = due.find((fault) => fault.kind === "boundary");
    return blow && { when: blow.when, strike: () => deal(own, blow, runner) };
  });
}

function setTrap(own: Play, fault: Fault) {
  const { cluster, repo, dealt } = own;
  const { github } = cluster.stage;
  if (fault.kind === "deliveries") {
    dealt.add(fault);
    if (fault.how === "duplicated") github.duplicateDeliveries({ repo });
    else if (fault.how === "dropped") github.dropDeliveries({ repo, times: 2 });
    else {
      const { release } = github.holdDeliveries({ repo });
      setTimeout(release, LATE_MS, fault.how === "late" ? "sent" : "reversed");
    }
  }
  if (fault.kind !== "GitHub" && fault.kind !== "mid-write") return;
  let writes = 0;
  const when = ({ write, route, path }) => {
    const isWrite = write || (route === "git push" && !path.endsWith("/info/refs"));
    if (!isWrite || ++writes < fault.nth || (fault.kind === "mid-write" && dealt.has(fault))) return false;
    if (fault.kind === "mid-write") deal(own, fault);
    else dealt.add(fault);
    return fault.kind === "GitHub";
  };
  github.fault({ repo, when, ...(fault.kind === "GitHub" && { ...ANSWERS[fault.how], times: fault.times }) });
}
