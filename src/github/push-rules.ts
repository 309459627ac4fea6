// Whether Camus may push to a run's branch, and how.
import type { Request } from "../../schemas/request.js";
import type { Trouble } from "../../schemas/verify.js";
import { at, type Octokit } from "./app.js";
import { orMissing, statusOf } from "./errors.js";
import { readPull } from "./pulls.js";

type Target = Pick<Request, "repo" | "branch" | "baseBranch" | "pull" | "fork">;

export interface PullState {
  open: boolean;
  /** Why a push would be wrong just now. */
  obstacle: Trouble | null;
}

/** Rules under which a branch takes no direct push. */
const BARRING_RULES = new Set([
  "update",
  "pull_request",
  "merge_queue",
  "required_status_checks",
  "required_deployments",
]);
const BY_HAND = "Apply the fixes by hand, or remove the cause and retry.";

export async function readDelivery(
  client: Octokit,
  target: Target,
): Promise<{ signed: boolean; blocked: Trouble | null }> {
  const { repo, branch, baseBranch, pull, fork } = target;
  const [rules, baseRules, state, isProtected] = await Promise.all([
    fork ? [] : rulesOf(client, target, branch),
    fork ? [] : rulesOf(client, target, baseBranch),
    pull === null ? null : readPullState(client, target, pull),
    pull !== null && !fork && hasProtection(client, target),
  ]);
  const barring = rules.find((rule) => BARRING_RULES.has(rule) || (rule === "creation" && pull === null));
  const remedy = pull === null ? "Exempt the branches camus/* from that ruleset, then retry." : BY_HAND;
  const causes = [
    !fork && branch === repo.defaultBranch && "Camus never pushes to the default branch.",
    isProtected && `The branch ${branch} is protected.`,
    barring !== undefined && `A ruleset's "${barring}" rule bars pushes to ${branch}.`,
  ];
  const cause = causes.find((one) => one !== false);
  // Unsigned commits could be pushed to the branch, and then never merged.
  const signed = [...rules, ...baseRules].includes("required_signatures");
  return { signed, blocked: cause ? { cause, remedy } : (state?.obstacle ?? null) };
}

export async function readPullState(client: Octokit, { repo, fork }: Target, number: number): Promise<PullState> {
  const { repository } = await client.graphql<{ repository: { pullRequest: PullFields } }>(
    `query ($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) {
        pullRequest(number: $number) {
          state maintainerCanModify isInMergeQueue autoMergeRequest { enabledAt }
        }
      }
    }`,
    { ...at(repo), number },
  );
  const { state, maintainerCanModify, isInMergeQueue, autoMergeRequest } = repository.pullRequest;
  const cause = [
    fork !== null && (await readPull(client, repo, number)).fork?.name === "" && "The fork was deleted.",
    isInMergeQueue && "The pull request is in the merge queue.",
    autoMergeRequest !== null && "The pull request is set to merge by itself, so nobody would see a fix first.",
    fork !== null && !maintainerCanModify && "The fork does not allow edits by maintainers.",
  ].find((one) => one !== false);
  return { open: state === "OPEN", obstacle: cause ? { cause, remedy: BY_HAND } : null };
}

interface PullFields {
  state: string;
  maintainerCanModify: boolean;
  isInMergeQueue: boolean;
  autoMergeRequest: object | null;
}

async function rulesOf(client: Octokit, { repo }: Target, branch: string): Promise<string[]> {
  try {
    const rules = await client.paginate(client.rest.repos.getBranchRules, { ...at(repo), branch, per_page: 100 });
    return rules.map(({ type }) => type);
  } catch (error) {
    // Plans and servers without rulesets refuse the question. Should there be a rule after all, the push will say so.
    if (statusOf(error) === 403 || statusOf(error) === 404) return [];
    throw error;
  }
}

async function hasProtection(client: Octokit, { repo, branch }: Target): Promise<boolean> {
  const found = await orMissing(client.rest.repos.getBranch({ ...at(repo), branch }));
  // `protected` is also true under a ruleset that only asks for signatures.
  return found?.data.protected === true && found.data.protection.enabled !== false;
}
