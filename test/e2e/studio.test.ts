import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { Receipt } from "../../schemas/receipt.js";
import { useBrowser } from "../support/browser.js";
import { finding, fixed, implemented, planned, reviewed } from "../support/models/index.js";
import { latch } from "../support/stage.js";
import { useStage } from "../support/use-stage.js";

const TOKEN = "a-token-for-studio-tests";
const stage = useStage({ env: { CAMUS_STUDIO_TOKEN: TOKEN } });
const open = useBrowser();
const visit = (path: string, options = {}) =>
  open(`${stage.camus.url}${path}${path.includes("?") ? "&" : "?"}token=${TOKEN}`, options);
const get = (path: string) => fetch(stage.camus.url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
const post = (path: string, form: Record<string, string>) =>
  fetch(stage.camus.url + path, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: new URLSearchParams(form),
  });

const greeting = (word: string) => ({ "index.js": `export const greet = (name) => "${word}, " + name;\n` });
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
/** A dialog opens only once the page's script has loaded. */
const press = (page: Page, name: string) =>
  page.waitForLoadState().then(() => page.getByRole("button", { name, exact: true }).click());
const offered = (page: Page) => page.getByRole("group", { name: "Controls" }).getByRole("button").allTextContents();
const stands = (page: Page, name: string | RegExp) => region(page, "Now").getByRole("heading", { name }).waitFor();

async function fillDialog(page: Page, opener: string, text: string, confirm: string) {
  await press(page, opener);
  await page.getByRole("dialog").getByRole("textbox").fill(text);
  await press(page, confirm);
}

