import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, it, vi } from "vitest";
import { type Fault, implemented, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const CHANGE = { "index.js": "changed\n" };
const READY = { draft: false };

/** A gate whose review is under way, and stays so until `finish`. */
async function heldGate() {
  const { opened, open } = latch();
  const made = await stage.pull(CHANGE, { review: { ...reviewed(), until: opened } }, {}, READY);
  await stage.until(() => made.script.calls.length > 0);
  return { ...made, finish: open, conclusion: () => made.repo.check(made.pull.head, "Camus review")?.conclusion };
}

describe("the private Redis", () => {
  const redisPid = async () => Number(/process_id:(\d+)/.exec(await stage.store.redis.info("server"))![1]);

  it("is started again when it is killed, and the review under way is not bought twice", async () => {
    const { repo, script, finish, conclusion } = await heldGate();
    const killed = await redisPid();
    // Without a PATH, the test's own store cannot be the one that starts it.
    vi.stubEnv("PATH", "/nonexistent");
    process.kill(killed, "SIGKILL");
    await stage.until(async () => (await redisPid()) !== killed).finally(vi.unstubAllEnvs);
    finish();

    await stage.idle(repo);
    expect([conclusion(), script.calls.length]).toEqual(["success", 1]);
  });

  it("is adopted after a crash, and what was delivered meanwhile is asked for again", async () => {
    const { issue } = await stage.issue();
    const orphan = await redisPid();
    await stage.camus.stop("SIGKILL");
    issue.comment("/camus help");
    await stage.github.settled();
    const { guid } = stage.github.deliveries.at(-1)!;
    await stage.restart("SIGKILL");

    await stage.until(() => issue.comments(stage.github.bot).length === 1);
    await stage.github.settled();
    const attempts = stage.github.deliveries.filter((one) => one.guid === guid);
    expect(attempts.map(({ status }) => status)).toEqual([0, 200]);
    expect(await redisPid()).toBe(orphan);
  });
});

describe.concurrent("a repository", () => {
  it("is followed when it is renamed and transferred in mid-run", async () => {
    const { opened, open } = latch();
    const { repo, issue, script } = await stage.issue({ implement: { ...implemented(CHANGE), until: opened } });
    issue.comment("/camus --skip-plan --policy autonomous");
    await stage.until(() => script.calls.length > 0);
    repo.rename("renamed");
    repo.transfer("new-owner");
    await stage.until(async () => (await stage.runs(repo))[0].repo.owner === "new-owner");
    open();

    expect(await stage.idle(repo)).toMatchObject({ status: "done", repo: { name: "renamed" } });
    expect(repo.pulls()).toMatchObject([{ draft: false }]);
    expect(repo.checks(repo.pulls()[0].head).map(({ conclusion }) => conclusion)).toEqual(["success", "success"]);
    expect(issue.comments(stage.github.bot)).toHaveLength(2);
  });

  it.each(["archive", "uninstall"] as const)("has its run cancelled, and no green, after %s", async (act) => {
    const { repo, conclusion } = await heldGate();
    repo[act]();
    expect(await stage.idle(repo)).toMatchObject({ status: "cancelled" });
    expect(conclusion()).not.toBe("success");
  });

  it("loses no run to late news of an archiving that was undone", async () => {
    const { repo, finish, conclusion } = await heldGate();
    const late = stage.github.holdDeliveries({ repo, event: "repository.archived" });
    repo.archive();
    repo.unarchive();
    const [{ guid }] = late.held;
    await late.release();
    await stage.until(() => stage.store.notes.get(`handled:delivery-${guid}`));
    finish();

    await stage.idle(repo);
    expect(conclusion()).toBe("success");
  });

  it("takes no command from an account that GitHub cannot look up", async () => {
    const { repo, issue } = await stage.issue();
    stage.github.fault({ repo, route: "/permission", status: 404 });
    issue.comment("/camus");
    expect(await stage.idle(repo)).toBeUndefined();
    expect(issue.comments(stage.github.bot)).toMatchObject([{ body: expect.stringContaining("write access") }]);
  });

  it("is told when a brief is past its limit, and nothing starts", async () => {
    const { repo, issue } = await stage.issue();
    for (const letter of "abcdefg") issue.comment(letter.repeat(60_000));
    issue.comment("/camus");
    expect(await stage.idle(repo)).toBeUndefined();
    expect(issue.comments(stage.github.bot)).toMatchObject([{ body: expect.stringContaining("400,000 characters") }]);
  });

  it("cannot stall the runner with a pattern in reviewer.ignore", async () => {
    const config = { ".github/camus.yml": `reviewer: { ignore: ["${"*a".repeat(30)}b"] }\n` };
    const { repo, pull } = await stage.pull({ ["a".repeat(200)]: "text\n" }, {}, config, READY);
    await stage.idle(repo);
    expect(repo.check(pull.head, "Camus review")).toMatchObject({
      conclusion: "action_required",
      output: { summary: expect.stringContaining("take too long to match") },
    });
  });
});

describe("a vendor", () => {
  const WORDS: [Fault, RegExp][] = [
    [401, /rejected the API key.*Check OPENAI_API_KEY/s],
    ["no_credit", /out of credit.*Add credit/s],
    [429, /limiting the rate.*raise the account's rate limits/s],
    [500, /failing or overloaded.*has recovered/s],
    ["cut", /broke off.*a proxy/s],
  ];

  it("that is down pauses every run, each with its own cause, and none fails", async () => {
    const { opened, open } = latch();
    let isDown = true;
    const gates = await Promise.all(
      WORDS.map(([fault]) =>
        stage.pull(CHANGE, { review: () => (isDown ? { fault, until: opened } : reviewed()) }, {}, READY),
      ),
    );
    await stage.until(() => gates.every(({ script }) => script.calls.length > 0));
    open();
    const setbacks = async ({ repo }) => (await stage.runs(repo))[0].timeline.flatMap(({ outage }) => outage ?? []);
    // Three failures would have stopped a run that had to bear them alone.
    await stage.until(async () => (await Promise.all(gates.map(setbacks))).some((own) => own.length >= 3));
    isDown = false;

    for (const [index, gate] of gates.entries()) {
      expect(await stage.idle(gate.repo)).toMatchObject({ status: "done", controls: [] });
      const [{ cause, remedy }] = await setbacks(gate);
      expect(`${cause} ${remedy}`).toMatch(WORDS[index][1]);
    }
  });

  it("that fails one run alone stops it after three attempts, with the cause and the remedy", async () => {
    const { repo, pull, script } = await stage.pull(CHANGE, { review: { fault: "overflow" } }, {}, READY);
    const check = await stage.until(() => repo.checks(pull.head).find(({ conclusion }) => conclusion));
    expect(check.conclusion).toBe("action_required");
    expect(check.output.summary).toMatch(/cannot fit the conversation.*Split the work/s);
    expect(script.calls).toHaveLength(3);
  });
});

it.each([
  [{ "content-length": 25 * 1024 ** 2 + 1 }, 413],
  [{ "transfer-encoding": "chunked" }, 411],
])("refuses a webhook with %j before it reads the body", async (headers, status) => {
  const sent = request(`${stage.camus.url}/api/github/webhooks`, { method: "POST", headers });
  sent.flushHeaders();
  const [response] = await once(sent, "response");
  sent.destroy();
  expect(response.statusCode).toBe(status);
});
