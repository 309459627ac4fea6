const SECRETS = /\bgh[opsu]_[\w.-]{20,}|\bgithub_pat_\w{20,}|\bsk-[\w-]{20,}|(?<=:\/\/)[^\s/@:]*:[^\s/@]+(?=@)/g;

/** A backstop for errors and logs that are shown to people: Camus puts no secret in them in the first place. */
export function redact(text: string): string {
  return text.replace(SECRETS, "[redacted]");
}
