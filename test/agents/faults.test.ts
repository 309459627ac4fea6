import { describe, expect, it } from "vitest";
import { finding, reviewed, type Turn } from "../support/models/index.js";
import { models, stage } from "./harness.js";

const OUTAGES: [Turn, object][] = [
  [{ fault: 401 }, { fault: "auth", remedy: expect.stringContaining("_API_KEY") }],
  [{ fault: "no_credit" }, { fault: "credit" }],
  [
    { fault: 429, retryAfter: 60 },
    { fault: "rate_limit", retryAfterMs: 60_000 },
  ],
  [{ fault: 400 }, { fault: "request" }],
  [{ fault: 500 }, { fault: "server" }],
  [{ fault: "overflow" }, { fault: "overflow" }],
  [{ fault: "cut" }, { fault: "stream", cause: expect.stringContaining("broke off") }],
  [{ servedBy: "gpt-3" }, { fault: "mismatch" }],
];

describe.concurrent.each(["claude", "codex"] as const)("%s", (vendor) => {
  it.each(OUTAGES)("explains %j", async (turn, expected) => {
    const result = await stage(vendor, turn).run();
    expect(result).toMatchObject({ kind: "outage", ...expected });
    expect(JSON.stringify(result)).not.toMatch(
      new RegExp(`${models.env.ANTHROPIC_API_KEY}|${models.env.OPENAI_API_KEY}`),
    );
  });

  it.each<Turn>([{ fault: "empty" }, { reply: { looks: "good" } }])("does not accept %j", async (turn) => {
    expect(await stage(vendor, turn).run()).toMatchObject({ kind: "malformed", session: expect.any(String) });
  });
});

describe.concurrent("a run that proves nothing", () => {
  it("is an outage when the stream stalls", async () => {
    const result = await stage("codex", { fault: "stall" }).run({}, { silenceMs: 2000 });
    expect(result).toMatchObject({ fault: "stream", cause: expect.stringContaining("stalled") });
  });

  it("is an outage when the process goes silent", async () => {
    const result = await stage("claude", { run: ["tail -f /dev/null"] }).run({}, { silenceMs: 700 });
    expect(result).toMatchObject({ fault: "process", cause: expect.stringContaining("silent") });
  });

  it("ends at its deadline", async () => {
    expect(await stage("codex", { fault: "hang" }).run({ timeoutMs: 1000 })).toMatchObject({ kind: "timed_out" });
  });

  it("is not answered by the model that Claude falls back to", async () => {
    const { run } = stage("claude", { fault: 404 });
    expect(await run()).toMatchObject({ kind: "outage", cause: expect.stringContaining("404") });
  });

  it("is blind when none of the reviewer's commands could start", async () => {
    expect(await stage("codex", { run: ["ls"], workdir: "/missing" }).run()).toMatchObject({ fault: "blind" });
  });

  it("is not blind when a command ran and failed", async () => {
    expect(await stage("codex", { run: ["false"] }).run()).toMatchObject({ kind: "answered" });
  });

  it.each([
    ["/workspace", { kind: "answered" }],
    ["/missing", { fault: "blind" }],
  ])("judges commands run from JavaScript in %s alike", async (workdir, expected) => {
    expect(await stage("codex", { run: ["ls"], workdir, fromScript: true }).run()).toMatchObject(expected);
  });

  it("names the field of one malformed finding", async () => {
    const result = await stage("codex", reviewed({ findings: [finding({ code_location: "somewhere" })] })).run();
    expect(result).toMatchObject({ kind: "malformed", problem: expect.stringContaining("code_location") });
  });

  it("refuses an answer over the size limit", async () => {
    const result = await stage("codex", reviewed({ overall_explanation: "x".repeat(1_100_000) })).run();
    expect(result).toMatchObject({ kind: "malformed", problem: expect.stringContaining("1 MiB") });
  });

  it("refuses a prompt that Codex would not take", async () => {
    expect(await stage("codex", {}).run({ prompt: "x".repeat(1_100_000) })).toMatchObject({ fault: "overflow" });
  });
});
