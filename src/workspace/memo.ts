import { LRUCache } from "lru-cache";
import { isObjectId } from "./git.js";

const KEPT_BYTES = 4 * 1024 ** 2;
const KEPT_MS = 10 * 60_000;

type Answer = string | number | Buffer | null;

/** Answers about git objects, which never change. Each would cost a process, and a run asks the same ones often. */
export class Memo {
  private readonly answers = new LRUCache<string, { answer: Answer }, () => Promise<Answer>>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ answer }) => 1024 + (Buffer.isBuffer(answer) ? answer.length : 0),
    ttl: KEPT_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: ask }) => ({ answer: await ask() }),
  });

  /** A failure is not remembered, and neither is an answer about a name, such as a branch's, that can move. */
  async recall<T extends Answer>(question: string, objects: string[], ask: () => Promise<T>): Promise<T> {
    if (!objects.every(isObjectId)) return ask();
    const { answer } = await this.answers.forceFetch(`${objects} ${question}`, { context: ask });
    return answer as T;
  }
}
