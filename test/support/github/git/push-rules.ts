import picomatch from "picomatch";
import { NO_COMMIT, pullsOf, type Repo, type Token, tipOf } from "../state/model.js";
import { isAncestor } from "./objects.js";
import { git } from "./run.js";

export interface RefUpdate {
  ref: string;
  before: string;
  after: string;
}

/** `reason` ends git's `[remote rejected]` line; `remote` is what the server prints above it. */
export interface Rejection {
  reason: string;
  remote: string[];
}

export function rulesFor(repo: Repo, branch: string) {
  const covers = (glob: string) =>
    glob === "~ALL" ||
    (glob === "~DEFAULT_BRANCH" ? branch === repo.defaultBranch : picomatch.isMatch(branch, glob, { dot: true }));
  return repo.rulesets.flatMap((ruleset, index) =>
    ruleset.branches.some(covers) ? ruleset.rules.map((type) => ({ type, rulesetId: index + 1 })) : [],
  );
}

/** Why GitHub would refuse this update from the App, by git or by the API. */
export async function rejectUpdate(repo: Repo, token: Token, update: RefUpdate): Promise<Rejection | undefined> {
  const { ref } = update;
  if (ref.startsWith("refs/pull/")) return { reason: "deny updating a hidden ref", remote: [] };
  const branch = ref.replace(/^refs\/heads\//, "");
  if (repo.installation !== token.installation && !allowsEdits(repo, branch)) {
    return { reason: "permission denied", remote: [] };
  }
  if (repo.protectedBranches.has(branch)) {
    return {
      reason: "protected branch hook declined",
      remote: [`error: GH006: Protected branch update failed for ${ref}.`, "", `- ${NEEDS_PULL_REQUEST}`],
    };
  }
  const broken = await brokenRules(repo, branch, update);
  if (broken.length > 0) {
    return {
      reason: "push declined due to repository rule violations",
      remote: [`error: GH013: Repository rule violations found for ${ref}.`, "", ...broken.map((rule) => `- ${rule}`)],
    };
  }
  const workflow = token.permissions.workflows === "write" ? undefined : await changedWorkflow(repo, update);
  if (!workflow) return undefined;
  return {
    reason: `refusing to allow a GitHub App to create or update workflow \`${workflow}\` without \`workflows\` permission`,
    remote: [],
  };
}

const NEEDS_PULL_REQUEST = "Changes must be made through a pull request.";

function allowsEdits(fork: Repo, branch: string) {
  return pullsOf(fork.parent ?? fork).some(
    (pull) => pull.state === "open" && pull.head.repo === fork && pull.head.ref === branch && pull.maintainerCanModify,
  );
}

async function brokenRules(repo: Repo, branch: string, { before, after }: RefUpdate) {
  const rules = new Set(rulesFor(repo, branch).map((rule) => rule.type));
  if (after === NO_COMMIT) return rules.has("deletion") ? ["Cannot delete this branch"] : [];
  const broken = [];
  if (before === NO_COMMIT) {
    if (rules.has("creation")) broken.push("Cannot create ref due to creations being restricted.");
  } else {
    if (rules.has("update")) broken.push("Cannot update this protected ref.");
    if (rules.has("pull_request")) broken.push(NEEDS_PULL_REQUEST);
    if (rules.has("non_fast_forward") && !(await isAncestor(repo, before, after))) {
      broken.push("Cannot force-push to this branch");
    }
  }
  if (rules.has("required_signatures")) {
    const added = (await git(repo, ["rev-list", after, "--not", "--branches"])).split("\n").filter(Boolean);
    if (added.some((sha) => !repo.world.signedCommits.has(sha))) broken.push("Commits must have verified signatures.");
  }
  return broken;
}

async function changedWorkflow(repo: Repo, { before, after }: RefUpdate) {
  if (after === NO_COMMIT) return undefined;
  const paths = ["--name-only", "-z", "--no-renames", "--diff-filter=d", "--", ".github/workflows"];
  const main = tipOf(repo, repo.defaultBranch);
  const behind = repo.features.staleWorkflowsRefused && before === NO_COMMIT && main;
  const range = behind ? ["diff", main, after] : ["log", "--format=", "-c", after, "--not", "--branches"];
  return (await git(repo, [...range, ...paths])).split("\0").find((path) => path.trim());
}
