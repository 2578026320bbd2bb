// What differs under Codex for a hook that the runtime runs, by its event, its matcher and its handler's fields.
// What only a script's code could tell is said once for all scripts, or by the runtime when it happens.
import { READING_TOOLS } from '../../claude/rules/claude-tools.ts';
import { rejectionEndsTurn } from '../../claude/rules/hooks/answers.ts';
import { isToolEvent, matches, matchesTool, listedNames } from '../../claude/rules/hooks/declared.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import { valueAt } from '../../codex/toml.ts';
import { type ClaudeEvent, isGuardHook, HOOK_EVENTS, isJudged } from '../../model/hooks.ts';
import { note, type Note, type NoteCode } from '../../model/notes/index.ts';
import { settingValue, type Hook, type ScopeSetup } from '../../model/setup.ts';
import { flagOf, listField, type Converted, unlessChosen, type Context } from '../converter.ts';

const WEB_TOOLS = ['WebSearch', 'WebFetch'];
const TODO_TOOLS = ['TodoWrite', 'TaskCreate', 'TaskUpdate'];

/** The tools whose calls the runtime makes out of Codex's, besides MCP tools. */
const REPORTED_TOOLS = [
  ['Bash', 'PowerShell', 'Edit', 'Write', 'Skill', 'Agent', 'ExitPlanMode', 'AskUserQuestion'],
  ['SendMessage', 'ListAgents', 'TaskStop'],
  ['ListMcpResourcesTool', 'ReadMcpResourceTool', ...READING_TOOLS, ...WEB_TOOLS, ...TODO_TOOLS],
].flat();

/** Tools that Codex lacks, or has only with some models, each with the tool through which it does the same work. */
const MISSING_TOOLS: [tool: string, standIn?: string][] = [
  ['NotebookEdit', 'Edit'],
  ['AskUserQuestion'],
  ['EnterPlanMode'],
];

/** They run at Claude's moments, and their remark says what a hook cannot do or see there. */
const EVENTS_WITH_LESS: ClaudeEvent[] = ['SessionEnd', 'PreCompact', 'PostCompact', 'TaskCreated', 'TaskCompleted'];

/** Codex's to-do list, the `update_plan` tool, is off unless this switches it on. */
export const TODO_LIST_KEY = ['tools', 'update_plan', 'enabled'];
/** Claude's is off too, unless this variable switches it on. */
export const TODO_VARIABLE = 'CLAUDE_CODE_ENABLE_TODO_TOOLS';

/** What differs for a hook that the runtime runs. A `manual` note among them means that it would never be called. */
export function differencesOf(hook: Hook, { existing }: Context): Note[] {
  const { event, matcher, handler } = hook;
  if (HOOK_EVENTS[event].matchedValues?.some((value) => matches(matcher, value)) === false) {
    return [note('hook-matcher-unused', matcher)];
  }
  const applicable: [NoteCode, boolean | undefined][] = [
    ['hook-script-unchecked', handler.type === 'command'],
    ['permission-ask-relay', event === 'PreToolUse' && isGuardHook(hook) && !isJudged(handler)],
    ['hook-asks-a-model', isJudged(handler)],
    ['hook-cannot-end-turn', isJudged(handler) && rejectionEndsTurn(event, handler)],
    ['hook-agent-result', event === 'PostToolUse' && !matches(matcher, 'Bash') && matchesTool(matcher, 'Agent')],
    ['hook-powershell', handler.type === 'command' && handler.shell === 'powershell' && !handler.args],
    ['hook-no-rewake', handler.asyncRewake],
    ['hook-todo-list-off', watchesTodoList(hook) && valueAt(existing.config, TODO_LIST_KEY) === false],
  ];
  return [
    ...eventNotes(hook),
    ...(isToolEvent(event) && event !== 'PreSkillShellCommand' ? toolNotes(hook) : []),
    ...applicable.filter(([, applies]) => applies).map(([code]) => note(code)),
  ];
}

function eventNotes({ event }: Hook): Note[] {
  const { outcome, remark } = HOOK_EVENTS[event];
  if (outcome === 'partial') return [note('hook-nearest-event', remark)];
  return EVENTS_WITH_LESS.includes(event) ? [note('hook-event-differs', remark)] : [];
}

