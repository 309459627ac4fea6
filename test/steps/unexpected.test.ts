import { Octokit } from "@octokit/rest";
import { expect, it } from "vitest";
import { endingOf } from "../../src/steps/unexpected.js";
import { runOf } from "../support/journal.js";

const SPENT = { "x-ratelimit-remaining": "0" };

/** The error that Octokit makes of an answer. */
function errorOf(body: object, init: ResponseInit) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const client = new Octokit({ log, request: { fetch: async () => Response.json(body, init) } });
  return client.graphql("{ viewer { login } }").catch((error) => error);
}

it.each([
  ["a wait in seconds", { message: "Slow down" }, { status: 403, headers: { "retry-after": "30" } }, 30_000],
  ["a spent quota with no reset", { message: "No" }, { status: 403, headers: SPENT }, 60_000],
  ["GraphQL's limit", { errors: [{ type: "RATE_LIMITED", message: "No" }] }, { status: 200 }, 60_000],
])("waits out %s, and keeps the step's attempts", async (_, body, init, waitMs) => {
  const ending = endingOf(runOf({}), "preflight", await errorOf(body, init));
  expect(ending).toMatchObject({ outage: { waitMs, excused: true } });
});

it("counts a refusal as an attempt", async () => {
  const ending = endingOf(runOf({}), "preflight", await errorOf({ message: "No" }, { status: 403 }));
  expect(ending).toMatchObject({ outage: { waitMs: null, excused: false } });
});
