import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { Config } from "../../schemas/config.js";

const stored = () => JSON.parse(readFileSync(new URL("../../camus.schema.json", import.meta.url), "utf8"));

describe("camus.schema.json", () => {
  it("is current; `npx vitest run test/schemas --update` writes it anew", async () => {
    const schema = { title: ".github/camus.yml", ...z.toJSONSchema(Config, { target: "draft-7", io: "input" }) };
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../camus.schema.json");
  });

  it.each([
    ["{}", true],
    ["verify: none", true],
    ["{ verify: [make], services: [{ run: redis-server, port: 6379 }], reviewer: { effort: high } }", true],
    [JSON.stringify(Config.parse({})), true],
    ["round: 2", false],
    ["rounds: 11", false],
    ["policy: sometimes", false],
    ["gate: { enable: false }", false],
    ["services: [{ run: redis-server }]", false],
  ])("judges %s as Camus does", (text, isValid) => {
    expect(new Ajv({ allowUnionTypes: true }).validate(stored(), parse(text))).toBe(isValid);
    expect(Config.safeParse(parse(text)).success).toBe(isValid);
  });
});
