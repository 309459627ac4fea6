import { isDeepStrictEqual } from "node:util";
import type { EventOf, RunEvent } from "../../schemas/events.js";
import type { Tampering } from "../../schemas/verify.js";
import { findingKey } from "../loop/ledger.js";
import type { PreparedRun } from "../loop/run.js";
import type { Mirror } from "../workspace/mirror.js";
import { projectOf } from "./checks.js";
import { obtain } from "./commits.js";
import { peoplesWork } from "./peoples-work.js";
import type { StepContext } from "./step.js";

const keyOf = (item: Pick<Tampering, "path" | "title">): string => findingKey({ ...item, source: "guard" });

/** Looks at what agents wrote. An open finding also stands while the file differs from what it was raised against. */
export async function guard(context: StepContext): Promise<RunEvent[]> {
  const { run, verifier } = context;
  const project = await projectOf(context);
  const open = run.ledger.filter(({ source, status }) => source === "guard" && status === "open");
  const weakened = open.flatMap(({ weakens }) => weakens ?? []);
  const since = (commit: string): Promise<Tampering[]> => verifier.tampering(project, commit, run.tip.sha, weakened);
  const tampering: EventOf<"guarded">["tampering"] = [];

  const people = await peoplesWork(context, project.mirror);
  const found = people === run.tip.sha ? [] : await since(people);
  const raisedAgainst = new Map(open.map((finding) => [keyOf(finding), finding.commit]));
  for (const item of found) {
    const commit = raisedAgainst.get(keyOf(item)) ?? (await lastUntouched(run, project.mirror, people, item.path));
    tampering.push({ ...item, since: commit });
  }
  for (const commit of new Set(open.map((finding) => finding.commit).filter((other) => other !== people))) {
    const raised = open.filter((finding) => finding.commit === commit);
    // What can no longer be looked at is not thereby mended.
    const there = (await obtain(context, project.mirror, commit))
      ? await since(commit)
      : raised.map(({ path, start, title, body }) => ({ path, line: start, title, body }));
    // People's own changes since then are not the guard's business.
    const keys = new Set(raised.map(keyOf));
    tampering.push(...there.filter((item) => keys.has(keyOf(item))).map((item) => ({ ...item, since: commit })));
  }
  return [{ type: "guarded", commit: run.tip.sha, tampering }];
}

/** A commit that any runner can fetch, and in which no agent has changed the file. */
async function lastUntouched(run: PreparedRun, mirror: Mirror, people: string, path: string): Promise<string> {
  const [first] = run.unvetted ?? [];
  if (!first) return run.origin;
  const [theirs, atOrigin] = await Promise.all([people, run.origin].map((commit) => mirror.readFile(commit, path)));
  return isDeepStrictEqual(theirs, atOrigin) ? run.origin : first.from;
}
