// Dependencies that people wrote in their own words. They order nothing, but no order may go against them.

const LEAD = /\b(?:depends?(?:[ -]on)?|dependenc(?:y|ies)|deps|blocked by|requires|needs|after)/.source;
const NAME = /(?:tasks? )?#?\d{1,9}/.source;
const MENTION = new RegExp(
  `${LEAD}(?=[: ]):? ?(${NAME}(?:(?:,? and |, ?| & )${NAME}){0,20})( ?[\\p{L}%]|[.,]\\d)?`,
  "giu",
);
/** "Needs 2" and "after 3" are as likely to count things. */
const SURE_LEAD = /^(?:dep|blocked)/i;

/** The task numbers, such as `3` or `#12`, that a text says must come first. */
export function mentionedNeeds(text: string): string[] {
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`|[*_]/g, "").replace(/[ \t]+/g, " ");
  return [...prose.matchAll(MENTION)].flatMap(({ 0: whole, 1: names = "", 2: goesOn, index }) => {
    const isMarked = /task|#/i.test(names);
    const standsAlone = !goesOn && (SURE_LEAD.test(whole) || /[([]/.test(prose.charAt(index - 1)));
    return isMarked || standsAlone ? (names.match(/#?\d+/g) ?? []) : [];
  });
}