function toolNotes(hook: Hook): Note[] {
  const { event, matcher = '', handler } = hook;
  const sees = (tool: string): boolean => seesTool(hook, tool);
  const named = (tools: string[]): string[] => tools.filter((tool) => singlesOut(hook, [tool]));
  const web = named(WEB_TOOLS);
  const missing = named(MISSING_TOOLS.filter(([, standIn]) => !standIn || !sees(standIn)).map(([tool]) => tool));
  const mayBeMcp =
    /mcp/.test(handler.if === undefined ? matcher : (parseRule(handler.if)?.tool ?? matcher)) ||
    (handler.if === undefined && !listedNames(matcher) && missing.length === 0);
  const failsOnly = event === 'PostToolUseFailure';
  const isCalled = failsOnly ? ['Bash', 'PowerShell', 'Read'].some(sees) : REPORTED_TOOLS.some(sees) || mayBeMcp;
  const isForAgents = sees('Agent') && !sees('Bash');
  // A PermissionRequest hook has its event's note, which says that most calls pass it by.
  const isGuard = isGuardHook(hook) && event !== 'PermissionRequest';

  const applicable: [code: NoteCode, applies: boolean, detail?: string][] = [
    ['hook-matcher-unused', !isCalled, handler.if ?? matcher],
    ['hook-shell-failures-only', isCalled && failsOnly && (sees('Edit') || sees('Write') || /mcp/.test(matcher))],
    ['hook-tool-missing', isCalled && !isGuard && web.length + missing.length > 0, [...web, ...missing].join(', ')],
    ['hook-plan-exit', isCalled && singlesOut(hook, ['ExitPlanMode'])],
    ['hook-agent-task', isCalled && isForAgents],
    ['hook-sees-no-task', isCalled && sees('Agent') && !isForAgents && !failsOnly],
    ['guard-typed-input', isGuard && sees('Bash')],
    ['guard-powershell', isGuard && singlesOut(hook, ['PowerShell'])],
    ['hook-read-guard', isGuard && !sees('Bash') && READING_TOOLS.some(sees)],
    ['hook-mcp-spelling', isGuard && /mcp.*[*+]/.test(matcher)],
    ['hook-sees-no-search', isGuard && REPORTED_TOOLS.every(sees)],
    ['hook-web-guard', isGuard && web.length > 0, web.join(', ')],
    ['hook-tool-guard', isGuard && missing.length > 0, missing.join(', ')],
  ];
  return applicable.filter(([, applies]) => applies).map(([code, , detail]) => note(code, detail));
}

function seesTool({ matcher, handler }: Hook, tool: string): boolean {
  const condition = handler.if === undefined ? undefined : parseRule(handler.if)?.tool;
  return matchesTool(matcher, tool) && (condition ?? tool) === tool;
}

/** Whether the hook is for one of these tools in particular, and not for every tool. */
function singlesOut(hook: Hook, tools: string[]): boolean {
  return tools.some((tool) => seesTool(hook, tool)) && !REPORTED_TOOLS.every((tool) => seesTool(hook, tool));
}

export function convertTodoList(context: Context): Converted {
  const { setup } = context;
  const isWanted = flagOf(settingValue(setup, 'env', TODO_VARIABLE)) === true || usesTodoList(setup);
  const reason = "The setup uses Claude's to-do list, and this tool stands for it.";
  return { config: isWanted ? unlessChosen(TODO_LIST_KEY, true, reason, context) : [] };
}

function watchesTodoList(hook: Hook): boolean {
  const { event } = hook;
  return event === 'TaskCreated' || event === 'TaskCompleted' || (isToolEvent(event) && singlesOut(hook, TODO_TOOLS));
}

/** A text that only asks for a list finds none in Claude either, and the glossary says what to do then. */
function usesTodoList({ hooks, permissions, skills, agents }: ScopeSetup): boolean {
  const tools = [
    ...permissions.filter(({ list }) => list !== 'deny').map(({ rule }) => rule),
    ...skills.flatMap(({ frontmatter }) => listField(frontmatter['allowed-tools'])),
    ...agents.flatMap(({ frontmatter }) => listField(frontmatter.tools)),
  ];
  return hooks.some(watchesTodoList) || tools.some((tool) => TODO_TOOLS.includes(parseRule(tool)?.tool ?? ''));
}
