#!/usr/bin/env node
// Each subcommand is loaded only when it runs, so that `camus --help` is instant.
import { createRequire } from "node:module";
import { program } from "commander";
import { messageOf } from "../src/basics/message-of.js";

const RUN = "a run's id, the start of it, OWNER/REPO#NUMBER or a link";

program
  .name("camus")
  .description("Claude implements, Codex reviews, and your own checks have the last word.")
  .version(createRequire(import.meta.url)("#root/package.json").version);

program
  .command("serve")
  .description("receive webhooks, and run the work")
  .option("--no-runner", "leave the work to `camus runner` processes")
  .action(async (options) => (await import("./serve.js")).serve(options));

program
  .command("runner")
  .description("run work from a shared Redis")
  .action(async () => (await import("./runner.js")).runner());

program
  .command("doctor")
  .description("check that Camus can work here, and say how to repair what fails")
  .argument("[repo]", "also show the configuration and checks of OWNER/REPO")
  .option("--json", "print JSON")
  .action(async (repo, options) => (await import("./doctor.js")).doctor(repo, options));

program
  .command("status")
  .description("list the runs, or show one")
  .argument("[run]", RUN)
  .option("--json", "print JSON")
  .action(async (run, options) => (await import("./status.js")).status(run, options));

program
  .command("watch")
  .description("follow a run live, with keys to pause and guide it")
  .argument("[run]", `${RUN} (default: the latest that has not ended)`)
  .action(async (run) => (await import("./watch.js")).watch(run));

program
  .command("steer")
  .description("leave a note for Claude's next step")
  .argument("<run>", RUN)
  .argument("[text...]", "the note")
  .option("--task <id>", "in a feature, the task that is meant")
  .option("--show", "list the pending notes")
  .option("--clear", "drop the pending notes")
  .action(async (run, words: string[], options, command) => {
    const text = words.join(" ").trim();
    const asked = [text, options.show, options.clear].filter(Boolean);
    if (asked.length !== 1) command.error("error: give one of a note, --show and --clear");
    await (await import("./steer.js")).steer(run, text, options);
  });

program
  .command("retro")
  .description("look back on the latest runs")
  .argument("[repo]", "only OWNER/REPO")
  .option("--json", "print JSON")
  .action(async (repo, options) => (await import("./retro.js")).retro(repo, options));

function fail(error: unknown): void {
  console.error(`camus: ${messageOf(error)}`);
  process.exitCode = 1;
}

// A reader such as `head` may leave early. Output that is lost in any other way is a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
await program.parseAsync().catch(fail);
