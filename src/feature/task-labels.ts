// What a heading or a caption, in lower-case words, says of the list under it.

export const TASKS =
  /^(?:\w+ ){0,2}(?:(?:sub ?)?tasks|task (?:list|breakdown)|tasklist|to ?dos?(?: list)?|work items)$/;
export const PLAN = /\b(?:plan|steps|implementation|checklist|breakdown|roadmap|tasks)\b/;
const OTHER_LISTS = [
  "acceptance|criteria|definition of done|done when|requirements|test plan|(?:non )?goals?|out of scope",
  "notes?|caveats?|risks?|questions?|assumptions?|constraints?|alternatives?(?: considered)?",
  "background|context|motivation|references?|see also|links|(?:future|related|later|follow up)(?: \\w+)?",
  "reproduce|reproduction(?: steps)?|(?:expected|actual|current) (?:behaviou?r|results?)|environment",
];
/** These name other lists only by themselves: "Email verification" may well head tasks. */
const ALONE = "why|problems?|symptoms|pain points|benefits|pros|cons|verification|rollback(?: plan)?|success metrics";
/** "Write release notes" is a task, though "Release notes" are none. */
const VERBS = "add|build|change|check|clean|create|document|fix|implement|move|pass|remove|set|store|update|write";
export const NOT_TASKS = new RegExp(`^(?:${ALONE})$|^(?!(?:${VERBS}) )(?:\\w+ ){0,2}(?:${OTHER_LISTS.join("|")})$`);
export const CHAPTER =
  /^(?:\w+ )?(?:overview|summary|introduction|description|problem|proposal|solution|design|scope)$/;
