// Webhooks over 32 connections. Both servers write to one Redis, which syncs to disk before it answers.
import { fileURLToPath } from "node:url";
import { startCamus } from "../../test/support/camus.js";
import { type Figure, median, ms, sample, times } from "../figures.js";
import { withStage } from "../rig.js";
import { flooder, perSecond } from "../webhooks.js";

const SAMPLES = 15;
const BARE_PROBOT = fileURLToPath(new URL("../bare-probot.mjs", import.meta.url));

export function intake(): Promise<Figure[]> {
  return withStage({}, async (stage): Promise<Figure[]> => {
    const flood = await flooder(stage);
    const probot = await startCamus([stage.store.redis.options.path!], stage.env, BARE_PROBOT);
    const pairs = await sample(SAMPLES, async () => ({
      camus: await flood(stage.camus.url),
      bare: await flood(probot.url),
    })).finally(() => probot.stop());
    const [camus, bare] = [median(pairs, (pair) => pair.camus.rate), median(pairs, (pair) => pair.bare.rate)];
    return [
      {
        measure: "Webhooks stored: of bare Probot's rate",
        ...times(camus / bare),
        beside: { Camus: perSecond(camus), Probot: perSecond(bare) },
        samples: SAMPLES,
        target: ["at least", 0.8],
      },
      {
        measure: "Webhook answered: p99",
        ...ms(median(pairs, (pair) => pair.camus.p99)),
        beside: { Probot: ms(median(pairs, (pair) => pair.bare.p99)) },
        samples: SAMPLES,
        target: ["under", 100],
      },
    ];
  });
}
