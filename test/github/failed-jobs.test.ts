import { expect, it } from "vitest";
import { readFailedJobs } from "../../src/github/failed-jobs.js";
import { useRig } from "../publish/rig.js";

const scene = useRig();

it("holds only the start and the end of a long log", async () => {
  const { repo, where, base, deps } = await scene();
  repo.addFailedJob({ sha: base, name: "test", log: `first\n${"noise\n".repeat(200_000)}last\n` });
  repo.addFailedJob({ sha: base, name: "expired", log: null });
  const [long, expired] = await readFailedJobs(deps.github.client(where), where, base);
  expect(long.log).toMatch(/first\n.*bytes left out.*last\n/s);
  expect(long.log.length).toBeLessThan(1_100_000);
  expect(expired.log).toContain("no longer has");
});
