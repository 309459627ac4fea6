import fc from "fast-check";
import { expect, it } from "vitest";
import type { EventOf, RunEvent, Status } from "../../schemas/events.js";
import type { Task } from "../../schemas/task.js";
import { isLaunching, readyTasks } from "../../src/feature/agenda.js";
import { launchOf } from "../../src/feature/task-run.js";
import { agenda } from "../../src/loop/agenda.js";
import { refusal } from "../../src/loop/controls.js";
import { apply } from "../../src/loop/fold.js";
import { isActive, type Run } from "../../src/loop/run.js";
import { begun, controlled, eventOf, point, runOf, type Step, sha } from "../support/journal.js";

type Ending = "done" | "no_changes";
interface Drawn {
  needs: number[];
  place: number;
  stops: Status[];
  ending: Ending;
}

const drawnTask = fc.record({
  needs: fc.array(fc.nat(), { maxLength: 3 }),
  place: fc.nat(),
  stops: fc.array(fc.constantFrom<Status>("needs_answer", "needs_decision", "failed", "paused"), { maxLength: 2 }),
  ending: fc.constantFrom<Ending>("done", "done", "no_changes"),
});

/** A feature among tasks that move at any pace, whose news comes late, twice and out of order. */
class World {
  feature: Run;
  readonly launched: string[] = [];
  readonly merged: string[] = [];
  readonly #tasks: Task[];
  readonly #runs = new Map<string, { id: string; status: Status; version: number; ahead: Status[] }>();
  readonly #post: RunEvent[] = [];
  readonly #delivered: RunEvent[] = [];

  constructor(private readonly drawn: Drawn[]) {
    // A task needs only earlier ones, and the list is then shuffled. Titles repeat on purpose.
    this.#tasks = drawn
      .map(({ needs }, i) => {
        const dependsOn = i === 0 ? [] : [...new Set(needs.map((need) => String(need % i)))];
        return { id: String(i), title: `Part ${i % 3}`, spec: "", dependsOn, issue: null };
      })
      .sort((a, b) => drawn[+a.id]!.place - drawn[+b.id]!.place);
    const assignment = { kind: "tasks" as const, tasks: this.#tasks, finished: [] };
    this.feature = runOf({ kind: "feature", assignment }, ...begun(sha("0"), null));
  }

  /** What happens with nobody's help. */
  work(): (() => void)[] {
    const running = [...this.#runs].filter(([, { status }]) => isActive(status));
    return [
      ...this.#featureSteps(),
      ...running.map(
        ([run]) =>
          () =>
            this.#advance(run),
      ),
      ...this.#post.map((news, index) => () => {
        this.#delivered.push(...this.#post.splice(index, 1));
        this.#append(news);
      }),
    ];
  }

  /** What a maintainer is being waited on for. */
  help(): (() => void)[] {
    const stopped = [...this.#runs].filter(([, { status, ahead }]) => !isActive(status) && ahead.length > 0);
    const resume = this.feature.pauseAsked ? [() => this.#append(controlled({ name: "resume" }))] : [];
    return [
      ...stopped.map(
        ([run]) =>
          () =>
            this.#advance(run),
      ),
      ...resume,
    ];
  }

  /** What may happen at any time, and need not. */
  noise(): (() => void)[] {
    const { brief, config } = this.feature;
    const pause = refusal(this.feature, { name: "pause" }) ? [] : [controlled({ name: "pause" })];
    const again: Step = { type: "tasks_replaced", tasks: this.#tasks, brief, config, options: {} };
    return [...pause, again, ...this.#delivered.slice(-3)].map((step) => () => this.#append(step));
  }

  #featureSteps(): (() => void)[] {
    const next = agenda(this.feature);
    if (this.feature.built) return [];
    if (next.kind === "rest") return [() => this.#append({ type: "settled", status: next.status, stop: next.stop })];
    const steps: Record<string, () => void> = {
      prepare: () => this.#append(begun()[1]!),
      preflight: () => this.#append({ type: "cleared", checks: null, signed: false, blocked: null }),
      launch: () => this.#launch(),
      merge: () => this.#merge(),
    };
    return next.steps.flatMap((step) => steps[step] ?? []);
  }

  /** Each half is a move of its own, as if the runner had crashed between them. */
  #launch() {
    const ready = readyTasks(this.feature.tasks!);
    for (const state of ready) this.#append(launchOf(this.feature, state));
    if (ready.length > 0) return;
    for (const { run, task } of this.feature.tasks!.filter(isLaunching)) {
      if (!this.#runs.has(run!)) {
        expect(task.dependsOn.filter((id) => !this.#isIn(id))).toEqual([]);
        const { stops, ending } = this.drawn[+task.id]!;
        const ahead = [...stops.flatMap((stop): Status[] => [stop, "running"]), ending];
        this.#runs.set(run!, { id: task.id, status: "queued", version: 1, ahead });
        this.launched.push(task.id);
      }
      this.#append(this.#news(run!));
    }
  }

  #merge() {
    const { key, run, task } = this.feature.tasks!.find(({ status }) => status === "done")!;
    expect(this.#runs.get(run!)!.status).toBe("done");
    this.merged.push(task.id);
    const head = point(`merge-${task.id}`);
    this.#append({ type: "task_merged", key, commits: [], head, summary: "", decisions: [], waived: [] });
  }

  #isIn(id: string) {
    return (
      this.merged.includes(id) || [...this.#runs.values()].some((run) => run.id === id && run.status === "no_changes")
    );
  }

  #advance(run: string) {
    const state = this.#runs.get(run)!;
    state.status = state.ahead.shift()!;
    state.version++;
    this.#post.push(this.#news(run));
  }

  #news(run: string): EventOf<"task_changed"> {
    const { status, version } = this.#runs.get(run)!;
    const reason = status === "failed" ? "infra_error" : "stuck";
    const stops = status === "failed" || status === "needs_decision";
    const stop = stops ? ({ reason, findings: [] as string[], trouble: null, retryAt: null } as const) : null;
    return { type: "task_changed", run, version, status, stop, head: null };
  }

  #append(step: Step) {
    this.feature = apply(this.feature, { at: this.feature.updatedAt + 1, event: eventOf(step, this.feature) });
  }
}

it("launches and merges every task once, after its dependencies, and comes to rest, in any order of events", () => {
  const graphs = fc.array(drawnTask, { minLength: 1, maxLength: 8 });
  const orders = fc.array(fc.nat(), { maxLength: 80, size: "max" });
  const property = fc.property(graphs, orders, (drawn, order) => {
    const world = new World(drawn);
    for (const choice of order) {
      const moves = [...world.work(), ...world.help(), ...(choice % 4 === 0 ? world.noise() : [])];
      moves[(choice >> 2) % moves.length]?.();
    }
    for (let moves = 0; !world.feature.built; moves++) {
      expect(moves).toBeLessThan(500);
      const [work] = world.work();
      // With nothing left to happen by itself, it must say that it waits, and have someone to wait for.
      if (!work) expect([isActive(world.feature.status), world.help().length > 0]).toEqual([false, true]);
      (work ?? world.help()[0]!)();
    }

    const ids = drawn.map((_, index) => String(index));
    expect(world.launched.toSorted()).toEqual(ids);
    expect(world.merged.toSorted()).toEqual(ids.filter((id) => drawn[+id]!.ending === "done"));
    expect(isActive(world.feature.status) || world.feature.pauseAsked).toBe(true);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});
