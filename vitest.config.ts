import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/build.ts"],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Most tests wait on child processes, so more workers than cores still pays.
    maxWorkers: 3,
  },
});
