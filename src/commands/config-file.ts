import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { Config } from "../../schemas/config.js";
import { clip, terminal } from "../report/safe-text.js";
import { describeIssue, type Path } from "./config-problems.js";
import { normalizeLines } from "./markdown.js";

/** Each problem is one line of plain text. */
export type ParsedConfig = { kind: "valid"; config: Config } | { kind: "invalid"; problems: string[] };

interface Problem {
  offset: number;
  text: string;
}

const MAX_KIB = 32;
const MAX_ALIASES = 50;
const MAX_PROBLEMS = 10;
const QUOTE_IT = "Put a value that starts with * or ! in quotes.";
const SYNTAX_ADVICE = new Map([
  ["BLOCK_AS_IMPLICIT_KEY", 'Check the indent here and on the next line, and put a value that holds ": " in quotes.'],
  ["MULTILINE_IMPLICIT_KEY", "Check the indent, and that each key is followed by a colon and a space."],
  ["BAD_INDENT", "Check the indent, and that every bracket is closed."],
  ["TAB_AS_INDENT", "Indent with spaces, not tabs."],
  ["DUPLICATE_KEY", "This key is given twice."],
  ["MULTIPLE_DOCS", "The file must hold one YAML document."],
  ["TAG_RESOLVE_FAILED", QUOTE_IT],
]);

/** Reads `.github/camus.yml`. Null, for a repository without one, gives the defaults. */
export function parseConfig(bytes: Uint8Array | null): ParsedConfig {
  if (bytes && bytes.length > MAX_KIB * 1024) return invalid(`The file is larger than the limit of ${MAX_KIB} KiB.`);
  // Text copied from a web page is often indented with non-breaking spaces.
  const source = normalizeLines(bytes ? legacyHookDecode(bytes) : "").replaceAll("\u00A0", " ");
  if (source.includes("\0")) return invalid("The file is not text that Camus can read. Save it as UTF-8.");
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, logLevel: "error", stringKeys: true });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;

  const [broken] = syntaxProblems(document).sort((a, b) => a.offset - b.offset);
  if (broken) {
    // Later errors mostly follow from the first.
    const line = lineAt(Math.min(broken.offset, source.trimEnd().length));
    return invalid(`Line ${line} (${clip(source.split("\n")[line - 1]?.trim() ?? "", 60)}): ${broken.text}`);
  }

  const data = toData(document);
  if (data instanceof ReferenceError) return invalid("The file's aliases repeat too much. Write the values out.");
  const result = Config.safeParse(withoutBlanks(data, Config.parse({})) ?? {}, { reportInput: true });
  if (result.success) return { kind: "valid", config: result.data };
  const problems = result.error.issues
    .flatMap(describeIssue)
    .slice(0, MAX_PROBLEMS)
    .map(({ path, text }) => ({ line: lineAt(offsetOf(document.contents, path) ?? 0), text }))
    .sort((a, b) => a.line - b.line);
  return invalid(...problems.map(({ line, text }) => `Line ${line}: ${text}`));
}

function syntaxProblems(document: Document): Problem[] {
  const problems = [...document.errors, ...document.warnings].map((error) => ({
    offset: error.pos[0],
    text: SYNTAX_ADVICE.get(error.code) ?? `${clip(error.message, 200)}. Check the indent and the quotes.`,
  }));
  if (problems.length > 0) return problems;
  let aliases = 0;
  visit(document, {
    Alias(_, node) {
      const offset = node.range?.[0] ?? 0;
      if (++aliases > MAX_ALIASES) problems.push({ offset, text: `The limit is ${MAX_ALIASES} aliases.` });
      else if (!node.resolve(document)) problems.push({ offset, text: QUOTE_IT });
    },
    Scalar(_, node) {
      if (!node.source?.includes("\uFFFD")) return;
      problems.push({ offset: node.range?.[0] ?? 0, text: "This value is not UTF-8. Save the file as UTF-8." });
    },
  });
  return problems;
}

function toData(document: Document): unknown {
  // A variable holds what was typed: as a number, version 3.10 would become 3.1.
  const env = document.get("env");
  for (const { value } of isMap(env) ? env.items : []) {
    if (isScalar(value) && String(value.value) !== value.source) value.value = value.source;
  }
  const verify = document.get("verify", true);
  if (isScalar(verify) && /^none$/i.test(verify.source ?? "")) verify.value = "none";
  try {
    return document.toJS();
  } catch (error) {
    if (error instanceof ReferenceError) return error;
    throw error;
  }
}

/** A known key with nothing after it, as when its lines are commented out, keeps its default. */
function withoutBlanks(value: unknown, defaults: unknown): unknown {
  if (!isRecord(value) || !isRecord(defaults)) return value ?? undefined;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      key,
      Object.hasOwn(defaults, key) ? withoutBlanks(child, defaults[key]) : child,
    ]),
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Where the last key of `path` that the file has is written. */
function offsetOf(node: unknown, [step, ...rest]: Path): number | undefined {
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
  const item = isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
  const found = pair?.key ?? item;
  return isNode(found) ? (offsetOf(pair?.value ?? item, rest) ?? found.range?.[0]) : undefined;
}

function invalid(...problems: string[]): ParsedConfig {
  return { kind: "invalid", problems: problems.map((problem) => terminal(problem).replace(/\s/g, " ")) };
}
