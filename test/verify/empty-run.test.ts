import { expect, it } from "vitest";
import { ranNoTests } from "../../src/verify/empty-run.js";

const NO_GO_TESTS = "?   \tshop/cmd\t[no test files]\n";
const NO_DOC_TESTS = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored\n";

it.each([
  "# tests 2\n# pass 0\n# fail 0\n# skipped 2\n",
  "\u001b[34mℹ tests 0\u001b[39m\n\u001b[34mℹ pass 0\u001b[39m\n",
  "libs/a test: No test files found, exiting with code 0\n",
  "No tests found, exiting with code 0\n",
  "\n  0 passing (1ms)\n",
  "===== 3 skipped, 1 warning in 0.01s =====\n",
  "Ran 0 tests in 0.000s\n\nOK\n",
  NO_DOC_TESTS,
  "make: 'test' is up to date.\n",
  "make: Nothing to be done for 'test'.\n",
  `${NO_GO_TESTS}PASS\nok  \tshop\t0.002s [no tests to run]\n`,
])("finds no test in %j", (output) => {
  expect(ranNoTests(output)).toBe(true);
});

it.each([
  "",
  "make: 'all' is up to date.\nmake[1]: Nothing to be done for 'check'.\n",
  "make: 'tests' is up to date.\nAll tests passed (42 assertions in 7 test cases)\n",
  "\n  10 passing (1ms)\n",
  "===== 1 passed, 3 skipped in 0.01s =====\n",
  "libs/a test: # pass 0\nlibs/b test: # pass 3\n",
  "a: No test files found, exiting with code 0\nb:  Tests  4 passed (4)\n",
  `running 1 test\n\ntest result: ok. 1 passed; 0 failed\n${NO_DOC_TESTS}`,
  `${NO_GO_TESTS}ok  \tshop\t(cached)\n`,
])("lets %j pass", (output) => {
  expect(ranNoTests(output)).toBe(false);
});
