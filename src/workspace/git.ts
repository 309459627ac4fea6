import { execa } from "execa";
import { assertDiskSpace } from "../sandbox/disk.js";

const DEADLINE_MS = 5 * 60_000;
const MAX_OUTPUT_BYTES = 512 * 1024 ** 2;

/** No user or system configuration, no prompts, and messages in one language. */
export const GIT_ENV = {
  PATH: "/usr/local/bin:/usr/bin:/bin",
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
};

/** Outranks every `.gitattributes`: files keep their bytes on the way in and out, and no diff is hidden. */
export const NEUTRAL_ATTRIBUTES = "* -text -ident !eol !filter !working-tree-encoding !diff !merge\n";

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Exit codes other than 0 that are answers, not failures. */
  answers?: number[];
  maxBytes?: number;
}

export class OutputTooLarge extends Error {}

/** Git's plumbing on the host. It only ever opens a bare repository that nothing untrusted can write to. */
export class Git {
  constructor(readonly dir: string) {}

  async run(args: string[], options: GitOptions = {}): Promise<{ code: number; stdout: Buffer }> {
    const result = await execa("git", args, {
      cwd: "/",
      env: { ...GIT_ENV, GIT_DIR: this.dir, ...options.env },
      extendEnv: false,
      ...(options.input === undefined ? { stdin: "ignore" } : { input: options.input }),
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: options.maxBytes ?? MAX_OUTPUT_BYTES,
      timeout: DEADLINE_MS,
      reject: false,
    });
    if (result.isMaxBuffer) throw new OutputTooLarge(`git ${args[0]} printed more than Camus reads`);
    const code = result.exitCode ?? -1;
    if (code !== 0 && !options.answers?.includes(code)) {
      assertDiskSpace(this.dir);
      const cause = Buffer.from(result.stderr ?? []).toString();
      throw new Error(`git ${args[0]} failed: ${cause.trim() || result.shortMessage}`);
    }
    return { code, stdout: Buffer.from(result.stdout.buffer, result.stdout.byteOffset, result.stdout.length) };
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().trim();
  }

  async records(args: string[], options?: GitOptions): Promise<RawName[]> {
    return splitRecords((await this.run(args, options)).stdout);
  }
}

/** A name's bytes, one character each (Latin-1), so that names which are not UTF-8 survive. */
export type RawName = string;

export function splitRecords(bytes: Buffer): RawName[] {
  return bytes.toString("latin1").split("\0").slice(0, -1);
}

export function joinRecords(records: RawName[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");
}

export function readable(name: RawName): string {
  return Buffer.from(name, "latin1").toString();
}

export function isObjectId(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text);
}

/** Keeps a revision that came from outside from being read as an option. */
export function revision(text: string): string {
  if (!/^[^-\s]\S*$/.test(text)) throw new Error(`${JSON.stringify(text)} is not a git revision`);
  return text;
}
