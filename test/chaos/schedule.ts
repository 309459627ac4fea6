// A seed's faults. The seed fixes what strikes and where in the run; how runs overlap is left to the machine.
import fc from "fast-check";
import type { Turn } from "../support/models/index.js";
import { BLOWS, type Blow } from "./cluster.js";
import { type ModelStep, SCENARIOS, type Scenario, type ScenarioName } from "./scenarios.js";

const DELIVERIES = ["duplicated", "late", "reordered", "dropped"] as const;
const ANSWERS = ["5xx before", "5xx after", "cut after", "primary limit", "secondary limit"] as const;
const MODEL_FAULTS = [401, 429, 500, 529, "cut", "no_credit", "empty"] as const;

export type Fault =
  /** Just before, or just after, the journal takes a step's end or another event. */
  | { kind: "boundary"; blow: Blow; mark: string; when: "before" | "after" }
  | { kind: "mid-step"; blow: Blow; step: ModelStep }
  /** As GitHub takes the run's `nth` write. */
  | { kind: "mid-write"; blow: Blow; nth: number }
  | { kind: "deliveries"; how: (typeof DELIVERIES)[number] }
  | { kind: "GitHub"; how: (typeof ANSWERS)[number]; nth: number; times: number }
  | { kind: "GitHub down" | "tokens expire"; mark: string }
  | { kind: "model"; step: ModelStep; fault: Turn["fault"] };

export interface Schedule {
  scenario: ScenarioName;
  faults: Fault[];
}

const marksOf = ({ steps }: Scenario) => ["claimed", "settled", ...steps];

/** A kill of each kind of process, on each side of each step's end. */
export const BOUNDARIES = [...new Set(Object.values<Scenario>(SCENARIOS).flatMap(marksOf))].flatMap((mark) =>
  (["kill runner", "kill web", "kill Redis"] as const).flatMap((blow) =>
    (["before", "after"] as const).map((when) => ({ kind: "boundary" as const, blow, mark, when })),
  ),
);

/** Three schedules in five go through `BOUNDARIES`, until each has had its turn. */
export function schedulesOf(seed: number, count: number): Schedule[] {
  const draw = <T>(arbitrary: fc.Arbitrary<T>, index: number) =>
    fc.sample(fc.noBias(arbitrary), { seed: seed * 100_003 + index, numRuns: 1 })[0]!;
  const left = draw(fc.shuffledSubarray(BOUNDARIES, { minLength: BOUNDARIES.length }), -1);
  return Array.from({ length: count }, (_, index) => {
    const boundary = index % 5 < 3 ? left.pop() : undefined;
    const each = Object.entries<Scenario>(SCENARIOS)
      .filter(([, scenario]) => !boundary || marksOf(scenario).includes(boundary.mark))
      .map(([name, scenario]) => ({
        weight: scenario.weight,
        arbitrary: fc.record({ scenario: fc.constant(name as ScenarioName), faults: faultsFor(scenario, boundary) }),
      }));
    return draw(fc.oneof(...each), index);
  });
}

/** One blow to a process, and one or two faults of the outside world. */
function faultsFor(scenario: Scenario, given: Fault | undefined): fc.Arbitrary<Fault[]> {
  const { steps, turns } = scenario;
  const kind = <Kind extends string>(name: Kind) => fc.constant(name);
  const blow = fc.constantFrom<Blow>("kill runner", ...BLOWS);
  const mark = fc.constantFrom(...marksOf(scenario));
  const step = fc.constantFrom(...(Object.keys(turns) as ModelStep[]));
  const nth = fc.integer({ min: 1, max: steps.length > 2 ? 9 : 2 });
  const when = fc.constantFrom("before" as const, "after" as const);
  const inside = fc.oneof(
    { weight: 1, arbitrary: fc.record({ kind: kind("boundary"), blow, mark, when }) },
    { weight: 4, arbitrary: fc.record({ kind: kind("mid-step"), blow, step }) },
    { weight: 1, arbitrary: fc.record({ kind: kind("mid-write"), blow, nth }) },
  );
  const [how, times] = [fc.constantFrom(...ANSWERS), fc.integer({ min: 1, max: 3 })];
  const outside = fc.oneof(
    { weight: 2, arbitrary: fc.record({ kind: kind("deliveries"), how: fc.constantFrom(...DELIVERIES) }) },
    { weight: 4, arbitrary: fc.record({ kind: kind("GitHub"), how, nth, times }) },
    { weight: 1, arbitrary: fc.record({ kind: kind("GitHub down"), mark }) },
    { weight: 1, arbitrary: fc.record({ kind: kind("tokens expire"), mark }) },
    { weight: 2, arbitrary: fc.record({ kind: kind("model"), step, fault: fc.constantFrom(...MODEL_FAULTS) }) },
  );
  const others = fc.uniqueArray<Fault>(outside, { minLength: 1, maxLength: 2, selector: (fault) => fault.kind });
  return fc.tuple(inside, others).map(([first, rest]) => [given ?? first, ...rest]);
}

export function nameOf(fault: Fault): string {
  if ("blow" in fault) return `${fault.blow}, ${fault.kind}`;
  if ("how" in fault) return `${fault.kind}: ${fault.how}`;
  return fault.kind === "model" ? `model: ${fault.fault}` : fault.kind;
}
