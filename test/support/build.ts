import { execa } from "execa";

/** End-to-end tests run the built command. Type errors are for `script/test` to report. */
export async function setup() {
  await execa("tsc", ["--noCheck"], { preferLocal: true, stdio: "inherit" });
}
