// Runs the real `camus serve` against the GitHub simulator, with scripted models or with the user's own keys.
import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { program } from "commander";
import { isWaiting } from "../src/loop/run.js";
import type { IssueHandle, RepoHandle } from "../test/support/github/index.js";
import { type Stage, startStage } from "../test/support/stage.js";
import { addExamples } from "./examples.js";
import { heading, progress, showComment, showIssue, showPull } from "./show.js";
import { findSource } from "./source.js";
import { ISSUE, oneFixRound, SHOP } from "./story.js";

const THINK_MS = 600;
const LONGEST_RUN_MS = 24 * 3_600_000;
const KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"];
/** What a live run takes from the user's environment: the models, and how to find tools and registries. */
const LENT =
  /^(PATH|HOME|(ANTHROPIC|OPENAI)_(API_KEY|BASE_URL)|CAMUS_(TOOLCHAINS|REGISTRIES)|\w+_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|NPM_CONFIG_\w+)$/i;

program
  .name("script/demo")
  .description("Take an issue to a reviewed pull request, with no GitHub account.")
  .argument("[task]", "with --live: what Camus should do")
  .option("--live", "use the real models, with your ANTHROPIC_API_KEY and OPENAI_API_KEY")
  .option("--repo <path>", "with --live: the git repository to work on a copy of")
  .option("--studio", "leave Studio open afterwards")
  .parse();
const { live, repo: path, studio } = program.opts();
const [task] = program.args;
if (live ? !(path && task) : path || task) program.error('error: give all of --live, --repo PATH and "task", or none');
const missing = KEYS.filter((name) => live && !process.env[name]);
if (missing.length > 0) program.error(`error: --live needs ${missing.join(" and ")}`);
const source = live ? await findSource(path).catch((error: Error) => program.error(`error: ${error.message}`)) : null;
if (source?.isDirty) console.log("The copy is of your last commit. Uncommitted changes are not in it.");

const token = randomBytes(16).toString("hex");
const lent = Object.entries(process.env).filter(([name]) => LENT.test(name));
const liveEnv = { ANTHROPIC_BASE_URL: undefined, OPENAI_BASE_URL: undefined, ...Object.fromEntries(lent) };
// The listener stays, because execa ends a process that has none, and the stage would be left behind.
const interrupted = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
try {
  const stage = await startStage({
    github: { validate: false },
    env: { CAMUS_STUDIO_TOKEN: token, ...(live && liveEnv) },
  });
  await Promise.race([demo(stage), interrupted]).finally(() => stage.close());
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
process.exit();

async function demo(stage: Stage) {
  if (!live) stage.models.script(ISSUE.title, oneFixRound(THINK_MS));
  const repo = await stage.github.createRepo(source ? { from: source.root } : { name: "shop", files: SHOP });
  const issue = repo.openIssue(task ? { title: task.split("\n")[0].slice(0, 200), body: task } : ISSUE);
  heading(`A maintainer comments /camus on "${issue.title}"\n`);
  let run = await command(stage, repo, issue, "/camus");
  while (isWaiting(run.status) && process.stdin.isTTY) {
    showComment(issue.comments().at(-1)!);
    const typed = await ask("\nType a /camus command, or nothing to end: ");
    if (typed === "") break;
    run = await command(stage, repo, issue, typed);
  }

  showIssue(issue);
  const [pull] = repo.pulls();
  if (pull) await showPull(repo, pull);
  if (pull && live) {
    const file = resolve(`camus-${pull.head.slice(0, 12)}.patch`);
    await repo.git("diff", "--binary", `--output=${file}`, `${pull.base}...${pull.branch}`);
    console.log(`\nYour repository was not touched. To take the change, run this at its root: git apply ${file}`);
  }
  const models = live
    ? "The models were real."
    : "The models were scripted: the real claude and codex ran, but no vendor was called.";
  console.log(`\n${models} GitHub was simulated.`);
  if (run.status !== "done" && run.status !== "no_changes") process.exitCode = 1;
  if (!studio) return;

  if (!live) await addExamples(stage, repo);
  heading(`Studio is at ${stage.camus.url}/?token=${token}`);
  console.log("Press Ctrl-C to end.");
  await interrupted;
}

async function command(stage: Stage, repo: RepoHandle, issue: IssueHandle, text: string) {
  const print = progress();
  const unwatch = await stage.store.changes.watch("*", async (id) => print((await stage.store.journal.load(id))!));
  issue.comment(text);
  const run = await stage.idle(repo, LONGEST_RUN_MS).finally(unwatch);
  if (run) return run;
  showIssue(issue);
  throw new Error("\nCamus started nothing.");
}

async function ask(question: string) {
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  return (await prompt.question(question).finally(() => prompt.close())).trim();
}
