import { generateKeyPairSync, randomUUID } from "node:crypto";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { appCredentials, readSettings } from "../../bin/settings.js";
import { placeName, repositoryName } from "../../bin/terminal/names.js";
import { parseAccounts } from "../../src/sandbox/registry-accounts.js";

const absent = `camus-${randomUUID()}`;
const read = (env) => readSettings({ CAMUS_DATA_DIR: join(tmpdir(), absent), ...env });
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pem = String(privateKey.export({ type: "pkcs1", format: "pem" }));

it("takes values with spaces, quotes, a CR or a tilde", () => {
  const settings = read({
    PORT: '"3000"\r',
    LOG_LEVEL: " 'WARN' ",
    HOST: '""',
    WEBHOOK_SECRET: 'it\'s "odd"',
    CAMUS_DATA_DIR: `"~/${absent}/"`,
    CAMUS_TOOLCHAINS: "/opt/go : ~/jdk:",
  });
  expect(settings).toMatchObject({
    PORT: 3000,
    LOG_LEVEL: "warn",
    HOST: undefined,
    WEBHOOK_SECRET: 'it\'s "odd"',
    dataDir: join(homedir(), absent),
    toolchains: ["/opt/go", join(homedir(), "jdk")],
  });
});

it("hands on the key file's real path, which the sandbox covers, and a usable proxy", () => {
  const { env } = read({ PRIVATE_KEY_PATH: "/usr/local/app.pem\r", https_proxy: " ", HTTPS_PROXY: "127.0.0.1:3128" });
  expect(env).toMatchObject({ PRIVATE_KEY_PATH: "/usr/local/app.pem", HTTPS_PROXY: "http://127.0.0.1:3128" });
  expect(env).not.toHaveProperty("https_proxy");
});

it.each(["  - url: https://a.test\n    repos: [a/b]\n", `'[{"url": "https://a.test", "repos": ["a/b"]}]'`])(
  "reads the registries %j",
  (CAMUS_REGISTRIES) => {
    expect(parseAccounts(read({ CAMUS_REGISTRIES }).env.CAMUS_REGISTRIES!)).toHaveLength(1);
  },
);

it.each([
  ["as it is", pem],
  ["in base64", btoa(pem)],
  ["quoted, with \\n", JSON.stringify(pem)],
  ["with \\r\\n", pem.replaceAll("\n", "\\r\\n")],
  ["on one line", pem.replaceAll("\n", " ")],
  ["indented, with a BOM and CRLF", `\uFEFF${pem.replaceAll("\n", "\r\n  ")}`],
])("reads a private key %s", (_, PRIVATE_KEY) => {
  expect(appCredentials(read({ PRIVATE_KEY })).privateKey).toBe(privateKey.export({ type: "pkcs8", format: "pem" }));
});

it("keeps TLS for a Redis URL in capitals", () => {
  expect(read({ REDIS_URL: "REDISS://:Pa%25ss@[::1]:6380/2" }).redisUrl).toBe("rediss://:Pa%25ss@[::1]:6380/2");
});

it.each([
  ["REDIS_URL", "redis://:%hunter2@127.0.0.1"],
  ["REDIS_URL", "redis://127.0.0.1/hunter2"],
  ["HTTPS_PROXY", "http://me:hunter2@no such"],
  ["OPENAI_API_KEY", "hunter2\nmore"],
])("names a wrong %s, and not its value", (name, value) => {
  expect(() => read({ [name]: value })).toThrow(new RegExp(`^${name}: must be (?!.*hunter2)`));
});

it("takes a pasted link for a repository, an issue or a pull request", () => {
  expect(repositoryName(" https://github.com/acme/shop.git/")).toBe("acme/shop");
  expect(placeName("https://github.com/acme/shop/pull/12/files")).toBe("acme/shop#12");
  expect(placeName("https://github.com/acme/shop/issues/3#issuecomment-9")).toBe("acme/shop#3");
});
