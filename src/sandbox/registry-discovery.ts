import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse, stringify } from "smol-toml";
import { z } from "zod";

const ASK_MS = 15_000;
const URLS = /https?:\/\/[^\s'",|\\]+/g;
const PIP_DEFAULTS =
  "from pip._internal.models.index import PyPI as p; print(p.simple_url, 'https://' + p.file_storage_domain)";
const UV_VARIABLES = ["UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"];

/** What the runner's package managers download from, and the settings that make a sandbox's do the same. */
export interface Registries {
  urls: string[];
  env: Record<string, string>;
  npmrc?: string;
  cargoConfig?: string;
  /** Its `config.json` names the host that serves the crates. */
  cargoIndex?: string;
}

type Ask = (program: string, args: string[], env?: NodeJS.ProcessEnv) => Promise<string>;

/** A package manager that is missing or fails adds nothing. */
export async function discoverRegistries(env: NodeJS.ProcessEnv, scratch: string): Promise<Registries> {
  const quiet = { COREPACK_ENABLE_NETWORK: "0", RUSTUP_AUTO_INSTALL: "0", npm_config_update_notifier: "false" };
  const ask: Ask = (program, args, extra) =>
    promisify(execFile)(program, args, { cwd: "/", env: { ...env, ...quiet, ...extra }, timeout: ASK_MS }).then(
      ({ stdout }) => stdout,
      () => "",
    );
  const found = await Promise.all([npm(ask), python(ask, env), go(ask), cargo(ask, env, scratch)]);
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
  const [settings, defaults] = await Promise.all([
    ask("python3", ["-m", "pip", "config", "list"]),
    ask("python3", ["-c", PIP_DEFAULTS]),
  ]);
  const setting = (name: string): string => {
    const valueIn = (section: string): string | undefined =>
      new RegExp(`^${section}\\.${name}=(.*)$`, "m").exec(settings)?.[1];
    return urlsIn(valueIn(":env:") ?? valueIn("install") ?? valueIn("global")).join(" ");
  };
  const index = setting("index-url");
  const variables = present({
    PIP_INDEX_URL: index,
    PIP_EXTRA_INDEX_URL: setting("extra-index-url"),
    PIP_TRUSTED_HOST: index.startsWith("http:") ? URL.parse(index)?.host : undefined,
    ...Object.fromEntries(UV_VARIABLES.map((name) => [name, env[name]])),
  });
  // uv and Poetry keep to the public index even where pip has a mirror.
  return { urls: [defaults, ...Object.values(variables)].flatMap(urlsIn), env: variables };
}

async function go(ask: Ask): Promise<Registries> {
  const [GOPROXY, GOSUMDB, GONOSUMDB] = (await ask("go", ["env", "GOPROXY", "GOSUMDB", "GONOSUMDB"])).split("\n");
  const checksums = GOSUMDB && GOSUMDB !== "off" ? (urlsIn(GOSUMDB)[0] ?? `https://${GOSUMDB.split("+")[0]}`) : "";
  return { urls: [GOPROXY, checksums].flatMap(urlsIn), env: present({ GOPROXY, GOSUMDB, GONOSUMDB }) };
}

const Source = z.object({ "replace-with": z.string(), registry: z.string(), index: z.string() }).partial();
const Sources = z.record(z.string(), Source).default({});
const CargoConfig = z.object({ source: Sources, registries: Sources });

async function cargo(ask: Ask, env: NodeJS.ProcessEnv, scratch: string): Promise<Registries> {
  const file = join(env.CARGO_HOME ?? join(env.HOME ?? "/", ".cargo"), "config.toml");
  const { source, registries } = await readFile(file, "utf8")
    .then((text) => CargoConfig.parse(parse(text)))
    .catch(() => CargoConfig.parse({}));
  const name = source["crates-io"]?.["replace-with"] ?? "";
  const mirror = source[name]?.registry ?? registries[name]?.index;
  const cargoIndex = mirror ? urlsIn(mirror)[0] : await defaultCargoIndex(ask, scratch);
  const replaced = { source: { "crates-io": { "replace-with": "mirror" }, mirror: { registry: mirror } } };
  return { urls: urlsIn(cargoIndex), env: {}, cargoIndex, cargoConfig: mirror && stringify(replaced) };
}

/** Stable Cargo cannot print its settings, so it is given a proxy that notes where it was going and turns it away. */
async function defaultCargoIndex(ask: Ask, scratch: string): Promise<string | undefined> {
  let index: string | undefined;
  const proxy = createServer().on("connect", (request, socket) => {
    index ??= `https://${request.url}/`;
    socket.destroy();
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  await ask("cargo", ["info", "--registry", "crates-io", "libc"], {
    CARGO_HOME: join(scratch, "cargo"),
    CARGO_HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    CARGO_NET_RETRY: "0",
    NO_PROXY: "",
    no_proxy: "",
  });
  proxy.close();
  return index;
}

function urlsIn(text: string | undefined): string[] {
  return (text?.match(URLS) ?? []).filter((url) => URL.canParse(url));
}

function present(variables: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}
