import { styleText } from "node:util";
import { stringify } from "yaml";
import { Vendor } from "../schemas/usage.js";
import { messageOf } from "../src/basics/message-of.js";
import { checkApp } from "../src/doctor/app.js";
import { type Check, check, failed, ok } from "../src/doctor/check.js";
import { checkAccount, checkCli, checkDisk, checkGit, checkRedis, checkSandbox } from "../src/doctor/machine.js";
import { checkRepository, type Effective } from "../src/doctor/repository.js";
import { GitHubApp } from "../src/github/app.js";
import { count } from "../src/report/markup.js";
import { redact } from "../src/report/redact.js";
import { terminal } from "../src/report/safe-text.js";
import { routeFetch } from "../src/sandbox/outbound.js";
import { parseAccounts } from "../src/sandbox/registry-accounts.js";
import { Sandbox } from "../src/sandbox/sandbox.js";
import { makeDataDir } from "../src/store/secrets.js";
import { Workspaces } from "../src/workspace/workspaces.js";
import { accountOf, appCredentials, ceilingsOf, readSettings, requireSettings, type Settings } from "./settings.js";
import { bold, columns, dim, oneLine, sections } from "./terminal/layout.js";
import { repositoryName } from "./terminal/names.js";

const MARKS = { ok: ["green", "✓"], warning: ["yellow", "!"], failed: ["red", "✗"] } as const;
const MAX_LINE = 1_000;

interface Report {
  checks: Check[];
  repository: Effective | null;
}

export async function doctor(repo: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const report = await examine(repo === undefined ? undefined : repositoryName(repo));
  const isWell = report.checks.every(({ status }) => status !== "failed");
  console.log(redact(json ? JSON.stringify({ ok: isWell, ...report }, null, 2) : describe(report)));
  if (!isWell) process.exitCode = 1;
}

async function examine(repo: string | undefined): Promise<Report> {
  let settings: Settings;
  try {
    settings = readSettings(process.env);
    makeDataDir(settings.dataDir);
    routeFetch(settings.env);
  } catch (error) {
    const trouble = { cause: messageOf(error), remedy: "Correct it, and the other checks can run." };
    return { checks: [{ name: "Settings", ...failed(trouble) }], repository: null };
  }
  const sandbox = Sandbox.open(settings);
  const [machine, github] = await Promise.all([
    Promise.all([
      checkRedis(settings),
      checkSandbox(sandbox),
      checkGit(),
      checkDisk(settings.dataDir),
      ...Vendor.options.map((vendor) => checkCli(vendor, sandbox)),
      ...Vendor.options.map((vendor) => checkAccount(vendor, accountOf(settings, vendor), settings.env)),
      check("Registries", "See CAMUS_REGISTRIES in docs/operating.md.", () =>
        ok(`${parseAccounts(settings.env.CAMUS_REGISTRIES ?? "").length} private`),
      ),
    ]),
    examineGitHub(settings, sandbox, repo),
  ]);
  return { ...github, checks: [...machine, ...github.checks] };
}

async function examineGitHub(settings: Settings, opening: Promise<Sandbox>, repo?: string): Promise<Report> {
  let github: GitHubApp;
  try {
    requireSettings(settings, { webhooks: false, runner: false });
    github = new GitHubApp(appCredentials(settings));
  } catch (error) {
    const remedy = "Give the App's settings, or run `camus serve` with none of them and open the link that it prints.";
    return {
      checks: [{ name: "GitHub App", ...failed({ cause: messageOf(error), remedy }) }],
      repository: null,
    };
  }
  const checks = await checkApp(github.app);
  if (!repo || checks[0]?.status === "failed") return { checks, repository: null };
  const sandbox = await opening.catch(() => null);
  const workspaces = sandbox && new Workspaces(settings.dataDir, sandbox, settings.env);
  const found = await checkRepository(repo, { github, workspaces, ceilings: ceilingsOf(settings) });
  return { checks: [...checks, found.check], repository: found.effective };
}

function describe({ checks, repository }: Report): string {
  const rows = checks.flatMap((each) => {
    const [colour, mark] = MARKS[each.status];
    const more = each.status === "ok" ? (each.notes ?? []).map(dim) : [`→ ${oneLine(each.remedy, MAX_LINE)}`];
    const first = [`${styleText(colour, mark)} ${each.name}`, oneLine(each.detail, MAX_LINE)];
    return [first, ...more.map((line) => ["", line])];
  });
  const failures = checks.filter(({ status }) => status === "failed").length;
  return sections(
    columns(rows),
    listed("Effective configuration", repository?.config ? stringify(repository.config).trimEnd().split("\n") : []),
    listed("Set-up that would run", repository?.setup ?? []),
    listed("Checks that would run", repository?.verify ?? []),
    failures > 0 ? `${count(failures, "check")} failed.` : "Camus can work here.",
  );
}

function listed(title: string, lines: string[]): string {
  return lines.length > 0 ? `${bold(title)}\n${terminal(lines.join("\n")).replace(/^/gm, "  ")}` : "";
}
