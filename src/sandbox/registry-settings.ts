import type { Registries } from "./registry-discovery.js";

/** The sandbox has a loopback of its own, so a registry on the host's goes by another name there. */
const LOOPBACK_ALIASES = { "127.0.0.1": "loopback.camus.internal", localhost: "localhost.camus.internal" };
const CERTIFICATE = "/run/camus/registry-ca.pem";
const NPMRC = "/run/camus/npmrc";
const TRUST_VARIABLES = [
  ...["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT"],
  ...["CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"],
];

export interface Settings {
  env: Record<string, string>;
  /** Contents by path in the sandbox. */
  files: Record<string, string>;
}

/** What makes a sandbox's package managers use the runner's registries, and trust the proxy. */
export function sandboxSettings({ env, npmrc = "", cargoConfig }: Registries, certificate: string): Settings {
  const npmOnLoopback = Object.keys(LOOPBACK_ALIASES).find((host) => npmrc.includes(`//${host}:`));
  const npmSettings = [
    forSandbox(npmrc),
    // An audit is an upload, which would be refused.
    "audit=false",
    "update-notifier=false",
    ...(npmOnLoopback ? [`replace-registry-host=${npmOnLoopback}`] : []),
  ];
  return {
    env: {
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, forSandbox(value)])),
      ...Object.fromEntries(TRUST_VARIABLES.map((name) => [name, CERTIFICATE])),
      // The weakest level of npm's settings, so that a repository's own .npmrc still wins.
      npm_config_globalconfig: NPMRC,
    },
    files: {
      [CERTIFICATE]: certificate,
      [NPMRC]: `${npmSettings.join("\n")}\n`,
      // Cargo looks in every folder above the project.
      ...(cargoConfig ? { "/.cargo/config.toml": forSandbox(cargoConfig) } : {}),
    },
  };
}

/** Where a URL that a sandbox asked for is, as the host sees it. */
export function onHost(asked: URL): URL {
  const url = new URL(asked);
  url.hostname = Object.entries(LOOPBACK_ALIASES).find(([, alias]) => alias === url.hostname)?.[0] ?? url.hostname;
  url.username = "";
  url.password = "";
  return url;
}

function forSandbox(setting: string): string {
  return setting
    .replace(/\/\/[^/\s]*@/g, "//")
    .replace(/(?<=^|\/\/)(127\.0\.0\.1|localhost)(?=[:/])/g, (host) => LOOPBACK_ALIASES[host as "localhost"]);
}
