import type { TableAgent } from '../../model/table/guards.ts';
import { coversTool, parseRule, type Rule } from '../../semantics/permissions/index.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { agentWithRole, textField } from '../tools/twins.ts';
import type { Action } from './action.ts';
import { changesNothing } from './looking.ts';

/** The tools that act on something. Codex's others, such as its plan and its questions, need no mention in `tools`. */
const ACTING_TOOL = /^(Bash|Read|Grep|Glob|Write|Edit|Agent|\w+McpResources?Tool|mcp__.*)$/;
const READING_TOOLS = ['Read', 'Grep', 'Glob'];

/** Why the subagent that makes this call may not, going by its `tools` and `disallowedTools`. */
export function agentRefusal(invocation: Invocation, { calls, shell }: Action): string | undefined {
  const { agent_type: role } = invocation.payload;
  const agent = role === undefined ? undefined : agentWithRole(invocation, role);
  if (!agent || (!agent.tools && !agent.disallowedTools?.length)) return undefined;

  const canRead = READING_TOOLS.some((tool) => hasTool(agent, tool));
  const isPermitted = (call: ToolCall): boolean => {
    if (call.name === 'Agent') return maySpawn(agent, textField(call.input, 'subagent_type'));
    if (call.isPartOfShell || hasTool(agent, call.name)) return true;
    return call.name === 'Bash' && canRead && shell !== undefined && changesNothing(shell.script);
  };
  const refused = calls.find((call) => !isPermitted(call));
  if (!refused) return undefined;
  const wayOut =
    refused.name === 'Bash' && canRead
      ? 'It may run only commands that read, such as cat, rg, ls, find and git diff, with no redirect into a file.'
      : 'Do the task without it, or report that it is needed.';
  return `The agent ${agent.name} may not use ${refused.name}: its Claude definition limits its tools. ${wayOut}`;
}

function covering(entries: string[] | undefined, tool: string): Rule[] {
  return (entries ?? []).flatMap((entry) => parseRule(entry) ?? []).filter((rule) => coversTool(rule.tool, tool));
}

/** Claude goes by the tool's name alone here: `Bash(git:*)` gives or takes all of Bash. */
function hasTool({ tools, disallowedTools }: TableAgent, tool: string): boolean {
  if (covering(disallowedTools, tool).length > 0) return false;
  return !tools || !ACTING_TOOL.test(tool) || covering(tools, tool).length > 0;
}

/** `Agent(a, b)` in `tools` names the agents that it may start. */
function maySpawn(agent: TableAgent, child: string): boolean {
  const admits = ({ specifier }: Rule): boolean => specifier?.split(/\s*,\s*/).includes(child) ?? true;
  return hasTool(agent, 'Agent') && (!agent.tools || covering(agent.tools, 'Agent').some(admits));
}
