import { posix } from "node:path";
import { parseDocument, tableAt } from "../documents.js";
import type { Stack } from "./stack.js";

export const foundry: Stack = {
  inputs: /(?:^|\/)(?:foundry\.(?:toml|lock)|soldeer\.lock|remappings\.txt)$/,

  async checks(tree, folder) {
    return tree.has(posix.join(folder, "foundry.toml")) ? ["forge build", "forge test"] : [];
  },

  async needs(tree, folder) {
    const file = posix.join(folder, "foundry.toml");
    if (!tree.has(file)) return null;
    const usesSoldeer = tableAt(parseDocument(file, await tree.read(file)), "dependencies").size > 0;
    return {
      tools: [{ name: "Foundry", probe: "forge --version" }],
      provision: [],
      install: usesSoldeer ? ["forge soldeer install"] : [],
      readsSource: false,
    };
  },
};
