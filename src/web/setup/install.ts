// The last step of set-up, which a running Camus serves.
import { Hono } from "hono";
import type { GitHubApp } from "../../github/app.js";
import { setupStyles } from "./layout.js";
import { installPage, readyPage } from "./views.js";

export function installRoutes(github: GitHubApp): Hono {
  return new Hono()
    .route("/", setupStyles())
    .get("/setup", async (c) => {
      const { data: app } = await github.app.rest.apps.getAuthenticated();
      const installUrl = `${app?.html_url}/installations/new`;
      return c.html(app?.installations_count ? readyPage(installUrl) : installPage(app?.name ?? "the App", installUrl));
    })
    .on(["GET", "POST"], "/setup/*", (c) => c.redirect("/setup", 303));
}
