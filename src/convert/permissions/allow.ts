import { prefixRuleLine } from '../../codex/rules.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { prefixOf, type Rule } from '../../semantics/permissions/index.ts';

/** An allow rule is never granted. Where Codex can say the same, the note has the text that would. */
export function allowNote({ tool, specifier }: Rule): Note {
  if (tool === 'Bash') {
    const pattern = prefixOf(specifier ?? '');
    const snippet = pattern && prefixRuleLine({ pattern, decision: 'allow', justification: 'Allowed in Claude Code' });
    return note('permission-allow-command', undefined, snippet);
  }
  const [, server, name = '*'] = /^mcp__((?!plugin_|claude_ai_)[\w-]+?)(?:__([\w-]+|\*))?$/.exec(tool) ?? [];
  if (server === undefined) return note('permission-allow');
  const key = name === '*' ? 'default_tools_approval_mode' : `tools.${name}.approval_mode`;
  return note('permission-allow-mcp', undefined, `-c mcp_servers.${server}.${key}=approve`);
}
