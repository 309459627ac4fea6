import type { z } from "zod";
import { Config } from "../../schemas/config.js";
import { clip } from "../report/safe-text.js";
import { intendedWord } from "./spelling.js";

export type Path = PropertyKey[];

/** The keys that each section takes. The top level is "". */
const KEYS = new Map<string, string[]>([
  ["", Object.keys(Config.shape)],
  ["services", Object.keys(Config.shape.services.unwrap().element.shape)],
  ...Object.entries(Config.parse({}))
    .map(([key, value]): [string, string[]] => [key, typeof value === "object" ? Object.keys(value ?? {}) : []])
    .filter(([, keys]) => keys.length > 0),
]);
const TYPES = new Map([
  ["string", "text"],
  ["int", "a whole number"],
  ["number", "a number"],
  ["boolean", "true or false"],
  ["array", "a list, such as [a, b]"],
]);

/** What the schema found, in words that name the key and the remedy. */
export function describeIssue(issue: z.core.$ZodIssue): { path: Path; text: string }[] {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.slice(0, 10).map((key) => {
      const path = [...issue.path, key];
      return { path, text: `${nameOf(path)} is not a key. ${advice(key, String(issue.path[0] ?? ""))}` };
    });
  }
  const { path, input } = issue;
  if (issue.code === "invalid_key") {
    return [{ path, text: `${nameOf(path)} is not a variable's name. Use letters, digits and underscores.` }];
  }
  if (input === undefined) return [{ path, text: `${nameOf(path)} is missing.` }];
  return [{ path, text: `${nameOf(path)} ${requirement(issue)}, but is ${describeValue(input)}.` }];
}

function advice(key: string, section: string): string {
  const known = KEYS.get(section) ?? [];
  const homes = [...KEYS].filter(([, keys]) => keys.includes(key)).map(([home]) => home);
  if (homes.includes("")) return "It belongs at the top level: remove its indent.";
  if (homes.length > 0) return `Indent it under ${homes.join(" or ")}.`;
  const intended = intendedWord(key, known);
  return intended ? `Did you mean ${intended}?` : `The keys here are ${known.join(", ")}.`;
}

function requirement(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES.get(issue.expected) ?? 'lines of the form "key: value"'}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "invalid_union":
      return issue.path[0] === "env"
        ? "must be text or a number"
        : 'must be a command or a list of commands (in quotes, if one holds ": ")';
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") return "needs a value";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    default:
      return issue.message;
  }
}

function describeValue(value: unknown): string {
  if (value === null || value === "") return "empty";
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list with other content";
  if (typeof value === "object") return "a set of keys";
  return typeof value === "string" ? `"${clip(value, 60)}"` : String(value);
}

function nameOf(path: Path): string {
  const keys = path.filter((step) => typeof step === "string");
  return keys.length === 0 ? "The file" : clip(keys.join("."), 80);
}
