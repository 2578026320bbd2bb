// Whether a call may go ahead: under the deny rules, an agent's limits, and the protection of cc2codex's programs.
import { dirname, join, resolve } from 'node:path';
import { findCheckout, inMainCheckout } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { realPathOf, textAt } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { pathWithin, foldersUp, isWithin } from '../../base/paths.ts';
import { OWN_WORKTREE } from '../../claude/rules/agents.ts';
import { READING_TOOLS } from '../../claude/rules/claude-tools.ts';
import { coversTool, type Rule, parseRules } from '../../claude/rules/permissions/rule.ts';
import { isChanged } from '../../claude/rules/shell/files.ts';
import { readingsOf } from '../../claude/rules/shell/script.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { layoutOf, programsOf } from '../../model/layout.ts';
import { KEPT_FOLDER, COPIES_FOLDER } from '../../model/protocol.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import { agentWithRole } from '../tools/agents.ts';
import { mcpServerOf } from '../tools/twins.ts';
import { describeHit, hitsOf } from './rules.ts';
import { changesNothing, onlyWritesText } from './steering.ts';

/** The tools that act on something. Codex's others, such as its plan and its questions, need no mention in `tools`. */
const ACTING_TOOL = /^(Bash|Read|Grep|Glob|Write|Edit|Agent|WebSearch|WebFetch|\w+McpResources?Tool|mcp__.*)$/;

/** Inside a JSON string the quotes are escaped, so no tool's output can look like this. */
const CALL_OR_RESULT = /"type":"response_item","payload":\{"type":"(?:function|custom_tool)_call(_output)?"/g;

/** Why a call must not go ahead, for the model to read. One refused part stops the whole command or patch. */
export function refusal(invocation: Invocation, action: Action): string | undefined {
  const [hit] = hitsOf(invocation, 'deny', action);
  if (hit) return `${describeHit(hit)} Do not try another way to do the same.`;
  const server = mcpServerOf(invocation);
  if (server?.isOff) return `The Claude settings switch the MCP server ${server.name} off in this project.`;
  const ofAgent = readingsOf(action).map((reading) => agentRefusal(invocation, reading));
  return ofAgent.find(Boolean) ?? programRefusal(invocation, action);
}

/** For where nobody is asked, so that an ask rule stops the action too. */
export function passesUnasked(invocation: Invocation, action: Action): boolean {
  return refusal(invocation, action) === undefined && hitsOf(invocation, 'ask', action).length === 0;
}

/** Why the subagent that makes this call may not, going by its `tools`, `disallowedTools` and `maxTurns`. */
function agentRefusal(invocation: Invocation, { calls: all, shell }: Action): string | undefined {
  const { agent_type: role } = invocation.payload;
  const agent = role === undefined ? undefined : agentWithRole(invocation, role);
  const reason = agent && (turnLimitRefusal(invocation, agent) ?? worktreeRefusal(invocation, agent, all));
  if (reason || !agent || (!agent.tools && !agent.disallowedTools?.length)) return reason;

  const calls = all.filter(({ isForHooksOnly }) => !isForHooksOnly);
  const canRead = READING_TOOLS.some((tool) => hasTool(agent, tool));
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

/** A relative path in a patch leads into the shared checkout. The agent's memory lies there too. */
function worktreeRefusal(
  { checkout, projectDir }: Invocation,
  agent: TableAgent,
  calls: ToolCall[],
): string | undefined {
  if (!agent.hasWorktree || !checkout) return undefined;
  const paths = calls.flatMap(({ name, input }) =>
    name === 'Write' || name === 'Edit' ? textField(input, 'file_path') : [],
  );
  const isMemory = (path: string): boolean => !!agent.memory && isWithin(path, resolve(projectDir, agent.memory));
  const shared = paths.find((path) => findCheckout(dirname(path))?.root === checkout.root && !isMemory(path));
  return shared && `The agent ${agent.name} may not change ${shared}, which is in the shared checkout. ${OWN_WORKTREE}`;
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

/** The runtime and its table run outside the sandbox, and hold every other guard. */
function programRefusal(invocation: Invocation, { files }: Action): string | undefined {
  const changed = files.filter(isChanged);
  if (changed.length === 0) return undefined;

  const { projectDir, checkout, all } = invocation;
  const layouts = all.map(({ scope, bundle }) =>
    bundle?.installedIn ? bundleLayout(bundle.installedIn) : layoutOf(scope, projectDir),
  );
  // A worktree runs the main checkout's table.
  const mainDir = inMainCheckout(projectDir, checkout);
  const ours = layouts
    .flatMap((layout) => [...programsOf(layout), layout.table])
    .flatMap((path) => [invocation.resolve(path), ...(path.startsWith('~/') ? [] : [resolve(mainDir, path)])]);
  // A package runs the programs of the repository's root.
  const above = [...foldersUp(projectDir, checkout?.root), ...foldersUp(mainDir, checkout?.mainRoot)];
  const shared = above.flatMap((folder) => programsOf(layoutOf('project')).map((path) => join(folder, path)));
  const copies = [KEPT_FOLDER, COPIES_FOLDER].flatMap((folder) =>
    lowerCaseSpellings(join(invocation.codexHome, folder)),
  );
  const guarded = [...unique([...ours, ...shared]).flatMap(lowerCaseSpellings), ...copies];
  const hit = changed.find(({ path, access }) =>
    lowerCaseSpellings(path).some(
      (each) =>
        copies.some((folder) => pathWithin(folder, each)) ||
        guarded.some((file) => file === each || (access === 'remove' && pathWithin(each, file))),
    ),
  );
  return (
    hit &&
    `Changing ${hit.path} is refused: cc2codex's programs and tables run outside the sandbox, so they are for a person to change. Show the user the change instead.`
  );
}

/** In lower case, since on macOS any case names the same file. */
function lowerCaseSpellings(path: string): string[] {
  return [path, realPathOf(path)].map((each) => each.toLowerCase());
}
