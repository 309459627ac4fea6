/** In the order in which make looks for them. */
export const MAKEFILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];

/** Everything that a Makefile says about one name. */
export interface Entry {
  line: number;
  /** The conditionals around it, and its assignments or prerequisites. */
  heads: string[];
  recipe: string[];
}

export interface Makefile {
  targets: Map<string, Entry>;
  variables: Map<string, Entry>;
  /** Lines that can affect any target: includes, exports and bare function calls. */
  directives: string[];
}

const ASSIGNMENT = /^(?:(?:export|override|private)\s+)*([^\s:=?+!]+)\s*(?:[?+!]|:{1,3})?=/;
const DEFINE = /^(?:(?:export|override)\s+)*define\s+([^\s:=?+]+)/;
const DIRECTIVE = /^(?:-?include|sinclude|export|unexport|undefine|vpath)\b/;

/** Reads a Makefile's structure and expands nothing. */
export function parseMakefile(text: string): Makefile {
  const makefile: Makefile = { targets: new Map(), variables: new Map(), directives: [] };
  const conditions: string[] = [];
  let open: Entry[] = [];
  let defining = false;
  // A target's later recipe replaces its earlier one.
  let replaces = false;

  for (const { line, raw } of logicalLines(text)) {
    const isRecipe = raw.startsWith("\t") && open.length > 0;
    const content = (isRecipe ? raw : raw.replace(/(?<!\\)#.*/, "")).trim().replace(/\s+/g, " ");
    const guarded = conditions.length > 0 ? `${conditions.at(-1)} ${content}` : content;
    const add = (table: Map<string, Entry>, name: string, head: string): Entry => {
      const entry = table.get(name) ?? { line, heads: [], recipe: [] };
      entry.heads.push(head);
      table.set(name, entry);
      return entry;
    };
    const variable = (DEFINE.exec(content) ?? ASSIGNMENT.exec(content))?.[1];
    // A colon inside `$(SOURCES:.c=.o)` does not end a rule's targets.
    const colon = content.replace(/\$\([^()]*\)/g, (reference) => "_".repeat(reference.length)).indexOf(":");

    if (content === "" || content.startsWith("#")) continue;
    if (defining && content === "endef") defining = false;
    else if (isRecipe || defining) {
      for (const entry of open) {
        if (replaces) entry.recipe = [];
        entry.recipe.push(guarded);
      }
      replaces = false;
    } else if (/^ifn?(?:eq|def)\b/.test(content)) conditions.push(guarded.slice(-200));
    else if (/^else\b/.test(content)) conditions.push(`${conditions.pop()} ${content}`.slice(-200));
    else if (content === "endif") conditions.pop();
    else if (variable) {
      const entry = add(makefile.variables, variable, guarded);
      defining = DEFINE.test(content);
      open = defining ? [entry] : [];
      replaces = false;
      if (content.startsWith("export ")) makefile.directives.push(guarded);
    } else if (colon > 0 && !DIRECTIVE.test(content)) {
      const head = `${conditions.at(-1) ?? ""} ${content.slice(colon)}`.trim();
      const names = content.slice(0, colon).trim().split(" ");
      open = names.map((name) => add(makefile.targets, name, head));
      replaces = /^:(?!:)/.test(head);
    } else makefile.directives.push(guarded);
  }
  return makefile;
}

function* logicalLines(text: string): Generator<{ line: number; raw: string }> {
  let parts: string[] = [];
  for (const [index, part] of `${text}\n`.split(/\r?\n/).entries()) {
    const continues = part.endsWith("\\");
    parts.push(continues ? part.slice(0, -1) : part);
    if (continues) continue;
    yield { line: index + 2 - parts.length, raw: parts.join(" ") };
    parts = [];
  }
}
