import { describe, expect, it } from "vitest";
import type { FileChange } from "../../schemas/change.js";
import type { Entry, StepName } from "../../schemas/events.js";
import type { Summary } from "../../schemas/summary.js";
import { apply } from "../../src/loop/fold.js";
import { summarise } from "../../src/loop/summary.js";
import { keepDiff, loadDiff } from "../../src/store/diffs.js";
import type { Files } from "../../src/store/files.js";
import { Filter, listing } from "../../src/web/studio/listing.js";
import { spansOf } from "../../src/web/studio/spans.js";
import { listPage } from "../../src/web/studio/views/list.js";
import { standing } from "../../src/web/studio/views/standing.js";
import {
  begun,
  checked,
  controlled,
  eventOf,
  finding,
  fixed,
  implemented,
  onPull,
  pushed,
  request,
  reviewed,
  ruling,
  runOf,
  type Step,
  settled,
  sha,
} from "../support/journal.js";

describe("the list", () => {
  const summary = (id: string, fields: Partial<Summary>): Summary => ({ ...summarise(runOf({})), id, ...fields });
  const all = [
    summary("new", { status: "done", title: "<i>Fix</i> the Cart" }),
    summary("busy", { status: "running", kind: "gate", repo: "acme/site" }),
    summary("feat-1", { status: "needs_answer", kind: "feature_task", title: "Redeem a card" }),
    summary("feat", { status: "running", kind: "feature" }),
    summary("old", { status: "failed", number: 41 }),
  ];

  it.each([
    [{}, ["feat", "old", "busy", "new"]],
    [{ group: "waiting" }, ["feat", "old"]],
    [{ q: "  CART fix " }, ["new"]],
    [{ q: "#41" }, ["old"]],
    [{ q: "redeem" }, ["feat"]],
    [{ repo: "acme/site" }, ["busy"]],
    [{ kind: "task", group: "nonsense", page: "-3" }, ["old", "new"]],
  ])("for %j holds %j", (query, ids) => {
    expect(listing(all, Filter.parse(query)).rows.map(({ run }) => run.id)).toEqual(ids);
  });

  it("shows a task inside its feature, and titles and searches as text", async () => {
    const filter = Filter.parse({});
    const page = String(await listPage(listing(all, filter), { ...filter, q: '"><i>' }));
    expect(page).toMatch(/href="\/runs\/feat".*aria-label="Tasks".*href="\/runs\/feat-1".*href="\/runs\/old"/s);
    expect(page).toContain("&lt;i&gt;Fix");
    expect(page).not.toContain("<i>");
  });

  it("gives the last page for any beyond it", () => {
    const many = Array.from({ length: 61 }, (_, index) => summary(`run${index}`, {}));
    expect(listing(many, Filter.parse({ page: "9" }))).toMatchObject({ page: 3, rows: [{ run: { id: "run60" } }] });
  });
});

describe("the timeline", () => {
  const stepped = (step: StepName, ms: number): Step => ({ type: "stepped", step, ms, outage: null });

  /** A number among the steps sets the clock. */
  function spansAt(now: number, ...steps: (Step | number)[]) {
    const entries: Entry[] = [{ at: 0, event: { type: "started", request: request(onPull("pr_loop", 7, sha("1"))) } }];
    let [run, at] = [apply(null, entries[0]!), 0];
    for (const step of steps) {
      if (typeof step === "number") at = step;
      else run = apply(run, entries[entries.push({ at, event: eventOf(step, run) }) - 1]!);
    }
    return spansOf(run, entries, now);
  }

  it("keeps a step's start when one beside it ends, and shows it while the run is pausing", () => {
    const verified = [...checked(), stepped("guard", 400), stepped("verify", 400)];
    const spans = spansAt(900, 100, ...begun(), 500, ...verified, 600, controlled({ name: "pause" }));
    expect(spans.filter(({ underWay }) => underWay)).toMatchObject([{ step: "review", startedAt: 100, ms: 800 }]);
  });

  it("names a long wait instead of drawing it", () => {
    const steps = [1_000, stepped("prepare", 1_000), 63_000, stepped("review", 2_000), { type: "released" } as const];
    expect(spansAt(99_000, ...steps)).toMatchObject([
      { offset: 0, waitedMs: 0 },
      { offset: 1_000, waitedMs: 60_000 },
    ]);
  });
});

it("keeps the files of a diff that fit, and counts them all", async () => {
  const change = (path: string, lines: number) =>
    ({ path, patch: "+line\n".repeat(lines), added: lines, removed: 0 }) as FileChange;
  const small = Array.from({ length: 400 }, (_, index) => change(`${index}.js`, 1));
  const stored = new Map();
  const store = {
    put: (_, name, bytes) => stored.set(name, bytes),
    get: (_, name) => stored.get(name),
  } as unknown as Files;
  await keepDiff(store, "run1", sha("1"), [change("lock.json", 50_000), ...small]);
  const { files, total } = (await loadDiff(store, "run1", sha("1")))!;
  expect(files.slice(0, 2)).toMatchObject([{ path: "lock.json", patch: null }, { patch: "+line\n" }]);
  expect(files).toHaveLength(300);
  expect(total).toEqual({ files: 401, added: 50_400, removed: 0 });
});

it.each([
  [0.5, "Accept", "less sure of F1"],
  [0.95, "Refine", "stands by its view"],
])("leads with the advised control when Codex's confidence goes to %d", (confidence, label, why) => {
  const disputed = fixed(sha("2"), { finding: "F1", status: "disputed", notes: "It cannot happen." });
  const first = [implemented(sha("1")), ...checked(), reviewed([finding()]), pushed(8)];
  const second = [disputed, ...checked(), reviewed([], [ruling("F1", "open", confidence)]), pushed(8)];
  const run = runOf({ options: { skipPlan: true } }, ...begun(), ...first, ...second, settled);
  const page = String(standing({ run, spans: [] } as never));
  expect(page).toContain(why);
  expect(page.match(/class="button primary" id="open-\w+"[^>]*>\w+/g)).toEqual([expect.stringMatching(`>${label}$`)]);
});
