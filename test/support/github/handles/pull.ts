import { announce } from "../state/issues.js";
import { dequeue, enqueue, merge } from "../state/merge.js";
import type { Pull } from "../state/model.js";
import { pullFiles, setBase, setDraft, setPullState } from "../state/pulls.js";
import { reply, submitReview } from "../state/reviews.js";
import { IssueHandle } from "./issue.js";

interface InlineComment {
  path: string;
  /** Left out, the comment is on the whole file. */
  line?: number;
  startLine?: number;
  side?: "LEFT" | "RIGHT";
  body: string;
}

interface NewReview {
  body?: string;
  event?: "COMMENT" | "APPROVE" | "REQUEST_CHANGES";
  comments?: InlineComment[];
  by?: string;
}

/** What people do to a pull request, and what they see on it. Reads are live. */
export class PullHandle extends IssueHandle {
  readonly #pull: Pull;

  constructor(pull: Pull) {
    super(pull);
    this.#pull = pull;
  }

  /** The head commit's SHA. */
  get head() {
    return this.#pull.head.sha;
  }
  get branch() {
    return this.#pull.head.ref;
  }
  /** The base branch's name. */
  get base() {
    return this.#pull.base.ref;
  }
  get draft() {
    return this.#pull.draft;
  }
  get merged() {
    return !!this.#pull.merged;
  }

  async files() {
    return (await pullFiles(this.#pull)).map((file) => file.filename);
  }

  reviews() {
    return [...this.#pull.reviews];
  }

  threads() {
    return [...this.#pull.threads];
  }

  async review({ body, event = "COMMENT", comments = [], by = "maintainer" }: NewReview) {
    const anchored = comments.map(({ startLine, ...comment }) => ({
      ...comment,
      start_line: startLine,
      subject_type: comment.line === undefined ? "file" : "line",
    }));
    const { review, threads } = await submitReview(this.#pull, { body, event, comments: anchored }, by);
    return { ...review, threads };
  }

  /** Starts a thread, and returns its first comment. */
  async reviewComment({ by, ...comment }: InlineComment & { by?: string }) {
    return (await this.review({ comments: [comment], by })).threads[0]!.comments[0]!;
  }

  /** Answers in a thread, named by itself or by any comment in it. */
  reply(to: { id: string | number }, body: string, by = "maintainer") {
    return reply(this.#pull, this.#thread(to), body, by);
  }

  resolve(thread: { id: string | number }) {
    this.#thread(thread).isResolved = true;
  }

  ready(by = "maintainer") {
    setDraft(this.#pull, false, by);
  }

  convertToDraft(by = "maintainer") {
    setDraft(this.#pull, true, by);
  }

  setBase(branch: string, by = "maintainer") {
    return setBase(this.#pull, branch, by);
  }

  override close(by = "maintainer") {
    return setPullState(this.#pull, "closed", by);
  }

  override reopen(by = "maintainer") {
    return setPullState(this.#pull, "open", by);
  }

  /** Returns the merge commit. Required checks are not enforced. */
  merge(by = "maintainer") {
    return merge(this.#pull, by);
  }

  enableAutoMerge(by = "maintainer") {
    this.#pull.autoMergeBy = by;
    announce(this.#pull, "auto_merge_enabled", by);
  }

  /** Returns the merge group, whose `sha` is where checks are expected. */
  enqueue(by = "maintainer") {
    return enqueue(this.#pull, by);
  }

  dequeue(by = "maintainer") {
    return dequeue(this.#pull, "dequeued", by);
  }

  #thread({ id }: { id: string | number }) {
    const thread = this.#pull.threads.find(
      (each) => each.id === id || each.comments.some((comment) => comment.id === id),
    );
    if (!thread) throw new Error(`Pull request ${this.number} has no thread or review comment ${id}`);
    return thread;
  }
}
