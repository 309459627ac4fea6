import { posix } from "node:path";
import type { Stack } from "./stack.js";

/** Compiles without running. Go keys its cache by content, so no commit can meet another's code there. */
const WARM_CACHE = "go test -exec true ./... > /dev/null 2>&1 || true";

export const go: Stack = {
  inputs: /(?:^|\/)go\.(?:mod|sum|work|work\.sum)$/,

  async checks(tree, folder) {
    const inUse = tree.nearest(folder, "go.mod") && tree.find(/\.go$/, folder).length > 0;
    // Without `-o`, a lone main package leaves its binary in the tree, or collides with a folder of that name.
    return inUse ? ["go build -o /dev/null ./...", "go test ./..."] : [];
  },

  async needs(tree, folder) {
    const file = tree.nearest(folder, "go.mod");
    if (!file || tree.find(/\.go$/, folder).length === 0) return null;
    const text = await tree.read(file);
    const minor = Number(/^go\s+1\.(\d+)/m.exec(text)?.[1] ?? 0);
    const isVendored = tree.has(posix.join(posix.dirname(file), "vendor/modules.txt"));
    return {
      tools: [
        { name: "Go", probe: "GOTOOLCHAIN=local go version", wanted: { range: `>=1.${Math.min(minor, 21)}`, file } },
      ],
      provision: [],
      // Since 1.21, `go mod download` also fetches a newer Go if the module asks for one.
      install: [...(!isVendored && (/^require\b/m.test(text) || minor > 21) ? ["go mod download"] : []), WARM_CACHE],
      readsSource: false,
    };
  },
};
