// What a skill writes that Codex's sandbox holds read-only: its own folder, and git's.
import { unique } from '../../base/collections.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import type { Skill, TreeFile } from '../../model/setup.ts';
import { PROGRAM_FILE } from '../../model/table/guards.ts';

const OWN_PLACE = String.raw`\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\}|\b(?:this|the) skill(?:'s)? (?:own )?(?:folder|directory)|(?:beside|next to) (?:itself|this file)`;
const DATA_FOLDER = '${CLAUDE_PLUGIN_DATA}';
const SAVES_THERE = new RegExp(
  String.raw`(?:\b(?:sav|writ|append|stor|record|log|cach|add)\w*\b[^.\n]{0,60}? (?:(?:to|in|into|under) )?|\bupdate |[^-=]>>? ?)[\x60"']?(?<!\b(?:from|see|read|run|with|at|using) .?)(?:${OWN_PLACE})`,
  'i',
);
/** How a script finds its own place. */
const SELF = String.raw`(?:dirname[ "-]*\$\{?0|BASH_SOURCE|\{0%/|__file__|__dirname|import\.meta)`;
const ASSIGNMENT = /^\s*(?:(?:const|let|var|export|local|readonly) )?(\w+)(?:: \w+)? ?= ?(.*)/;

/** A value that is read from a file there, or printed by a script there. */
const IS_CONTENT = /read|load|open\(|require|\$\((?:cat |"?\$)/i;

const GIT_VERBS =
  'add|commit|checkout|switch|merge|rebase|reset|restore|stash|tag|cherry-pick|revert|worktree|fetch|pull|push|rm|mv';
const GIT_COMMAND = new RegExp(
  String.raw`git (?<=(?:^[ \t]*(?:\$ )?|(?<!!)\x60|&& )git )(?:${GIT_VERBS})(?![\w-])(?! list)`,
  'gm',
);
const GIT_RULE = new RegExp(String.raw`^git (?:${GIT_VERBS})(?![\w-])(?! list)`);

/** Going by its text and its scripts, so it can miss a write. */
export function savesInOwnFolder({ body, files, folder }: Skill): boolean {
  return folder !== undefined && (SAVES_THERE.test(body) || files.some(savesBesideItself));
}

export function usesPluginData({ body, plugin }: Skill): boolean {
  return plugin !== undefined && body.includes(DATA_FOLDER);
}

function savesBesideItself({ path, bytes, isExecutable }: TreeFile): boolean {
  if (!isExecutable && !PROGRAM_FILE.test(path)) return false;
  const text = new TextDecoder().decode(bytes);
  if (!new RegExp(SELF).test(text)) return false;
  // Minified code has no line that a person wrote.
  const lines = text.split('\n').filter((line) => line.length < 400);
  let place = new RegExp(SELF);
  for (const line of lines) {
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    const isPath = place.test(value) && !IS_CONTENT.test(value);
    if (name && isPath) place = new RegExp(`${place.source}|\\b${name}\\b`);
  }
  const there = `(?:${place.source})`;
  const writes = new RegExp(
    [
      String.raw`(?:[^-=]>>?|\b(?:tee|mkdir|touch)\b[^|;&]*?) ?["']?\$[{(]?${there}`,
      String.raw`\bopen\([^,]*${there}.*["'][wa]b?\+?["']`,
      String.raw`${there}[^=]*\.(?:write_text|write_bytes|mkdir|touch)\(`,
      String.raw`(?:writeFile|appendFile|mkdir|makedirs|createWriteStream)(?:Sync)?\([^,]*${there}`,
    ].join('|'),
  );
  return lines.some((line) => writes.test(line));
}

/** The git commands in its text or its `allowed-tools` that write to `.git`, such as `git commit`. */
export function gitWritesOf({ body }: Skill, allowedTools: string[]): string[] {
  const allowed = allowedTools.flatMap((rule) => GIT_RULE.exec(parseRule(rule)?.specifier ?? '')?.[0] ?? []);
  return unique([...allowed, ...(body.match(GIT_COMMAND) ?? [])]);
}

/** Whether one of these allow rules lets Claude run that git command without a question. */
export function isPreApproved(command: string, rules: string[]): boolean {
  return rules.some((text) => {
    const { tool, specifier = '*' } = parseRule(text) ?? {};
    return tool === 'Bash' && (specifier.startsWith(command) || /^(?:git[: ]?)?\*$/.test(specifier));
  });
}
