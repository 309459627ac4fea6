// A check that lacks a submodule or an LFS file says nothing about the change.
import type { Trouble } from "../../schemas/verify.js";
import type { Inconclusive } from "./outcome.js";
import type { Tree } from "./tree.js";

const NAMED = 5;
const ATTRIBUTES = /(?:^|\/)\.gitattributes$/;
const LFS_RULE = /^[^#\n]*\sfilter=lfs(?:\s|$)/m;

export async function hasLfsRule(tree: Tree): Promise<boolean> {
  const attributes = await Promise.all(tree.find(ATTRIBUTES).map((path) => tree.read(path)));
  return attributes.some((text) => LFS_RULE.test(text));
}

/** For the log of a command that fails; empty if nothing is missing. */
export function absenceNote(missing: Trouble[]): string {
  const { cause, remedy } = summarise(missing);
  return cause && `Not checked out: ${cause} ${remedy}`;
}

/** What a commit lacks and its base does not. No result could vouch for that part of the change. */
export function newlyAbsent(missing: Trouble[], onBase: Trouble[]): Trouble[] {
  const known = new Set(onBase.map(({ cause }) => cause));
  return missing.filter(({ cause }) => !known.has(cause));
}

export function absentResult(missing: Trouble[], consequence: string, checks: Inconclusive["checks"]): Inconclusive {
  const { cause, remedy } = summarise(missing);
  return {
    kind: "inconclusive",
    checks,
    cause: `${cause} ${consequence}`,
    remedy,
    gist: "content could not be fetched",
    blameless: true,
  };
}

function summarise(missing: Trouble[]): Trouble {
  const causes = [...new Set(missing.map(({ cause }) => cause))];
  const more = causes.length > NAMED ? [`${causes.length - NAMED} more could not be fetched.`] : [];
  const remedies = new Set(missing.map(({ remedy }) => remedy));
  return { cause: [...causes.slice(0, NAMED), ...more].join(" "), remedy: [...remedies].join(" ") };
}
