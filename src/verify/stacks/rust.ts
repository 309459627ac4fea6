import { posix } from "node:path";
import semver from "semver";
import { parseDocument, textAt, valueAt } from "../documents.js";
import type { Stack } from "./stack.js";

export const rust: Stack = {
  inputs: /(?:^|\/)(?:Cargo\.(?:toml|lock)|rust-toolchain(?:\.toml)?|\.cargo\/config(?:\.toml)?)$/,

  async checks(tree, folder) {
    const file = posix.join(folder, "Cargo.toml");
    if (!tree.has(file)) return [];
    const scope = valueAt(parseDocument(file, await tree.read(file)), "workspace") ? " --workspace" : "";
    // Testing compiles everything that `cargo check` would.
    return [`cargo test${scope}`];
  },

  async needs(tree, folder) {
    const file = posix.join(folder, "Cargo.toml");
    if (!tree.has(file)) return null;
    const range = `>=${textAt(parseDocument(file, await tree.read(file)), "package.rust-version") || "none"}`;
    return {
      tools: [
        { name: "Rust", probe: "cargo --version", wanted: semver.validRange(range) ? { range, file } : undefined },
      ],
      provision: [],
      install: [tree.nearest(folder, "Cargo.lock") ? "cargo fetch --locked" : "cargo fetch"],
      readsSource: false,
    };
  },
};
