import { isDeepStrictEqual } from "node:util";
import type { Command, Trigger } from "../../schemas/command.js";
import { clip, code } from "../report/safe-text.js";
import { RUN_OPTIONS, readOptions } from "./options.js";
import { type CommandLine, commandLines } from "./parse-comment.js";
import {
  ambiguous,
  CONTROLS,
  controlOptions,
  invalid,
  isCourtesy,
  parseControl,
  withoutCourtesy,
} from "./parse-control.js";
import { type Leading, leadingOptions, splitWords, trailingOptions, type Word } from "./parse-words.js";
import { intendedWord } from "./spelling.js";

const VERBS = new Map<string, Trigger["verb"]>([
  ["camus", "camus"],
  ["camus-loop", "loop"],
  ["camus-plan", "plan"],
  ["camus-feat", "feat"],
]);
const KEYWORDS = [...CONTROLS, "fix", "review"];
/** What people call the controls. */
const CONTROL_NAMES = new Map([
  ...[...CONTROLS, "review"].map((word): [string, string] => [word, `camus ${word}`]),
  ["stop", "camus cancel"],
  ["abort", "camus cancel"],
  ["approve", "camus accept"],
  ["continue", "camus resume"],
  ["rerun", "camus retry"],
  ["re-run", "camus retry"],
  ["re-review", "camus review"],
]);
/** Words that people try alone, and that would make a poor task. */
const NEAR_MISSES = new Map([
  ...CONTROL_NAMES,
  ...["loop", "plan", "feat"].map((word): [string, string] => [word, `camus-${word}`]),
  ["feature", "camus-feat"],
  ["?", "camus help"],
]);

/** The command in a comment, or null if it holds none. */
export function parseCommand(body: string): Command | null {
  const lines = commandLines(body, (name) => intendedCommand(name) !== null);
  if (typeof lines === "string") return invalid(lines);
  const [first, ...others] = lines;
  if (!first) return null;
  const command = parseLine(first);
  if (others.every((other) => isDeepStrictEqual(parseLine(other), command))) return command;
  return invalid("This comment holds more than one command, so none was run. Send each in a comment of its own.");
}

function parseLine(source: CommandLine): Command {
  const verb = VERBS.get(source.name);
  if (!verb) return didYouMean(source.name, intendedCommand(source.name) ?? "camus help");
  const words = splitWords(source.line);
  if (words.length === 1 && /^(--|[—–-])h(elp)?$/i.test(words[0]?.text ?? "")) {
    return { kind: "query", query: "help", task: null };
  }
  const leading = leadingOptions(words);
  if (typeof leading === "string") return invalid(leading);
  if (leading.isLiteral) return parseTrigger(verb, source, leading);

  const word = (leading.rest[0]?.text ?? "").toLowerCase().replace(/(?<=\w)[.,:!?]$/, "");
  if (verb === "camus" && KEYWORDS.includes(word)) return parseKeyword(word, source, leading);
  const isAlone = leading.rest.length === 1 && source.below.trim() === "";
  const line = isAlone ? word : textOfWords(source.line, trailingOptions(leading.rest, controlOptions("retry")).rest);
  const intended = isAlone ? intendedKeyword(word) : politeControl(verb, line);
  return intended ? didYouMean(`${source.name} ${line}`, intended) : parseTrigger(verb, source, leading);
}

/** Neither "please" nor a signature makes a task of a control. After another verb, "review" or "continue" is its text. */
function politeControl(verb: Trigger["verb"], line: string): string | null {
  const control = CONTROL_NAMES.get(withoutCourtesy(line).toLowerCase()) ?? null;
  return verb === "camus" || control === "camus cancel" ? control : null;
}

function parseKeyword(keyword: string, source: CommandLine, before: Leading): Command {
  const after = leadingOptions(before.rest.slice(1));
  const isVerb = keyword === "fix" || keyword === "review";
  if (typeof after === "string") return invalid(after);
  const leading = { ...after, options: [...before.options, ...after.options] };
  const allowed = isVerb ? RUN_OPTIONS : controlOptions(keyword);
  const { options, line } = splitLine(source, leading, allowed);

  if (isVerb && isCourtesy(line)) return parseTrigger(keyword, source, { options, rest: [], isLiteral: true });
  if (keyword === "review") return ambiguous(keyword, line);
  if (keyword === "fix") {
    const task = parseTrigger("camus", source, leading);
    if (task.kind === "trigger") task.trigger.text = `${before.rest[0]?.text} ${task.trigger.text}`;
    return task;
  }
  const settings = readOptions(options, allowed, `/camus ${keyword}`);
  if (typeof settings === "string") return invalid(settings);
  return parseControl(keyword, { settings, line, text: joinText(line, source.below) });
}

function parseTrigger(verb: Trigger["verb"], source: CommandLine, leading: Leading): Command {
  const allowed = verb === "camus" ? [...RUN_OPTIONS, "plan"] : RUN_OPTIONS;
  const { options: typed, line } = splitLine(source, leading, allowed);
  const settings = readOptions(typed, allowed, VERBS.get(source.name) === verb ? `/${source.name}` : `/camus ${verb}`);
  if (typeof settings === "string") {
    return invalid(line === "" ? settings : `${settings} If it is part of the task, put it in backticks.`);
  }
  const { plan = null, ...options } = settings;
  return { kind: "trigger", trigger: { verb, text: joinText(line, source.below), options, planFile: plan } };
}

/** All of the first line's options, and the text that is left between them. */
function splitLine(
  source: CommandLine,
  leading: Leading,
  allowed: string[],
): Pick<Leading, "options"> & { line: string } {
  const trailing = leading.isLiteral ? { options: [], rest: leading.rest } : trailingOptions(leading.rest, allowed);
  return { options: [...leading.options, ...trailing.options], line: textOfWords(source.line, trailing.rest) };
}

function textOfWords(line: string, words: Word[]): string {
  const last = words.at(-1);
  return last ? line.slice(words[0]?.start, last.start + last.text.length).replaceAll("\u00A0", " ") : "";
}

function joinText(line: string, below: string): string {
  return `${line}\n${below}`.trimEnd().replace(/^\s*\n/, "");
}

/** The command that a word after a slash is, or is evidently a slip for. */
function intendedCommand(name: string): string | null {
  if (VERBS.has(name)) return name;
  const suffix = /^camus[-_]?(.+)/.exec(name)?.[1];
  if (suffix === undefined) return intendedWord(name, [...VERBS.keys()]);
  const verb = intendedWord(suffix, ["loop", "plan", "feat"]);
  return verb ? `camus-${verb}` : intendedKeyword(suffix);
}

function intendedKeyword(word: string): string | null {
  const keyword = intendedWord(word, KEYWORDS);
  return NEAR_MISSES.get(word) ?? (keyword && `camus ${keyword}`);
}

function didYouMean(typed: string, intended: string): Command {
  return invalid(
    `${code(`/${clip(typed, 60)}`)} is not a command. Did you mean \`/${intended}\`? To start a task, write \`/camus -- TEXT\`.`,
  );
}
