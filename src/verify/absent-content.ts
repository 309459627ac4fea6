// A checkout holds neither submodules nor Git LFS content, so a check that needs them says nothing about the change.
import { failsOnlyAsOn, type VerifyResult } from "../../schemas/verify.js";
import type { Tree } from "./tree.js";

const ATTRIBUTES = /(?:^|\/)\.gitattributes$/;
const LFS_RULE = /^[^#\n]*\sfilter=lfs(?:\s|$)/m;

/** A sentence that names what the checkout lacks; empty if it lacks nothing. */
export async function absentContent(tree: Tree): Promise<string> {
  const attributes = await Promise.all(tree.find(ATTRIBUTES).map((path) => tree.read(path)));
  const kinds = [
    ...(tree.has(".gitmodules") ? ["submodules"] : []),
    ...(attributes.some((text) => LFS_RULE.test(text)) ? ["Git LFS files"] : []),
  ];
  return kinds.length > 0 ? `The repository has ${kinds.join(" and ")}, which Camus does not check out.` : "";
}

/** A red result, unless everything that fails in it also fails on the base, where the same content is absent. */
export function unlessAbsent(result: VerifyResult, base: VerifyResult, absent: string): VerifyResult {
  if (!failsOnlyAsOn(base, result)) return result;
  return {
    kind: "inconclusive",
    checks: result.checks,
    cause: `${absent} The same checks fail without this change, so they probably need that content.`,
    remedy: "Set `verify` in .github/camus.yml to checks that run without it, then retry.",
  };
}
