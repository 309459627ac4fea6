import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import * as replies from "../../schemas/replies.js";
import { jsonSchemaOf } from "../../src/agents/json-schema.js";

/** What OpenAI's strict mode takes. Codex forwards a schema unchecked, so only the real API would object. */
const STRICT_KEYWORDS = [
  ...["type", "properties", "required", "additionalProperties", "items", "anyOf", "enum"],
  ...["description", "pattern", "minimum", "maximum", "minItems", "maxItems"],
];

function nodesOf(schema: any): any[] {
  const children = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items ?? []].flat();
  return [schema, ...children.flatMap(nodesOf)];
}

describe.each(Object.entries(replies).filter(([name]) => name.endsWith("Reply")))("%s", (_name, reply) => {
  const schema = jsonSchemaOf(reply);

  it("is a draft-07 object with no declared dialect, as Claude needs", () => {
    expect(schema).toHaveProperty("type", "object");
    expect(schema).not.toHaveProperty("$schema");
    expect(new Ajv({ allowUnionTypes: true }).compile(schema)({})).toBe(false);
  });

  it("requires every field and allows no other, as Codex needs", () => {
    for (const node of nodesOf(schema)) {
      expect(STRICT_KEYWORDS).toEqual(expect.arrayContaining(Object.keys(node)));
      if (!node.properties) continue;
      expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
    }
  });
});
