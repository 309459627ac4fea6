// The 👀 on a command, while every slot of the runner is taken.
import { latch } from "../../test/support/stage.js";
import { type Figure, median, ms, percentile, sample, timed } from "../figures.js";
import { openIssue, withStage } from "../rig.js";

const SLOTS = 4;
const SAMPLES = 60;
/** The agents keep a process busy now and then, as ones that run tests do. */
const WORK = "while :; do timeout 0.2 sh -c 'while :; do :; done'; sleep 0.2; done";

export function reaction(): Promise<Figure[]> {
  return withStage({ env: { CAMUS_CONCURRENCY: String(SLOTS) } }, async (stage) => {
    const { repo } = await stage.project();
    await sample(SLOTS, async () => {
      const { opened, open } = latch();
      const implement = () => {
        open();
        return { run: [WORK] };
      };
      openIssue(stage, repo, { implement }).issue.comment("/camus");
      await opened;
    });

    const waits = await sample(SAMPLES, async () => {
      const { issue } = openIssue(stage, repo, {});
      await stage.github.settled();
      return timed(() => {
        const command = issue.comment("/camus");
        return stage.github.until(() => command.reactions.length > 0);
      });
    });
    return [
      {
        measure: "Comment to reaction, every slot busy: p95",
        ...ms(percentile(waits, 95)),
        beside: { median: ms(median(waits)), slowest: ms(Math.max(...waits)) },
        samples: SAMPLES,
        target: ["under", 250],
      },
    ];
  });
}
