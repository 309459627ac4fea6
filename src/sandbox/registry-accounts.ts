import picomatch from "picomatch";
import { parse, YAMLError } from "yaml";
import { z } from "zod";

const Secret = z
  .string()
  .trim()
  .regex(/^\P{Cc}+$/u, "must be one line of text");

const Entry = z
  .strictObject({
    url: z.url({ protocol: /^https?$/ }).refine((url) => !URL.parse(url)?.username, "must not hold credentials"),
    repos: z
      .array(
        z
          .string()
          .trim()
          .regex(/^(\*|[\w.*-]+\/[\w.*-]+)$/, "must be owner/name, owner/* or *"),
      )
      .min(1),
    token: Secret.optional(),
    username: Secret.optional(),
    password: Secret.optional(),
    authorization: Secret.optional(),
  })
  .refine(({ username, password }) => !username === !password, "needs both a username and a password")
  .refine(
    ({ token, username, authorization }) => [token, username, authorization].filter(Boolean).length <= 1,
    "takes only one of token, username and authorization",
  );

/** A registry of the operator's. */
export interface Account {
  url: URL;
  authorization: string | undefined;
  serves(repo: string): boolean;
}

/** Reads CAMUS_REGISTRIES, most specific URL first. No error quotes the text, which holds secrets. */
export function parseAccounts(text: string): Account[] {
  const entries = z.array(Entry).safeParse(readYaml(text) ?? []);
  if (!entries.success) {
    const problems = entries.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`.trim());
    throw new Error(`CAMUS_REGISTRIES is not valid: ${problems.join("; ")}.`);
  }
  return entries.data.map(accountOf).sort((a, b) => b.url.href.length - a.url.href.length);
}

/** The Authorization header for a download, if it lies under an account's URL. */
export function authorizationFor(url: URL, accounts: Account[]): string | undefined {
  // A server may decode these into a step out of the folder.
  if (/(\.|%(25)*2e){2}(%|;|\/|$)/i.test(url.pathname)) return undefined;
  const place = `${url.origin}${url.pathname}/`;
  return accounts.find((account) => place.startsWith(account.url.href.replace(/\/?$/, "/")))?.authorization;
}

function readYaml(text: string): unknown {
  try {
    return parse(text, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    const line = error instanceof YAMLError ? ` (line ${error.linePos?.[0].line})` : "";
    throw new Error(
      `CAMUS_REGISTRIES is neither JSON nor YAML${line}. Put quotes around any value that starts with *.`,
    );
  }
}

function accountOf({ url, repos, token, username, password, authorization }: z.infer<typeof Entry>): Account {
  const basic = username && `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  const patterns = repos.map((pattern) => (pattern === "*" ? "*/*" : pattern));
  const matches = picomatch(patterns, { nocase: true, dot: true });
  return {
    url: new URL(url),
    authorization: authorization ?? (token ? `Bearer ${token}` : basic),
    serves: (repo: string) => matches(repo),
  };
}
