const CLAUDE_ALIASES = ["opus", "sonnet", "haiku"];
const VENDOR_ID = /^(claude-([a-z]+-)?|gpt-|o)\d/;

/** Whether `seen` is the model `asked` for, the model behind that alias, or a dated snapshot of it. */
export function isSameModel(asked: string, seen: string): boolean {
  const name = undated(asked);
  return CLAUDE_ALIASES.includes(name) ? seen.includes(`-${name}-`) : name === undated(seen);
}

/** A custom endpoint may answer under deployment names of its own, which say nothing either way. */
export function isSubstitute(requested: string, served: string): boolean {
  return VENDOR_ID.test(requested) && VENDOR_ID.test(served) && !isSameModel(requested, served);
}

function undated(model: string): string {
  return model
    .toLowerCase()
    .replace(/\[1m\]$/, "")
    .replace(/-(latest|\d{8}|\d{4}-\d\d-\d\d)$/, "");
}
