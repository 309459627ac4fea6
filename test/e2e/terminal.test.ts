import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { CAMUS_BIN, runCamus } from "../support/camus.js";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage();
const ESCAPE = "\u001b";

describe.concurrent("the terminal", () => {
  it("lists a run, shows it whole, and looks back on it, with foreign text left inert", async () => {
    const title = `Crashes ${ESCAPE}]0;owned\u0007on ${ESCAPE}[31mempty input`;
    const { repo, pull } = await stage.pull(
      { "index.js": "changed\n" },
      { review: reviewed({ findings: [finding({ title })] }) },
    );
    pull.comment("/camus review");
    const { id } = await stage.idle(repo);

    const row = {
      id,
      kind: "gate",
      repo: repo.fullName,
      number: 1,
      status: "needs_decision",
      reason: "round_cap",
      rounds: 1,
    };
    const [list, one, table, view, retro, watched] = await Promise.all([
      stage.cli("status", "--json"),
      stage.cli("status", id.slice(0, 8).toUpperCase(), "--json"),
      stage.cli("status"),
      stage.cli("status", `${repo.fullName}#1`),
      stage.cli("retro", repo.fullName, "--json"),
      stage.cli("watch", id),
    ]);
    expect(JSON.parse(list.stdout)).toContainEqual(row);
    expect(JSON.parse(one.stdout)).toMatchObject({ ...row, findings: [{ id: "F1" }], receipts: [{}] });
    expect(table.stdout).toMatch(new RegExp(`${id} +gate +${repo.fullName}#1 +needs_decision \\(round_cap\\) +1`));
    expect(view.stdout).toMatch(/F1 +P1 +open +Crashes on empty input +index.js:1/);
    expect(view.stdout).not.toContain(ESCAPE);
    expect(watched).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("1 blocking finding") });
    expect(JSON.parse(retro.stdout)).toMatchObject({
      runs: 1,
      stopReasons: [{ value: "round_cap", count: 1 }],
      advice: [],
    });

    pull.comment("/camus retro");
    await stage.idle(repo);
    expect(pull.comments().at(-1).body).toContain("1 raised, 0 dismissed");
  });

  it("steers a run, and pauses it from `camus watch` in a real terminal", async () => {
    const held = latch();
    const { repo, issue, script } = await stage.issue({
      implement: { ...implemented({ "index.js": "one\n" }), until: held.opened },
      fix: fixed({ "index.js": "two\n" }),
    });
    issue.comment("/camus --policy autonomous --skip-plan");
    await stage.until(() => script.calls.length > 0);
    const [{ id }] = await stage.runs(repo);

    expect((await stage.cli("steer", id, "Use", "tabs")).exitCode).toBe(0);
    expect((await stage.cli("steer", id, "--show")).stdout).toContain("Use tabs");
    // `script` gives the command a pseudo-terminal.
    const command = `stty rows 14 cols 70; ${process.execPath} ${CAMUS_BIN} watch ${id}`;
    const terminal = execa("script", ["-qec", command, "/dev/null"], {
      env: { ...stage.env, TERM: "xterm" },
      extendEnv: false,
    });
    let screen = "";
    terminal.stdout.on("data", (chunk) => {
      screen += stripVTControlCharacters(String(chunk));
    });
    for (const [keys, shown] of [
      ["", "Improve the greeting"],
      ["", "Use tabs"],
      ["c", "notes are dropped"],
      ["gKeep it quiet\r", "Noted."],
      ["p", "p resume"],
    ]) {
      terminal.stdin.write(keys);
      await stage.until(() => screen.includes(shown));
    }
    held.open();
    expect(await stage.idle(repo)).toMatchObject({ status: "paused" });
    terminal.stdin.write("p");
    await stage.until(() => screen.includes("Resumed."));
    terminal.stdin.write("q");
    expect((await terminal).exitCode).toBe(0);

    const run = await stage.idle(repo);
    expect(run.status).toBe("done");
    expect(run.controls.map(({ control, via }) => `${via} ${control.name}`)).toEqual(
      ["steer", "steer_clear", "steer", "pause", "resume"].map((name) => `terminal ${name}`),
    );
    expect(script.callsOf("fix")[0].prompt).toContain("Keep it quiet");
    expect(script.callsOf("fix")[0].text).not.toContain("Use tabs");
    expect(await stage.cli("steer", id, "Too late")).toMatchObject({
      exitCode: 1,
      stderr: "camus: It is too late for that: the run is done.",
    });
  });

  it("answers bad input with one line and a failing exit code", async () => {
    const unknown = await stage.cli("status", "nothing");
    expect(unknown).toMatchObject({
      exitCode: 1,
      stdout: "",
      stderr: "camus: There is no run nothing. `camus status` lists them.",
    });
    expect(await stage.cli("steer", "some-run")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("give one of"),
    });
  });

  it("prints its version, and is quiet when its reader has left", async () => {
    expect((await stage.cli("--version")).stdout).toMatch(/^\d+\.\d+\.\d+$/);
    const listing = stage.cli("status", "--json");
    listing.stdout.destroy();
    expect(await listing).toMatchObject({ exitCode: 0, stderr: "" });
  });

  it("uses colour only where it is wanted", async () => {
    const { repo, pull } = await stage.pull({ "index.js": "changed\n" });
    pull.comment("/camus override The reviewer is not needed");
    const { id } = await stage.idle(repo);
    const shown = async (env) =>
      (await runCamus(["status", id], { ...stage.env, TERM: "xterm-256color", ...env })).stdout;
    expect(await shown({ FORCE_COLOR: "1" })).toContain(ESCAPE);
    expect(await shown({})).not.toContain(ESCAPE);
  });
});
