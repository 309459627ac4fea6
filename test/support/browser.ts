// A real Chromium: the one that CHROMIUM names, or else the one that `script/bootstrap` found or installed.
import { execa } from "execa";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll } from "vitest";

export async function launchBrowser(): Promise<Browser> {
  const find = () => execa("sh", ["-c", "command -v chromium"], { preferLocal: true });
  const executablePath = process.env.CHROMIUM || (await find()).stdout;
  return chromium.launch({ executablePath });
}

/** One browser for a whole test file. Each page that it opens has cookies of its own. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** `problems` collects script errors and whatever the Content-Security-Policy blocks. */
  return async (url: string, options: BrowserContextOptions = {}) => {
    const page = await browser.newPage(options);
    const problems: string[] = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && problems.push(line.text()));
    await page.goto(url);
    return { page, problems };
  };
}
