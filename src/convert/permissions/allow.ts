import { answersQuestion } from '../../claude/rules/permissions/allow.ts';
import { prefixOf } from '../../claude/rules/permissions/commands.ts';
import type { Rule } from '../../claude/rules/permissions/rule.ts';
import { prefixRuleLine } from '../../codex/rules.ts';
import type { Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Context } from '../converter.ts';
import { isGranted } from '../grants/snapshot.ts';

/** A grant is personal, so a project's rule is reported in the same way for everybody. */
export function allowResult(rule: Rule, { options, target }: Context): Result {
  if (!answersQuestion(rule)) return { outcome: 'skipped', notes: [note('permission-allow')] };
  if (isGranted(options.granted, rule.text)) return { outcome: 'wrapped', into: ['table'] };
  return { outcome: 'partial', notes: [ungrantedNote(rule, target.isShared)] };
}

/** Where Codex can say the same by itself, the note has that text. */
function ungrantedNote({ tool, specifier }: Rule, isShared: boolean): Note {
  if (!tool.startsWith('mcp__')) {
    const pattern = tool === 'Bash' ? prefixOf(specifier ?? '') : undefined;
    const snippet = pattern && prefixRuleLine({ pattern, decision: 'allow', justification: 'Allowed in Claude Code' });
    return note('permission-allow-command', undefined, snippet);
  }
  const [, server, name = '*'] = /^mcp__((?!plugin_|claude_ai_)[\w-]+?)(?:__([\w-]+|\*))?$/.exec(tool) ?? [];
  const key = name === '*' ? 'default_tools_approval_mode' : `tools.${name}.approval_mode`;
  // In the home, a server's key is not its name.
  const flag = server && isShared ? `-c mcp_servers.${server}.${key}=approve` : undefined;
  return note('permission-allow-mcp', undefined, flag);
}
