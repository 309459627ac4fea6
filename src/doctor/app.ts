// The App on GitHub, against app.yml.

import { DAY_MS } from "../basics/time.js";
import type { Octokit } from "../github/app.js";
import { credentialTrouble } from "../github/errors.js";
import { readManifest } from "../github/manifest.js";
import { count } from "../report/markup.js";
import { type Check, check, type Diagnosis, failed, ok, warning } from "./check.js";

type Grants = Partial<Record<string, string>>;
type App = NonNullable<Awaited<ReturnType<Octokit["rest"]["apps"]["getAuthenticated"]>>["data"]>;

export const REACH_GITHUB = "Check this machine's network, and GITHUB_API_URL.";
const IN_SETTINGS = "under Permissions & events in the App's settings";
const LEVELS = ["read", "write", "admin"];
const RECENT_MS = DAY_MS;

export async function checkApp(client: Octokit): Promise<Check[]> {
  let app: App | null = null;
  const identity = await check("GitHub App", REACH_GITHUB, async () => {
    try {
      app = (await client.rest.apps.getAuthenticated()).data;
      return ok(`${app?.name} (id ${app?.id})`);
    } catch (error) {
      return failed(credentialTrouble(error) ?? { cause: `GitHub did not answer: ${error}`, remedy: REACH_GITHUB });
    }
  });
  if (!app) return [identity];
  const known: App = app;
  const rest = await Promise.all([
    check("Permissions", REACH_GITHUB, () => permissions(known)),
    check("Events", REACH_GITHUB, () => events(known)),
    check("Installations", REACH_GITHUB, () => installations(client, known)),
    check("Deliveries", REACH_GITHUB, () => deliveries(client)),
  ]);
  return [identity, ...rest];
}

function permissions({ permissions: granted }: App): Diagnosis {
  const wanted = readManifest().default_permissions;
  const [lacking, extra] = [beyond(wanted, granted), beyond(granted, wanted)];
  if (lacking) return failed({ cause: `The App lacks ${lacking}.`, remedy: `Grant that ${IN_SETTINGS}.` });
  if (extra) return warning({ cause: `The App has ${extra}, beyond app.yml.`, remedy: `Remove that ${IN_SETTINGS}.` });
  return ok("as in app.yml");
}

function events(app: App): Diagnosis {
  // Whoever may write checks gets their events without subscribing.
  const arrive = [...app.events, ...(app.permissions.checks === "write" ? ["check_run", "check_suite"] : [])];
  const lacking = readManifest().default_events.filter((event) => !arrive.includes(event));
  if (lacking.length === 0) return ok("as in app.yml");
  return failed({ cause: `The App does not get ${lacking.join(", ")}.`, remedy: `Subscribe ${IN_SETTINGS}.` });
}

async function installations(client: Octokit, app: App): Promise<Diagnosis> {
  const all = await client.paginate(client.rest.apps.listInstallations, { per_page: 100 });
  if (all.length === 0) {
    return failed({ cause: "The App is not installed.", remedy: `Install it at ${app.html_url}/installations/new` });
  }
  for (const { account, permissions: accepted, suspended_at, html_url } of all) {
    const [owner, pending] = [account?.login ?? "An account", beyond(app.permissions, accepted)];
    if (suspended_at) return failed({ cause: `${owner} has suspended it.`, remedy: `Lift that at ${html_url}` });
    if (pending) return failed({ cause: `${owner} has yet to accept ${pending}.`, remedy: `Accept at ${html_url}` });
  }
  return ok(count(all.length, "account"));
}

async function deliveries(client: Octokit): Promise<Diagnosis> {
  const [{ data: hook }, { data: latest }] = await Promise.all([
    client.rest.apps.getWebhookConfigForApp(),
    client.rest.apps.listWebhookDeliveries({ per_page: 100 }),
  ]);
  if (!hook.url) return failed({ cause: "The App has no webhook URL.", remedy: "Set it in the App's settings." });
  // GitHub sends its ping before set-up has the secret.
  const recent = latest.filter((row) => row.event !== "ping" && Date.parse(row.delivered_at) > Date.now() - RECENT_MS);
  const taken = new Set(
    recent.filter(({ status_code }) => status_code >= 200 && status_code < 300).map(({ guid }) => guid),
  );
  const lost = recent.filter(({ guid }) => !taken.has(guid));
  const [newest] = lost;
  if (!newest) return ok(recent.length > 0 ? `none lost of the last ${taken.size}` : "none in the last day");
  const number = new Set(lost.map(({ guid }) => guid)).size;
  const cause = `${number} of the last ${number + taken.size} never arrived, the latest with "${newest.status}".`;
  const remedy = deliveryRemedy(newest.status_code, hook.url);
  // If later ones arrived, the fault has passed.
  return (newest === recent[0] ? failed : warning)({ cause, remedy });
}

function deliveryRemedy(status: number, url: string): string {
  if (status === 400) return "Make WEBHOOK_SECRET the same as the secret in the App's settings.";
  if (status === 401 || status === 404)
    return `Correct the App's webhook URL, ${url}. It ends in /api/github/webhooks.`;
  return `Keep \`camus serve\` running where GitHub reaches it at ${url}, or use WEBHOOK_PROXY_URL.`;
}

/** The permissions in `these` that `those` do not cover, in words. */
function beyond(these: Grants, those: Grants): string {
  const rank = (level = ""): number => LEVELS.indexOf(level);
  const more = Object.entries(these).filter(([name, level]) => rank(level) > rank(those[name]));
  return more.map(([name, level]) => `${name}: ${level}`).join(", ");
}
