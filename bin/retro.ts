import { count } from "../src/report/markup.js";
import { NOTHING_TO_LOOK_BACK_ON, retroRows } from "../src/report/retro-text.js";
import { loadRetro } from "../src/store/retro.js";
import { bold, columns, dim, oneLine, sections } from "./terminal/layout.js";
import { repositoryName } from "./terminal/names.js";
import { withStore } from "./terminal/session.js";

export function retro(repo: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withStore(async (store) => {
    const figures = await loadRetro(store, { repo: repo && repositoryName(repo) });
    if (json) return console.log(JSON.stringify(figures, null, 2));
    if (figures.runs === 0) return console.log(NOTHING_TO_LOOK_BACK_ON);
    const rows = retroRows(figures).map(([label, text]) => [dim(label), oneLine(text, 400)]);
    console.log(
      sections(bold(`Looking back on ${count(figures.runs, "run")}`), columns(rows), figures.advice.join("\n")),
    );
  });
}
