import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { GraphQLError, GraphQLFieldResolver, GraphQLSchema } from "graphql";
import { requireAccess } from "../http/auth.js";
import { type Call, ok, route } from "../http/route.js";
import { isPull, type Json, nodeId, type Repo } from "../state/model.js";
import { setDraft } from "../state/pulls.js";
import { Refusal } from "../state/refusal.js";
import type { World } from "../state/world.js";
import { issueNode, missing, pullNode, repoNode, threadNode } from "./nodes.js";

const require = createRequire(import.meta.url);
const graphql = () => require("graphql") as typeof import("graphql");
let schema: GraphQLSchema | undefined;

export function loadSchema() {
  if (!schema) {
    // The package exports only a root that builds the schema a second time.
    const file = new URL("../../../../node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
    const introspection = JSON.parse(readFileSync(file, "utf8"));
    schema = graphql().buildClientSchema(introspection.data ?? introspection, { assumeValid: true });
  }
  return schema;
}

export const isMutation = (body?: Json) => /^\s*mutation\b/m.test(body?.query ?? "");

function lookUp(world: World, id: string) {
  for (const repo of world.repos) {
    for (const issue of repo.issues) {
      const pull = isPull(issue) ? issue : undefined;
      const thread = pull?.threads.find((candidate) => candidate.id === id);
      if (thread || nodeId(pull ? "PR" : "I", issue.id) === id) return { repo, issue, pull, thread };
    }
  }
  return undefined;
}

/** The repository that a request is about, read from the names and ids in it, for the log and for faults. */
export function graphqlRepo(world: World, body?: Json): Repo | undefined {
  const words: string[] = JSON.stringify(body ?? "").match(/[\w.-]+/g) ?? [];
  const id = words.find((word) => /^(PR|PRRT|I)_/.test(word));
  if (id) return lookUp(world, id)?.repo;
  return world.repos.find((repo) => words.includes(repo.name) && words.includes(repo.owner));
}

function root({ world, token }: Call) {
  const find = (id: string) => {
    const node = lookUp(world, id) ?? missing(`a node with the global id of '${id}'`);
    requireAccess(token, node.repo, ["issues", "pull_requests"], "read");
    return node;
  };
  const writable = (id: string, permissions: string[]) => {
    const node = find(id);
    for (const permission of permissions) requireAccess(token, node.repo, [permission], "write");
    if (node.repo.archived) throw new Refusal(403, "Repository was archived so is read-only.");
    return { pull: node.pull ?? missing(`a pull request with the id '${id}'`), thread: node.thread };
  };
  const resolving =
    (isResolved: boolean) =>
    ({ input }: Json) => {
      const { pull, thread } = writable(input.threadId, ["pull_requests", "contents"]);
      return { ...input, thread: threadNode(pull, Object.assign(thread ?? missing("a thread"), { isResolved })) };
    };
  const drafting =
    (draft: boolean) =>
    ({ input }: Json) => {
      const { pull } = writable(input.pullRequestId, ["pull_requests", "contents"]);
      if (pull.state === "closed") throw new Refusal(422, "Pull request is closed");
      setDraft(pull, draft, world.bot);
      return { ...input, pullRequest: pullNode(pull) };
    };
  return {
    repository: ({ owner, name }: Json) => {
      const repo = world.findRepo(`${owner}/${name}`) ?? missing(`a Repository with the name '${owner}/${name}'`);
      requireAccess(token, repo, ["metadata"], "read");
      return repoNode(repo);
    },
    node: ({ id }: Json) => {
      const { issue, pull, thread } = find(id);
      if (!pull) return issueNode(issue);
      return thread ? threadNode(pull, thread) : pullNode(pull);
    },
    resolveReviewThread: resolving(true),
    unresolveReviewThread: resolving(false),
    markPullRequestReadyForReview: drafting(false),
    convertPullRequestToDraft: drafting(true),
  };
}

/** A field that the simulator does not model is reported, never passed off as null. */
const fieldResolver: GraphQLFieldResolver<Json, unknown> = (source, args, _, { fieldName, parentType }) => {
  if (!(fieldName in source) && fieldName !== "clientMutationId") {
    throw new Error(`The simulator does not model ${parentType.name}.${fieldName}`);
  }
  return typeof source[fieldName] === "function" ? source[fieldName](args) : source[fieldName];
};

function errorShape(world: World, error: GraphQLError) {
  const refusal = error.originalError instanceof Refusal ? error.originalError : undefined;
  const violation = refusal ? refusal.violation : error.message;
  if (violation) world.violate(`POST /graphql: ${violation}`);
  const type = refusal && ({ 403: "FORBIDDEN", 404: "NOT_FOUND" }[refusal.status] ?? "UNPROCESSABLE");
  return { type, ...error.toJSON() };
}

export const graphqlRoute = route("POST /graphql", "token", async (call) => {
  const { query = "", variables, operationName } = call.body;
  const { data, errors } = await graphql().graphql({
    schema: loadSchema(),
    source: query,
    variableValues: variables,
    operationName,
    rootValue: root(call),
    fieldResolver,
  });
  return ok({ data, errors: errors?.map((error) => errorShape(call.world, error)) });
});
