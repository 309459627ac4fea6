import { taskRun } from "../src/intake/control.js";
import { control } from "./terminal/control.js";
import { notesView } from "./terminal/run-view.js";
import { findRun, withStore } from "./terminal/session.js";

interface SteerOptions {
  show?: boolean;
  clear?: boolean;
  task?: string;
}

export function steer(name: string, text: string, { show, clear, task }: SteerOptions): Promise<void> {
  return withStore(async (store) => {
    const run = await findRun(store, name);
    if (show) {
      const meant = task === undefined ? run : await taskRun(store, run, task);
      if (typeof meant === "string") throw new Error(meant);
      return console.log(notesView(meant) || "No note is pending.");
    }
    await control(store, run, clear ? { name: "steer_clear" } : { name: "steer", text }, task);
    console.log(clear ? "The pending notes are dropped." : "Noted for Claude's next step.");
  });
}
