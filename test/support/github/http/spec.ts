import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { ValidateFunction } from "ajv";
import type { Json } from "../state/model.js";

const require = createRequire(import.meta.url);

/** One of GitHub's published descriptions. It is read on first use, and each schema compiled on first use. */
class Description {
  readonly #file: string;
  readonly #dialect: string;
  readonly #validators = new Map<Json, ValidateFunction>();
  readonly #added = new Set<string>();
  #document?: Json;
  #ajv?: import("ajv").Ajv;

  constructor(name: string, dialect: string) {
    this.#file = `@octokit/${name}/generated/api.github.com.json`;
    this.#dialect = dialect;
  }

  get document(): Json {
    this.#document ??= JSON.parse(readFileSync(require.resolve(this.#file), "utf8")) as Json;
    return this.#document;
  }

  get ajv() {
    if (!this.#ajv) {
      const options = { strict: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };
      this.#ajv = require("ajv-formats")(new (require(this.#dialect))(options)) as import("ajv").Ajv;
      this.#ajv.addFormat("repo.nwo", true).addFormat("email", true);
    }
    return this.#ajv;
  }

  follow(node: Json | undefined): Json | undefined {
    if (!node?.$ref) return node;
    const [, , section, name] = node.$ref.split("/");
    return this.follow(this.document.components[section][name]);
  }

  problem(schema: Json, value: unknown) {
    const validate = this.#validators.get(schema) ?? this.ajv.compile(this.#translate(schema));
    this.#validators.set(schema, validate);
    return validate(value) ? undefined : this.ajv.errorsText(validate.errors, { dataVar: "" }).trim();
  }

  /** Rewrites OpenAPI's `nullable` for ajv, and hands it only the components that are reached. */
  #translate(node: any): any {
    if (Array.isArray(node)) return node.map((item) => this.#translate(item));
    if (!node || typeof node !== "object") return node;
    const { nullable, example: _, examples: __, discriminator: ___, ...rest } = node;
    const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, this.#translate(value)]));
    if (typeof node.$ref === "string") {
      schema.$ref = node.$ref.split("/").at(-1);
      if (!this.#added.has(schema.$ref)) {
        this.#added.add(schema.$ref);
        this.ajv.addSchema(this.#translate(this.follow(node)), schema.$ref);
      }
    }
    return nullable === true ? { if: { type: "null" }, else: schema } : schema;
  }
}

const rest = new Description("openapi", "ajv");
const webhooks = new Description("openapi-webhooks", "ajv/dist/2020");
const jsonSchema = (holder: Json | undefined) => holder?.content?.["application/json"]?.schema;

function operation(route: string): Json {
  const [method, path] = route.split(" ") as [string, string];
  return rest.document.paths[path][method.toLowerCase()];
}

/** What would make GitHub refuse the body. */
export function requestProblem(route: string, body: Json) {
  const schema = jsonSchema(operation(route).requestBody);
  return schema && rest.problem(schema, body);
}

/** What GitHub would silently ignore: unknown keys, and query values that it does not take. */
export function ignoredInput(route: string, query: Json, body: Json) {
  const { parameters = [], requestBody } = operation(route);
  const known: Json[] = parameters.map((parameter: Json) => rest.follow(parameter));
  const ignored = Object.entries(query).filter(([name, value]) => {
    const parameter = known.find((candidate) => candidate.in === "query" && candidate.name === name);
    return !parameter || parameter.schema?.enum?.includes(value) === false || (name === "per_page" && value > 100);
  });
  return [...ignored.map(([name, value]) => `?${name}=${value}`), ...unknownKeys(jsonSchema(requestBody), body, "")];
}

function unknownKeys(node: Json | undefined, value: any, at: string): string[] {
  const schema = rest.follow(node);
  if (!schema || !value || typeof value !== "object") return [];
  if (Array.isArray(value)) return value.flatMap((item) => unknownKeys(schema.items, item, at));
  if (!schema.properties) return [];
  return Object.keys(value).flatMap((key) =>
    schema.properties[key] ? unknownKeys(schema.properties[key], value[key], `${at}${key}.`) : [at + key],
  );
}

export function replyProblem(route: string, status: number, body: unknown) {
  const response = rest.follow(operation(route).responses[status]);
  if (!response) return `status ${status} is not described`;
  const schema = jsonSchema(response);
  return schema && rest.problem(schema, body);
}

export function payloadProblem(event: string, payload: Json) {
  const hook = webhooks.document.webhooks[`${event}-${payload.action}`.replaceAll("_", "-")];
  return hook ? webhooks.problem(jsonSchema(hook.post.requestBody), payload) : "no such event";
}
