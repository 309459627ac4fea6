import { closest, distance } from "fastest-levenshtein";

/** The known word that `word` is evidently a slip for, if any. */
export function intendedWord(word: string, known: string[]): string | null {
  if (known.length === 0 || word.length > 40) return null;
  const typed = word.toLowerCase();
  const shuffled = known.find((candidate) => candidate[0] === typed[0] && letters(candidate) === letters(typed));
  if (shuffled) return shuffled;
  const nearest = closest(typed, known);
  return distance(typed, nearest) <= (nearest.length > 7 ? 2 : 1) ? nearest : null;
}

function letters(word: string): string {
  return [...word].sort().join("");
}
