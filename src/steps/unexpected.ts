import type { StepName } from "../../schemas/events.js";
import { messageOf } from "../basics/message-of.js";
import { rateLimitMs, statusOf } from "../github/errors.js";
import { stopFor } from "../loop/judge.js";
import { FEW_ATTEMPTS, gateRetryAt, graceMs } from "../loop/patience.js";
import type { Run } from "../loop/run.js";
import { redact } from "../report/redact.js";
import { DiskFull, isDiskFull } from "../sandbox/disk.js";
import { FetchFailed } from "../workspace/transport.js";
import type { Setback } from "./step.js";

/** What an error that no step foresaw means for the run. */
export function endingOf(run: Run, step: StepName, error: unknown): Setback["ending"] {
  if (isDiskFull(error)) {
    const trouble = { cause: new DiskFull().message, remedy: "Free some space on the runner, then retry." };
    // What filled it may be a sandbox that is about to end. If not, a longer wait would not help.
    const isLast = (run.outages[step]?.attempts ?? 0) + 1 >= FEW_ATTEMPTS;
    return isLast
      ? { stop: stopFor("infra_error", trouble, gateRetryAt(run, Date.now())) }
      : { outage: { ...trouble, waitMs: null, excused: false } };
  }
  const isGitHubDown = error instanceof FetchFailed || (statusOf(error) ?? 0) >= 500;
  const waitMs = rateLimitMs(error) ?? (isGitHubDown ? graceMs(run, step) : null);
  const cause = redact(messageOf(error)).slice(0, 1_000);
  const remedy = "Retry. If it fails again, the runner's log and `camus doctor` say more.";
  return { outage: { cause, remedy, waitMs, excused: waitMs !== null } };
}
