// What each frontmatter field of a subagent becomes.
import { scalarText } from '../../model/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Agent } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { claudeToolsIn } from '../skills/claude-tools.ts';
import { flagOf, listOf } from '../skills/fields.ts';

/** Not every Codex model has `max`, and one that lacks it rejects the request. */
const EFFORTS = new Map([
  ['low', 'low'],
  ['medium', 'medium'],
  ['high', 'high'],
  ['xhigh', 'xhigh'],
  ['max', 'xhigh'],
]);
const WITHOUT_COUNTERPART = ['maxTurns', 'memory', 'isolation', 'initialPrompt'];
const CONVERTED = ['name', 'description', 'effort', 'tools', 'disallowedTools', 'skills', 'hooks'];
const WITH_OWN_NOTE = ['model', 'mcpServers', 'permissionMode'];
/** Every Codex agent runs in the background, and none has a colour. */
const NEEDLESS = ['background', 'color'];
const KNOWN = new Set([...CONVERTED, ...WITH_OWN_NOTE, ...WITHOUT_COUNTERPART, ...NEEDLESS]);

export function effortOf({ frontmatter }: Agent): string | undefined {
  return EFFORTS.get(scalarText(frontmatter.effort)?.toLowerCase() ?? '');
}

export function toolLimits({ frontmatter }: Agent): Pick<TableAgent, 'tools' | 'disallowedTools'> {
  const tools = listOf(frontmatter.tools);
  const disallowedTools = listOf(frontmatter.disallowedTools);
  const isLimited = frontmatter.tools !== undefined && !tools.includes('*');
  return { ...(isLimited && { tools }), ...(disallowedTools.length > 0 && { disallowedTools }) };
}

export function fieldNotes(agent: Agent): Note[] {
  const fields = agent.frontmatter;
  const ignored = Object.keys(fields).filter((key) => !KNOWN.has(key));
  const model = scalarText(fields.model) ?? 'inherit';
  const mode = scalarText(fields.permissionMode) ?? 'default';
  const lost = [
    ...WITHOUT_COUNTERPART.filter((key) => fields[key] !== undefined && flagOf(fields[key]) !== false),
    ...(fields.effort !== undefined && effortOf(agent) === undefined ? ['effort'] : []),
  ];
  // A plain name refers to a server of the conversation, which a Codex agent has anyway.
  const hasOwnServers = [fields.mcpServers ?? []].flat().some((server) => typeof server === 'object');
  const { tools, disallowedTools = [] } = toolLimits(agent);
  const maySearch = (tools?.includes('WebSearch') ?? true) && !disallowedTools.includes('WebSearch');
  const claudeTools = [...claudeToolsIn(agent.prompt).keys()];
  const notes = [
    model !== 'inherit' && note('agent-model', model),
    mode === 'plan' && note('agent-plan-mode'),
    mode !== 'plan' && mode !== 'default' && note('agent-permission-mode', mode),
    !maySearch && note('agent-web-search'),
    hasOwnServers && note('agent-servers'),
    lost.length > 0 && note('agent-field-not-converted', lost.join(', ')),
    claudeTools.length > 0 && note('agent-claude-tools', claudeTools.join(', ')),
    ignored.length > 0 && note('agent-unknown-key', ignored.join(', ')),
  ];
  return notes.filter((found) => found !== false);
}
