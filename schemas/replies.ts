// What the models must answer. Every field is required and no other is allowed, as Codex's strict mode demands.
import { z } from "zod";

export const Priority = z.int().min(0).max(3);
export type Priority = z.infer<typeof Priority>;

export const Tier = z.enum(["trivial", "standard", "complex"]);
export type Tier = z.infer<typeof Tier>;

const Confidence = z.number().min(0).max(1);

const doubts = {
  clarity: z.enum(["clear", "design_decision", "ambiguous"]),
  question: z.string().nullable(),
  interpretations: z.array(z.string()),
};

export const PlanReply = z.strictObject({ tier: Tier, ...doubts, plan: z.string() });
export type PlanReply = z.infer<typeof PlanReply>;

export const Decision = z.strictObject({ what: z.string(), why: z.string(), alternative: z.string().nullable() });
export type Decision = z.infer<typeof Decision>;

export const ImplementReply = z.strictObject({ summary: z.string(), decisions: z.array(Decision) });
export type ImplementReply = z.infer<typeof ImplementReply>;

export const FixResponse = z.strictObject({
  finding: z.string(),
  status: z.enum(["fixed", "disputed", "needs_human"]),
  notes: z.string(),
});
export type FixResponse = z.infer<typeof FixResponse>;

export const FixReply = z.strictObject({ responses: z.array(FixResponse), ...ImplementReply.shape });
export type FixReply = z.infer<typeof FixReply>;

export const ReviewFinding = z.strictObject({
  priority: Priority,
  title: z.string(),
  body: z.string(),
  code_location: z.string().regex(/^.+:\d+(-\d+)?$/),
  confidence_score: Confidence,
  same_as: z.string().nullable(),
  suggestion: z.string().nullable(),
});
export type ReviewFinding = z.infer<typeof ReviewFinding>;

export const Ruling = z.strictObject({
  finding: z.string(),
  status: z.enum(["resolved", "withdrawn", "open"]),
  confidence_score: Confidence,
  evidence: z.string(),
});
export type Ruling = z.infer<typeof Ruling>;

export const ReviewReply = z.strictObject({
  findings: z.array(ReviewFinding),
  rulings: z.array(Ruling),
  overall_correctness: z.enum(["patch is correct", "patch is incorrect"]),
  overall_explanation: z.string(),
  overall_confidence_score: Confidence,
});
export type ReviewReply = z.infer<typeof ReviewReply>;

export const PlannedTask = z.strictObject({
  id: z.string(),
  title: z.string(),
  spec: z.string(),
  files: z.array(z.string()),
  acceptance: z.array(z.string()),
  depends_on: z.array(z.string()),
});
export type PlannedTask = z.infer<typeof PlannedTask>;

export const TaskPlanReply = z.strictObject({ ...doubts, design: z.string(), tasks: z.array(PlannedTask) });
export type TaskPlanReply = z.infer<typeof TaskPlanReply>;

export const PlanIssue = z.strictObject({ task: z.string().nullable(), problem: z.string(), fix: z.string() });
export type PlanIssue = z.infer<typeof PlanIssue>;

export const CritiqueReply = z.strictObject({
  issues: z.array(PlanIssue),
  verdict: z.enum(["ready", "needs_revision"]),
});
export type CritiqueReply = z.infer<typeof CritiqueReply>;
