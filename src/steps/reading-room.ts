import type { Mount } from "../sandbox/spec.js";
import { openMirror } from "./commits.js";
import { instructions, type Role } from "./materials.js";
import type { StepContext } from "./step.js";

/** A read-only checkout of the run's tip, and the standing instructions of whoever reads it. */
export interface ReadingRoom {
  mounts: Mount[];
  instructions: string;
}

export async function inReadingRoom<T>(
  context: StepContext,
  role: Role,
  read: (room: ReadingRoom) => Promise<T>,
): Promise<T> {
  const mirror = await openMirror(context);
  const opening = context.workspaces.checkout(mirror, context.run.tip.sha);
  try {
    const [checkout, standing] = await Promise.all([opening, instructions(context, mirror, role)]);
    return await read({ mounts: checkout.mounts("read"), instructions: standing });
  } finally {
    await (await opening).dispose();
  }
}
