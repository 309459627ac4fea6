import { emitKeypressEvents, type Key } from "node:readline";
import truncate from "cli-truncate";
import logUpdate from "log-update";
import type { Control } from "../schemas/command.js";
import { isOver, type Run } from "../src/loop/run.js";
import type { Store } from "../src/store/store.js";
import { control } from "./terminal/control.js";
import { dim, oneLine, sections } from "./terminal/layout.js";
import { runView } from "./terminal/run-view.js";
import { findRun, withStore } from "./terminal/session.js";

/** What the agents are doing is no event, so it is looked at on a timer. */
const REDRAW_MS = 500;

export function watch(name: string | undefined): Promise<void> {
  return withStore(async (store) => {
    const run = await findRun(store, name ?? (await latestId(store)));
    if (!process.stdout.isTTY || !process.stdin.isTTY) return console.log(await runView(store, run));
    await new Watcher(store, run).run();
  });
}

async function latestId(store: Store): Promise<string> {
  const runs = await store.catalog.listed();
  const latest = runs.find(({ status }) => !isOver(status)) ?? runs[0];
  if (!latest) throw new Error("There is no run to watch yet.");
  return latest.id;
}

class Watcher {
  /** The note that is being typed, if one is. */
  #note: string | null = null;
  #message = "";

  constructor(
    private readonly store: Store,
    private latest: Run,
  ) {}

  async run(): Promise<void> {
    const { stdin } = process;
    emitKeypressEvents(stdin.setRawMode(true));
    let timer: NodeJS.Timeout | undefined;
    try {
      await new Promise<void>((quit, fail) => {
        const redraw = (): void => void this.#draw().catch(fail);
        timer = setInterval(redraw, REDRAW_MS);
        stdin.on("keypress", (text: string | undefined, key: Key) => {
          const quits = (key.ctrl && key.name === "c") || (this.#note === null && key.name === "q");
          if (quits) quit();
          else this.#press(text, key).then(redraw, fail);
        });
        redraw();
      });
    } finally {
      clearInterval(timer);
      stdin.setRawMode(false).pause();
      logUpdate.done();
    }
  }

  async #press(text: string | undefined, key: Key): Promise<void> {
    if (this.#note !== null) return this.#type(this.#note, text, key);
    if (key.name === "g") this.#note = "";
    if (key.name === "c") await this.#send({ name: "steer_clear" }, "The pending notes are dropped.");
    if (key.name !== "p") return;
    if (this.latest.pauseAsked) await this.#send({ name: "resume" }, "Resumed.");
    else await this.#send({ name: "pause" }, "It pauses after this step.");
  }

  async #type(note: string, text: string | undefined, { name, ctrl }: Key): Promise<void> {
    if (name === "return" || name === "escape") {
      this.#note = null;
      if (name === "return" && note.trim() !== "") await this.#send({ name: "steer", text: note.trim() }, "Noted.");
    } else if (name === "backspace") this.#note = [...note].slice(0, -1).join("");
    else if (text && !ctrl) this.#note = note + text;
  }

  async #send(given: Control, done: string): Promise<void> {
    this.#message = await control(this.store, this.latest, given).then(
      () => done,
      (error: Error) => oneLine(error.message, 200),
    );
  }

  async #draw(): Promise<void> {
    this.latest = (await this.store.journal.load(this.latest.id)) ?? this.latest;
    const view = await runView(this.store, this.latest);
    const keys = `p ${this.latest.pauseAsked ? "resume" : "pause"}   g guide   c clear notes   q quit`;
    const footer =
      this.#note === null ? [dim(keys), this.#message] : [`Note: ${this.#note}▏`, dim("Enter sends, Esc cancels")];
    logUpdate(fitted(view, footer.join("\n")));
  }
}

/** The view loses its end rather than its top, where the status is. The footer is whole. */
function fitted(view: string, footer: string): string {
  // A terminal that does not know its size says 0.
  const [rows, columns] = [process.stdout.rows || 24, process.stdout.columns || 80];
  const footerRows = footer.split("\n").reduce((sum, line) => sum + Math.ceil((line.length + 1) / columns), 0);
  const lines = view.split("\n").slice(0, Math.max(1, rows - footerRows - 2));
  return sections(lines.map((line) => truncate(line, columns)).join("\n"), footer);
}
