// Turns with valid replies. Spread one to add more: `{ ...reviewed(), thinkMs: 500 }`.
import type {
  CritiqueReply,
  FixResponse,
  ImplementReply,
  PlannedTask,
  PlanReply,
  ReviewFinding,
  ReviewReply,
  Ruling,
  TaskPlanReply,
} from "../../../schemas/replies.js";
import type { Call, Turn } from "./script.js";

type Files = NonNullable<Turn["write"]>;
type About<T> = Partial<T> & { finding: string };

const CLEAR = { clarity: "clear", question: null, interpretations: [] };

export function planned(reply: Partial<PlanReply> = {}): Turn {
  return { reply: { tier: "standard", ...CLEAR, plan: "Make the change and test it.", ...reply } };
}

export function implemented(files: Files, reply: Partial<ImplementReply> = {}): Turn {
  return { write: files, reply: { summary: "Make the change", decisions: [], ...reply } };
}

/** Without `responses`, every finding that the prompt lists is answered as fixed. */
export function fixed(files: Files, responses?: About<FixResponse>[], reply: Partial<ImplementReply> = {}): Turn {
  return {
    write: files,
    reply: ({ prompt }: Call) => ({
      summary: "Make the change",
      decisions: [],
      ...reply,
      responses: (responses ?? listed(prompt, /<finding id="(F\d+)"/g)).map((response) => ({
        status: "fixed",
        notes: "See the change.",
        ...response,
      })),
    }),
  };
}

/** Without `rulings`, each open finding in the prompt is resolved, unless a `same_as` lists it again. */
export function reviewed(reply: Partial<Omit<ReviewReply, "rulings">> & { rulings?: About<Ruling>[] } = {}): Turn {
  const findings = reply.findings ?? [];
  return {
    reply: ({ prompt }: Call) => ({
      overall_correctness: findings.some(({ priority }) => priority < 3) ? "patch is incorrect" : "patch is correct",
      overall_explanation: "Read the whole change.",
      overall_confidence_score: 0.9,
      ...reply,
      findings,
      rulings: (reply.rulings ?? listed(prompt, /<finding id="(F\d+)" status="open"/g)).map((ruling) => ({
        status: findings.some(({ same_as }) => same_as === ruling.finding) ? "open" : "resolved",
        confidence_score: 0.9,
        evidence: "Read the current code.",
        ...ruling,
      })),
    }),
  };
}

export function finding(fields: Partial<ReviewFinding> = {}): ReviewFinding {
  return {
    priority: 1,
    title: "Empty input is not handled",
    body: "An empty input throws.",
    code_location: "index.js:1",
    confidence_score: 0.9,
    same_as: null,
    suggestion: null,
    ...fields,
  };
}

export function taskPlan(reply: Partial<TaskPlanReply> = {}): Turn {
  return { reply: { ...CLEAR, design: "One small change.", tasks: [plannedTask()], ...reply } };
}

export function plannedTask(fields: Partial<PlannedTask> = {}): PlannedTask {
  return {
    id: "1",
    title: "Make the change",
    spec: "Change the code and its tests.",
    files: [],
    acceptance: ["The tests pass."],
    depends_on: [],
    ...fields,
  };
}

export function criticised(reply: Partial<CritiqueReply> = {}): Turn {
  return { reply: { issues: [], verdict: reply.issues?.length ? "needs_revision" : "ready", ...reply } };
}

function listed(prompt: string, tag: RegExp): { finding: string }[] {
  const ids = new Set([...prompt.matchAll(tag)].map((match) => match[1]!));
  return [...ids].map((id) => ({ finding: id }));
}
