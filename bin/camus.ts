#!/usr/bin/env node
// Each subcommand is loaded only when it runs, so that `camus --help` is instant.
import { program } from "commander";

program.name("camus").description("Claude implements, Codex reviews, and your own checks have the last word.");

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
  .command("status")
  .description("list the runs, or show one")
  .argument("[run]", "a run's id")
  .option("--json", "print JSON")
  .action(async (run, options) => (await import("./status.js")).status(run, options));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`camus: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
