/** One shell word that stands for exactly this text. Codex's exec policy can read this quoting, but not `'\''`. */
export function quoteForShell(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}
