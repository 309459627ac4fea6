import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, rm } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { assertDiskSpace } from "./disk.js";
import { hostView, type Placement } from "./host-view.js";
import { MAX_FILE_BYTES, planLaunch } from "./launch.js";
import { mountFlags, redirectedMountPoint, TMPFS_BYTES } from "./mounts.js";
import { KEPT_OUTPUT_BYTES } from "./output.js";
import { type Mount, type Outcome, type RunOptions, type SandboxSpec, WORKSPACE } from "./spec.js";
import { supervise } from "./supervise.js";
import { findToolchains } from "./toolchains.js";
import { MAX_MEMORY_BYTES, MAX_PROCESSES } from "./watch.js";

export { GATEWAY_URL, HOME, type Mount, type Outcome, type RunOptions, type SandboxSpec, WORKSPACE } from "./spec.js";

const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--uid", "1000", "--gid", "1000"],
  ...["--hostname", "sandbox", "--die-with-parent", "--new-session", "--as-pid-1", "--clearenv"],
];
const PROBE = { timeoutMs: 30_000 };
const REMEDY =
  "Camus needs bubblewrap 0.8 or later and unprivileged user namespaces. On Ubuntu 24.04, set " +
  "kernel.apparmor_restrict_unprivileged_userns=0 or give bwrap an AppArmor profile that allows userns. In Docker, " +
  "pass --security-opt with seccomp=unconfined, apparmor=unconfined and systempaths=unconfined.";

/** Runs untrusted commands under bubblewrap, with no network and nothing of the host but its tools. */
export class Sandbox {
  private constructor(
    private readonly bwrap: string,
    private readonly dataDir: string,
    private readonly host: Placement[],
    private readonly toolEnv: Record<string, string>,
    /** Whether overlay mounts work here, with their upper folder in the data folder. */
    readonly overlays: boolean,
  ) {}

  /** Proves that a real sandbox works on this host, or throws an error that names the remedy. */
  static async open(options: { dataDir: string; toolchains: string[]; env: NodeJS.ProcessEnv }): Promise<Sandbox> {
    const missing = options.toolchains.find((folder) => !existsSync(folder));
    if (missing) throw new Error(`The toolchain folder ${missing} does not exist. Correct CAMUS_TOOLCHAINS.`);
    const dataDir = resolve(options.dataDir);
    const bwrap = findBubblewrap(options.env);
    const toolchains = findToolchains(options.env, options.toolchains);
    const host = await hostView(dataDir, toolchains, options.env);

    const overlaid = new Sandbox(bwrap, dataDir, host, toolchains.env, true);
    if (await overlaid.canOverlay(join(dataDir, "sandbox"))) return overlaid;
    const plain = new Sandbox(bwrap, dataDir, host, toolchains.env, false);
    const probe = await plain.launch(["true"], { mounts: [], cwd: "/" }, PROBE);
    if (probe.kind === "exited" && probe.code === 0) return plain;
    throw new Error(`The sandbox does not start (${probe.stderr.trim() || probe.kind}). ${REMEDY}`);
  }

  /** What is in force on this host, a sentence each. */
  get limits(): string[] {
    return [
      "Time: every command has a deadline, and no process outlives its command.",
      `Output: ${KEPT_OUTPUT_BYTES / 1024 ** 2} MiB of each stream is kept.`,
      `Disk: ${MAX_FILE_BYTES / 1024 ** 3} GiB a file, and ${TMPFS_BYTES / 1024 ** 3} GiB in each temporary folder. Commands are killed when the data folder's disk is nearly full.`,
      process.getuid?.() === 0
        ? `Processes: ${MAX_PROCESSES} a sandbox, but only counted each second, because the kernel exempts root. Run Camus as another user.`
        : `Processes: ${MAX_PROCESSES} a sandbox, threads included.`,
      `Memory: ${(MAX_MEMORY_BYTES / 1024 ** 3).toFixed(1)} GiB a sandbox with its temporary files, measured each second. Sandboxes are killed first when it runs out.`,
      this.overlays
        ? "Workspaces: copy-on-write overlays."
        : "Workspaces: full copies. Overlays are faster, and need bubblewrap 0.11 and a data folder on a local disk.",
    ];
  }

  /** Throws `DiskFull` rather than report an outcome that a full disk may have caused. */
  async run(command: string[], spec: SandboxSpec, options: RunOptions): Promise<Outcome> {
    assertDiskSpace(this.dataDir);
    const outcome = await this.launch(command, spec, options);
    assertDiskSpace(this.dataDir);
    return outcome;
  }

  private async launch(command: string[], spec: SandboxSpec, options: RunOptions): Promise<Outcome> {
    const launch = planLaunch(command, spec, this.toolEnv, options.timeoutMs);
    const mounts = [...spec.mounts, ...launch.mounts];
    const flags = [
      ...ISOLATION,
      ...mountFlags(this.host, mounts),
      ...Object.entries(launch.env).flatMap(([name, value]) => ["--setenv", name, value]),
      ...["--chdir", spec.cwd],
    ];
    // Flags reach bubblewrap separated by NUL, so one inside a value would begin a flag of its own.
    if ([...flags, ...command].some((word) => word.includes("\0"))) {
      return notStarted("a command, path or variable holds a NUL character");
    }
    const redirected = redirectedMountPoint(this.host, mounts);
    if (redirected) return notStarted(`${redirected} is behind a symbolic link`);
    return supervise(this.bwrap, flags, launch.argv, { ...options, dataDir: this.dataDir });
  }

  private async canOverlay(parent: string): Promise<boolean> {
    const folder = await mkdtemp(join(parent, "probe-"));
    const writes = { upper: join(folder, "upper"), work: join(folder, "work") };
    const lower = join(folder, "lower");
    await Promise.all([join(lower, "old"), writes.upper, writes.work].map((path) => mkdir(path, { recursive: true })));
    const mounts: Mount[] = [{ kind: "overlay", lower: [lower], writes, to: WORKSPACE }];
    // Replacing a lower folder needs extended attributes, which some file systems lack.
    const probe = await this.launch(["sh", "-c", "rmdir old && mkdir old"], { mounts, cwd: WORKSPACE }, PROBE);
    const kernelFolder = join(writes.work, "work");
    if (existsSync(kernelFolder)) await chmod(kernelFolder, 0o700);
    await rm(folder, { recursive: true });
    return probe.kind === "exited" && probe.code === 0;
  }
}

function findBubblewrap(env: NodeJS.ProcessEnv): string {
  const folders = [...(env.PATH ?? "").split(":").filter(isAbsolute), "/usr/bin"];
  const bwrap = folders.map((folder) => join(folder, "bwrap")).find(existsSync);
  if (!bwrap) throw new Error("bubblewrap is not installed. Install it, for example with `apt install bubblewrap`.");
  return bwrap;
}

function notStarted(cause: string): Outcome {
  return { kind: "not_started", cause, stdout: "", stderr: "", ms: 0 };
}
