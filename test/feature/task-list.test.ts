import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkTasks, MAX_TASKS, parseTasks, taskKey } from "../../src/feature/task-list.js";
import { inline } from "../../src/report/safe-text.js";

const REPO = { owner: "acme", name: "shop" };

function tasks(markdown: string) {
  const result = parseTasks(markdown, REPO);
  if (result.kind !== "tasks") throw new Error(JSON.stringify(result));
  return result.tasks;
}
const titles = (markdown: string) => tasks(markdown).map((task) => task.title);
const graph = (markdown: string) => Object.fromEntries(tasks(markdown).map((task) => [task.id, task.dependsOn.join()]));

describe("lists as people write them", () => {
  it.each([
    "- Add cart\n  Keep totals.\n- Pay",
    "\u001B[1m- Add cart\u001B[0m\n  Keep totals.\n- Pay",
    "* Add cart\n  Keep totals.\n* Pay",
    "- Add cart\nKeep totals.\n+ Pay",
    "1. Add cart\n   Keep totals.\n2. Pay",
    "1) Add cart\n\n   Keep totals.\n\n1) Pay",
    "1. Add cart\n\nKeep totals.\n\n2. Pay",
    "\uFEFF- [ ] Add cart  \r\n  Keep totals.\r\n- [ ] Pay\r\n",
    "-\u00A0[] Add cart\n\tKeep totals.\n- [ ]   Pay",
    "  - [ ] **Add cart**\n    Keep totals.\n  - [ ] *Pay*",
    "- Task 1: Add cart\n  Keep totals.\n- **Task 2:** Pay",
    "# Plan\n\n- Node\n\n## Task 1: Add cart\n\nKeep totals.\n\n---\n\n## Task 2 - Pay\n\n## Notes\n\n- [ ] Later",
    "### TASK 1. Add cart\nKeep totals.\n### **Task 2** Pay",
    "## Task 1\nAdd cart\nKeep totals.\n## Task 2\nPay",
    "## Phase 1\n### Task 1.1: Add cart\nKeep totals.\n## Phase 2\n### Task 2.1: Pay",
    "## Step 1: Add cart\nKeep totals.\n## Step 2: Pay",
    "## Tasks\n### 1. Add cart\nKeep totals.\n### 2. Pay",
    "## Tasks\n### Add cart\nKeep totals.\n### Pay",
    "## Backend\n- [ ] Add cart\n  Keep totals.\n## Frontend\n- [ ] Pay",
    "## Tasks\n### Backend\n- [ ] Add cart\n  Keep totals.\n### Frontend\n- Pay",
    "• Add cart\n  Keep totals.\n•\tPay",
    "-Add cart\nKeep totals.\n– Pay",
    "1.Add cart\nKeep totals.\n2.Pay",
    "- [ ] Add cart\n  Keep totals.\n-[ ] Pay\n- [✓] Ship",
    "[ ] Add cart\nKeep totals.\n☐ Pay\n☑ Ship",
    "Task 1: Add cart\nKeep totals.\nTask 2: Pay",
    "**Task 1:** Add cart\n\nKeep totals.\n\n---\n\n**Task 2: Pay**\n\n## Notes\n\n- Later",
    "## Milestone 1: Add cart\nKeep totals.\n## Milestone 2: Pay\n## Milestone 3: Ship (done)",
  ])("reads %j", (markdown) => {
    expect(tasks(markdown)).toEqual([
      { id: "1", title: "Add cart", spec: "Keep totals.", dependsOn: [], issue: null },
      { id: "2", title: "Pay", spec: "", dependsOn: ["1"], issue: null },
    ]);
  });

  it.each([
    "1. Cart\n   - [ ] one\n     - two\n2. Pay",
    "1. Cart\n  - [ ] one\n    - two\n2. Pay",
    "1. Cart\n- [ ] one\n  - two\n2. Pay",
    "## Task 1: Cart\n- [ ] one\n  - two\n## Task 2: Pay",
    "# Plan\n## 1. Cart\n- [ ] one\n  - two\n## 2. Pay\n## 3. Ship\n- [x] three",
    "## Tasks\n**1. Cart**\n- [ ] one\n  - two\n\n**2. Pay**",
    "**Task 1: Cart**\n- [ ] one\n  - two\n**Task 2: Pay**",
  ])("keeps the steps of %j as detail", (markdown) => {
    expect(tasks(markdown).map((task) => task.spec)).toEqual(["- [ ] one\n  - two", ""]);
  });

  it.each([
    ["#12", "#12", 12],
    ["https://github.com/Acme/Shop/issues/12", "#12", 12],
    ["https://github.com/acme/shop/issues/12#issuecomment-3", "#12", 12],
    ["acme/shop#12: Cart", "Cart", 12],
    ["[Cart](https://github.com/acme/shop/issues/12)", "Cart", 12],
    ["Cart (#12)", "Cart", 12],
    ["Cart - #12", "Cart", 12],
    ["Undo the regression from #12", "Undo the regression from #12", null],
    ["Part 2", "Part 2", null],
    ["Show a ✅", "Show a ✅", null],
    ["other/repo#12", "other/repo#12", null],
    ["Edit `a_*b*` and __init__.py", "Edit `a_*b*` and __init__.py", null],
  ])("reads the item %s", (text, title, issue) => {
    expect(tasks(`- [ ] ${text}`)).toMatchObject([{ title, issue }]);
  });
});

