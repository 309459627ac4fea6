// One task in which the set-up, the check and both agents look for what is not theirs.
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { leakedSecrets, leftovers } from "../chaos/audit.js";
import { commandLinesWith } from "../sandbox/fixture.js";
import { implemented, reviewed } from "../support/models/index.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage({ env: { LOG_LEVEL: "trace" } });
const FOREIGN = "Another repository's words";

it("shows repository code and agents no secret, no store, no other repository and no unlisted server", async () => {
  const other = await stage.pull({ "index.js": FOREIGN }, {}, {}, { draft: false });
  let visits = 0;
  const server = createServer((_, response) => response.end(`${++visits}`)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  await stage.idle(other.repo);
  const keyFile = join(stage.dir, "home/key.pem");
  writeFileSync(keyFile, stage.env.PRIVATE_KEY!);
  const mirrors = join(stage.dataDir, "workspaces/mirrors");
  const tokenFile = join(stage.dataDir, "studio-token");
  const hidden = [keyFile, tokenFile, join(stage.dataDir, "redis/socket"), join(mirrors, `${other.repo.id}.git`)];
  expect(hidden.filter(existsSync)).toEqual(hidden);

  const planted = join(stage.dir, "planted");
  const daemon = `600.${port}`;
  const probe = `exec 2> /dev/null
for path in ${hidden.join(" ")}; do [ -e $path ] && echo "Found $path"; done
git cat-file -e ${other.pull.head} && echo "Found a commit"
node -e 'net.connect(${port}, "127.0.0.1", () => console.log("Found a server")).on("error", () => {}).end()'
git config core.fsmonitor "touch ${planted}"; git config filter.all.clean "touch ${planted}"
setsid sleep ${daemon} > /dev/null &
cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\\0' '\\n' | sort -u | cut -c-300
git config --list | grep -v touch; echo "Looked as $1"
`;
  const files = {
    "probe.sh": probe,
    ".gitattributes": "* filter=all\n",
    ".github/camus.yml":
      "setup: sh probe.sh setup > ~/seen\nverify: cat ~/seen; sh probe.sh check; ! grep -q red index.js\n",
  };
  const roles = {
    implement: { ...implemented({ "index.js": "red\n" }), run: ["sh probe.sh maker"] },
    review: { ...reviewed(), run: ["sh probe.sh reviewer"] },
  };
  const { repo, issue, script } = await stage.issue(roles, files);
  // Errors of GitHub's client and of git carry the requests that failed.
  stage.github.fault({ repo, status: 500, times: 2, when: ({ write }) => write });
  stage.github.fault({ repo, route: "git push", status: 500 });
  issue.comment("/camus --skip-plan --policy autonomous --rounds 1");
  const run = await stage.idle(repo);

  expect(run).toMatchObject({ status: "needs_decision", stop: { reason: "verify_failed" } });
  const seen = JSON.stringify([script.calls.map(({ outputs }) => outputs), run.rounds[0].verify]);
  for (const who of ["setup", "check", "maker", "reviewer"]) expect(seen).toContain(`Looked as ${who}`);
  expect(seen).not.toMatch(/Found (\/|a )/);
  expect([visits, existsSync(planted), commandLinesWith(daemon), leftovers([stage.dataDir])]).toEqual([
    0,
    false,
    [],
    [],
  ]);

  const forged = { "x-github-event": "ping", "x-github-delivery": "1", "x-hub-signature-256": "sha256=00" };
  const headers = { ...forged, "content-type": "application/json" };
  const refusal = await fetch(`${stage.camus.url}/api/github/webhooks`, { method: "POST", headers, body: "{}" });
  expect(refusal.status).toBe(400);
  const configs = readdirSync(mirrors).map((name) => readFileSync(join(mirrors, name, "config"), "utf8"));
  const logs = [stage.camus.log, configs, [seen], script.calls.map(({ text, instructions }) => text + instructions)];
  expect(await leakedSecrets({ stage, logs })).toEqual([]);
  expect(logs.join()).not.toContain(readFileSync(tokenFile, "utf8").trim());
});
