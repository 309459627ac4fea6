const HEAD_BYTES = 256 * 1024;
const TAIL_BYTES = 768 * 1024;
const MAX_LINE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 10;

export const KEPT_OUTPUT_BYTES = HEAD_BYTES + TAIL_BYTES;

/** The start and the end of a stream, in bounded memory. */
export class BoundedOutput {
  private chunks: Buffer[] = [];
  private held = 0;
  private dropped = 0;

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.held += chunk.length;
    if (this.held > 4 * KEPT_OUTPUT_BYTES) this.compact();
  }

  text(): string {
    const kept = this.compact();
    if (this.dropped === 0) return kept.toString();
    return `${kept.subarray(0, HEAD_BYTES)}\n[${this.dropped} bytes left out]\n${kept.subarray(HEAD_BYTES)}`;
  }

  private compact(): Buffer {
    let kept = Buffer.concat(this.chunks);
    if (kept.length > KEPT_OUTPUT_BYTES) {
      this.dropped += kept.length - KEPT_OUTPUT_BYTES;
      kept = Buffer.concat([kept.subarray(0, HEAD_BYTES), kept.subarray(-TAIL_BYTES)]);
    }
    this.chunks = [kept];
    this.held = kept.length;
    return kept;
  }
}

/** Splits a stream into lines. Unlike `readline`, it cuts a line that never ends instead of holding all of it. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private held = 0;

  constructor(private readonly onLine: (line: string) => void) {}

  add(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.hold(chunk.subarray(start, end));
      this.emit();
      start = end + 1;
    }
    this.hold(chunk.subarray(start));
  }

  end(): void {
    if (this.held > 0) this.emit();
  }

  private hold(part: Buffer): void {
    if (this.held >= MAX_LINE_BYTES) return;
    this.parts.push(part);
    this.held += part.length;
  }

  private emit(): void {
    const line = Buffer.concat(this.parts).toString();
    this.parts = [];
    this.held = 0;
    this.onLine(line);
  }
}
