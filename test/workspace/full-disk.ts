// Run by a test, with a data folder on a small disk of its own. Prints how each step ends.
import { Sandbox } from "../../src/sandbox/sandbox.js";
import { Workspaces } from "../../src/workspace/workspaces.js";

const [dataDir = "", url = ""] = process.argv.slice(2);
const remote = { url, token: "dummy-token" };
const sandbox = await Sandbox.open({ dataDir, toolchains: [], env: {} });
const workspaces = new Workspaces(dataDir, sandbox);
const mirror = await workspaces.mirror(1);
const base = (await mirror.fetch(remote, ["base"])).base ?? "";
const checkout = await workspaces.checkout(mirror, base);

const spec = { mounts: checkout.mounts("write"), cwd: "/workspace" };
// It would outlast the test, were it not killed.
const fill = () => sandbox.run(["sh", "-c", "head -c 64M /dev/zero > big; sleep 200"], spec, { timeoutMs: 200_000 });
const steps = [() => mirror.fetch(remote, ["main"]), () => workspaces.checkout(mirror, base)];
const report = (step: Promise<unknown>) => step.then(() => "ok", String).then(console.log);

for (const step of [fill, () => checkout.snapshot(), ...steps]) await report(step());
await checkout.dispose();
await workspaces.sweep();
for (const step of steps) await report(step());
