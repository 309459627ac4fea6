import { z } from "zod";

/** A reply's schema in the dialect that both CLIs take: Claude refuses a draft 2020-12 `$schema`. */
export function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { target: "draft-7" });
  return rest;
}
