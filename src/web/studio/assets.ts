import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { Hono } from "hono";
import { etag } from "hono/etag";

const { resolve } = createRequire(import.meta.url);
const STYLES = ["base", "pieces", "forms", "list", "run", "evidence", "charts"].map(
  (name) => `#root/public/styles/${name}.css`,
);

/** Each asset's type, and the files that it is joined from. */
const ASSETS: Record<string, [type: string, ...files: string[]]> = {
  "studio.css": ["text/css; charset=utf-8", ...STYLES],
  "studio.js": ["text/javascript; charset=utf-8", "#root/public/studio.js"],
  "idiomorph.js": ["text/javascript; charset=utf-8", "idiomorph/dist/idiomorph.esm.js"],
  "icon.svg": ["image/svg+xml", "#root/public/icon.svg"],
  "inter.woff2": ["font/woff2", "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"],
};

export function assetRoutes(): Hono {
  const routes = new Hono().use(etag());
  for (const [name, [type, ...files]] of Object.entries(ASSETS)) {
    routes.get(`/${name}`, async (c) => {
      const content = Buffer.concat(await Promise.all(files.map((file) => readFile(resolve(file)))));
      return c.body(content, 200, { "content-type": type, "cache-control": "private, no-cache" });
    });
  }
  return routes;
}
