// A Node project, and a registry on loopback from which npm installs its 20,000 dependency files.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { Files } from "../test/support/github/index.js";
import type { Stage } from "../test/support/stage.js";
import { fresh, type Think, withStage } from "./rig.js";

const PACKAGES = 200;
const FILES_EACH = 100;
/** A sandbox takes 127.0.0.1 for itself, and would not ask the registry proxy for it. */
const REGISTRY_HOST = "127.0.0.2";

export type Project = (sourceFiles: number, think: Think) => Files;

/** A stage whose npm uses the registry, and the files of a project that depends on all that it holds. */
export async function withProject<T>(use: (stage: Stage, project: Project) => Promise<T>) {
  const tarballs = await packAll();
  const server = createServer((request, response) => response.end(tarballs.get(request.url!.split("/")[1]!)));
  await once(server.listen(0, REGISTRY_HOST), "listening");
  const registry = `http://${REGISTRY_HOST}:${(server.address() as AddressInfo).port}/`;
  const project: Project = (sourceFiles, think) => ({
    ...manifests(registry, tarballs),
    ...sources(sourceFiles),
    ...suite(think),
    "index.js": "export const greet = (name) => `Hello, ` + name;\n",
    ".gitignore": "node_modules\n",
  });
  try {
    return await withStage({ env: { npm_config_registry: registry } }, (stage) => use(stage, project));
  } finally {
    server.close().closeAllConnections();
  }
}

/** A test that needs the dependencies, and takes as long as asked. It differs every time, as a branch that moves on. */
export function suite(think: Think): Files {
  return {
    "test.js": `// ${fresh()}
import "dependency-${PACKAGES - 1}";
import { greet } from "./index.js";
if (!greet("Ada").includes("Ada")) throw new Error("The name is lost");
setTimeout(() => {}, ${think.suite});
`,
  };
}

/** Files of about 1 kB, a hundred to a folder. */
export function sources(length: number, folder = "src"): Record<string, string> {
  const file = (n: number) => [`${folder}/part-${Math.floor(n / 100)}/module-${n}.js`, code(`${folder} ${n}`)];
  return Object.fromEntries(Array.from({ length }, (_, n) => file(n)));
}

function code(seed: string) {
  const hash = createHash("sha256").update(seed).digest("hex");
  const line = (n: number) => `export const value${n} = (input) => input + "${hash.slice(n, n + 8)}";\n`;
  return Array.from({ length: 20 }, (_, n) => line(n)).join("");
}

async function packAll() {
  const dir = mkdtempSync(join(tmpdir(), "camus-registry-"));
  const tarballs = new Map<string, Buffer>();
  try {
    mkdirSync(join(dir, "package/lib"), { recursive: true });
    for (let n = 1; n < FILES_EACH; n++) writeFileSync(join(dir, `package/lib/${n}.js`), code(`dependency ${n}`));
    for (let n = 0; n < PACKAGES; n++) {
      const manifest = { name: `dependency-${n}`, version: "1.0.0", type: "module", main: "lib/1.js" };
      writeFileSync(join(dir, "package/package.json"), JSON.stringify(manifest));
      const { stdout } = await execa("tar", ["-cz", "package"], {
        cwd: dir,
        encoding: "buffer",
        stripFinalNewline: false,
      });
      tarballs.set(manifest.name, Buffer.from(stdout));
    }
    return tarballs;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function manifests(registry: string, tarballs: Map<string, Buffer>): Files {
  const root = { name: "shop", dependencies: Object.fromEntries([...tarballs.keys()].map((name) => [name, "1.0.0"])) };
  const locked = [...tarballs].map(([name, bytes]) => [
    `node_modules/${name}`,
    {
      version: "1.0.0",
      resolved: `${registry}${name}/-/${name}-1.0.0.tgz`,
      integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}`,
    },
  ]);
  return {
    "package.json": JSON.stringify({ ...root, type: "module", scripts: { test: "node test.js" } }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": root, ...Object.fromEntries(locked) } }),
  };
}
