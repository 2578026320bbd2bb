import { isSteering, prefixOf } from '../../claude/rules/permissions/commands.ts';
import { coversTool, parameterOf, type Rule, parseRule } from '../../claude/rules/permissions/rule.ts';
import type { PrefixRule } from '../../model/converted.ts';
import { note, type Note, type NoteCode } from '../../model/notes/index.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context } from '../converter.ts';

/** How one deny or ask rule holds under Codex. */
export interface Guard {
  by: 'runtime' | 'config' | 'nothing';
  notes: Note[];
  /** What Codex refuses by itself. */
  prefixRules?: PrefixRule[];
}

/** Claude's tools that Codex's calls become, with the inputs that a `Tool(param:value)` rule can see there. */
const SEEN_INPUTS = new Map([
  ['Bash', []],
  ['PowerShell', []],
  ['Read', ['offset', 'limit']],
  ['Grep', ['pattern', 'path', 'glob', 'type', 'output_mode']],
  ['Glob', ['pattern', 'path']],
  ['Edit', ['old_string', 'new_string', 'replace_all']],
  ['Write', ['content']],
  ['Agent', ['description', 'prompt', 'subagent_type', 'model']],
  ['Skill', []],
  ['TodoWrite', []],
  ['TaskCreate', ['subject']],
  ['TaskUpdate', ['status']],
  ['AskUserQuestion', []],
  ['ListMcpResourcesTool', ['server']],
  ['ReadMcpResourceTool', ['server', 'uri']],
]);

/** The tools whose work Codex does through the shell, with what a check of the command line misses. */
const SHELL_GAPS = new Map<string, NoteCode>([
  ['Bash', 'guard-typed-input'],
  ['PowerShell', 'guard-typed-input'],
  ['Read', 'permission-unnamed-files'],
  ['Grep', 'permission-unnamed-files'],
  ['Glob', 'permission-unnamed-files'],
  ['Edit', 'permission-unnamed-files'],
  ['Write', 'permission-unnamed-files'],
  ['Skill', 'permission-skill-file'],
]);

/** Claude checks paths only in Read and Edit rules. */
const PATH_RULE_FOR = new Map([
  ['Write', 'Edit'],
  ['MultiEdit', 'Edit'],
  ['NotebookEdit', 'Edit'],
  ['Glob', 'Read'],
  ['Grep', 'Read'],
]);

export const WEB_SEARCH_OFF = { key: ['web_search'], value: 'disabled' };

/** `ours`: we switch it off. `off`: the user already has. `on`: it stays as it is. */
export type WebSearch = 'ours' | 'off' | 'on';

export function guardOf(rule: Rule, list: 'ask' | 'deny', webSearch: WebSearch): Guard {
  const { tool, specifier } = rule;
  if (tool === 'WebSearch' || tool === 'WebFetch') {
    if (webSearch !== 'on') return { by: 'config', notes: [] };
    return { by: 'runtime', notes: [note('permission-web-search')] };
  }
  const asking = list === 'ask' ? [note('permission-ask-relay')] : [];
  if (tool.startsWith('mcp__')) return { by: 'runtime', notes: asking };
  if (tool === 'Bash' && parameterOf(rule)?.name === 'dangerouslyDisableSandbox')
    return { by: 'runtime', notes: [note('permission-leaving-sandbox')] };
  const obstacle = ruleObstacle(rule);
  if (obstacle) return { by: 'nothing', notes: [obstacle] };

  const gap = SHELL_GAPS.get(tool);
  const notes = gap ? [note(gap)] : [];
  if (gap && gap !== 'permission-skill-file') notes.push(note('guard-powershell'));
  if (tool === 'Agent' && parameterOf(rule)?.name === 'prompt') notes.push(note('permission-agent-task'));
  const steers = (tool === 'Bash' || tool === 'PowerShell') && isSteering(rule);
  if (steers) notes.push(note('permission-steers-reading'));
  if (tool === 'Bash' && specifier === undefined) notes.push(note('permission-bash-still-reads'));
  if (coversTool(tool, 'WebSearch') && webSearch === 'on') notes.push(note('permission-web-search-remains'));
  // A `prompt` rule of Codex's would ask a second time, in a question that no hook can tell from leaving the sandbox.
  if (list === 'ask') return { by: 'runtime', notes: [...notes, ...asking] };

  // Codex's own rule could not tell a plain read from any other use of the program.
  const pattern = tool === 'Bash' && !steers ? prefixOf(specifier ?? '') : undefined;
  const prefixRules: PrefixRule[] = pattern
    ? [{ pattern, decision: 'forbidden', justification: `Claude deny rule ${rule.text}` }]
    : [];
  return { by: 'runtime', notes, prefixRules };
}

/** Why a rule has nothing to act on. */
function ruleObstacle(rule: Rule): Note | undefined {
  const { tool, specifier } = rule;
  const parameter = parameterOf(rule);
  if (specifier !== undefined && !parameter) {
    const working = PATH_RULE_FOR.get(tool);
    if (working) return note('permission-inert', undefined, `${working}(${specifier})`);
    if ((tool === 'Read' || tool === 'Edit') && /^(\.\/)?\.\.\//.test(specifier)) return note('permission-inert');
  }
  if (!SEEN_INPUTS.has(tool) && !tool.includes('*')) return note('permission-no-such-tool');
  const isSeen = !parameter || SEEN_INPUTS.get(tool)?.includes(parameter.name);
  return isSeen ? undefined : note('permission-unseen-input');
}

/** Codex's one web tool both searches and opens pages. It goes where Claude denies every search. */
export function webSearchOf({ permissions }: ScopeSetup, { existing, target }: Context): WebSearch {
  const { web_search: mode } = existing.config;
  if (mode !== undefined) return mode === WEB_SEARCH_OFF.value ? 'off' : 'on';
  const isDenied = permissions.some((entry) => {
    const rule = entry.list === 'deny' ? parseRule(entry.rule) : undefined;
    return rule?.tool === 'WebSearch' && rule.specifier === undefined;
  });

  return isDenied && target.hasOwnConfig ? 'ours' : 'on';
}
