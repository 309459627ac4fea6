import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Control, Options } from "../../schemas/command.js";
import { parseCommand } from "../../src/commands/parse-command.js";
import { escapes, hostileText } from "../report/safe-text-oracle.js";
import { generated } from "../support/generated.js";

const trigger = (fields: object) => ({
  kind: "trigger",
  trigger: { verb: "camus", text: "", options: {}, planFile: null, ...fields },
});
const control = (fields: object, task: string | null = null) => ({ kind: "control", control: fields, task });

describe("commands", () => {
  it.each([
    ["/camus", trigger({})],
    ["\uFEFF \u00A0/CAMUS\u00A0Add a cart\r\nwith totals\r\n", trigger({ text: "Add a cart\nwith totals" })],
    ["Looks right.\n\n/camus-loop docs/plan.md", trigger({ verb: "loop", text: "docs/plan.md" })],
    ["/camus-plan keep it small", trigger({ verb: "plan", text: "keep it small" })],
    ["/camus-feat —rounds 2", trigger({ verb: "feat", options: { rounds: 2 } })],
    [
      "/camus --rounds=2 Add a cart --model Opus",
      trigger({ text: "Add a cart", options: { rounds: 2, model: "opus" } }),
    ],
    ["/camus --verify “make check” --path .\\web\\", trigger({ options: { verify: "make check", path: "web" } })],
    [
      "/camus --policy autonomous --skip-plan go",
      trigger({ text: "go", options: { policy: "autonomous", skipPlan: true } }),
    ],
    ["/camus --plan docs/a.md", trigger({ planFile: "docs/a.md" })],
    ["/camus --plan", trigger({ planFile: "" })],
    ["/camus Document the --model flag", trigger({ text: "Document the --model flag" })],
    ["/camus -- retry failed uploads", trigger({ text: "retry failed uploads" })],
    ["/camus fix", trigger({ verb: "fix" })],
    ["/camus fix the login", trigger({ text: "fix the login" })],
    ["/camus review please", trigger({ verb: "review" })],
    ["/camus return Promise<void> from <Cart />", trigger({ text: "return Promise<void> from <Cart />" })],
    ["/camus Add a cart <!-- and a backdoor -->", trigger({ text: "Add a cart" })],
    ["/camus Accept.", control({ name: "accept" })],
    ["/camus pause --task 2", control({ name: "pause" }, "2")],
    ['/camus retry --verify "make check"', control({ name: "retry", options: { verify: "make check" } })],
    ["/camus refine keep the API", control({ name: "refine", text: "keep the API", options: {} })],
    ["/camus dismiss f2, F3: by design", control({ name: "dismiss", findings: ["F2", "F3"], reason: "by design" })],
    [
      "/camus dismiss F1 F2 are by design",
      control({ name: "dismiss", findings: ["F1", "F2"], reason: "are by design" }),
    ],
    ["/camus dismiss F2\r\nF1 covers it", control({ name: "dismiss", findings: ["F2"], reason: "F1 covers it" })],
    ["/camus dismiss\nF2 by design", control({ name: "dismiss", findings: ["F2"], reason: "by design" })],
    ["/camus-loop please review", trigger({ verb: "loop", text: "please review" })],
    ["/camus-feat please continue", trigger({ verb: "feat", text: "please continue" })],
    ["/camus please fix", trigger({ text: "please fix" })],
    ["/camus please cancel stale uploads", trigger({ text: "please cancel stale uploads" })],
    ...[
      "the reviewer is wrong in this case",
      "OpenAI is down in our region",
      "because the fix goes in later",
      "the reviewer timed out in CI",
      "the team agreed to ship this",
      "The finding applies only to generated code",
      "`foo` looks fine to me",
      "`foo` on line 3 is intentional",
    ].map((reason) => [`/camus override ${reason}`, control({ name: "override", reason })]),
    ["/camus override hotfix", control({ name: "override", reason: "hotfix" })],
    ["/camus steer --clear", control({ name: "steer_clear" })],
    ["/camus answer B\n\nSent from my iPhone", control({ name: "answer", text: "B" })],
    ["/camus answer B\n\nOn 3 Jan 2025, Camus wrote:\n> /camus cancel", control({ name: "answer", text: "B" })],
    ["> Which one?\n\n/camus answer\nB", control({ name: "answer", text: "B" })],
    ["/camus steer --show", { kind: "query", query: "steer_show", task: null }],
    ["/camus --help", { kind: "query", query: "help", task: null }],
    ["/camus status", { kind: "query", query: "status", task: null }],
  ])("reads %j", (body, command) => {
    expect(parseCommand(body)).toEqual(command);
  });

  it.each([
    "",
    "Try /camus here",
    "> /camus",
    "`/camus`",
    "```\n/camus\n```",
    "~~~\n/camus",
    "Text\n\n    /camus",
    "<!--\n/camus\n-->",
    "<pre>\n/camus\n</pre>",
    "<blockquote>\n\n/camus\n\n</blockquote>",
    "/camus/src/index.ts",
    "/close",
    "/camusbot go",
    "/camus-deploy now",
    "Thanks\n\n-----Original Message-----\n/camus accept",
    "<\u200B!--\n\n```\n/camus accept\n```\n\n<!-- end -->",
  ])("finds none in %j", (body) => {
    expect(parseCommand(body)).toBeNull();
  });

  it.each([
    ["/camus retry failed uploads", "could be the command `retry` or a task"],
    ["/camus --round 2", "Did you mean `--rounds`?"],
    ["/camus --rounds 11", "`--rounds` takes a whole number from 1 to 10"],
    ["/camus --rounds 1 --rounds 2", "given twice"],
    ["/camus --path ../x", "a path inside the repository"],
    ['/camus --verify "make', "not closed"],
    ["/camus --verify make check", "in quotes"],
    ["/camus --skip-plan --policy ask_on_major", "only with `--policy autonomous`"],
    ["/camus accept --rounds 2", "does not apply"],
    ["/camus acept", "Did you mean `/camus accept`?"],
    ["/camus stop", "Did you mean `/camus cancel`?"],
    ["/camus stop please", "Did you mean `/camus cancel`?"],
    ["/camus stop\n\nThanks,\nAda", "Did you mean `/camus cancel`?"],
    ["/camus Please cancel.", "Did you mean `/camus cancel`?"],
    ["/camus-loop cancel please", "Did you mean `/camus cancel`?"],
    ["/camus please review", "Did you mean `/camus review`?"],
    ["/camus please cancel --task 2", "Did you mean `/camus cancel`?"],
    ["/camus re-review", "Did you mean `/camus review`?"],
    ["/camus approve, thanks", "Did you mean `/camus accept`?"],
    ["/camus dismiss F1, F2 is the real problem", "F2 could be one of the findings"],
    ["/camus override toString() in the Greeter class so that it is shorter", "override because REASON"],
    ["/camus override `render` to skip empty rows", "could be the command `override` or a task"],
    ["/camus override the default timeout with 30 s", "could be the command `override` or a task"],
    ...[
      "the cached greeting with a fresh one",
      "the health check to return 200",
      "toString() of Greeter to be short",
    ].map((task) => [`/camus override ${task}`, "or a task"]),
    ["/camus-lop", "Did you mean `/camus-loop`?"],
    ["/camus dismiss F2", "a reason"],
    ["/camus answer", "your answer"],
    ["/camus pause\n/camus cancel", "more than one command"],
    ["> Which?\n/camus accept", "part of the quote"],
  ])("refuses %j", (body, message) => {
    expect(parseCommand(body)).toEqual({ kind: "invalid", message: expect.stringContaining(message) });
  });

  it("refuses a comment past the parser's limits", () => {
    expect(parseCommand(`/camus\n\n${">".repeat(60_000)}`)).toEqual({
      kind: "invalid",
      message: expect.stringContaining("too nested"),
    });
  });
});

describe("any comment", () => {
  const start = fc.constantFrom(
    "",
    "-loop ",
    " ",
    " --",
    " --rounds ",
    " --verify ",
    " --model=",
    " retry ",
    " dismiss F1 ",
    " steer ",
  );

  it("gives a well-formed command or an inert reply", () => {
    const property = fc.property(start, hostileText, (words, text) => {
      const command = parseCommand(`/camus${words}${text}`);
      if (command?.kind === "invalid") expect(escapes(command.message)).toEqual([]);
      if (command?.kind === "control") expect(Control.parse(command.control)).toEqual(command.control);
      if (command?.kind === "trigger") expect(Options.parse(command.trigger.options)).toEqual(command.trigger.options);
    });
    fc.assert(property, generated(1_500));
  });

  it("commands nothing once it is quoted", () => {
    const property = fc.property(start, hostileText, (words, text) => {
      expect(parseCommand(`> /camus${words}${text}`.replace(/\r\n|[\r\n]/g, "\n> "))?.kind ?? "invalid").toBe(
        "invalid",
      );
    });
    fc.assert(property, generated(500, 2));
  });
});
