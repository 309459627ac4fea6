// What Studio's forms share: who acts, how a form is handled once, and how a refusal reads.
import { digest } from "../../basics/digest.js";
import { allNodes, parseMarkdown, textOf } from "../../commands/markdown.js";
import { statusOf } from "../../github/errors.js";
import { Refusal } from "../../intake/desk.js";
import { redact } from "../../report/redact.js";

/** Whoever holds the token. With a space in it, it is nobody's GitHub login. */
export const ACTOR = "Camus Studio";
/** As much as a comment holds. */
export const MAX_TEXT = 65_536;

export type Form = Partial<Record<string, string>>;

export async function readForm(request: Request): Promise<Form> {
  return Object.fromEntries([...new URLSearchParams(await request.text())].map(([key, value]) => [key, value.trim()]));
}

/** Each rendered form has a nonce, so a double click or a reload has the same source, and changes nothing more. */
export function sourceOf(form: Form): string {
  const once = { ...form, nonce: form.nonce ?? crypto.randomUUID() };
  return `studio-${digest(once, 24)}`;
}

/** Why something was refused, by Camus or by GitHub, as plain text. Any other error is thrown on. */
export function whyRefused(error: unknown): string {
  if (error instanceof Refusal) return withoutMarkup(error.reply);
  if (!(error instanceof Error) || statusOf(error) === undefined) throw error;
  return `The request to GitHub failed: ${redact(error.message).slice(0, 300)}\nTry again, or run camus doctor.`;
}

/** Replies are written for GitHub. Their paragraphs say why; their tables list comments to type there. */
function withoutMarkup(reply: string): string {
  const tree = parseMarkdown(reply);
  const paragraphs = tree ? allNodes(tree).filter(({ type }) => type === "paragraph") : [];
  return paragraphs.map(textOf).join("\n").replaceAll("\u200B", "") || reply;
}
