// A thread's findings, and the only ways in which they open and close.
import type { EventOf } from "../../schemas/events.js";
import type { Finding } from "../../schemas/finding.js";
import type { ReviewFinding, ReviewReply } from "../../schemas/replies.js";

/** What a review or the guard says about a finding each time it reports it. */
type Report = Pick<
  Finding,
  "source" | "priority" | "title" | "body" | "path" | "start" | "end" | "suggestion" | "commit" | "weakens"
>;

export function applyReview(ledger: Finding[], reply: ReviewReply, round: number, commit: string): Finding[] {
  const next = new Ledger(ledger);
  const listed = new Set<string>();
  // Gravest first, so that a finding listed twice keeps its gravest reading.
  for (const item of reply.findings.toSorted((a, b) => a.priority - b.priority)) {
    const report = toReport(item, commit);
    const known = next.reviewed(item.same_as) ?? next.like(report);
    if (known && listed.has(known.id)) {
      next.put({ ...known, body: `${known.body}\n\nAlso at ${item.code_location}: ${item.body}` });
      continue;
    }
    const isWaived = known?.waiver != null && known.waiver.priority <= report.priority;
    const finding = next.report(known, report, isWaived);
    next.put({ ...finding, confidence: [...finding.confidence, item.confidence_score] });
    listed.add(finding.id);
  }

  // Should two rulings disagree, the one that keeps the finding open is read last and wins.
  const rulings = reply.rulings.toSorted((a, b) => Number(a.status === "open") - Number(b.status === "open"));
  for (const [id, { status, evidence, confidence_score }] of new Map(rulings.map((r) => [findingId(r.finding), r]))) {
    const finding = next.reviewed(id);
    if (finding?.status !== "open") continue;
    if (listed.has(id)) next.put({ ...finding, evidence: status === "open" ? evidence : null });
    else if (status !== "open") next.put({ ...finding, status, evidence, closedIn: round });
    else next.put({ ...finding, evidence, confidence: [...finding.confidence, confidence_score] });
  }
  return next.findings;
}

/** The guard reports everything that stands, so here, unlike in a review, absence closes a finding. */
export function applyGuard(ledger: Finding[], tampering: EventOf<"guarded">["tampering"], round: number): Finding[] {
  const next = new Ledger(ledger);
  const standing = new Set<string>();
  for (const { path, line, title, body, since, weakens } of tampering) {
    const report: Report = {
      source: "guard",
      priority: 1,
      title,
      body,
      path,
      start: line,
      end: line,
      suggestion: null,
      commit: since,
      ...(weakens && { weakens }),
    };
    const known = next.like(report);
    // A maintainer waived that very change, not whatever else is later done to the file.
    standing.add(next.report(known, report, known?.waiver != null && known.body === body).id);
  }
  return next.findings.map((finding) =>
    finding.source === "guard" && finding.status === "open" && !standing.has(finding.id)
      ? { ...finding, status: "resolved", closedIn: round }
      : finding,
  );
}

export function waive(
  ledger: Finding[],
  ids: string[],
  status: "dismissed" | "accepted",
  ruling: { by: string; reason: string },
): Finding[] {
  const waived = new Set(ids);
  return ledger.map((finding) =>
    waived.has(finding.id)
      ? { ...finding, status, closedIn: null, waiver: { ...ruling, priority: finding.priority } }
      : finding,
  );
}

/** Takes over another ledger's dismissed and accepted findings, under this ledger's numbers. */
export function withWaivers(ledger: Finding[], waived: Finding[]): Finding[] {
  const next = new Ledger(ledger);
  for (const finding of waived) next.put({ ...finding, id: next.report(next.like(finding), finding, false).id });
  return next.findings;
}

/** Models write ids loosely. */
export function findingId(text: string): string {
  return text.trim().toUpperCase();
}

/** Lines move with every edit, so only the file and the title's words identify a finding. */
export function findingKey({ source, path, title }: Pick<Finding, "source" | "path" | "title">): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [title];
  return `${source}\0${path}\0${words.join(" ")}`;
}

function toReport({ priority, title, body, suggestion, code_location }: ReviewFinding, commit: string): Report {
  const colon = code_location.lastIndexOf(":");
  const lines = code_location
    .slice(colon + 1)
    .split("-")
    .map((line) => Math.min(Math.max(1, Number(line)), 2 ** 31 - 1));
  const path = code_location.slice(0, colon).replace(/^(\/workspace\/|\.\/)/, "");
  const [start, end] = [Math.min(...lines), Math.max(...lines)];
  return { source: "reviewer", priority, title, body, path, start, end, suggestion, commit };
}

/** A working copy with look-ups, so that applying a review stays linear. */
class Ledger {
  readonly #byId = new Map<string, Finding>();
  readonly #idByKey = new Map<string, string>();

  constructor(findings: Finding[]) {
    for (const finding of findings) this.put(finding);
  }

  get findings(): Finding[] {
    return [...this.#byId.values()];
  }

  reviewed(id: string | null): Finding | undefined {
    const finding = id === null ? undefined : this.#byId.get(findingId(id));
    return finding?.source === "reviewer" ? finding : undefined;
  }

  like(report: Report): Finding | undefined {
    return this.#byId.get(this.#idByKey.get(findingKey(report)) ?? "");
  }

  /** Records a report as a new finding or as news of a known one, which opens unless its waiver holds. */
  report(known: Finding | undefined, report: Report, waived: boolean): Finding {
    if (known && waived) return known;
    const earlier = known ?? { id: `F${this.#byId.size + 1}`, confidence: [], answer: null, evidence: null };
    return this.put({ ...earlier, ...report, status: "open", closedIn: null, waiver: null });
  }

  put(finding: Finding): Finding {
    this.#byId.set(finding.id, finding);
    this.#idByKey.set(findingKey(finding), finding.id);
    return finding;
  }
}
