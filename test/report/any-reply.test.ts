// Generated replies of the models, all the way from their schemas to what GitHub is sent.
import fc from "fast-check";
import { expect, it } from "vitest";
import { RunEvent } from "../../schemas/events.js";
import { ReviewReply } from "../../schemas/replies.js";
import { tasksOf } from "../../src/feature/blueprint.js";
import { checkTasks } from "../../src/feature/task-list.js";
import { reviewProblem, tidyAccount, tidyReview } from "../../src/loop/replies.js";
import { currentRound, type Run } from "../../src/loop/run.js";
import { blockers } from "../../src/loop/standing.js";
import { checksOf } from "../../src/report/checks.js";
import { inlineFindings } from "../../src/report/inline.js";
import { notice } from "../../src/report/notice.js";
import { pullBody } from "../../src/report/pull-request.js";
import { statusComment } from "../../src/report/status-comment.js";
import { generated } from "../support/generated.js";
import * as journal from "../support/journal.js";
import { escapes, hostileText } from "./safe-text-oracle.js";

const { begun, checked, eventOf, makerTurn, onPull, pushed, runOf, settled, sha } = journal;
type Say = () => string;

/** Thrown for a reply that the step would not have taken. */
class Unusable extends Error {}

/** The step's event with other fields, as the journal would give it back. */
const withFields = (step: journal.Step, fields: (run: Run, event) => object) => (run: Run) => {
  const event = eventOf(step, run);
  return RunEvent.parse(JSON.parse(JSON.stringify({ ...event, ...fields(run, event) })));
};

const account = (say: Say) =>
  tidyAccount({ summary: say(), decisions: [{ what: say(), why: say(), alternative: say() }] });

const review = (say: Say, priorities: number[]) =>
  withFields(journal.reviewed(), (run, { review }) => {
    const open = blockers(run);
    const { data } = ReviewReply.safeParse({
      ...review.reply,
      overall_explanation: say(),
      rulings: open.map(({ id }) => ({ ...journal.ruling(id, "open"), evidence: say() })),
      findings: priorities.map((priority, index) => {
        const code_location = `${index === 0 ? "index.js" : say().replace(/[\n\r\u2028]/g, "")}:1`;
        return journal.finding({ priority, title: say(), body: say(), suggestion: say(), code_location });
      }),
    });
    if (!data || reviewProblem(data, open)) throw new Unusable();
    return { review: { ...review, reply: tidyReview(data, open) } };
  });

const doubts = (say: Say, clarity) => ({ clarity, question: say(), interpretations: [say(), say()] });

const RUNS: Record<string, (say: Say) => Run> = {
  review: (say) => runOf(onPull("gate", 7, sha("1")), ...begun(sha("0"), null), review(say, [1, 2, 3]), settled),
  dispute: (say) =>
    runOf(
      { options: { skipPlan: true, policy: "autonomous" } },
      ...[...begun(), journal.implemented(sha("1")), review(say, [1]), ...checked(), pushed(8)],
      withFields(journal.fixed(null, { finding: "F1", status: "disputed", notes: say() }), () => account(say)),
      ...[review(say, []), settled],
    ),
  question: (say) =>
    runOf(
      {},
      ...begun(),
      { type: "planned", ...makerTurn, plan: { tier: "standard", ...doubts(say, "ambiguous"), plan: say() } },
      settled,
    ),
  plan: (say) => {
    const tasks = [[], ["a"]].map((depends_on, index) => {
      return { id: "ab"[index]!, title: say(), spec: say(), files: [say()], acceptance: [say()], depends_on };
    });
    const plan = { ...doubts(say, "clear"), design: say(), tasks };
    if (checkTasks(tasksOf(plan))) throw new Unusable();
    return runOf(
      { kind: "plan" },
      ...begun(sha("0"), null),
      { type: "plan_drafted", ...makerTurn, plan, tasks: tasksOf(plan) },
      { type: "plan_criticised", critique: { verdict: "ready", issues: [{ task: "1", problem: say(), fix: say() }] } },
      settled,
    );
  },
};

/** How often each text that GitHub is sent is more than text, by kind. Camus's own markup counts too. */
function markupOf(run: Run) {
  const round = currentRound(run);
  const texts = {
    comments: run.by === null ? [] : [notice(run, null) ?? "", statusComment(run, [])],
    pull: run.ownPull && round ? [pullBody(run)] : [],
    checks: run.by === null ? checksOf(run).flatMap(({ output }) => [output().summary, output().text ?? ""]) : [],
    inline: round ? inlineFindings(run, round).map(({ comment }) => comment().body) : [],
  };
  const counts: Record<string, number> = {};
  for (const [place, own] of Object.entries(texts)) {
    for (const kind of own.flatMap(escapes)) counts[`${place}: ${kind}`] = (counts[`${place}: ${kind}`] ?? 0) + 1;
    // Whether something is folded away depends on the text, and no generated text opens a fold.
    counts[`${place}: html`] = (counts[`${place}: html`] ?? 0) - 2 * (own.join().split("<details>").length - 1);
  }
  return counts;
}

it("adds no markup, mention or command to any report, whatever a model says", () => {
  let words = 0;
  const calm = Object.values(RUNS).map((make) => ({ make, allowed: markupOf(make(() => `Word${words++}`)) }));
  const texts = fc.array(hostileText, { minLength: 16, maxLength: 16 });
  const property = fc.property(fc.constantFrom(...calm), texts, ({ make, allowed }, said) => {
    let [run, next] = [null as Run | null, 0];
    try {
      run = make(() => said[next++]!);
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
    }
    fc.pre(run !== null);
    expect(Object.entries(markupOf(run)).filter(([kind, count]) => count > (allowed[kind] ?? 0))).toEqual([]);
  });
  fc.assert(property, generated(200));
});
