// What only a whole server can show: what it keeps from untrusted code, and what outlives it.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { GREEN, greeting, onIssue, START } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

/** The one place where a test can change what a check sees between two of its runs. */
const shared = mkdtempSync(join(tmpdir(), "camus-shared-"));
const stage = useStage({
  env: {
    CAMUS_TOOLCHAINS: shared,
    CAMUS_STUDIO_TOKEN: "dummy-studio-token-0123456789",
    CAMUS_CONCURRENCY: "1",
    CAMUS_MAX_RUN_TOKENS: "200000",
  },
});
const implement = implemented(greeting("Good day"));
afterAll(() => rmSync(shared, { recursive: true }));

it("shows no key, token or Redis socket to an agent, an install or a check", async () => {
  const { ANTHROPIC_API_KEY, OPENAI_API_KEY, WEBHOOK_SECRET, CAMUS_STUDIO_TOKEN, PRIVATE_KEY } = stage.env;
  const socket = stage.store.redis.options.path!;
  expect(existsSync(socket)).toBe(true);
  const secrets = [ANTHROPIC_API_KEY, OPENAI_API_KEY, WEBHOOK_SECRET, CAMUS_STUDIO_TOKEN, PRIVATE_KEY!.split("\n")[2]];
  // The last two must be found, or the search is blind. The list is encoded so that it does not find itself.
  const wanted = [...secrets, "ghs_", "x-access-token", "extraheader", socket, "PATH=", "in plain sight"];
  const look = `
    { env; cat /proc/[0-9]*/environ; ls -d ${stage.dataDir}/*/* ; git config --list
      find /workspace "$HOME" /tmp ${stage.dataDir} -type f -size -999k -exec cat {} +; } 2>/dev/null |
      grep -aoFf <(base64 -d <<< ${btoa(wanted.join("\n"))}) | LC_ALL=C sort -u | tr -d ' \\n'`;
  const assert = 'test "$(bash look.sh)" = PATH=inplainsight';
  const run = ['echo "[$(bash look.sh)]"'];
  const { say, script, checks, posted } = await onIssue(
    stage,
    { implement: { ...implement, run }, review: { ...reviewed(), run } },
    { "look.sh": look, "decoy.txt": "in plain sight", ".github/camus.yml": `setup: ${assert}\nverify: ${assert}\n` },
  );
  expect(await say(START)).toBe("done");
  expect(checks()).toEqual(GREEN);
  for (const { outputs } of script.calls) expect(outputs.at(-1)).toContain("[PATH=inplainsight]");

  const shown = [...stage.camus.log, ...posted(), ...script.calls.map(({ text }) => text)].join("\n");
  expect([...secrets, ...stage.github.tokens()].filter((secret) => shown.includes(secret!))).toEqual([]);
});

it("holds any repository to its ceiling on tokens, and gives a waiting run's only slot to the next", async () => {
  const costly = await onIssue(stage, { implement: { ...implement, usage: { input: 250_000 } } });
  expect(await costly.say(START)).toBe("needs_decision: budget");
  expect(costly.lastSaid()).toMatch(/200,000 tokens.*`CAMUS_MAX_RUN_TOKENS`/s);

  expect(await (await onIssue(stage)).say(START)).toBe("no_changes");
  expect(await costly.outcome()).toBe("needs_decision: budget");
});

it("reruns a failed check once when nothing else blocks, and reports a pass as flaky", async () => {
  const mended = join(shared, "mended");
  const { repo, say, roles, checks, head } = await onIssue(
    stage,
    {
      implement,
      review: async () => {
        await stage.until(async () => (await stage.runs(repo))[0].rounds[0].verify);
        writeFileSync(mended, "");
        return reviewed();
      },
    },
    { ".github/camus.yml": `verify: grep -q Hello index.js || test -f ${mended}\n` },
  );
  expect(await say(START)).toBe("done");
  expect(roles()).toBe("implement review");
  expect(checks()).toEqual(GREEN);
  expect(repo.check(head(), "Camus verify")!.output.summary).toContain("flaky");
});

it("finds everything after a crash, and buys no finished step again", async () => {
  const { repo, issue, outcome, script, roles, checks, posted } = await onIssue(stage, {
    implement,
    review: [reviewed({ findings: [finding()] }), reviewed()],
    fix: [{ fault: "hang" }, fixed(greeting("Hi"))],
  });
  issue.comment(START);
  await stage.until(() => script.callsOf("fix").length === 1);
  await stage.restart("SIGKILL");

  expect(await outcome()).toBe("done");
  expect(roles()).toBe("implement review fix fix review");
  expect(checks()).toEqual(GREEN);
  expect([repo.pulls().length, posted().length]).toEqual([1, 2]);
  const listed = JSON.parse((await stage.cli("status", "--json")).stdout);
  expect(listed[0]).toMatchObject({ kind: "task", repo: repo.fullName, number: 1, status: "done", rounds: 2 });
});
