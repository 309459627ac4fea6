// Uses an installed `camus`, whose path is the argument, against the simulator: a task, Studio and the doctor.
import assert from "node:assert/strict";
import { finding, fixed, implemented, reviewed } from "../support/models/index.js";
import { startStage } from "../support/stage.js";

const TOKEN = "smoke";
const FILES = ["studio.css", "studio.js", "idiomorph.js", "icon.svg", "inter.woff2"].map((name) => `/assets/${name}`);
const FINAL = "export const greet = (name) => `Good day, ` + (name || `friend`);\n";

const bin = process.argv[2];
assert(bin, "Give the path of an installed camus.");
const stage = await startStage({ bin, env: { CAMUS_STUDIO_TOKEN: TOKEN } });
try {
  const { repo, issue } = await stage.issue({
    implement: implemented({ "index.js": "export const greet = (name) => `Good day, ` + name;\n" }),
    review: [reviewed({ findings: [finding()] }), reviewed()],
    fix: fixed({ "index.js": FINAL }),
  });
  issue.comment("/camus");
  const run = await stage.idle(repo, 180_000);
  assert.equal(run.status, "done", JSON.stringify(run.stop));
  const pull = repo.pulls()[0]!;
  assert.equal(pull.draft, false);
  assert.equal(await repo.file(pull.head, "index.js"), FINAL);
  const checks = Object.fromEntries(repo.checks(pull.head).map(({ name, conclusion }) => [name, conclusion]));
  assert.deepEqual(checks, { "Camus review": "success", "Camus verify": "success" });
  console.log("✓ /camus ends in a ready pull request, green after one fix");

  for (const path of ["/", `/runs/${run.id}`, "/queues", "/metrics", "/setup", "/setup/setup.css", ...FILES]) {
    const { status } = await fetch(stage.camus.url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
    assert.equal(status, 200, `${path} answered ${status}`);
  }
  console.log("✓ Studio, set-up and metrics are served");

  const doctor = await stage.cli("doctor", repo.fullName);
  assert.equal(doctor.exitCode, 0, doctor.stdout + doctor.stderr);
  assert.deepEqual(stage.github.violations, []);
  console.log("✓ camus doctor passes");
} finally {
  await stage.close();
}
