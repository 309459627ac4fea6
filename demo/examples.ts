// More runs, so that Studio has something of each kind to show.

import type { RepoHandle } from "../test/support/github/index.js";
import { finding, fixed, implemented, planned, type Roles, reviewed } from "../test/support/models/index.js";
import type { Stage } from "../test/support/stage.js";

const module = (name: string) =>
  implemented({ [`src/${name}.js`]: `export const ${name} = (cents) => cents;\n` }, { summary: `Add ${name}()` });

export async function addExamples({ models }: Stage, repo: RepoHandle) {
  const ask = (title: string, body: string, roles: Roles, command = "/camus") => {
    models.script(title, roles);
    repo.openIssue({ title, body }).comment(command);
  };

  ask("Support discounts", "Orders should be able to carry a discount.", {
    plan: planned({
      clarity: "ambiguous",
      question: "Does a discount apply before tax or after it?",
      interpretations: ["Before tax", "After tax"],
    }),
    implement: module("discount"),
  });

  const negative = finding({
    priority: 2,
    title: "A refund can exceed the payment",
    body: "`refund(5000)` succeeds for an order of 1000 cents.",
    code_location: "src/refund.js:1",
  });
  ask("Add refunds", "Add `refund(cents)`.", {
    implement: module("refund"),
    review: [
      reviewed({ findings: [negative] }),
      reviewed({ findings: [{ ...negative, same_as: "F1", confidence_score: 0.6 }] }),
    ],
    fix: fixed({}, [{ finding: "F1", status: "disputed", notes: "The payment provider enforces that limit." }]),
  });

  const tasks = "## Tasks\n\n1. Add tax (depends on: none)\n2. Add shipping (depends on: none)";
  const byTask = ({ text }: { text: string }) => module(text.includes("Task 1:") ? "tax" : "shipping");
  ask("Work out the full price", tasks, { implement: byTask }, "/camus-feat");

  await repo.commit("readme", { "README.md": "# Shop\n" });
  await repo.openPull({ head: "readme", title: "Add a README" });
}
