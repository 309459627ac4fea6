// A stage of its own, since no other test could live with so little patience.
import { expect, it } from "vitest";
import { greeting, onPull } from "../support/thread.js";
import { useStage } from "../support/use-stage.js";

const stage = useStage({ env: { CAMUS_MODEL_SILENCE_SECONDS: "3" } });

it("gives up on a reviewer that hangs after three attempts, with no fix and no green", async () => {
  const { repo, say, script, checks, lastSaid } = await onPull(stage, greeting("Yo"), {
    review: [{ fault: "hang" }, { fault: "stall" }],
  });
  expect(await say("/camus-loop")).toBe("failed: infra_error");
  expect((await stage.idle(repo)).timeline.filter(({ step }) => step === "review")).toHaveLength(3);
  expect(lastSaid()).toMatch(/(stalled|silent).*`\/camus retry`/s);
  expect(script.callsOf("fix")).toEqual([]);
  expect(checks()["Camus review"]).toBe("action_required");
});