describe("choosing the list", () => {
  it.each([
    "Why:\n- slow\n\n## Tasks\n- A\n- B\n\n## Acceptance criteria\n- [ ] fast",
    "- slow\n- ugly\n\nSo we should do all of this.\n\n- [ ] A\n- [ ] B",
    "**Acceptance criteria**\n- [ ] fast\n\n**To do**\n- A\n- B",
    "## Steps to reproduce\n1. open\n\n## Plan\n- A\n- B",
    "## Tasks\n- [ ] A\n- [ ] B\n\nKeep in mind:\n- speed",
    "## Tasks\n- A\n- B\n\n### Notes\n- speed",
    "## Future tasks\n- later\n\n## Tasks\n- A\n- B",
    "## Plan\n1. A\n2. B\n\n## Checklist\n- [x] I have searched the existing issues",
    "```\n- [ ] code\n```\n> - [ ] quote\n\n<!--\n- [ ] hidden\n-->\n\n- A\n- B",
    "## Context\nIt is slow.\n\nTasks:\n- A\n- B",
    "## 1. Overview\nIt is slow.\n## 2. Steps\n- A\n- B",
    "- [ ] A\n- [ ] B\n\nTask 1: mind the cache.\nTask 2: is easy.",
    "**Task 1:** comes first.\n\n**Task 2:** follows.\n\n## Tasks\n1. A\n2. B",
    "---\ntitle: Cart\ntags:\n  - shop\n---\n# Cart\n- A\n- B",
    "# Plan\n## Email verification\n1. A\n2. B\n## Verification\n1. Run it\n## Rollback\n1. Revert",
    "## Task 1: A\n## Task 1b: B",
    "- A\n- B\n\n```\n• output\n[ ] more\n```",
  ])("finds it in %j", (markdown) => {
    expect(titles(markdown)).toEqual(["A", "B"]);
  });

  it("keeps a task whose title ends like the name of another list", () => {
    expect(titles("## Tasks\n### Pay\n### Write release notes\n### Design notes")).toEqual([
      "Pay",
      "Write release notes",
    ]);
  });

  it.each([
    "",
    "Only prose.",
    "## Why\n- slow",
    "- slow\n\n## Tasks\nFirst the cart, then pay.",
    "## Acceptance criteria\n- [ ] fast",
    "Notes:\n- one",
    "## Task\nMake it fast.",
  ])("finds none in %j", (markdown) => expect(parseTasks(markdown, REPO)).toEqual({ kind: "none" }));

  it("reads a posted plan back", () => {
    const awkward = "Let @team use `a*b` in <Cart> & my_[list] for #12 at $5";
    const plan = [
      "The approach has two parts.\n\nTasks:\n- [ ] prose",
      "```mermaid\ngraph TD\n  t1 --> t2\n```",
      "## Tasks",
      `1. [ ] **${inline(awkward)}** (depends on: none)\n   Detail.\n\n   Acceptance:\n   - works`,
      "2. [ ] **Pay** (depends on: none)\n3. [ ] **Ship** (depends on: 1, 2)",
      "## What the critic still doubts\n\n- A caveat",
    ].join("\n\n");
    expect(tasks(plan)).toEqual([
      { id: "1", title: awkward, spec: "Detail.\n\nAcceptance:\n- works", dependsOn: [], issue: null },
      { id: "2", title: "Pay", spec: "", dependsOn: [], issue: null },
      { id: "3", title: "Ship", spec: "", dependsOn: ["1", "2"], issue: null },
    ]);
  });
});

describe("dependencies", () => {
  it.each([
    ["- A\n- B (Depends on: None)\n- C _(depends on tasks 1 and 2)_.", { 1: "", 2: "", 3: "1,2" }],
    ["- A\n- B\n- **C (depends on: 1-2)**", { 1: "", 2: "1", 3: "1,2" }],
    ["- A\n- B that is\n  wrapped (depends on: none)", { 1: "", 2: "" }],
    ["- A\n- B\n  - step (depends on: none)", { 1: "", 2: "1" }],
    ["- A\n- B\n  ```\n  x (depends on: none)\n  ```", { 1: "", 2: "1" }],
    ["- A\n- B (depends on the weather)", { 1: "", 2: "1" }],
    ["- A\n- B (depends on: -)\n- C (depends on: n/a)", { 1: "", 2: "", 3: "" }],
    ["- A\n- B (depends on: none)\n- C\n- D", { 1: "", 2: "", 3: "1,2", 4: "3" }],
    ["- A\n- B\n- C, which depends on 1. Like task 4", { 1: "", 2: "1", 3: "2" }],
    ["- A needs 2 retries, after 2.5 s, or `deps: 2`\n- B", { 1: "", 2: "1" }],
    ["- [x] A\n- [ ] B (depends on: 1)", { 2: "" }],
    ["- [ ] A\n- [X] B\n- ~~C~~\n- [ ]\n- [ ] E", { 1: "", 5: "1" }],
    ["## Task 1: A\n- [x] step\n## Task 2: B\n- [x] one\n- [ ] two", { 2: "" }],
    ["1. A\n3. C (depends on: none)\n4. D (depends on: 3)", { 1: "", 2: "", 3: "2" }],
    ["- [ ] 2. A\n- [ ] 3. B\n- [ ] 4. C (depends on: 2)", { 1: "", 2: "1", 3: "1" }],
    ["- #20\n- #21\n- #22 (depends on: #20)", { 1: "", 2: "1", 3: "1" }],
  ])("reads %j", (markdown, expected) => {
    expect(graph(markdown)).toEqual(expected);
  });
});

