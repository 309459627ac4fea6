import type { Json } from "./model.js";

/** An error reply, as GitHub words it. */
export class Refusal extends Error {
  readonly status: number;
  readonly details: Json;
  headers: Record<string, string> = {};
  violation?: string;

  constructor(status: number, message: string, details: Json = {}) {
    super(message);
    this.status = status;
    this.details = details;
  }

  /** Marks a refusal that a careful client would never have drawn. */
  breach(why = `${this.message} ${JSON.stringify(this.details)}`) {
    this.violation = why;
    return this;
  }

  with(headers: Record<string, string>) {
    this.headers = headers;
    return this;
  }
}

export function found<T>(value: T | undefined | null): T {
  if (value === undefined || value === null) throw new Refusal(404, "Not Found");
  return value;
}

export const invalid = (resource: string, error: Json) =>
  new Refusal(422, "Validation Failed", { errors: [{ resource, code: "custom", ...error }] });

export const unprocessable = (reason: string) => new Refusal(422, "Unprocessable Entity", { errors: [reason] });

export const bodyTooLong = (body?: string | null) => !!body && body.length > 65_536 && [...body].length > 65_536;

export function checkText(resource: string, { title, body }: { title?: string; body?: string | null }) {
  if (bodyTooLong(body)) {
    throw invalid(resource, { field: "body", message: "Body is too long (maximum is 65536 characters)" }).breach();
  }
  if (title === undefined) return;
  if (!`${title}`.trim()) throw invalid(resource, { field: "title", code: "missing_field" }).breach();
  if ([...`${title}`].length > 256) {
    throw invalid(resource, { field: "title", message: "title is too long (maximum is 256 characters)" }).breach();
  }
}
