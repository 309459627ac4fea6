// The small project that the demo works on, and what the scripted models say about it.
import { finding, fixed, implemented, planned, type Roles, reviewed } from "../test/support/models/index.js";

const lines = (...texts: string[]) => `${texts.join("\n")}\n`;
const TEST_HEAD = ['import assert from "node:assert/strict";', 'import { test } from "node:test";'];

export const SHOP = {
  "package.json": lines('{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }'),
  "src/total.js": lines("export const total = (prices) => prices.reduce((sum, cents) => sum + cents, 0);"),
  "test/total.test.js": lines(
    ...TEST_HEAD,
    'import { total } from "../src/total.js";',
    "",
    'test("adds prices", () => assert.equal(total([250, 100]), 350));',
  ),
};

export const ISSUE = {
  title: "Split a bill between people",
  body: "Add `split(cents, people)`, which returns each person's share in whole cents.",
};

const splitTests = (...more: string[]) =>
  lines(
    ...TEST_HEAD,
    'import { split } from "../src/split.js";',
    "",
    'test("splits evenly", () => assert.deepEqual(split(900, 3), [300, 300, 300]));',
    ...more,
  );

const SUMMARY = "Add split() to share a bill\n\nIt returns each person's share in whole cents.";

export const FIRST_TRY = {
  "src/split.js": lines(
    "export function split(cents, people) {",
    "  return Array(people).fill(Math.round(cents / people));",
    "}",
  ),
  "test/split.test.js": splitTests(),
};

export const LOST_CENT = finding({
  title: "Shares do not add up to the bill",
  body: "`split(1000, 3)` gives three shares of 333, so a cent is lost. `split(500, 3)` collects one too many.",
  code_location: "src/split.js:2",
  confidence_score: 0.97,
});

const MENDED = {
  "src/split.js": lines(
    "export function split(cents, people) {",
    "  const share = Math.floor(cents / people);",
    "  return Array.from({ length: people }, (_, index) => share + (index < cents % people ? 1 : 0));",
    "}",
  ),
  "test/split.test.js": splitTests('test("loses no cent", () => assert.deepEqual(split(1000, 3), [334, 333, 333]));'),
};

const decision = {
  what: "The first people pay the odd cents",
  why: "The same bill always splits the same way",
  alternative: "Handing them out at random",
};

/** A first try with a real fault, a review that finds it, and a fix. */
export function oneFixRound(thinkMs: number): Roles {
  const plan = "Add `src/split.js` with `split(cents, people)`, and a test beside the existing one.";
  const notes = "The remainder is now handed out a cent at a time, and a test covers it.";
  const rulings = [{ finding: "F1", evidence: "Line 3 hands out the remainder, so the shares always add up." }];
  return {
    plan: { ...planned({ plan }), thinkMs },
    implement: { ...implemented(FIRST_TRY, { summary: SUMMARY }), thinkMs },
    review: [
      { ...reviewed({ findings: [LOST_CENT], overall_explanation: "It is only right for even amounts." }), thinkMs },
      { ...reviewed({ rulings, overall_explanation: "The shares add up for every amount." }), thinkMs },
    ],
    fix: { ...fixed(MENDED, [{ finding: "F1", notes }], { summary: SUMMARY, decisions: [decision] }), thinkMs },
  };
}
