import { Queues } from "../src/store/queues.js";
import type { IssueHandle } from "../test/support/github/index.js";
import type { Stage } from "../test/support/stage.js";
import { type Figure, median, ms, sample, timed } from "./figures.js";

const SAMPLES = 5;

/** From a control until GitHub shows something other than the reaction. */
export async function timeToAnswer(stage: Stage, issue: IssueHandle, words: string) {
  const { github, store } = stage;
  // What is still being written for the last command would pass for this one's answer.
  const queues = new Queues(store.redis, store.catalog);
  const jobs = () => [queues.intake, queues.publish].map((queue) => queue.getJobCountByTypes("waiting", "active"));
  await stage.until(async () => (await Promise.all(jobs())).every((count) => count === 0));
  await queues.close();

  const before = github.requests.length;
  const isShown = () =>
    github.requests.slice(before).some(({ write, status, route }) => write && status && !route.endsWith("reactions"));
  return timed(() => {
    issue.comment(`/camus ${words}`);
    return github.until(isShown);
  });
}

export async function controlFigure(stage: Stage, issue: IssueHandle): Promise<Figure> {
  const waits = await sample(SAMPLES, () => timeToAnswer(stage, issue, "status"));
  return { measure: "/camus status: to the reply", ...ms(median(waits)), samples: SAMPLES };
}
