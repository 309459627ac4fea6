// Has a real Camus make runs of every kind, at rest and in mid-step, and writes down all that it stored.
import { mkdirSync, writeFileSync } from "node:fs";
import { checksOf } from "../../src/report/checks.js";
import { FORMAT_VERSION } from "../../src/store/connect.js";
import { SCENARIOS } from "../chaos/scenarios.js";
import { finding, implemented, planned, reviewed } from "../support/models/index.js";
import { startStage } from "../support/stage.js";
import { dump } from "./dump.js";

const PLAN = { "docs/plans/greeting.md": "# Greeting\n\n## Tasks\n\n- [ ] Greet people politely\n" };
const CHANGE = { "index.js": "changed\n" };

const stage = await startStage();
try {
  for (const { turns, begin } of Object.values(SCENARIOS)) {
    const { repo, mark } = await stage.project(turns);
    await begin(repo, mark);
    await stage.idle(repo);
  }
  const objects = { review: reviewed({ findings: [finding()] }) };
  const commanded = [
    [await stage.issue({ plan: planned({ clarity: "ambiguous", question: "Which greeting?" }) }), "/camus"],
    [await stage.issue({ implement: implemented(CHANGE) }, PLAN), "/camus --plan docs/plans/greeting.md"],
    [await stage.issue({ implement: implemented(CHANGE), ...objects }), "/camus --rounds 1", "/camus accept"],
    [await stage.pull(PLAN), "/camus-loop"],
  ] as const;
  for (const [made, ...commands] of commanded) {
    for (const command of commands) {
      ("issue" in made ? made.issue : made.pull).comment(command);
      await stage.idle(made.repo);
    }
  }
  const { issue, script } = await stage.issue({ implement: { fault: "hang" } });
  issue.comment("/camus");
  await stage.until(() => script.callsOf("implement").length > 0);
  await stage.camus.stop();

  const { catalog, journal, redis } = stage.store;
  const checks = (await catalog.all()).map(async ({ id }) => {
    return [id, checksOf((await journal.load(id))!).map(({ name, commit, state }) => `${commit} ${name}: ${state}`)];
  });
  await redis.set("camus:checks-when-dumped", JSON.stringify(Object.fromEntries(await Promise.all(checks))));
  mkdirSync("test/store/formats", { recursive: true });
  writeFileSync(`test/store/formats/${FORMAT_VERSION}.jsonl`, await dump(redis), { flag: "wx" });
} finally {
  await stage.close();
}
