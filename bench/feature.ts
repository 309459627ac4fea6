import assert from "node:assert/strict";
import type { Stage } from "../test/support/stage.js";
import { oneRound, openIssue, PATIENCE_MS, type Think, timeToReadyPull } from "./rig.js";

/** From the label to the ready pull request of a feature. Tasks that are not independent run one at a time. */
export async function runFeature(stage: Stage, think: Think, { tasks = 1, independent = false }) {
  const { repo } = await stage.project();
  const item = (n: number) => `- [ ] Add greeting number ${n + 1}${independent ? " (depends on: none)" : ""}`;
  const list = Array.from({ length: tasks }, (_, n) => item(n)).join("\n");
  const { issue, script } = openIssue(stage, repo, oneRound(think), list);
  const total = await timeToReadyPull(stage, repo, () => issue.label("camus:feat"));
  await stage.idle(repo, PATIENCE_MS);
  assert.equal(script.callsOf("implement").length, tasks);
  return total;
}
