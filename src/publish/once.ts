// Creating things on GitHub exactly once, although a request that failed may still have worked.
import { digest } from "../basics/digest.js";
import { HOUR_MS } from "../basics/time.js";
import { marker } from "../report/markup.js";
import type { Urgency } from "../store/pace.js";
import type { Records } from "../store/shown.js";
import type { Call, Line } from "./line.js";

export interface Posted {
  id: number;
  url: string;
}

interface Post {
  id: number | bigint;
  html_url: string;
  body?: string | null;
  user?: { login: string } | null;
}

/** Where something is posted, and where to look for it. */
export interface Place {
  create: (body: string) => Call<{ data: Post }>;
  list: (since: string) => Call<Post[]>;
  remove?: (id: number) => Call<unknown>;
}

interface Letter {
  /** Unique among everything that Camus posts. */
  key: string;
  place: Place;
  body: string;
  urgency: Urgency;
}

/** Allows for this machine's clock being ahead of GitHub's. */
const SKEW_MS = HOUR_MS;

export async function postOnce(line: Line, records: Records, letter: Letter): Promise<Posted> {
  const { key, place, body, urgency } = letter;
  const record = await records.get<Posted | { triedAt: number }>(key);
  if (record && "id" in record) return record;
  const send: Call<{ data: Post }> = async (...args) => {
    await records.set(key, record ?? { triedAt: Date.now() });
    return place.create(signed(body, key))(...args);
  };
  const post = (record && (await find(line, letter, record.triedAt))) ?? (await line.write(urgency, send)).data;
  const posted = { id: Number(post.id), url: post.html_url };
  try {
    await records.set(key, posted);
  } catch (error) {
    await withdrawDouble(line, letter, posted);
    throw error;
  }
  return posted;
}

/** A process that froze with its request on the way can post after its successor has. The earliest post stands. */
async function withdrawDouble(line: Line, letter: Letter, { id }: Posted): Promise<void> {
  const { remove } = letter.place;
  const earliest = remove && (await find(line, letter, Date.now()));
  // Sent as a read, since the fence would stop a write.
  if (remove && earliest && Number(earliest.id) < id) await line.read(remove(id));
}

export function signed(body: string, key: string): string {
  return `${body}\n\n${markerOf(key)}`;
}

export function conversation(issue_number: number): Place {
  return {
    create: (body) => (client, repo) => client.rest.issues.createComment({ ...repo, issue_number, body }),
    list: (since) => (client, repo) =>
      client.paginate(client.rest.issues.listComments, { ...repo, issue_number, since, per_page: 100 }),
    remove: (comment_id) => (client, repo) => client.rest.issues.deleteComment({ ...repo, comment_id }),
  };
}

export function reviewThread(pull_number: number, firstComment: string): Place {
  const comment_id = Number(firstComment);
  return {
    create: (body) => (client, repo) =>
      client.rest.pulls.createReplyForReviewComment({ ...repo, pull_number, comment_id, body }),
    list: (since) => (client, repo) =>
      client.paginate(client.rest.pulls.listReviewComments, { ...repo, pull_number, since, per_page: 100 }),
  };
}

async function find(line: Line, { key, place }: Letter, triedAt: number): Promise<Post | undefined> {
  const [posts, login] = await Promise.all([
    line.read(place.list(new Date(triedAt - SKEW_MS).toISOString())),
    line.login(),
  ]);
  return posts.find(({ body, user }) => user?.login === login && body?.includes(markerOf(key)));
}

function markerOf(key: string): string {
  return marker(digest(key, 16));
}
