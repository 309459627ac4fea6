// The brief: what people asked for, read once, cleaned once, and frozen.

import type { Comment, Sender, Subject } from "../../schemas/notice.js";
import type { Brief, Remark } from "../../schemas/request.js";
import { digest } from "../basics/digest.js";
import { uniqueBy } from "../basics/unique-by.js";
import { imagesIn } from "../briefing/sections.js";
import { cleanText } from "../commands/clean-text.js";
import { parseCommand } from "../commands/parse-command.js";
import { downloadAttachment, isAttachment } from "../github/images.js";
import { readComments, readIssue, type Said } from "../github/issues.js";
import type { Pull } from "../github/pulls.js";
import { readDiscussions } from "../github/review-threads.js";
import { type Run, rootId } from "../loop/run.js";
import { figure } from "../report/markup.js";
import { type Desk, Refusal } from "./desk.js";

export const MAX_BRIEF_CHARS = 400_000;
const MAX_IMAGES = 10;

export interface Briefing {
  brief: Brief;
  images: Map<string, Buffer>;
}

/** The command that asks, and the comment that held it. */
export interface Asking {
  text: string;
  comment: Comment | null;
}

export const NO_ASKING: Asking = { text: "", comment: null };

/** The brief of an issue, or of a person's pull request. */
export async function readBrief(desk: Desk, subject: Subject | Pull, asking: Asking): Promise<Briefing> {
  const { client, repo } = desk;
  const command = cleanText(asking.text);
  // The count may not include the command's own comment yet.
  const isSilent = "comments" in subject && subject.comments === 0 && command.images.length === 0;
  const said = isSilent ? [] : await readComments(client, repo, subject.number);
  const others = await byMaintainers(
    desk,
    said.filter(({ id }) => id !== asking.comment?.id),
  );
  const body = cleanText(subject.body);
  const comments = others.map(({ author, body }) => ({ author: author.login, ...cleanText(requestIn(body)) }));
  const html = body.images.length > 0 ? ((await readIssue(client, repo, subject.number))?.html ?? "") : "";
  const images = await download(desk, [body, command, ...comments], [html, ...said.map((one) => one.html)].join("\n"));
  const brief = {
    title: cleanText(subject.title).text,
    body: body.text,
    command: command.text,
    comments: comments.flatMap(({ author, text }) => (text === "" ? [] : [{ author, text }])),
    spot: await spotOf(desk, subject.number, asking),
    images: [...images.keys()],
  };
  return withinLimit({ brief, images });
}

/** The brief of a Camus pull request: its issue's, as frozen, with all that maintainers have said since. */
export async function continueBrief(desk: Desk, earlier: Run, pull: Pull, asking: Asking): Promise<Briefing> {
  const latest = await readBrief(desk, { ...pull, body: "" }, asking);
  // Steering was meant for one step.
  const lasting = earlier.guidance.filter(({ kind }) => kind !== "steer");
  const remarks = [
    ...earlier.brief.comments,
    { author: earlier.by ?? "", text: earlier.brief.command },
    ...lasting.map(({ by, text }) => ({ author: by, text })),
    ...latest.brief.comments,
  ];
  const comments = uniqueBy(remarks, ({ text }) => text).filter(({ text }) => text !== "");
  const images = new Map(latest.images);
  for (const name of [...earlier.brief.images, ...imagesIn(earlier, lasting)]) {
    const bytes = await desk.parts.store.files.get(earlier.id, name);
    if (bytes && images.size < MAX_IMAGES) images.set(name, bytes);
  }
  const { title, body } = earlier.brief;
  return withinLimit({ brief: { ...latest.brief, title, body, comments, images: [...images.keys()] }, images });
}

/** Stores the images that a maintainer's note to a run shows, and returns their names. */
export async function keepImages(desk: Desk, run: Run, note: string): Promise<string[]> {
  const cleaned = cleanText(note);
  if (cleaned.images.length === 0) return [];
  const places = [...new Set([run.number, run.pull ?? run.number])];
  const said = await Promise.all(places.map((number) => readComments(desk.client, desk.repo, number)));
  const images = await download(desk, [cleaned], said.flatMap((all) => all.map(({ html }) => html)).join("\n"));
  await desk.parts.store.files.putAll(rootId(run), images);
  return [...images.keys()];
}

/** What people with write access said, without Camus's commands. */
export async function remarksOf(desk: Desk, said: { author: Sender; body: string }[]): Promise<Remark[]> {
  return (await byMaintainers(desk, said))
    .map(({ author, body }) => ({ author: author.login, text: cleanText(requestIn(body)).text }))
    .filter(({ text }) => text !== "");
}

async function byMaintainers<One extends Pick<Said, "author">>(desk: Desk, said: One[]): Promise<One[]> {
  const kept: One[] = [];
  for (const one of said) if (await desk.canWrite(one.author)) kept.push(one);
  return kept;
}

/** Of an earlier command, only the words that say what is wanted. Steering was meant for one step. */
function requestIn(body: string): string {
  const command = parseCommand(body);
  if (command === null) return body;
  if (command.kind === "trigger") return command.trigger.text;
  const control = command.kind === "control" ? command.control : null;
  return control?.name === "answer" || control?.name === "refine" ? control.text : "";
}

async function spotOf(desk: Desk, pull: number, { comment }: Asking): Promise<Brief["spot"]> {
  if (!comment?.thread) return null;
  const { thread } = comment;
  const discussion = (await readDiscussions(desk.client, desk.repo, pull)).find(
    ({ commentId }) => commentId === thread.commentId,
  );
  return {
    ...thread,
    remarks: await remarksOf(desk, discussion?.said.filter(({ body }) => body !== comment.body) ?? []),
  };
}

async function download(desk: Desk, texts: { images: string[] }[], html: string): Promise<Map<string, Buffer>> {
  const urls = [...new Set(texts.flatMap(({ images }) => images))].filter(isAttachment).slice(0, MAX_IMAGES);
  const images = await Promise.all(urls.map((url) => downloadAttachment(desk.repo, url, html)));
  return new Map(images.filter((bytes) => bytes !== null).map((bytes) => [`image:${digest(bytes, 16)}`, bytes]));
}

function withinLimit(briefing: Briefing): Briefing {
  if (JSON.stringify(briefing.brief).length <= MAX_BRIEF_CHARS) return briefing;
  throw Refusal.because(
    `The description and the maintainers' comments come to more than ${figure(MAX_BRIEF_CHARS)} characters.`,
    "Put what is wanted in a new issue.",
  );
}
