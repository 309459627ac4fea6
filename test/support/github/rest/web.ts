import { randomBytes } from "node:crypto";
import { type Call, type Reply, redirect, route } from "../http/route.js";
import type { Json } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";
import { announceInstallation, newInstallation, reposOf } from "../state/repos.js";

const page = (title: string, content = ""): Reply => ({
  status: 200,
  headers: { "content-type": "text/html; charset=utf-8" },
  raw: `<!doctype html><link rel="icon" href="data:,"><title>${title}</title><h1>${title}</h1>${content}`,
});

const download = ({ bytes, type }: { bytes: Uint8Array; type: string }): Reply => ({
  status: 200,
  headers: { "content-type": type, "content-length": `${bytes.length}` },
  raw: bytes,
});

function manifestProblem(manifest: Json) {
  if (!manifest.url) return '"url" wasn\'t supplied';
  if (manifest.hook_attributes && !manifest.hook_attributes.url) return '"hook_attributes.url" wasn\'t supplied';
  if (!manifest.redirect_url) return '"redirect_url" wasn\'t supplied';
  if (manifest.name?.length > 34) return "Name cannot be longer than 34 characters";
  const event = manifest.default_events?.find((name: string) => name.startsWith("installation"));
  return event && `Default events unsupported: ${event}`;
}

function registerApp({ world, params, query, bytes }: Call) {
  const form = new URLSearchParams(bytes.toString());
  const manifest = JSON.parse(form.get("manifest") ?? "{}");
  const problem = manifestProblem(manifest);
  if (problem) throw new Refusal(422, `Invalid GitHub App configuration: ${problem}`).breach();
  const code = randomBytes(20).toString("hex");
  const owner = params.org ? world.user(params.org, "Organization").login : "admin";
  world.manifests.set(code, { manifest, owner, expiresAt: world.now() + 3_600_000 });
  const target = new URL(manifest.redirect_url);
  const state = query.state ?? form.get("state");
  target.searchParams.set("code", code);
  if (state) target.searchParams.set("state", state);
  return redirect(target.href);
}

/** Installs the App on every repository that is not a fork. */
function install({ world, query }: Call) {
  const repos = world.repos.filter((repo) => !repo.parent);
  const installation = repos.find((repo) => repo.installation)?.installation ?? newInstallation(world, "acme");
  for (const repo of repos) repo.installation ??= installation;
  for (const each of new Set([installation, ...repos.map((repo) => repo.installation!)])) {
    announceInstallation(world, each, "created", reposOf(world, each));
  }
  if (!world.app.setupUrl) return page("Installed");
  const target = new URL(world.app.setupUrl);
  const result = { installation_id: installation.id, setup_action: "install", ...query };
  for (const [name, value] of Object.entries(result)) target.searchParams.set(name, `${value}`);
  return redirect(target.href);
}

const installPage = () => page("Install the App", '<form method="post"><button>Install</button></form>');

export const webRoutes = [
  route("POST /settings/apps/new", "web", registerApp),
  route("POST /organizations/{org}/settings/apps/new", "web", registerApp),
  route("GET /apps/{slug}/installations/new", "web", installPage),
  route("POST /apps/{slug}/installations/new", "web", install),
  route("GET /favicon.ico", "web", () => ({ status: 204 })),
  route("GET /user-attachments/assets/{uuid}", "web", ({ world, params }) => {
    const file = world.attachments.get(params.uuid);
    return download(found(file?.private ? undefined : file));
  }),
  route("GET /signed/{path}", "web", ({ world, query }) => {
    const link = world.links.get(query.jwt);
    return download(found(link && link.expiresAt > world.now() ? link : undefined));
  }),
];