describe.concurrent("Studio in a browser", () => {
  it("follows a run live, and answers, steers, pauses, resumes, refines and accepts it", async () => {
    const implementing = latch();
    const again = reviewed({ findings: [finding({ same_as: "F1" })] });
    const { repo, issue, script } = await stage.issue({
      plan: planned({ clarity: "ambiguous", question: "How polite?", interpretations: ["A little", "Very"] }),
      implement: { ...implemented(greeting("Good day")), until: implementing.opened },
      review: [reviewed({ findings: [finding()] }), again],
      fix: fixed(greeting("Greetings")),
    });
    const { page, problems } = await visit(`/?repo=${repo.fullName}`);
    await page.getByRole("heading", { name: /^No run/ }).waitFor();
    issue.comment("/camus --rounds 1");
    await region(page, "Waiting for you").getByRole("link").click();

    await page.getByText("How polite?").waitFor();
    await page.getByLabel("Your answer").fill("Very polite.");
    issue.comment("/camus steer A note to be dropped");
    await page.getByRole("button", { name: "Clear notes" }).waitFor();
    expect(await page.getByLabel("Your answer").inputValue()).toBe("Very polite.");
    await press(page, "Send the answer");
    await stands(page, "Claude is implementing");
    await stage.until(() => script.callsOf("implement").length === 1);
    await region(page, "Now").getByText("Implement", { exact: true }).waitFor();
    expect(await offered(page)).toEqual(["Steer", "Clear notes", "Pause", "Cancel"]);
    await fillDialog(page, "Steer", "Keep it short.", "Leave the note");
    await press(page, "Pause");
    await stands(page, "Pausing after this step");
    implementing.open();
    await stands(page, "Paused");
    await press(page, "Resume");

    await stands(page, /still open after the last round/);
    await fillDialog(page, "Refine", "Guard against nothing.", "Go on");
    await stands(page, /disagree/);
    await press(page, "Accept");
    await press(page, "Accept this commit");
    await stands(page, "Done");
    expect(await offered(page)).toEqual([]);

    const run = await stage.idle(repo);
    const fromStudio = run.controls.filter(({ via }) => via === "studio").map(({ control }) => control.name);
    expect(fromStudio).toEqual(["answer", "steer", "pause", "resume", "refine", "accept"]);
    expect(script.callsOf("implement")[0]?.prompt).toContain("Very polite.");
    expect(script.callsOf("fix")[0]?.prompt).toMatch(/Keep it short\..*Guard against nothing\./s);
    const posted = issue.comments().map(({ body }) => body);
    expect(posted.join()).toContain("accepted by **Camus Studio**");
    expect(posted.join()).not.toMatch(/@\S*(camus|studio)/i);
    expect(await region(page, "Timeline").innerText()).toMatch(/Plan.*Implement.*Review.*Fix.*Review/s);
    expect(await page.getByRole("group", { name: "Claude" }).innerText()).toMatch(/\$\d+\.\d\d estimated/);
    expect(await page.getByRole("group", { name: "Codex" }).innerText()).not.toContain("$");
    const receiptLink = await page.getByRole("link", { name: "Receipt" }).last().getAttribute("href");
    const receipt = Receipt.parse(await (await get(receiptLink!)).json());
    expect(receipt.findings).toMatchObject([{ status: "accepted", waiver: { by: "Camus Studio" } }]);
    expect(problems).toEqual([]);
  }, 180_000);

  it("starts a run from a link on a phone, retries it and cancels it", async () => {
    const { repo, issue } = await stage.issue({}, { ".github/camus.yml": "proof: false" });
    const { page, problems } = await visit("/start", { viewport: { width: 360, height: 700 } });
    await page.getByLabel("Issue", { exact: true }).fill(`${repo.fullName}#99`);
    await page.getByLabel("Claude's model").fill(" Sonnet ");
    await page.getByLabel("Codex's model").fill("gpt-5.5");
    await page.getByLabel("Review effort").selectOption("high");
    await page.getByLabel("Rounds at most").selectOption("2");
    await press(page, "Start the run");
    expect(await page.getByRole("alert").innerText()).toContain("has no issue 99");

    await page.getByLabel("Issue", { exact: true }).fill(` ${stage.github.url}/${repo.fullName}/issues/1#top `);
    await press(page, "Start the run");
    await stands(page, /there are no checks to run/);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    await press(page, "Retry");
    await region(page, "History").getByText("retried").waitFor();
    await press(page, "Cancel");
    await press(page, "Cancel the run");
    await stands(page, "Cancelled");

    expect(await stage.idle(repo)).toMatchObject({
      by: "Camus Studio",
      options: { model: "sonnet", reviewerModel: "gpt-5.5", effort: "high", rounds: 2 },
    });
    expect(issue.comments()[0]?.body).toContain("Asked by **Camus Studio**");
    expect(problems).toEqual([]);
  }, 180_000);

  it("shows a held commit's diff and logs, and keeps hostile text as text", async () => {
    const hostile = `"'></textarea></title><img src=x onerror=alert(1)><script>alert(1)</script>`;
    const { repo, issue } = await stage.issue({
      implement: implemented({ "index.js": `// BROKEN ${hostile} \u202E\n`, "<b>.js": "1;\n" }, { summary: hostile }),
      review: reviewed({
        overall_explanation: hostile,
        findings: [finding({ priority: 0, title: hostile, body: `[a](javascript:alert(1)) \`${hostile}\`` })],
      }),
    });
    issue.comment("/camus --rounds 1 --skip-plan --policy autonomous");
    const run = await stage.idle(repo);
    expect(repo.pulls()).toEqual([]);
    const { page, problems } = await visit(`/runs/${run.id}`);
    const injected = () => page.locator("main :is(img, script, b, [onerror], [href^=javascript])").count();

    for (const name of ["Findings", "Rounds", "The change"])
      expect(await region(page, name).innerText()).toContain(hostile);
    expect(await region(page, "Rounds").innerText()).toContain("index.js is broken");
    expect(await offered(page)).not.toContain("Accept");
    expect(await injected()).toBe(0);
    const raw = await get((await page.getByRole("link", { name: "Raw review" }).getAttribute("href"))!);
    expect(raw.headers.get("content-type")).toContain("text/plain");
    expect(await raw.text()).toContain("patch is incorrect");

    await page.getByRole("link", { name: "Read its diff" }).click();
    await page.getByText(`+// BROKEN ${hostile} ‹U+202E›`).waitFor();
    await page.getByText("<b>.js").waitFor();
    expect(await injected()).toBe(0);

    await page.getByRole("link", { name: "Overview" }).click();
    await fillDialog(page, "Dismiss F1", hostile, "Dismiss it");
    await region(page, "History").getByText(hostile).waitFor();
    expect(await injected()).toBe(0);
    await stage.idle(repo);
    await page.getByRole("link", { name: "Retro" }).click();
    await region(page, "Outcomes").getByText("Needs a decision").waitFor();
    await page.getByRole("link", { name: "Queues" }).click();
    await page.getByRole("link", { name: "publish" }).first().waitFor();
    expect(problems).toEqual([]);
  }, 180_000);

  it("says why a form changed nothing, and takes a repeated one once", async () => {
    const { repo, issue } = await stage.issue({ plan: planned({ clarity: "ambiguous", question: "Which?" }) });
    const link = `${repo.fullName}#${issue.number}`;
    const refusals = [
      [{ link: "tomorrow" }, "not a link to an issue"],
      [{ link: "nobody/nothing#1" }, "not installed on nobody/nothing"],
      [{ link: `http://127.0.0.1/${repo.fullName}/issues/1` }, "That link leads to 127.0.0.1,"],
      [{ link, rounds: "11" }, "--rounds takes a whole number from 1 to 10"],
    ] as const;
    for (const [form, why] of refusals) expect(await (await post("/start", form)).text()).toContain(why);
    const [first, second] = [await post("/start", { link, nonce: "1" }), await post("/start", { link, nonce: "1" })];
    const { id } = await stage.idle(repo);
    const path = `/runs/${id}`;
    expect([first.url, second.url]).toEqual([stage.camus.url + path, stage.camus.url + path]);
    expect(await (await post("/start", { link, nonce: "2" })).text()).toContain("already has a run on #1");

    const stale = await post(path, { control: "answer", text: "The first one", seen: "0" });
    expect(stale.status).toBe(409);
    expect(await stale.text()).toMatch(/has moved on.*The first one/s);
    expect(await (await post(path, { control: "retry", seen: "0" })).text()).toContain("has moved on");
    expect(await (await post(path, { control: "resume" })).text()).toContain("There is nothing to resume");
    for (const _ of [1, 2]) await post(path, { control: "steer", text: "Once\r\nonly", nonce: "3" });
    expect((await stage.idle(repo)).guidance).toMatchObject([{ text: "Once\nonly" }]);
    for (const gone of ["/runs/none", `${path}/rounds/1/receipt.json`, `${path}/camus.patch`, "/nowhere"]) {
      expect((await get(gone)).status).toBe(404);
    }
  }, 180_000);

  it("takes a dismissal only on the run that holds the thread's findings", async () => {
    const review = [reviewed({ findings: [finding()] }), reviewed({ findings: [finding({ same_as: "F1" })] })];
    const { repo } = await stage.pull(greeting("Hi"), { review }, {}, { draft: false });
    const first = await stage.idle(repo);
    await repo.commit("topic", greeting("Hey"));
    const second = await stage.idle(repo);
    const dismissal = { control: "dismiss", finding: "F1", text: "It is meant." };

    const refused = await (await post(`/runs/${first.id}`, dismissal)).text();
    expect(refused).toContain("A later run has taken over");
    expect(refused).toContain(`href="/runs/${second.id}"`);
    expect(refused).not.toContain("Dismiss F1");
    await post(`/runs/${second.id}`, dismissal);
    expect(await stage.idle(repo)).toMatchObject({ id: second.id, status: "done" });
  }, 180_000);
});
