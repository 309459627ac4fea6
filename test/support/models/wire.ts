import type { IncomingHttpHeaders } from "node:http";
import type { Call, Fault, Tokens } from "./script.js";

export type Move = { id: string; model: string; usage: Tokens } & (
  | { kind: "command"; command: string; workdir: string; fromScript?: boolean }
  | { kind: "answer"; reply: object | string }
);

export type WireEvent = { type: string; [field: string]: unknown };

export type Conversation = Omit<Call, "role" | "index" | "outputs"> & {
  schema: { properties?: object } | undefined;
  results: { id: string; text: string }[];
};

/** One vendor's HTTP API, as far as its CLI uses it. */
export interface Wire {
  key: string;
  keyOf(headers: IncomingHttpHeaders): unknown;
  read(body: any, headers: IncomingHttpHeaders): Conversation;
  /** The first event opens the stream, and is all that a cut or stalled one gets. */
  events(move: Move): WireEvent[];
  whole(move: Move): object;
  refusal(fault: Extract<Fault, number | "no_credit" | "overflow">, key: unknown): { status: number; body: object };
}

export function blocksOf(content: any): any[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textOf(content: any): string {
  return blocksOf(content)
    .map((block) => block.text ?? textOf(block.content))
    .join("\n");
}
