import { posix } from "node:path";
import { Options } from "../../schemas/command.js";
import { asTyped, ModelName, Policy, Rounds, Scope } from "../../schemas/config.js";
import { Effort } from "../../schemas/usage.js";
import { clip, code } from "../report/safe-text.js";
import { intendedWord } from "./spelling.js";

/** Everything that a command's options can say. */
export interface Settings extends Options {
  plan?: string;
  task?: string;
  show?: boolean;
  clear?: boolean;
}

/** An option as it was typed: its name without dashes, and its value without quotes. */
export interface TypedOption {
  name: string;
  value: string | null;
}

interface Rule {
  key: keyof Settings;
  expects: string;
  /** Gives undefined for a bad value. */
  read: (value: string) => Settings[keyof Settings];
}

const NO_VALUE = "no value";
const PATH = "a path inside the repository";
const RULES = new Map<string, Rule>([
  ["rounds", { key: "rounds", expects: "a whole number from 1 to 10", read: readRounds }],
  ["policy", choice("policy", Policy)],
  ["model", { key: "model", expects: "a model's name", read: readModel }],
  ["skip-plan", flag("skipPlan")],
  ["reviewer-model", { key: "reviewerModel", expects: "a model's name", read: readModel }],
  ["effort", choice("effort", Effort)],
  ["scope", choice("scope", Scope)],
  ["verify", { key: "verify", expects: "a command in quotes", read: readShellCommand }],
  ["path", { key: "path", expects: PATH, read: readPath }],
  ["plan", { key: "plan", expects: PATH, read: (value) => (value === "" ? "" : readPath(value)) }],
  ["task", { key: "task", expects: "a task's number", read: (value) => /^[#t]?0*([1-9]\d{0,5})$/i.exec(value)?.[1] }],
  ["show", flag("show")],
  ["clear", flag("clear")],
]);

/** The names of those that a run keeps. */
export const RUN_OPTIONS = [...RULES].filter(([, { key }]) => key in Options.shape).map(([name]) => name);

/** Checks the options of `command`. A string is the message that names the bad one. */
export function readOptions(typed: TypedOption[], allowed: string[], command: string): Settings | string {
  const settings: Settings = {};
  for (const { name, value } of typed) {
    const option = code(`--${clip(name, 60)}`);
    const rule = RULES.get(name);
    if (!rule) return `${option} is not an option. ${suggestion(name, allowed)}`;
    if (!allowed.includes(name)) return `${option} does not apply to ${code(command)}. ${suggestion("", allowed)}`;
    const parsed = rule.read(value?.trim() ?? "");
    if (parsed === undefined) {
      return `${option} takes ${rule.expects}${value ? `, not ${code(clip(value, 100))}` : ""}.`;
    }
    if ((settings[rule.key] ?? parsed) !== parsed) return `${option} is given twice, with different values. Keep one.`;
    Object.assign(settings, { [rule.key]: parsed });
  }
  if (settings.skipPlan && (settings.policy ?? "autonomous") !== "autonomous") {
    return "`--skip-plan` works only with `--policy autonomous`.";
  }
  return settings;
}

export function isFlag(name: string): boolean {
  return RULES.get(name)?.expects === NO_VALUE;
}

function suggestion(name: string, allowed: string[]): string {
  const intended = intendedWord(name, allowed);
  if (intended) return `Did you mean \`--${intended}\`?`;
  return `This command takes ${allowed.map((option) => `\`--${option}\``).join(", ")}.`;
}

function flag(key: keyof Settings): Rule {
  return { key, expects: NO_VALUE, read: (value) => (value === "" ? true : undefined) };
}

function choice(key: keyof Settings, values: typeof Policy | typeof Effort | typeof Scope): Rule {
  return {
    key,
    expects: `one of ${values.options.map(code).join(", ")}`,
    read: (value) => asTyped(values).safeParse(value).data,
  };
}

function readRounds(value: string): number | undefined {
  return /^\d+$/.test(value) ? Rounds.safeParse(Number(value)).data : undefined;
}

function readModel(value: string): string | undefined {
  return ModelName.safeParse(value).data;
}

/** Undoes a phone's typography, which no shell reads. */
function readShellCommand(value: string): string | undefined {
  if (/^none$/i.test(value)) return "none";
  const command = value.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'");
  return command.replace(/(?<=\s)[—–]/g, "--").replaceAll("\u00A0", " ") || undefined;
}

function readPath(value: string): string | undefined {
  const path = posix.normalize(value.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
  const leavesRepository = /^([/~]|\.\.(\/|$)|[a-z]+:)|(^|\/)\.git(\/|$)/i.test(path);
  return value === "" || leavesRepository || path.length > 1_000 ? undefined : path;
}
