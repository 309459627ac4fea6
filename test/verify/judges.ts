import { expect, it } from "vitest";
import { Config } from "../../schemas/config.js";
import { planChecks } from "../../src/verify/plan.js";
import { findTampering } from "../../src/verify/tamper/tampering.js";
import { type Files, treeOf } from "./trees.js";

export async function tampering(base: Files, change: Files, verify?: string) {
  const before = treeOf(base);
  const plan = await planChecks(before, { config: Config.parse({ verify }), options: {} });
  if (plan.kind !== "checks") throw new Error("The base has no checks");
  return findTampering(before, treeOf({ ...base, ...change }), plan, []);
}

/** Each case is a change, and the files that it is reported in. */
export function judges(base: Files, cases: [string, Files, ...string[]][], verify?: string) {
  const named = cases.map(
    ([name, change, ...paths]) => [`${paths.length > 0 ? "stops" : "allows"} ${name}`, change, paths] as const,
  );
  it.each(named)("%s", async (_, change, paths) => {
    expect([...new Set((await tampering(base, change, verify)).map(({ path }) => path))]).toEqual(paths);
  });
}

export const edit = (base: Files, path: string, from: string, to: string): Files => {
  if (!base[path]?.includes(from)) throw new Error(`${path} lacks ${from}`);
  return { [path]: base[path].replace(from, () => to) };
};
