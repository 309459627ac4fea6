import type { Command, Control, Query } from "../../schemas/command.js";
import { clip, code } from "../report/safe-text.js";
import { RUN_OPTIONS, type Settings } from "./options.js";

export interface Arguments {
  settings: Settings;
  /** The text on the command's own line. */
  line: string;
  /** That, and the lines under it. */
  text: string;
}

const QUERIES = ["status", "retro", "help"] as const;
const BARE = ["accept", "push", "pause", "resume", "cancel"] as const;
export const CONTROLS: string[] = [...QUERIES, ...BARE, "retry", "refine", "answer", "steer", "dismiss", "override"];

const FINDING = /[\s,&]*(?:and\s+)?[`#]?f-?0*([1-9]\d{0,5})`?(?=[\s,&:;—–]|\.(?!\S)|$)/giy;
/** After the last of several ids, these begin a sentence about that finding alone, as in "F1, F2 is the real bug". */
const SAID_OF_ONE =
  /^ +(?:is|was|has|does|already|still|must|should|cover|stay|stand|remain|need|matter)(?:s|n['’]t)?\b/i;
/** "The default to 30 s" or "toString() in Greeter": a thing or a name from the code, and what to do with it. */
const THING_TO_CHANGE = /^(?:[Tt]he |`|\S+\(\)|[a-z]+[A-Z]|\w+[_.][a-z]).*? (?:in|to|with|so) /;
/** A reason is a statement. A doubt costs one more comment and a wrong guess passes a review, so only sure signs count. */
const STATEMENT =
  /^the (?:review|reviewer|findings?|team|risk)\b|\b(?:is|are|was|were|has|have|does|do|did|can|will|looks|seems)(?:n['’]?t|not)?\b/i;

export function controlOptions(name: string): string[] {
  if (name === "retry" || name === "refine") return [...RUN_OPTIONS, "task"];
  return name === "steer" ? ["task", "show", "clear"] : ["task"];
}

/** Reads what follows one of `CONTROLS`. */
export function parseControl(name: string, { settings, line, text }: Arguments): Command {
  const { task = null, show, clear, ...options } = settings;
  const control = (value: Control): Command => ({ kind: "control", control: value, task });
  const query = (value: Query): Command => ({ kind: "query", query: value, task });

  switch (name) {
    case "refine":
      return control({ name, text, options });
    case "answer":
      return text ? control({ name, text }) : needs("your answer", "answer TEXT");
    case "override":
      if (readsLikeTask(clip(line, 500))) return ambiguous(name, line, "`/camus override because REASON`");
      return text ? control({ name, reason: text }) : needs("a reason, for the record", "override REASON");
    case "dismiss": {
      const dismissal = parseDismissal(text);
      return "kind" in dismissal ? dismissal : control(dismissal);
    }
    case "steer":
      if (!show && !clear) return text ? control({ name, text }) : needs("a note", "steer TEXT");
      if ((show && clear) || !isCourtesy(line)) {
        return invalid("`/camus steer` takes a note, `--show` or `--clear`, but only one of them.");
      }
      return show ? query("steer_show") : control({ name: "steer_clear" });
  }

  if (!isCourtesy(line)) return ambiguous(name, line);
  if (name === "retry") return control({ name, options });
  const bare = BARE.find((known) => known === name);
  return bare ? control({ name: bare }) : query(QUERIES.find((known) => known === name) ?? "help");
}

/** Whether the rest of a line asks for nothing. */
export function isCourtesy(line: string): boolean {
  return withoutCourtesy(line) === "";
}

export function withoutCourtesy(line: string): string {
  return line
    .replace(/\b(?:please|pls|thanks|thank you|thx)\b|[\s.,!?\p{Extended_Pictographic}]|\uFE0F/giu, " ")
    .trim();
}

export function ambiguous(name: string, line: string, usage = `\`/camus ${name}\` alone on its line`): Command {
  const words = `${name} ${clip(line, 200)}`;
  return invalid(
    `${code(`/camus ${words}`)} could be the command \`${name}\` or a task, so nothing was done. ` +
      `For the command, write ${usage}. ` +
      `For a task, write \`/camus -- TEXT\`, as in ${code(`/camus -- ${words}`)}.`,
  );
}

export function invalid(message: string): Command {
  return { kind: "invalid", message };
}

function readsLikeTask(reason: string): boolean {
  const opening = THING_TO_CHANGE.exec(reason)?.[0];
  return opening !== undefined && !STATEMENT.test(opening);
}

function parseDismissal(text: string): Control | Command {
  // An id on a later line belongs to the reason.
  const ids = [...(text.split("\n", 1)[0] ?? "").matchAll(FINDING)];
  const idsLength = ids.reduce((length, id) => length + id[0].length, 0);
  const reason = text.slice(idsLength).replace(/^[\s,:;.]*(?:[-—–]{1,2}(?:\s+|$))?/, "");
  if (ids.length === 0) return needs("a finding's id and a reason", "dismiss F2 REASON");
  if (reason === "") return needs("a reason, for the record", `dismiss F${ids[0]?.[1]} REASON`);
  if (ids.length > 1 && SAID_OF_ONE.test(text.slice(idsLength))) {
    const last = `F${ids.at(-1)?.[1]}`;
    return invalid(
      `${last} could be one of the findings to dismiss or the start of the reason, so nothing was done. ` +
        "Put a colon before the reason, as in `/camus dismiss F1, F2: REASON`.",
    );
  }
  return { name: "dismiss", findings: [...new Set(ids.map((id) => `F${id[1]}`))], reason };
}

function needs(what: string, usage: string): Command {
  return invalid(`This command needs ${what}: \`/camus ${usage}\`. To start a task instead, write \`/camus -- TEXT\`.`);
}
