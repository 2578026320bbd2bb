// The commands and flags that people bring from other tools, and what does each job here.

/** The first row that matches a refused command line counts. */
const HABITS: [typed: RegExp, instead: string, job: string][] = [
  [/^(?:sync|convert|migrate|import|generate|build|run)\b/, 'apply', 'write the Codex setup, or bring it up to date'],
  [/^status\b/, 'check --scope all', 'see whether the output is current'],
  [/^(?:doctor|test|validate|health)\b/, 'verify', 'ask Codex whether each item is active'],
  [/^(?:diff|preview|dry-run)\b/, 'plan --diff', 'see what would change'],
  [/^(?:list|ls|show|scan)\b/, 'inspect', 'list what Claude Code loads'],
  [/^(?:setup|start|wizard|configure)\b/, 'init', 'be guided through the first run'],
  [/^(?:uninstall|clean|reset|revert|rollback)\b/, 'undo', 'remove what `apply` wrote'],
  [/^(?:plugins? )?(?:install|marketplace)\b|^add\b/, 'plugin add SOURCE [NAME]', 'add a plugin from git or a folder'],
  [/^(?:plugins? )?upgrade\b|^update\b/, 'plugin update', 'fetch the newest version of your plugins'],
  [/^plugins? (?:uninstall|rm|delete|disable)\b|^(?:remove|rm)\b/, 'plugin remove NAME', 'remove a plugin'],
  [/^plugins\b|^plugin ls\b/, 'plugin list', 'see the plugins that you have added'],
  [/^apply\b.* (?:--dry-?run|-n)\b/, 'plan', 'see what `apply` would do, and write nothing'],
  [/^undo\b.* --dry-?run\b/, 'inspect ID', 'see the files that `undo` would take back for an item'],
  [/^(?:apply|plan)\b.* --check\b/, 'check', 'fail when the output is stale'],
  [/^init\b.* (?:--yes|-y|--trust|--json)\b/, 'apply --trust', 'convert with no questions'],
  [/^(?:apply|plan)\b.* (?:--yes|-y)\b/, 'apply --trust', 'write it and switch it on; it asks nothing'],
  [/^(plan|apply|check|verify|undo)\b.* (?:--global|--user|-g)\b/, '$1 --scope user', 'work on your home setup alone'],
  [/^(plan|apply|check|verify|undo)\b.* --all(?: |$)/, '$1 --all-projects', 'work on your home and all your projects'],
];

/** The sentence that points a refused command line to the right one, if that is known. */
export function habitAdvice(args: string[]): string | undefined {
  const line = args.join(' ').replace(/^(?:(?:-C|--directory) \S+ |--directory=\S+ |--json )+/, '');
  for (const [typed, instead, job] of HABITS) {
    const match = typed.exec(line);
    if (match) return `To ${job}, run \`cc2codex ${instead.replace('$1', match[1] ?? '')}\`.`;
  }
  return undefined;
}
