import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { Argument, program } from "commander";
import { versionOf } from "../src/agents/binaries.js";
import { type Figure, isMet, table } from "./figures.js";
import { commands } from "./rows/commands.js";
import { features } from "./rows/features.js";
import { growth } from "./rows/growth.js";
import { intake } from "./rows/intake.js";
import { large } from "./rows/large.js";
import { memory } from "./rows/memory.js";
import { reaction } from "./rows/reaction.js";
import { runners } from "./rows/runners.js";
import { small } from "./rows/small.js";
import { stored } from "./rows/stored.js";

const ROWS = { small, large, reaction, intake, features, runners, memory, growth, stored, commands };

program
  .name("script/bench")
  .description("Measure Camus beside its yardsticks, with scripted models. See docs/performance.md.")
  .addArgument(new Argument("[row...]", "the rows to run; all if none is named").choices(Object.keys(ROWS)))
  .option("--json", "print JSON")
  .parse();

const began = performance.now();
const conditions = {
  models: "scripted",
  hardware: `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GB`,
  software: [
    `Node ${process.versions.node}`,
    execFileSync("bwrap", ["--version"]).toString().trim(),
    `Claude Code ${versionOf("claude")}`,
    `Codex ${versionOf("codex")}`,
  ].join(", "),
  loadAtStart: loadavg()[0],
};
const figures: (Figure & { row: string })[] = [];
for (const [row, measure] of Object.entries(ROWS)) {
  if (program.args.length > 0 && !program.args.includes(row)) continue;
  const rowBegan = performance.now();
  try {
    figures.push(...(await measure()).map((figure) => ({ row, ...figure })));
    console.error(`${row}: ${secondsSince(rowBegan)} s, load ${loadavg()[0]}`);
  } catch (error) {
    console.error(`${row} could not be measured:`, error);
    process.exitCode = 1;
  }
}

const seconds = secondsSince(began);
if (program.opts().json) {
  const judged = figures.map((figure) => ({ ...figure, met: isMet(figure) }));
  console.log(JSON.stringify({ ...conditions, seconds, figures: judged }, null, 2));
} else {
  const verdicts = figures.map(isMet).filter((met) => met !== null);
  console.log(`The models are scripted and GitHub is simulated. The CLIs, git, npm, Redis and the sandbox are real.
${conditions.hardware}; ${conditions.software}.
Load at the start: ${conditions.loadAtStart}. Took ${seconds} s. Targets met: ${verdicts.filter(Boolean).length} of ${verdicts.length}.

${table(figures)}`);
}

function secondsSince(start: number) {
  return Math.round((performance.now() - start) / 1000);
}
