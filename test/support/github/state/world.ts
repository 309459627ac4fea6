import { generateKeyPairSync, randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { Webhooks } from "../http/webhooks.js";
import { fullName, type Installation, type Json, type Permissions, type Repo, type Token } from "./model.js";

export interface Options {
  /** Check requests, replies and payloads against the published schemas. On by default. */
  validate?: boolean;
  /** The App's grant and subscriptions. They default to app.yml. */
  permissions?: Permissions;
  events?: string[];
  /** Per installation. They default to GitHub's; `Infinity` lifts one. */
  limits?: Partial<typeof LIMITS>;
}

const LIMITS = {
  requestsPerHour: 5000,
  writesPerMinute: 80,
  writesPerHour: 500,
  concurrent: 100,
  pointsPerMinute: 900,
};
const manifest = parse(readFileSync(new URL("../../../../app.yml", import.meta.url), "utf8"));
const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** Everything that one simulated GitHub knows. */
export class World {
  url = "";
  readonly dir: string;
  readonly validate: boolean;
  readonly limits: typeof LIMITS;
  readonly app;
  readonly bot = "camus[bot]";
  readonly users = new Map<string, { id: number; login: string; type: string }>();
  readonly repos: Repo[] = [];
  readonly installations: Installation[] = [];
  readonly tokens = new Map<string, Token>();
  readonly signedCommits = new Set<string>();
  readonly attachments = new Map<string, { bytes: Uint8Array; type: string; private: boolean }>();
  readonly links = new Map<string, { bytes: Uint8Array; type: string; expiresAt: number }>();
  readonly manifests = new Map<string, { manifest: Json; owner: string; expiresAt: number }>();
  /** Answers about git objects, which never change. */
  readonly answers = new Map<string, Promise<Buffer>>();
  readonly violations: string[] = [];
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly webhooks: Webhooks = new Webhooks(this);
  skewMs = 0;
  #lastId = 1000;

  constructor(dir: string, options: Options) {
    this.dir = dir;
    this.validate = options.validate ?? true;
    this.limits = { ...LIMITS, ...options.limits };
    this.app = {
      id: 424,
      slug: "camus",
      name: "Camus",
      owner: "acme",
      clientId: "Iv23liSimulated",
      publicKey: keys.publicKey,
      pem: keys.privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
      secret: randomBytes(20).toString("hex"),
      permissions: (options.permissions ?? { ...manifest.default_permissions }) as Permissions,
      events: (options.events ?? manifest.default_events) as string[],
      webhookUrl: "",
      setupUrl: "",
    };
    this.user("acme", "Organization");
    this.user("Copilot", "Bot");
    for (const login of [this.bot, "dependabot[bot]", "maintainer", "admin", "triager", "stranger"]) this.user(login);
  }

  nextId() {
    return ++this.#lastId;
  }

  now() {
    return Date.now() + this.skewMs;
  }

  /** GitHub's timestamps have whole seconds. */
  timestamp(ms = this.now()) {
    return new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
  }

  user(login: string, type = login.endsWith("[bot]") ? "Bot" : "User") {
    const user = this.users.get(login.toLowerCase()) ?? { id: this.nextId(), login, type };
    this.users.set(login.toLowerCase(), user);
    return user;
  }

  findRepo(name: string) {
    const wanted = name.toLowerCase();
    const live = this.repos.filter((repo) => !repo.deleted);
    return (
      live.find((repo) => fullName(repo).toLowerCase() === wanted) ??
      live.find((repo) => repo.formerNames.includes(wanted))
    );
  }

  /** A download link that needs no token and soon expires. */
  signLink(path: string, bytes: Uint8Array, type: string, lifeMs: number) {
    const signature = randomBytes(24).toString("base64url");
    this.links.set(signature, { bytes, type, expiresAt: this.now() + lifeMs });
    return `${this.url}/signed/${path}?jwt=${signature}`;
  }

  violate(message: string) {
    this.violations.push(message);
    this.changed();
  }

  changed(repo?: Repo) {
    this.changes.emit("change", repo && fullName(repo));
  }
}
