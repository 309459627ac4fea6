// Dependencies that people wrote in their own words. They order nothing, but no order may go against them.

const LEAD = /\b(?:depends?(?:[ -]on)?|dependenc(?:y|ies)|deps|blocked by|requires|needs|after)/.source;
const NAME = /(?:tasks? )?#?\d{1,9}/.source;
const MENTION = new RegExp(
  `${LEAD}(?=[: ]):? ?(${NAME}(?:(?:,? and |, ?| & )${NAME}){0,20})( ?[\\p{L}%]|[.,]\\d)?`,
  "giu",
);
const REMARK = new RegExp(`\\btask (#?\\d{1,9}) (?:is |comes )?(${LEAD}[^.;\\n]{0,200})`, "gi");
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

/** Sentences such as "Task 2 depends on task 3", wherever they stand. */
export function remarksOnOrder(text: string): { about: string; text: string }[] {
  return [...text.matchAll(REMARK)].map(([, about = "", said = ""]) => ({ about, text: said }));
}
