// What an agent is given besides its prompt: standing instructions, images, and a place for its sessions.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { imagesIn } from "../briefing/sections.js";
import { paragraphs, tag } from "../briefing/tags.js";
import { MODES } from "../loop/modes.js";
import { type Guidance, rootId } from "../loop/run.js";
import { clip } from "../report/safe-text.js";
import type { Mirror } from "../workspace/mirror.js";
import type { StepContext } from "./step.js";

const CONVENTION_FILES = ["CLAUDE.md", "AGENTS.md"];
const MAX_CONVENTION_CHARS = 40_000;
const MAX_IMAGES_IN_CALL = 20;

export type PromptName =
  | "maker"
  | "plan"
  | "implement"
  | "feedback"
  | "fix"
  | "conflict"
  | "review"
  | "review-plan"
  | "task-plan"
  | "revise-plan"
  | "critique";

export function promptText(name: PromptName): Promise<string> {
  return readFile(new URL(import.meta.resolve(`#prompts/${name}.md`)), "utf8");
}

export type Role = "maker" | "reviewer" | "critic";

/** Conventions come from the default branch, so nothing in the change under way can set them. */
export async function instructions({ run }: StepContext, mirror: Mirror, role: Role): Promise<string> {
  const reviewing: PromptName[] = MODES[run.kind].subject === "plan" ? ["review", "review-plan"] : ["review"];
  const names: Record<Role, PromptName[]> = { maker: ["maker"], reviewer: reviewing, critic: ["critique"] };
  const own = run.config[role === "maker" ? "maker" : "reviewer"].instructions;
  const [prompts, files] = await Promise.all([
    Promise.all(names[role].map(promptText)),
    Promise.all(CONVENTION_FILES.map(async (file) => String((await mirror.readFile(run.trunk, file)) ?? ""))),
  ]);
  // One is often a copy of the other, or a link to it.
  const conventions = files.map((text, index) =>
    files.indexOf(text) === index && !CONVENTION_FILES.includes(text)
      ? tag("conventions", clip(text, MAX_CONVENTION_CHARS), { file: CONVENTION_FILES[index] ?? null })
      : "",
  );
  return paragraphs(...prompts, ...conventions, tag("instructions", own));
}

/** Deleted when the run is over. */
export function runFolder(dataDir: string, id: string): string {
  return join(dataDir, "runs", id);
}

export async function stateDir({ dataDir, run }: StepContext, name: string): Promise<string> {
  const folder = join(runFolder(dataDir, run.id), name);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** A fresh session gets every image, and one that goes on only those of `notes`. */
export async function imageFiles(
  context: StepContext,
  folder: string,
  session: string | null,
  notes: Guidance[],
): Promise<string[]> {
  const { run, store } = context;
  const names = session === null ? [...run.brief.images, ...imagesIn(run, run.guidance)] : imagesIn(run, notes);
  const written = [...new Set(names)].slice(-MAX_IMAGES_IN_CALL).map(async (name, index) => {
    // Each caller has its own folder, because calls run side by side.
    const path = join(await stateDir(context, `${folder}-images`), String(index));
    await writeFile(path, (await store.files.get(rootId(run), name)) ?? "");
    return path;
  });
  return Promise.all(written);
}
