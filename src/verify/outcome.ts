import { type CheckResult, hasPassed, type Trouble, type VerifyResult } from "../../schemas/verify.js";
import type { Outcome } from "../sandbox/sandbox.js";
import { makeWasIdle, ranNoTests } from "./empty-run.js";
import { logExcerpt } from "./log-excerpt.js";
import { runsTests } from "./plan.js";

const NOT_FOUND = 127;
const PYTEST_FOUND_NOTHING = 5;
const CLOSING_LENGTH = 1500;
/** How programs that start other programs say that one is missing. They exit with a code of their own. */
const MISSING_TOOL =
  /^(?:\/bin\/)?(?:sh|bash): (?:line )?(?:\d+: )?\S+: (?:command )?not found$|^make(?:\[\d+\])?: \*\*\* .* Error 127$|^\S*python[\d.]*: No module named \S+$|^npm (?:error|ERR!) (?:could not determine executable|npx canceled)|Command "\S+" not found|^error: no such command: /m;

export const CHECK_SERVICES = "Check `services` and `env` in .github/camus.yml.";
export const INSTALL_TOOL =
  "Install it on the runner and list its folder in CAMUS_TOOLCHAINS, or install it with `setup` in .github/camus.yml.";

export type Inconclusive = Extract<VerifyResult, { kind: "inconclusive" }>;

/** What a command's ending says. `notes` are facts that its output lacks, and join the log of a failure. */
export function checkResultOf(command: string, ending: Outcome, notes: string[]): CheckResult {
  const outcome = outcomeOf(command, ending);
  const output = ending.kind === "not_started" ? `It could not start: ${ending.cause}` : ending.stdout + ending.stderr;
  const log = outcome === "passed" ? "" : [logExcerpt(output), ...notes].filter(Boolean).join("\n\n");
  return { command, outcome, exitCode: ending.kind === "exited" ? ending.code : null, ms: ending.ms, log };
}

/** One true failure makes it red. Without one, a check that could not finish leaves it open. */
export function verifyResultOf(checks: CheckResult[]): VerifyResult {
  if (checks.some(({ outcome }) => outcome === "failed" || outcome === "modified_files"))
    return { kind: "red", checks };
  const passed = checks.filter(hasPassed);
  // One stack of several may well have no tests of its own.
  const isTested = passed.some(({ command }) => runsTests(command));
  const open = checks.find((check) => !passed.includes(check) && !(isTested && check.exitCode === 0));
  return open ? { kind: "inconclusive", checks, ...troubleOf(open) } : { kind: "green", checks };
}

export function failedInstall(step: CheckResult): Inconclusive {
  if (step.outcome === "timed_out" || step.outcome === "missing_tool") {
    return { kind: "inconclusive", checks: [step], ...troubleOf(step) };
  }
  return {
    kind: "inconclusive",
    checks: [step],
    cause: withLog(`The install failed: \`${step.command}\` exited with ${step.exitCode}.`, step.log),
    remedy: "Repair the install, or set `setup` in .github/camus.yml. A further registry goes under `network` there.",
  };
}

export function withLog(sentence: string, log: string): string {
  const half = CLOSING_LENGTH / 2;
  const short = log.length > CLOSING_LENGTH ? `${log.slice(0, half)}\n…\n${log.slice(-half)}` : log;
  // Indented, it is shown as code and not read as Markdown.
  return `${sentence}\n\n${short.replace(/\p{Cs}/gu, "").replace(/^(?=.)/gm, "    ")}`.trim();
}

function outcomeOf(command: string, ending: Outcome): CheckResult["outcome"] {
  if (ending.kind === "not_started") return "missing_tool";
  if (ending.kind !== "exited") return "timed_out";
  if (ending.code === 0) return ranNoTests(ending.stdout) ? "no_tests" : "passed";
  const closing = ending.stdout.slice(-CLOSING_LENGTH);
  if (ending.code === NOT_FOUND || MISSING_TOOL.test(closing)) return "missing_tool";
  const ranNothing = ending.code === PYTEST_FOUND_NOTHING && /pytest|no tests ran/.test(command + closing);
  return ranNothing ? "no_tests" : "failed";
}

function troubleOf({ command, outcome, exitCode, log }: CheckResult): Trouble {
  if (outcome === "timed_out") {
    return { cause: `\`${command}\` ran out of time.`, remedy: "Raise `verify_minutes` in .github/camus.yml." };
  }
  if (outcome === "no_tests") {
    return {
      cause: `\`${command}\` found no tests.`,
      remedy: makeWasIdle(log)
        ? 'Make found nothing to do. Mark the target `.PHONY` on the base branch, or use `/camus retry --verify "make -B test"`.'
        : "Ask for one with `/camus refine add a test`, or name another check under `verify` in .github/camus.yml.",
      gist: "no test ran",
    };
  }
  if (exitCode === null) {
    return {
      cause: withLog(`\`${command}\` did not run.`, log),
      remedy: CHECK_SERVICES,
    };
  }
  return { cause: withLog(`\`${command}\` needs a tool that is missing.`, log), remedy: INSTALL_TOOL };
}