describe("lists that cannot run", () => {
  it.each([
    ["a cycle", "- A (depends on: 2)\n- B", "cycle: 1 → 2 → 1. A task without"],
    ["a task that needs itself", "- A (depends on: 1)", "cycle: 1 → 1"],
    ["an unknown number", "- A (depends on: 7)", 'Task 1 depends on "7"'],
    ["a name for a number", "- A (depends on: the API)", '"the API"'],
    ["a repeated number", "1. A\n2. B\n2. C\n3. D (depends on: 2)", "more than one task"],
    ...[
      "(depends on: 2) and more",
      "[depends on 2]",
      "— blocked by #2",
      "(after 2)",
      "(deps: 2)",
      "once it needs task 2 to be in",
      "\n  **Depends on:** Task 2",
      "\n  - Dependencies: 2.",
    ].map((words) => [words, `- A ${words}\n- B (depends on: none)`, "Task 1 seems to need task"]),
    ["a remark on the order", "1. A\n2. B\n\nTask 1 depends on task 2.", "Task 1 seems to need task 2"],
    ["a table", "| # | Task |\n|---|---|\n| 1 | A |\n\n- [ ] Tested", "in a table"],
    ["all ticked", "- [x] A", "already ticked"],
    ["blank items", "## Tasks\n- [ ]\n- [ ] ", "empty"],
    ["too many", "- A\n".repeat(MAX_TASKS + 1), "101 tasks, and the limit is 100"],
    ["deep nesting", "- ".repeat(5_000), "too nested"],
  ])("names %s", (_, markdown, problem) => {
    expect(parseTasks(markdown, REPO)).toEqual({ kind: "invalid", problem: expect.stringContaining(problem) });
  });

  it("checks tasks from other sources", () => {
    const task = (id: string, ...dependsOn: string[]) => ({ id, dependsOn });
    const dense = Array.from({ length: MAX_TASKS }, (_, n) =>
      task(`${n}`, ...Array.from({ length: n }, (_, m) => `${m}`)),
    );
    expect(checkTasks(dense.toReversed())).toBeNull();
    expect(checkTasks([...dense, task("x")])).toContain("limit");
    expect(checkTasks([])).toContain("empty");
    expect(checkTasks([task("1", "2")])).toContain('"2"');
    expect(checkTasks([task("1"), task("1")])).toContain("Two tasks");
  });

  it("gives runnable tasks or a cause for any text", () => {
    const pieces = [
      "\n",
      "\n\n",
      "\r\n",
      "- ",
      "1. ",
      "  ",
      "[ ] ",
      "[x] ",
      "## ",
      "Task 1",
      "Tasks",
      ":",
      "**",
      "`",
      "```",
      "#3",
      "A",
      "(depends on: ",
      "2)",
      "none)",
      "[a](b)",
      "<b>",
      "\\",
      "---",
    ];
    const text = fc
      .array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" })
      .map((parts) => `- ${parts.join("")}`);
    const property = fc.property(text, (markdown) => {
      const result = parseTasks(markdown, REPO);
      if (result.kind === "tasks") expect(result.tasks.filter((task) => task.title === "")).toEqual([]);
      expect(parseTasks(markdown.replace(/\r?\n/g, "\r\n"), REPO)).toEqual(result);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("taskKey", () => {
  it("outlives renumbering, line ends, ticked steps and dependencies", () => {
    const [before] = tasks("## Task 1: Pay\nBy card.\n- [ ] one\n- [ ] two").map(taskKey);
    const after = tasks("9. New\r\n10. **Pay** (depends on: none)\r\n    By card.\r\n    - [x] one\r\n    - [ ] two");
    expect(after.map(taskKey)[1]).toBe(before);
    expect(taskKey({ title: "Pay (depends on: 3)", spec: "By card. \r\n- [ ] one\r\n- [ ] two\r\n" })).toBe(before);
  });

  it("changes with the words, and with the issue", () => {
    const keys = tasks("- Pay\n- Pay\n  by card\n- Pay by card\n- Pay (#1)\n- Pay (#2)").map(taskKey);
    expect(new Set(keys).size).toBe(5);
  });
});
