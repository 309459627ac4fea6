import { stripVTControlCharacters } from "node:util";

/** How each runner says that it ran no test. A workspace may put a member's name before the line. */
const NONE = [
  /[#ℹ] pass 0$/m, // node --test
  /No test(?: file)?s found, exiting with code 0/, // Jest, Vitest
  /(?:^|\s)0 pass(?:ing \(\d+m?s\))?$/m, // Mocha, Bun
  /(?:^|= )(?:no tests ran|\d+ (?:skipped|deselected)(?:, \d+ (?:deselected|warnings?))*) in [\d.]+s/m, // pytest
  /^Ran 0 tests in/m, // unittest
  /^running 0 tests$/m, // Cargo
  /\[no (?:test files|tests to run)\]$/m, // Go
  /No tests (?:found in project|match the provided pattern)/, // Foundry
];
/** Any sign that some part of the command did run one. */
const SOME =
  /\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|[#ℹ] pass +[1-9]|^Ran [1-9]|^ok\s(?!.*\[no tests to run\])|\bPASS[:\] ]|[✓✔] /m;

/** Whether a command's output says that it ran no test at all. Many runners exit with 0 then. */
export function ranNoTests(output: string): boolean {
  const plain = stripVTControlCharacters(output);
  return makeWasIdle(plain) || (NONE.some((sign) => sign.test(plain)) && !SOME.test(plain));
}

/** Whether all that was printed is make's word that it ran no rule, as when a folder is named like the target. */
export function makeWasIdle(output: string): boolean {
  return /^make: (?:[`'](?:tests?|check)' is up to date|Nothing to be done for [`'](?:tests?|check)')\.$/.test(
    output.trim(),
  );
}
