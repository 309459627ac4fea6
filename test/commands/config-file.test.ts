import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Config } from "../../schemas/config.js";
import { parseConfig } from "../../src/commands/config-file.js";
import { configReply } from "../../src/report/replies.js";
import { escapes, hostileText } from "../report/safe-text-oracle.js";
import { generated } from "../support/generated.js";

const parse = (text: string) => parseConfig(Buffer.from(text));
const valid = (settings: object) => ({ kind: "valid", config: Config.parse(settings) });
const SAMPLE = "# Café\nrounds: 2\nverify:\n  - npm test\nreviewer:\n  instructions: |\n    Soyez sévère.\n";

describe("files that work", () => {
  it.each([
    ["UTF-8", Buffer.from(SAMPLE)],
    ["a BOM and CRLF", Buffer.from(`\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`)],
    ["UTF-16 LE", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le")],
    ["UTF-16 BE", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le").swap16()],
    ["non-breaking spaces", Buffer.from(SAMPLE.replaceAll(" ", "\u00A0"))],
    ["document marks", Buffer.from(`---\n${SAMPLE}...\n`)],
  ])("reads %s", (_, bytes) => {
    expect(parseConfig(bytes)).toEqual(
      valid({ rounds: 2, verify: ["npm test"], reviewer: { instructions: "Soyez sévère.\n" } }),
    );
  });

  it.each([null, "", "\n", "# rounds: 2\n", "---\n", "reviewer:\n  # scope: light\nenv:\n", "reviewer:\n  ignore:\n"])(
    "gives the defaults for %j",
    (text) => expect(parseConfig(text === null ? null : Buffer.from(text))).toEqual(valid({})),
  );

  it.each([
    [
      "env: { PYTHON: 3.10, MODE: 0755, CI: true, BLANK: }",
      { env: { PYTHON: "3.10", MODE: "0755", CI: true, BLANK: "" } },
    ],
    [
      "block_on: p1\npolicy: Ask-On-Major\nmaker: { model: Opus }\nreviewer: { effort: HIGH }",
      { block_on: "P1", policy: "ask_on_major", maker: { model: "opus" }, reviewer: { effort: "high" } },
    ],
    ["verify: None", { verify: "none" }],
    ["setup: &make make\nverify: *make", { setup: "make", verify: "make" }],
  ])("reads %j", (text, settings) => {
    expect(parse(text)).toEqual(valid(settings));
  });
});

describe("files that do not", () => {
  it.each([
    ["# note\nround: 2", "Line 2: round is not a key. Did you mean rounds?"],
    ["Rounds: 2", "Did you mean rounds?"],
    ["verifyMinutes: 2", "Did you mean verify_minutes?"],
    ["reviewer:\n  scope: full\n  efort: high", "Line 3: reviewer.efort is not a key. Did you mean effort?"],
    ["reviewer:\nmodel: x", "Line 2: model is not a key. Indent it under maker or reviewer."],
    ["gate:\n  enabled: true\n  rounds: 2", "Line 3: gate.rounds is not a key. It belongs at the top level"],
    ["gate:\n  colour: red", "The keys here are enabled, verify."],
    ["__proto__: { rounds: 2 }", "__proto__ is not a key"],
    ["rounds: three", 'Line 1: rounds must be a number, but is "three".'],
    ["rounds: 11", "rounds must be at most 10, but is 11."],
    ["proof: yes", "proof must be true or false"],
    ["block_on: P3", "block_on must be one of P0, P1, P2"],
    ["gate: false", 'gate must be lines of the form "key: value"'],
    ["verify:\n  - make\n  - echo a: b", "verify must be a command or a list of commands"],
    ["verify: []", "verify needs a value"],
    ["services:\n  - run: a\n    port: 2000\n  - run: b", "Line 4: services.port is missing."],
    ["env:\n  MY-VAR: 1", "Line 2: env.MY-VAR is not a variable's name"],
    ["gate:\n\tenabled: true", "Line 2 (enabled: true): Indent with spaces"],
    ["rounds: 2\n  policy: autonomous", "Line 1 (rounds: 2): Check the indent here and on the next"],
    ["gate:\n    enabled: true\n  verify: true", "Line 3 (verify: true): Check the indent"],
    ["verify: echo a: b", "Line 1 (verify: echo a: b)"],
    ["rounds: 2\nrounds: 3", "Line 2 (rounds: 3): This key is given twice."],
    ["reviewer:\n  ignore:\n    - *.snap", "Line 3 (- *.snap): Put a value that starts with * or ! in quotes."],
    ["reviewer:\n  ignore:\n    - !docs", "Line 3 (- !docs): Put a value"],
    ["rounds:2", 'Line 1: The file must be lines of the form "key: value", but is "rounds:2".'],
    ["env: &a { A: *a }", "env.A must be text or a number"],
    ["a\0:\0", "Save it as UTF-8"],
  ])("explains %j", (text, problem) => {
    expect(parse(text)).toEqual({ kind: "invalid", problems: [expect.stringContaining(problem)] });
  });

  const bomb = Array.from({ length: 15 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}]`).join("\n");
  it.each([
    ["a large file", Buffer.from("#".repeat(40_000)), "32 KiB"],
    ["many aliases", Buffer.from(`setup: &a x\nverify: [${"*a,".repeat(51)}]`), "50 aliases"],
    ["aliases that multiply", Buffer.from(`k0: &k0 x\n${bomb}`), "aliases repeat"],
    ["deep nesting", Buffer.from("[".repeat(20_000)), "Line 1"],
    ["a value that is not UTF-8", Buffer.from(SAMPLE, "latin1"), "not UTF-8"],
  ])("refuses %s", (_, bytes, problem) => {
    expect(parseConfig(bytes)).toEqual({ kind: "invalid", problems: [expect.stringContaining(problem)] });
  });

  it("gives a configuration that can be stored, or short problems, for any file", () => {
    const key = fc.constantFrom(
      ...Object.keys(Config.shape),
      "model",
      "ignore",
      "port",
      "- run",
      "<<",
      "? [a]",
      "constructor",
      "1",
    );
    const odd = [
      "",
      "2",
      "true",
      "null",
      ".nan",
      ".inf",
      "[a]",
      "{a: b}",
      "&a x",
      "&a",
      "*a",
      "!!set {a}",
      "!!binary aa",
      "!!timestamp 2020-01-01",
      "|",
      '"\\e\\n"',
      "'",
    ];
    const line = fc.tuple(
      fc.constantFrom("", "", "", "  ", "\t"),
      key,
      fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...odd) }, fc.string()),
    );
    const text = fc
      .array(line, { maxLength: 4 })
      .map((all) => Buffer.from(all.map(([indent, name, value]) => `${indent}${name}: ${value}`).join("\n")));
    const property = fc.property(fc.oneof({ weight: 9, arbitrary: text }, fc.uint8Array()), (bytes) => {
      const result = parseConfig(bytes);
      if (result.kind === "valid")
        expect(Config.parse(JSON.parse(JSON.stringify(result.config)))).toEqual(result.config);
      else expect(result.problems.join("\n")).toMatch(/^(?:(?:Line \d+|The file)\P{Cc}{5,400}(?:\n|$)){1,10}$/u);
    });
    fc.assert(property, generated(3_500));
  });

  it("quotes any key or value as text in its reply", () => {
    const property = fc.property(hostileText, hostileText, (key, value) => {
      const result = parse(JSON.stringify({ [key]: 1, policy: value, env: { [value]: [key] } }));
      expect(result.kind === "invalid" && escapes(configReply(result.problems))).toEqual([]);
    });
    fc.assert(property, generated(200));
  });
});
