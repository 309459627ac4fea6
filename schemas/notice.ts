// What Camus keeps of a webhook: enough to act on, frozen as it was sent.
import type { Repo } from "./request.js";

export interface Sender {
  login: string;
  isBot: boolean;
}

/** An issue or a pull request, as the event showed it. */
export interface Subject {
  number: number;
  isPull: boolean;
  title: string;
  body: string;
  author: Sender;
  open: boolean;
}

export interface Comment {
  id: string;
  place: "conversation" | "review" | "review_thread";
  body: string;
  createdAt: string;
  /** Only reviews and review threads say which head the writer saw. */
  head: string | null;
  /** For a review thread: its first comment, and its lines. */
  thread: { commentId: string; path: string; start: number | null; end: number | null } | null;
}

export type Happening =
  | { kind: "comment"; subject: Subject; comment: Comment }
  | { kind: "labeled"; subject: Subject; label: string }
  | { kind: "closed"; subject: Subject }
  /** Its head or base may be new, or it has just become one to gate. A push says what the head was `before`. */
  | { kind: "pull"; number: number; head: string; before?: string; branch: string; author: Sender }
  /** `button` is null for a re-run. `externalId` is null where a whole suite is re-run. */
  | { kind: "check"; commit: string; externalId: string | null; pulls: number[]; button: string | null }
  | { kind: "merge_group"; change: "requested" | "destroyed"; head: string; ref: string; baseBranch: string }
  | { kind: "repository"; change: "moved" | "archived" | "removed" | "installed" };

export type Notice = Happening & {
  /** The same for every delivery of the same thing. */
  source: string;
  repo: Repo;
  sender: Sender;
};

export type NoticeOf<Kind extends Notice["kind"]> = Extract<Notice, { kind: Kind }>;
