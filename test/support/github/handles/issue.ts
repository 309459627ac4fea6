import * as issues from "../state/issues.js";
import type { Comment, Issue } from "../state/model.js";

/** What people do to an issue, and what they see on it. Reads are live. */
export class IssueHandle {
  readonly id: number;
  readonly number: number;
  readonly #issue: Issue;

  constructor(issue: Issue) {
    this.#issue = issue;
    this.id = issue.id;
    this.number = issue.number;
  }

  get title() {
    return this.#issue.title;
  }
  get body() {
    return this.#issue.body ?? "";
  }
  get by() {
    return this.#issue.by;
  }
  get state(): string {
    return this.#issue.state;
  }
  get labels() {
    return this.#issue.labels.map((label) => label.name);
  }
  get reactions() {
    return this.#issue.reactions;
  }

  comment(body: string, by = "maintainer") {
    return this.#editable(issues.addComment(this.#issue, body, by));
  }

  /** Oldest first; with `by`, only that login's. */
  comments(by?: string) {
    return this.#issue.comments.filter((comment) => !by || comment.by === by).map((comment) => this.#editable(comment));
  }

  label(name: string, by = "maintainer") {
    issues.setLabel(this.#issue, name, true, by);
  }

  unlabel(name: string, by = "maintainer") {
    issues.setLabel(this.#issue, name, false, by);
  }

  edit(fields: { title?: string; body?: string | null }, by = this.by) {
    issues.editIssue(this.#issue, fields, by);
  }

  async close(by = "maintainer") {
    issues.setState(this.#issue, "closed", by);
  }

  async reopen(by = "maintainer") {
    issues.setState(this.#issue, "open", by);
  }

  lock() {
    this.#issue.locked = true;
  }

  addSubIssue(child: IssueHandle) {
    issues.addSubIssue(this.#issue, child.#issue);
  }

  blockedBy(...blockers: IssueHandle[]) {
    for (const blocker of blockers) issues.addBlocker(this.#issue, blocker.#issue);
  }

  #editable(comment: Comment) {
    return Object.assign(comment, {
      edit: (body: string, by = "maintainer") => issues.editComment(this.#issue, comment, body, by),
      delete: (by = "maintainer") => issues.deleteComment(this.#issue, comment, by),
    });
  }
}
