import { expect, it } from "vitest";
import { namedPlan } from "../../src/feature/plan-paths.js";

it.each([
  ["./docs/design.md", { path: "docs/design.md", rest: "" }],
  ["`docs/design.md`.", { path: "docs/design.md", rest: "" }],
  ["“docs\\my design.MD”", { path: "docs/my design.MD", rest: "" }],
  ["plans/cart.md: mind the order", { path: "plans/cart.md", rest: "mind the order" }],
  ["README.md needs care too", null],
  ["mind README.md", null],
  ["", null],
])("finds the plan that %j names", (text, expected) => {
  expect(namedPlan(text)).toEqual(expected);
});
