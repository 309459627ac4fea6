import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { BoundedOutput, LineSplitter } from "./output.js";
import type { Ending, Outcome, RunOptions } from "./spec.js";

/** What the launcher writes to descriptor 3 just before the command runs. Anything else there is why it did not. */
export const STARTED = "started";

// Node hands a child sockets, on which `echo > /dev/stderr` fails, so two `cat`s turn them into real pipes.
// Descriptors that Camus itself inherited stay outside.
const THROUGH_PIPES = `
exec > >(exec cat 3>&- 4>&- 5>&-) 2> >(exec cat >&2 3>&- 4>&- 5>&-)
cd /proc/self/fd && for fd in *; do ((fd > 5)) && exec {fd}>&-; done
cd / && exec "$@"`;

type Stdio = [stdin: Duplex, stdout: Duplex, stderr: Duplex, launcher: Duplex, args: Duplex, info: Duplex];

/** Runs bubblewrap to its end. When this settles, no process is left inside. */
export async function supervise(
  bwrap: string,
  flags: string[],
  command: string[],
  options: RunOptions,
): Promise<Outcome> {
  options.signal?.throwIfAborted();
  const began = performance.now();
  const child = spawn(
    "/bin/bash",
    ["--norc", "-c", THROUGH_PIPES, "bash", bwrap, "--args", "4", "--info-fd", "5", "--", ...command],
    { cwd: "/", env: { PATH: "/usr/bin:/bin" }, stdio: Array(6).fill("pipe"), detached: true },
  );
  await once(child, "spawn");
  const [stdin, out, err, launcher, args, info] = child.stdio as unknown as Stdio;
  const closed = once(child, "close");
  const report = text(launcher).catch(() => "");
  const description = text(info).catch(() => "");
  feed(args, flags.map((flag) => `${flag}\0`).join(""));
  feed(stdin, options.input ?? "");

  let stopped: Ending | { kind: "thrown"; error: unknown } | undefined;
  const stop = async (why: NonNullable<typeof stopped>): Promise<void> => {
    stopped ??= why;
    // Killing the first process inside empties the namespace before bubblewrap exits; killing bubblewrap would not.
    const pid = /"child-pid": *(\d+)/.exec(await description)?.[1];
    if (pid && child.exitCode === null && child.signalCode === null) kill(Number(pid));
  };
  const abort = (): Promise<void> => stop({ kind: "thrown", error: options.signal?.reason });
  const deadline = setTimeout(stop, options.timeoutMs, { kind: "timed_out" });
  const idle = options.idleMs === undefined ? undefined : setTimeout(stop, options.idleMs, { kind: "silent" });
  options.signal?.addEventListener("abort", abort);
  if (options.signal?.aborted) void abort();

  const stdout = new BoundedOutput();
  const stderr = new BoundedOutput();
  const lines = options.onLine && new LineSplitter(options.onLine);
  out.on("data", (chunk: Buffer) => {
    idle?.refresh();
    stdout.add(chunk);
    try {
      lines?.add(chunk);
    } catch (error) {
      void stop({ kind: "thrown", error });
    }
  });
  err.on("data", (chunk: Buffer) => {
    idle?.refresh();
    stderr.add(chunk);
  });

  await closed;
  clearTimeout(deadline);
  clearTimeout(idle);
  options.signal?.removeEventListener("abort", abort);
  if (stopped?.kind === "thrown") throw stopped.error;
  lines?.end();
  const output = { stdout: stdout.text(), stderr: stderr.text(), ms: Math.round(performance.now() - began) };
  return { ...(stopped ?? ending(await report, child.exitCode, output.stderr)), ...output };
}

function ending(report: string, code: number | null, stderr: string): Ending {
  if (report === STARTED) return { kind: "exited", code: code ?? 137 };
  return { kind: "not_started", cause: report.trim() || stderr.trim() || "the sandbox ended before the command began" };
}

function feed(pipe: Duplex, data: string | Uint8Array): void {
  // A command may exit without reading its input.
  pipe.on("error", () => {});
  pipe.end(data);
  pipe.resume();
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It ended by itself in the meantime.
  }
}
