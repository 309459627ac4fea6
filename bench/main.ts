import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { Argument, program } from "commander";
import { versionOf } from "../src/agents/binaries.js";
import { isMet } from "./figures.js";
import { asMarkdown, type Result, writeToDocs } from "./results.js";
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
  .option("--write", "also put the tables into docs/performance.md")
  .parse();

const { json, write } = program.opts();
const hardware = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GB`;
const software = [
  `Node ${process.versions.node}`,
  execFileSync("bwrap", ["--version"]).toString().trim(),
  `Claude Code ${versionOf("claude")}`,
  `Codex ${versionOf("codex")}`,
].join(", ");
const machine = `Measured on ${hardware}, with ${software}.`;
if (!json) console.log(`The models are scripted and GitHub is simulated. All else is real.\n${machine}`);

const results: Result[] = [];
for (const [row, measure] of Object.entries(ROWS)) {
  if (program.args.length > 0 && !program.args.includes(row)) continue;
  const [began, loadAtStart = 0] = [performance.now(), ...loadavg()];
  try {
    const figures = (await measure()).map((figure) => ({ ...figure, met: isMet(figure) }));
    const result = { row, seconds: Math.round((performance.now() - began) / 1000), loadAtStart, figures };
    results.push(result);
    if (!json) console.log(`\n${asMarkdown(result)}`);
    if (write) writeToDocs({ machine, [row]: asMarkdown(result) });
  } catch (error) {
    console.error(`${row} could not be measured:`, error);
    process.exitCode = 1;
  }
}

const verdicts = results.flatMap(({ figures }) => figures.map(isMet)).filter((met) => met !== null);
if (json) console.log(JSON.stringify({ models: "scripted", hardware, software, rows: results }, null, 2));
else console.log(`\nTargets met: ${verdicts.filter(Boolean).length} of ${verdicts.length}.`);
