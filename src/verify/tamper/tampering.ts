import type { Tampering } from "../../../schemas/verify.js";
import type { Checks } from "../plan.js";
import { changedTestFiles } from "../test-files.js";
import type { Tree } from "../tree.js";
import { lostTests } from "./weakened-tests.js";

export async function findTampering(
  before: Tree,
  after: Tree,
  _checks: Checks,
  _setup: string[],
): Promise<Tampering[]> {
  const { old, now } = await changedTestFiles(before, after);
  return lostTests(old, now, () => true);
}
