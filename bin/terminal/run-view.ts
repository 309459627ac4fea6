// Runs, as the terminal shows them.
import prettyMs from "pretty-ms";
import type { Summary } from "../../schemas/summary.js";
import { totalTokens } from "../../schemas/usage.js";
import { doubtsOf, isActive, isOver, type Run, unusedGuidance } from "../../src/loop/run.js";
import { summarise } from "../../src/loop/summary.js";
import { advice } from "../../src/report/advice.js";
import { reviewWords, tokensLine, verifyWords } from "../../src/report/evidence.js";
import { headline } from "../../src/report/headline.js";
import { compact } from "../../src/report/markup.js";
import type { Store } from "../../src/store/store.js";
import { bold, columns, dim, oneLine, sections, statusWords } from "./layout.js";

const RECENT_STEPS = 8;

export async function runView(store: Store, run: Run): Promise<string> {
  const tasks = await store.catalog.some(run.tasks?.flatMap((state) => state.run ?? []) ?? []);
  const activity = isActive(run.status) ? await store.activity.get(run.id) : null;
  const { repo, number, title, model } = summarise(run);
  const reviewer = run.rounds.findLast(({ review }) => review)?.review?.provenance.seen;
  const facts = [
    ["Run", `${run.id} (${run.kind})`],
    ["Status", `${statusWords(run.status, run.stop?.reason ?? null)}  ${oneLine(headline(run), 120)}`],
    ["Cause", oneLine(run.stop?.trouble?.cause ?? "", 200)],
    ["Remedy", oneLine(run.stop?.trouble?.remedy ?? "", 200)],
    ["Advice", run.stop && !isOver(run.status) ? oneLine(advice(run, run.stop), 200) : ""],
    ["Question", run.status === "needs_answer" ? oneLine(doubtsOf(run)?.question ?? "", 200) : ""],
    ["Now", oneLine(activity ?? "")],
    ["Pull request", run.pull === null ? "" : oneLine(`${run.repo.htmlUrl}/pull/${run.pull}`, 200)],
    ["Models", oneLine([model, reviewer && `${reviewer.model} (${reviewer.effort})`].filter(Boolean).join(", "))],
    ["Tokens", tokensLine([run, ...tasks])],
  ];
  return sections(
    bold(oneLine(`${repo}#${number}  ${title}`, 120)),
    columns(facts.filter(([, value]) => value !== "").map(([label = "", value = ""]) => [dim(label), value])),
    notesView(run),
    taskTable(run, tasks),
    columns(
      run.rounds.map((round) => [
        `${round.number}`,
        round.commit.sha.slice(0, 7),
        reviewWords(run, round),
        verifyWords(run, round),
      ]),
      ["Round", "Commit", "Review", "Verify"],
    ),
    columns(
      run.ledger.map(({ id, priority, status, title, path, start }) => [
        id,
        `P${priority}`,
        status,
        oneLine(title, 60),
        oneLine(`${path}:${start}`, 50),
      ]),
      ["Finding", "", "Status", "Title", "Where"],
    ),
    columns(
      run.timeline
        .slice(-RECENT_STEPS)
        .map(({ step, ms, endedAt, outage }) => [step, prettyMs(ms), ago(endedAt), oneLine(outage?.cause ?? "")]),
      ["Recent step", "Took", "Ended", ""],
    ),
  );
}

export function notesView(run: Run): string {
  return columns(
    unusedGuidance(run).map(({ by, text }) => [oneLine(text, 100), oneLine(by)]),
    ["Pending note", "From"],
  );
}

export function listView(runs: Summary[]): string {
  const rows = runs.map((run) => [
    run.id,
    run.kind,
    oneLine(`${run.repo}#${run.number}`),
    statusWords(run.status, run.reason),
    `${run.rounds}`,
    tokensOf(run),
    ago(run.updatedAt),
    oneLine(run.title, 40),
  ]);
  return columns(rows, ["Run", "Kind", "Where", "Status", "Rounds", "Tokens", "Updated", "Title"]);
}

function taskTable(run: Run, summaries: Summary[]): string {
  const rows = (run.tasks ?? []).map(({ task, status, run: id }) => {
    const own = summaries.find((summary) => summary.id === id);
    const state = own && isActive(status) ? own.status : status;
    return [
      task.id,
      oneLine(task.title, 50),
      state,
      `${own?.rounds ?? ""}`,
      oneLine(own?.model ?? ""),
      own ? tokensOf(own) : "",
    ];
  });
  return columns(rows, ["Task", "Title", "Status", "Rounds", "Model", "Tokens"]);
}

function tokensOf({ usage }: Summary): string {
  return compact(totalTokens(usage.claude, usage.codex));
}

function ago(time: number): string {
  return `${prettyMs(Math.max(1_000, Date.now() - time), { compact: true })} ago`;
}
