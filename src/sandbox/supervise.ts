import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { assertDiskSpace } from "./disk.js";
import { BoundedOutput, LineSplitter } from "./output.js";
import type { Ending, Outcome, RunOptions } from "./spec.js";
import { excessOf, MAX_MEMORY_BYTES } from "./watch.js";

/** What the launcher writes to descriptor 3 just before the command runs. Anything else there is why it did not. */
export const STARTED = "started";
/** Camus's answer to that. It shows that Camus outlived the set-up, so from here on the sandbox dies with it. */
const GO = "\n";
const KILLED = 137;
const WATCH_MS = 1_000;

// Bubblewrap dies with Camus only once it is set up. Until then, a subshell kills it if descriptor 6 closes unwritten.
// Node hands a child sockets, on which `echo > /dev/stderr` fails, so two `cat`s turn them into real pipes.
// Descriptors that Camus itself inherited stay outside.
const WRAPPER = `
{ read -r -u 6 || kill -KILL 0; } >&- 2>&- 3>&- 4>&- 5>&- &
exec > >(exec cat 3>&- 4>&- 5>&-) 2> >(exec cat >&2 3>&- 4>&- 5>&-)
cd /proc/self/fd && for fd in *; do ((fd > 5)) && exec {fd}>&-; done
cd / && exec "$@"`;

type Stdio = [
  stdin: Duplex,
  stdout: Duplex,
  stderr: Duplex,
  launcher: Duplex,
  args: Duplex,
  info: Duplex,
  lifeline: Duplex,
];

/** Runs bubblewrap to its end. When this settles, no process is left inside. */
export async function supervise(
  bwrap: string,
  flags: string[],
  command: string[],
  options: RunOptions & { dataDir: string },
): Promise<Outcome> {
  options.signal?.throwIfAborted();
  const began = performance.now();
  const child = spawn(
    "/bin/bash",
    ["--norc", "-c", WRAPPER, "bash", bwrap, "--args", "4", "--info-fd", "5", "--", ...command],
    { cwd: "/", env: { PATH: "/usr/bin:/bin" }, stdio: Array(7).fill("pipe"), detached: true },
  );
  await once(child, "spawn");
  const [stdin, out, err, launcher, args, info, lifeline] = child.stdio as unknown as Stdio;
  const closed = once(child, "close");
  const report = text(launcher).catch(() => "");
  const firstPid = text(info).then(
    (description) => Number(/"child-pid": *(\d+)/.exec(description)?.[1]),
    () => 0,
  );
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  void feed(args, flags.map((flag) => `${flag}\0`).join(""));
  void report.then(() => {
    void feed(stdin, GO, options.input ?? "");
    void feed(lifeline, GO);
  });

  let stopped: Ending | { kind: "thrown"; error: unknown } | undefined;
  const stop = async (why: NonNullable<typeof stopped>): Promise<void> => {
    stopped ??= why;
    // Killing the first process inside empties the namespace before bubblewrap exits; killing bubblewrap would not.
    const pid = await firstPid;
    if (pid && isRunning()) kill(pid);
  };
  const abort = (): Promise<void> => stop({ kind: "thrown", error: options.signal?.reason });
  const deadline = setTimeout(stop, options.timeoutMs, { kind: "timed_out" });
  options.signal?.addEventListener("abort", abort);
  if (options.signal?.aborted) void abort();

  const stdout = new BoundedOutput();
  const stderr = new BoundedOutput();
  const lines = options.onLine && new LineSplitter(options.onLine);
  out.on("data", (chunk: Buffer) => {
    stdout.add(chunk);
    try {
      lines?.add(chunk);
    } catch (error) {
      void stop({ kind: "thrown", error });
    }
  });
  err.on("data", (chunk: Buffer) => stderr.add(chunk));

  const watch = async (): Promise<void> => {
    // Until the command starts, the first process may still see the host's processes.
    if ((await report) !== STARTED) return;
    while (isRunning()) {
      await sleep(WATCH_MS, undefined, { ref: false });
      assertDiskSpace(options.dataDir);
      const excess = isRunning() && (await excessOf(await firstPid, options.maxMemoryBytes ?? MAX_MEMORY_BYTES));
      if (!excess) continue;
      stderr.add(Buffer.from(`\nCamus killed this command: ${excess}.\n`));
      return stop({ kind: "exited", code: KILLED });
    }
  };
  watch().catch((error: unknown) => stop({ kind: "thrown", error }));

  await closed;
  clearTimeout(deadline);
  options.signal?.removeEventListener("abort", abort);
  if (stopped?.kind === "thrown") throw stopped.error;
  lines?.end();
  const output = { stdout: stdout.text(), stderr: stderr.text(), ms: Math.round(performance.now() - began) };
  return { ...(stopped ?? ending(await report, child.exitCode, output.stderr)), ...output };
}

function ending(report: string, code: number | null, stderr: string): Ending {
  if (report === STARTED) return { kind: "exited", code: code ?? KILLED };
  return { kind: "not_started", cause: report.trim() || stderr.trim() || "the sandbox ended before the command began" };
}

async function feed(pipe: Duplex, ...chunks: NonNullable<RunOptions["input"]>[]): Promise<void> {
  // A command may exit without reading its input.
  pipe.on("error", () => {}).resume();
  for (const chunk of chunks) pipe.write(await chunk);
  pipe.end();
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It ended by itself in the meantime.
  }
}
