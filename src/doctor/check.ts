import type { Trouble } from "../../schemas/verify.js";
import { messageOf } from "../basics/message-of.js";

/** A warning is worth reading, but Camus works. */
export type Diagnosis =
  { status: "ok"; detail: string; notes?: string[] } | { status: "warning" | "failed"; detail: string; remedy: string };

export type Check = { name: string } & Diagnosis;

export function ok(detail: string, notes?: string[]): Diagnosis {
  return { status: "ok", detail, notes };
}

export function warning({ cause, remedy }: Trouble): Diagnosis {
  return { status: "warning", detail: cause, remedy };
}

export function failed({ cause, remedy }: Trouble): Diagnosis {
  return { status: "failed", detail: cause, remedy };
}

/** Whatever `look` throws is a failure with this remedy, so that one check never keeps the others from running. */
export async function check(name: string, remedy: string, look: () => Diagnosis | Promise<Diagnosis>): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    return { name, ...failed({ cause: messageOf(error), remedy }) };
  }
}
