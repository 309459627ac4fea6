import { clip, code } from "../report/safe-text.js";
import { isFlag, type TypedOption } from "./options.js";
import { intendedWord } from "./spelling.js";

/** A word of a command's first line. Text in quotes or backticks is one word. */
export interface Word {
  text: string;
  start: number;
}

export interface Leading {
  options: TypedOption[];
  rest: Word[];
  /** Whether `--` ended the options, so that the rest is text whatever it looks like. */
  isLiteral: boolean;
}

const QUOTED = /"(?:\\.|[^"\\])*"|[“„][^“”„]*[”“"]|['‘][^'‘’]*['’]|`[^`]*`/;
const WORD = new RegExp(`(?:[-—–][\\w—–-]*=)?(?:${QUOTED.source})(?!\\S)|\\S+`, "g");
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED.source})$`);
const OPTION = /^(?:--|[—–]-?|-)([a-z][\w-]*)(?:=(.*))?$/i;

export function splitWords(line: string): Word[] {
  return [...line.matchAll(WORD)].map((match) => ({ text: match[0], start: match.index }));
}

/** Everything before the text that looks like an option is one. A string says what is wrong. */
export function leadingOptions(words: Word[]): Leading | string {
  const options: TypedOption[] = [];
  let at = 0;
  for (let found = optionAt(words, at); found; found = optionAt(words, at)) {
    at += found.length;
    const next = words[at];
    const isOpen = !found.isQuoted && /^["“„'‘`]/.test(found.option.value ?? "");
    if (isOpen) return `The quote after ${code(`--${clip(found.option.name, 60)}`)} is not closed.`;
    const isCutShort = found.option.name === "verify" && !found.isQuoted && next && !/^[-—–]/.test(next.text);
    if (isCutShort) return 'Put the whole command after `--verify` in quotes, as in `--verify "make check"`.';
    options.push(found.option);
  }
  const isLiteral = /^(--|[—–])$/.test(words[at]?.text ?? "");
  return { options, rest: words.slice(at + Number(isLiteral)), isLiteral };
}

/** After the text, only an unbroken run of `allowed` options, or evident slips for them, counts. */
export function trailingOptions(words: Word[], allowed: string[]): { options: TypedOption[]; rest: Word[] } {
  const options: TypedOption[] = [];
  let end = words.length;
  while (end > 0) {
    const start = OPTION.test(words[end - 1]?.text ?? "") ? end - 1 : end - 2;
    const found = optionAt(words, start);
    if (!found || start + found.length !== end || !intendedWord(found.option.name, allowed)) break;
    // "Document the --model flag" speaks of an option, and does not set it.
    if (/^(an?|the)$/i.test(words[start - 1]?.text ?? "")) break;
    if (/^(flag|option|argument|parameter|switch)s?\.?$/i.test(found.option.value ?? "")) break;
    options.push(found.option);
    end = start;
  }
  return { options: options.reverse(), rest: words.slice(0, end) };
}

function optionAt(words: Word[], at: number): { option: TypedOption; length: number; isQuoted: boolean } | null {
  const match = OPTION.exec(words[at]?.text ?? "");
  if (!match?.[1]) return null;
  const name = match[1].toLowerCase();
  const next = words[at + 1]?.text ?? "";
  const takesNext = match[2] === undefined && isValue(name, next, at + 2 === words.length);
  const value = takesNext ? next : (match[2] ?? null);
  const isQuoted = value !== null && WHOLLY_QUOTED.test(value);
  return { option: { name, value: isQuoted ? unquote(value) : value }, length: takesNext ? 2 : 1, isQuoted };
}

function isValue(name: string, next: string, isLastWord: boolean): boolean {
  if (next === "" || isFlag(name) || /^(--|[—–])/.test(next)) return false;
  // The path after `--plan` is optional, so the first word of a sentence is not taken for it.
  return name !== "plan" || isLastWord || /[./\\]/.test(next) || WHOLLY_QUOTED.test(next);
}

function unquote(value: string): string {
  return value.startsWith('"') ? value.slice(1, -1).replaceAll('\\"', '"') : value.slice(1, -1);
}
