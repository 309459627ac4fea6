/** How many cases a property of generated text gets: its own number, unless `script/chaos --texts` asks for more. */
export function generated(quick: number, seed = 1) {
  return { seed, numRuns: Number(process.env.GENERATED_CASES ?? quick) };
}
