import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

/** A JSON, TOML or YAML file's data. A broken file has none: the tool that needs it says what is wrong. */
export function parseDocument(path: string, text: string): unknown {
  try {
    if (path.endsWith(".json")) return JSON.parse(text);
    return /\.ya?ml$/.test(path) ? parseYaml(text, { logLevel: "error" }) : parseToml(text);
  } catch {
    return undefined;
  }
}

/** The value at a dotted path, such as `tool.pytest`. */
export function valueAt(data: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => new Map(entriesOf(value)).get(key), data);
}

export function textAt(data: unknown, path: string): string {
  const value = valueAt(data, path);
  return typeof value === "string" ? value : "";
}

export function listAt(data: unknown, path: string): string[] {
  const value = valueAt(data, path);
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

export function tableAt(data: unknown, path: string): Map<string, unknown> {
  return new Map(entriesOf(valueAt(data, path)));
}

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}
