import type { PrefixRule } from '../../codex/rules.ts';
import { note, type Note, type NoteCode } from '../../model/notes/index.ts';
import { ASK_PREFIX } from '../../model/table/guards.ts';
import { coversTool, parameterOf, prefixOf, type Rule } from '../../semantics/permissions/index.ts';
import type { WebSearch } from './web.ts';

/** How one deny or ask rule holds under Codex. */
export interface Guard {
  by: 'runtime' | 'config' | 'nothing';
  notes: Note[];
  /** What Codex checks, or asks for, by itself. */
  prefixRules?: PrefixRule[];
}

export interface Surroundings {
  webSearch: WebSearch;
  /** The ask rules that became a server's approval mode. */
  mcpPrompts: Set<string>;
  /** Whether a rules file makes Codex ask for this scope. */
  canPrompt: boolean;
}

/** Claude's tools that Codex's calls become, with the inputs that a `Tool(param:value)` rule can see there. */
const SEEN_INPUTS = new Map([
  ['Bash', []],
  ['Read', []],
  ['Edit', ['old_string', 'new_string', 'replace_all']],
  ['Write', ['content']],
  ['Agent', ['description', 'prompt', 'subagent_type', 'model']],
  ['Skill', []],
  ['TodoWrite', []],
  ['AskUserQuestion', []],
  ['ListMcpResourcesTool', ['server']],
  ['ReadMcpResourceTool', ['server', 'uri']],
]);

/** The tools whose work Codex does through the shell, with what a check of the command line misses. */
const SHELL_GAPS = new Map<string, NoteCode>([
  ['Bash', 'guard-typed-input'],
  ['Read', 'permission-unnamed-files'],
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

const ASK_ANY_COMMAND: PrefixRule = {
  pattern: ASK_PREFIX,
  decision: 'prompt',
  justification: 'An ask rule in the Claude settings covers this command',
};

export function guardOf(rule: Rule, list: 'ask' | 'deny', surroundings: Surroundings): Guard {
  const { tool, specifier } = rule;
  if (tool === 'WebSearch' || tool === 'WebFetch') {
    if (surroundings.webSearch !== 'on') return { by: 'config', notes: [] };
    return { by: 'nothing', notes: [note('permission-web-search')] };
  }
  if (tool.startsWith('mcp__')) {
    const isRefused = list === 'ask' && !surroundings.mcpPrompts.has(rule.text);
    return { by: 'runtime', notes: isRefused ? [note('permission-ask-refused')] : [] };
  }
  const obstacle = obstacleTo(rule);
  if (obstacle) return { by: 'nothing', notes: [obstacle] };

  const gap = SHELL_GAPS.get(tool);
  const notes = gap ? [note(gap)] : [];
  if (tool === 'Bash' && specifier === undefined) notes.push(note('permission-bash-still-reads'));
  if (coversTool(tool, 'WebSearch') && surroundings.webSearch === 'on')
    notes.push(note('permission-web-search-remains'));
  if (list === 'ask') {
    const viaRules = surroundings.canPrompt ? 'permission-ask-unloaded-rules' : 'permission-ask-local';
    notes.push(note(gap ? viaRules : 'permission-ask-refused'));
  }

  const prefixRules = list === 'ask' && gap ? [ASK_ANY_COMMAND] : [];
  const pattern = tool === 'Bash' ? prefixOf(specifier ?? '') : undefined;
  const decision = list === 'ask' ? 'prompt' : 'forbidden';
  if (pattern) prefixRules.push({ pattern, decision, justification: `Claude ${list} rule ${rule.text}` });
  return { by: 'runtime', notes, prefixRules };
}

/** Why a rule has nothing to act on. */
function obstacleTo(rule: Rule): Note | undefined {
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
