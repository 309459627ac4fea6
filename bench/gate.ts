// The gate, beside one bare run of Codex.
import assert from "node:assert/strict";
import type { Files, RepoHandle } from "../test/support/github/index.js";
import type { Stage } from "../test/support/stage.js";
import { type Figure, median, ms, sample, timed } from "./figures.js";
import { finishedReview, fresh, freshCode } from "./rig.js";
import { Machine } from "./yardsticks.js";

const SAMPLES = 5;

export async function gateFigures(stage: Stage, repo: RepoHandle, allowedMs: number): Promise<Figure[]> {
  const mark = fresh();
  const script = stage.models.script(mark);
  await repo.commit("topic", { "index.js": freshCode() });
  const pull = await repo.openPull({ head: "topic", body: mark });
  await finishedReview(stage, repo, pull.head);
  await stage.idle(repo);

  async function push(files: Files, options: Parameters<RepoHandle["commit"]>[2] = {}) {
    const held = stage.github.holdDeliveries();
    const sha = await repo.commit("topic", files, options);
    const took = await timed(() => Promise.all([held.release(), finishedReview(stage, repo, sha)]));
    assert.equal(repo.check(sha, "Camus review")!.conclusion, "success");
    await stage.idle(repo);
    return took;
  }

  const machine = new Machine(stage);
  const samples = await sample(SAMPLES, async () => {
    const change = { "index.js": freshCode() };
    const gate = await push(change);
    const bare = await machine.ask(script.calls.at(-1)!);
    await repo.commit(repo.defaultBranch, { "NEWS.md": fresh() });
    const asked = script.calls.length;
    const reused = await push(change, { from: repo.defaultBranch, force: true });
    assert.equal(script.calls.length, asked, "A rebased change was reviewed again");
    return { gate, bare, reused };
  });
  const [gate, bare] = [median(samples, (one) => one.gate), median(samples, (one) => one.bare)];
  return [
    {
      measure: "Push to finished gate: over one bare Codex run",
      ...ms(gate - bare),
      beside: { Camus: ms(gate), bare: ms(bare) },
      samples: SAMPLES,
      target: ["at most", allowedMs],
    },
    {
      measure: "Rebase to reused verdict, with no model call",
      ...ms(median(samples, (one) => one.reused)),
      samples: SAMPLES,
      target: ["under", 1_000],
    },
  ];
}
