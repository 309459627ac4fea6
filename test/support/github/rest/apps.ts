import { covers, mintToken, reaches } from "../http/auth.js";
import { type Call, created, linkTo, ok, paged, pageSize, route } from "../http/route.js";
import type { Delivery } from "../http/webhooks.js";
import { appShape, installationShape, LONG_AGO, repoShape, userShape } from "../shapes/accounts.js";
import type { Permissions } from "../state/model.js";
import { found, Refusal } from "../state/refusal.js";
import { reposOf } from "../state/repos.js";
import type { World } from "../state/world.js";

const THREE_DAYS = 3 * 86_400_000;
const installed = (world: World) => world.installations.filter((installation) => !installation.removed);
const installationOf = ({ world, params }: Call) =>
  found(installed(world).find(({ id }) => id === Number(params.installation_id)));
const recent = (world: World) =>
  world.webhooks.deliveries.filter(({ status, time }) => status !== undefined && time > world.now() - THREE_DAYS);
const succeeded = ({ status = 0 }: Delivery) => status >= 200 && status < 400;
const hookConfig = ({ app }: World) => ({ url: app.webhookUrl || undefined, content_type: "json", secret: "********" });

function createToken(call: Call) {
  const { world, body } = call;
  const installation = installationOf(call);
  const permissions: Permissions = { ...(body.permissions ?? installation.permissions), metadata: "read" };
  if (!Object.entries(permissions).every(([name, level]) => covers(installation.permissions[name], level))) {
    throw new Refusal(422, "The permissions requested are not granted to this installation.");
  }
  const available = reposOf(world, installation);
  const named = [...(body.repository_ids ?? []), ...(body.repositories ?? [])];
  const repos = named.flatMap((key) => available.find((repo) => repo.id === key || repo.name === key) ?? []);
  if (repos.length < named.length || named.length > 500) {
    throw new Refusal(
      422,
      "There is at least one repository that does not exist or is not accessible to the parent installation.",
    );
  }
  const narrowed = repos.length > 0;
  const expiresAt = world.now() + 3_600_000;
  const repositoryIds = narrowed ? repos.map((repo) => repo.id) : undefined;
  return created({
    token: mintToken(world, { installation, permissions, repositoryIds, expiresAt }),
    expires_at: world.timestamp(expiresAt - world.skewMs),
    permissions,
    repository_selection: "selected",
    repositories: narrowed ? repos.map(repoShape) : undefined,
  });
}

function listDeliveries(call: Call) {
  const { world, query } = call;
  const rows = recent(world)
    .filter((row) => !query.status || succeeded(row) === (query.status === "success"))
    .filter((row) => !query.cursor || `v1_${row.id}` < query.cursor)
    .reverse();
  const page = rows.slice(0, pageSize(call));
  const items = page.map((row) => ({
    id: row.id,
    guid: row.guid,
    delivered_at: world.timestamp(row.time),
    redelivery: row.redelivery,
    duration: (row.durationMs ?? 0) / 1000,
    status: succeeded(row) ? "OK" : row.status ? `Invalid HTTP Response: ${row.status}` : "failed to connect to host",
    status_code: row.status,
    event: row.event,
    action: row.action,
    installation_id: row.payload.installation?.id ?? null,
    repository_id: row.payload.repository?.id ?? null,
    throttled_at: null,
  }));
  const more = rows.length > page.length;
  return {
    ...ok(items.map((item) => ({ ...item, id: Number(item.id) }))),
    raw: JSON.stringify(items).replace(/"id":"(\d+)"/g, '"id":$1'),
    headers: { ...(more && { link: linkTo(call, "next", "cursor", `v1_${page.at(-1)!.id}`) }) },
  };
}

export const appRoutes = [
  route("GET /app", "app", ({ world }) => ok({ ...appShape(world), installations_count: installed(world).length })),
  route("GET /app/installations", "app", (call) =>
    paged(call, installed(call.world), (installation) => installationShape(call.world, installation)),
  ),
  route("GET /app/installations/{installation_id}", "app", (call) =>
    ok(installationShape(call.world, installationOf(call))),
  ),
  route("GET R/installation", "app", ({ world, repo }) => ok(installationShape(world, found(repo.installation)))),
  route("POST /app/installations/{installation_id}/access_tokens", "app", createToken),
  route("DELETE /installation/token", "token", ({ token }) => {
    token.expiresAt = 0;
    return { status: 204 };
  }),
  route("GET /installation/repositories", "token", (call) => {
    const repos = call.world.repos.filter((repo) => !repo.deleted && reaches(call.token, repo));
    return paged(call, repos, repoShape, "repositories");
  }),

  route("GET /app/hook/config", "app", ({ world }) => ok(hookConfig(world))),
  route("PATCH /app/hook/config", "app", ({ world, body }) => {
    Object.assign(world.app, { webhookUrl: body.url ?? world.app.webhookUrl, secret: body.secret ?? world.app.secret });
    return ok(hookConfig(world));
  }),
  route("GET /app/hook/deliveries", "app", listDeliveries),
  route("POST /app/hook/deliveries/{delivery_id}/attempts", "app", ({ world, params }) => {
    world.webhooks.redeliver(found(recent(world).find(({ id }) => id === params.delivery_id)));
    return { status: 202, body: {} };
  }),

  route("POST /app-manifests/{code}/conversions", "anyone", ({ world, params }) => {
    const pending = world.manifests.get(params.code);
    const { manifest, owner } = found(pending && pending.expiresAt > world.now() ? pending : undefined);
    world.manifests.delete(params.code);
    const app = Object.assign(world.app, {
      owner,
      name: manifest.name ?? world.app.name,
      permissions: { metadata: "read", ...manifest.default_permissions },
      events: manifest.default_events ?? [],
      webhookUrl: manifest.hook_attributes?.url ?? "",
      setupUrl: manifest.setup_url ?? "",
    });
    return created({ ...appShape(world), client_secret: "simulated", webhook_secret: app.secret, pem: app.pem });
  }),

  route("GET /users/{username}", "anyone", ({ world, params }) => {
    const { login } = found(world.users.get(params.username.toLowerCase()));
    const profile = { name: null, bio: null, blog: "", company: null, email: null, hireable: null, location: null };
    const counts = { followers: 0, following: 0, public_gists: 0, public_repos: 0 };
    return ok({ ...userShape(world, login), ...profile, ...counts, created_at: LONG_AGO, updated_at: LONG_AGO });
  }),
];
