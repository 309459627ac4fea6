import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { Receipt } from "../../schemas/receipt.js";
import { RunKind } from "../../schemas/request.js";
import { Verdict } from "../../schemas/review.js";
import { needsRunner } from "../../src/loop/schedule.js";
import { summarise } from "../../src/loop/summary.js";
import { checksOf } from "../../src/report/checks.js";
import { receiptOf } from "../../src/report/receipt.js";
import { statusComment } from "../../src/report/status-comment.js";
import { PartReview } from "../../src/steps/reviewer.js";
import { connect, FORMAT_VERSION } from "../../src/store/connect.js";
import { keys } from "../../src/store/keys.js";
import { Store } from "../../src/store/store.js";
import { startRedis } from "../chaos/redis.js";
import { restore } from "./dump.js";

const FORMATS = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);

it.each(FORMATS)("opens a dump of format %i whole", async (format) => {
  const server = await startRedis();
  const loader = await connect(server.url);
  await restore(loader, readFileSync(new URL(`formats/${format}.jsonl`, import.meta.url), "utf8"));
  loader.disconnect();
  const store = new Store(await connect(server.url));
  onTestFinished(async () => {
    store.close();
    await server.close();
  });
  const { catalog, journal, files, redis } = store;
  const [summaries, unfinished] = await Promise.all([catalog.all(), catalog.unfinished()]);
  const checks = JSON.parse((await redis.get("camus:checks-when-dumped"))!);
  expect(new Set(summaries.map(({ kind }) => kind))).toEqual(new Set(RunKind.options));
  expect(unfinished).toHaveLength(1);

  for (const summary of summaries) {
    const { id } = summary;
    const written = (await redis.lrange(keys.journal(id), 0, -1)).map((line) => {
      const { at, event } = JSON.parse(line);
      return { at, event };
    });
    expect(await journal.entries(id)).toMatchObject(written);
    const run = (await journal.load(id))!;
    expect(summarise(run)).toMatchObject(summary);
    expect(needsRunner(run)).toBe(unfinished.includes(id));
    expect(checksOf(run).map(({ name, commit, state }) => `${commit} ${name}: ${state}`)).toEqual(checks[id]);
    expect(statusComment(run, [])).toContain(id);
    for (const round of run.rounds) Receipt.parse(receiptOf(run, round));
    for (const name of await files.names(id, "part:")) PartReview.parse(JSON.parse(`${await files.get(id, name)}`));
    for (const { sha, parents } of run.commits) {
      expect(`${await files.get(id.split("-")[0]!, `pack:${sha}`)}`).toMatch(new RegExp(`^${parents.join(" ")}\nPACK`));
    }
  }
  const verdicts = await redis.mget(await redis.keys(keys.note("verdict:*")));
  for (const verdict of verdicts) Verdict.parse(JSON.parse(verdict!));
});
