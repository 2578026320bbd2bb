// The limits in a subagent's definition: its tools and its turns.
import { textAt } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { coversTool, type Rule, parseRules } from '../../claude/rules/permissions/rule.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import { agentWithRole } from '../tools/agents.ts';
import { changesNothing, onlyWritesText } from './steering.ts';

/** The tools that act on something. Codex's others, such as its plan and its questions, need no mention in `tools`. */
const ACTING_TOOL = /^(Bash|Read|Grep|Glob|Write|Edit|Agent|WebSearch|WebFetch|\w+McpResources?Tool|mcp__.*)$/;
const TOOLS_THAT_READ = ['Read', 'Grep', 'Glob'];

/** Inside a JSON string the quotes are escaped, so no tool's output can look like this. */
const CALL_OR_RESULT = /"type":"response_item","payload":\{"type":"(?:function|custom_tool)_call(_output)?"/g;

/** Why the subagent that makes this call may not, going by its `tools`, `disallowedTools` and `maxTurns`. */
export function agentRefusal(invocation: Invocation, { calls: all, shell }: Action): string | undefined {
  const { agent_type: role } = invocation.payload;
  const agent = role === undefined ? undefined : agentWithRole(invocation, role);
  const spent = agent && turnLimitRefusal(invocation, agent);
  if (spent || !agent || (!agent.tools && !agent.disallowedTools?.length)) return spent;

  const calls = all.filter(({ isForHooksOnly }) => !isForHooksOnly);
  const canRead = TOOLS_THAT_READ.some((tool) => hasTool(agent, tool));
  const isPermitted = (call: ToolCall): boolean => {
    if (call.name === 'Agent') return maySpawn(agent, textField(call.input, 'subagent_type'));
    if (call.isPartOfShell || hasTool(agent, call.name)) return true;
    if (call.name !== 'Bash' || !shell) return false;
    if (shell.script.isPowerShell && covering(agent.tools, 'PowerShell').length > 0) return true;
    const mayWrite = calls.every(({ name }) => (name !== 'Write' && name !== 'Edit') || hasTool(agent, name));
    return canRead && (changesNothing(shell.script) || (mayWrite && onlyWritesText(shell.script)));
  };
  const refused = calls.find((call) => !isPermitted(call));
  if (!refused) return undefined;
  const wayOut =
    refused.name === 'Bash' && canRead
      ? 'It may run only commands that read, such as cat, rg, ls, find and git diff, with no redirect into a file.'
      : 'Do the task without it, or report that it is needed.';
  return `The agent ${agent.name} may not use ${refused.name}: its Claude definition limits its tools. ${wayOut}`;
}

function covering(rules: string[] | undefined, tool: string): Rule[] {
  return parseRules(rules).filter((rule) => coversTool(rule.tool, tool));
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

/** Claude ends an agent after `maxTurns` rounds of calls. Codex cannot be made to, so each later call is refused. */
function turnLimitRefusal({ payload }: Invocation, { name, maxTurns }: TableAgent): string | undefined {
  if (maxTurns === undefined) return undefined;
  const transcript = textAt(payload.transcript_path ?? '', Infinity) ?? '';
  // What stands before this turn is inherited, or was an earlier task.
  const turn = transcript.slice(Math.max(transcript.indexOf(`"turn_id":"${payload.turn_id}"`), 0));
  const isResult = [...turn.matchAll(CALL_OR_RESULT)].map(([, output]) => output !== undefined);
  // Codex records the results of parallel calls together.
  const rounds = isResult.filter((result, index) => result && !isResult[index - 1]).length;
  return rounds < maxTurns
    ? undefined
    : `The agent ${name} has used its ${maxTurns} turns (maxTurns). Make no more calls, and report what you have.`;
}
