import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parse, stringify } from "smol-toml";
import { z } from "zod";

const ASK_MS = 15_000;
const URLS = /https?:\/\/[^\s'",|\\]+/g;
// Neither Python's tools nor stable Cargo can be asked for their defaults.
const PYPI = ["https://pypi.org", "https://files.pythonhosted.org"];
const CRATES_IO = ["https://index.crates.io", "https://static.crates.io"];
const UV_VARIABLES = ["UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"];

/** What the runner's package managers download from, and the settings that make a sandbox's do the same. */
export interface Registries {
  urls: string[];
  env: Record<string, string>;
  /** Packages that the runner keeps on its own disk. */
  folders?: string[];
  npmrc?: string;
  cargoConfig?: string;
  /** A mirror of the index. Its `config.json` names the host that serves the crates. */
  cargoIndex?: string;
}

type Ask = (program: string, args: string[]) => Promise<string>;

/** A package manager that is missing or fails adds nothing. */
export async function discoverRegistries(env: NodeJS.ProcessEnv): Promise<Registries> {
  const quiet = { COREPACK_ENABLE_NETWORK: "0", npm_config_update_notifier: "false" };
  const ask: Ask = (program, args) =>
    promisify(execFile)(program, args, { cwd: "/", env: { ...env, ...quiet }, timeout: ASK_MS }).then(
      ({ stdout }) => stdout,
      () => "",
    );
  const found = await Promise.all([npm(ask), python(ask, env), go(ask), cargo(env)]);
  return Object.assign({}, ...found, {
    urls: found.flatMap(({ urls }) => urls),
    env: Object.assign({}, ...found.map((registries) => registries.env)),
  });
}

/** Bun has no way to be asked, and reads npm's settings. */
async function npm(ask: Ask): Promise<Registries> {
  const [settings, ...others] = await Promise.all([
    ask("npm", ["config", "list", "--long"]),
    ask("pnpm", ["config", "get", "registry"]),
    ask("yarn", ["config", "get", "registry"]),
    ask("yarn", ["config", "get", "npmRegistryServer"]),
  ]);
  const npmrc = (settings.match(/^(@\S+:)?registry = .*$/gm) ?? []).join("\n");
  const [mirror] = /^; registry = /m.test(settings) ? urlsIn(/^registry = .*$/m.exec(settings)?.[0]) : [];
  const mirrored = ["BUN_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY", "YARN_NPM_REGISTRY_SERVER"];
  return {
    urls: [npmrc, ...others].flatMap(urlsIn),
    env: mirror ? Object.fromEntries(mirrored.map((name) => [name, mirror.replace(/\/$/, "")])) : {},
    npmrc,
  };
}

async function python(ask: Ask, env: NodeJS.ProcessEnv): Promise<Registries> {
  const settings = await ask("python3", ["-m", "pip", "config", "list"]);
  const setting = (name: string): string => {
    const valueIn = (section: string): string | undefined =>
      new RegExp(`^${section}\\.${name}=(.*)$`, "m").exec(settings)?.[1];
    const quoted = valueIn(":env:") ?? valueIn("install") ?? valueIn("global") ?? "";
    return quoted.slice(1, -1).replaceAll("\\n", " ").trim();
  };
  const index = setting("index-url");
  const variables = present({
    PIP_INDEX_URL: index,
    PIP_EXTRA_INDEX_URL: setting("extra-index-url"),
    PIP_FIND_LINKS: setting("find-links"),
    PIP_TRUSTED_HOST: index.startsWith("http:") ? URL.parse(index)?.host : undefined,
    ...Object.fromEntries(UV_VARIABLES.map((name) => [name, env[name]])),
  });
  const folders = Object.values(variables).flatMap((places) => places.split(/\s+/).flatMap(localFolders));
  // uv and Poetry keep to the public index even where pip has a mirror.
  return { urls: [...PYPI, ...Object.values(variables)].flatMap(urlsIn), env: variables, folders };
}

/** An index on disk links to packages in a folder beside it. */
function localFolders(place: string): string[] {
  const path = place.startsWith("file:///") ? fileURLToPath(place) : place;
  if (!isAbsolute(path)) return [];
  const beside = basename(path) === "simple" ? ["../files", "../packages"] : [];
  return [".", ...beside].map((part) => resolve(path, part)).filter(existsSync);
}

async function go(ask: Ask): Promise<Registries> {
  const [GOPROXY, GOSUMDB, GONOSUMDB] = (await ask("go", ["env", "GOPROXY", "GOSUMDB", "GONOSUMDB"])).split("\n");
  const checksums = GOSUMDB && GOSUMDB !== "off" ? (urlsIn(GOSUMDB)[0] ?? `https://${GOSUMDB.split("+")[0]}`) : "";
  return { urls: [GOPROXY, checksums].flatMap(urlsIn), env: present({ GOPROXY, GOSUMDB, GONOSUMDB }) };
}

const Source = z.object({ "replace-with": z.string(), registry: z.string(), index: z.string() }).partial();
const Sources = z.record(z.string(), Source).default({});
const CargoConfig = z.object({ source: Sources, registries: Sources });

async function cargo(env: NodeJS.ProcessEnv): Promise<Registries> {
  const file = join(env.CARGO_HOME ?? join(env.HOME ?? "/", ".cargo"), "config.toml");
  const { source, registries } = await readFile(file, "utf8")
    .then((text) => CargoConfig.parse(parse(text)))
    .catch(() => CargoConfig.parse({}));
  const name = source["crates-io"]?.["replace-with"] ?? "";
  const mirror = source[name]?.registry ?? registries[name]?.index;
  if (!mirror) return { urls: CRATES_IO, env: {} };
  const [cargoIndex] = urlsIn(mirror);
  const replaced = { source: { "crates-io": { "replace-with": "mirror" }, mirror: { registry: mirror } } };
  return { urls: urlsIn(cargoIndex), env: {}, cargoIndex, cargoConfig: stringify(replaced) };
}

function urlsIn(text: string | undefined): string[] {
  return (text?.match(URLS) ?? []).filter((url) => URL.canParse(url));
}

function present(variables: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}
