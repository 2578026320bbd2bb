// What differs under Codex for a hook that the runtime runs, by its event, its tools and its code.
import { rejectionEndsTurn } from '../../claude/rules/hooks/answers.ts';
import { isToolEvent, matches, matchesTool, listedNames } from '../../claude/rules/hooks/declared.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import { valueAt } from '../../codex/toml.ts';
import { isGuardHook, HOOK_EVENTS, isJudged } from '../../model/hooks.ts';
import { note, type Note, type NoteCode } from '../../model/notes/index.ts';
import { settingValue, type Hook, type ScopeSetup } from '../../model/setup.ts';
import { flagOf, type Converted, unlessChosen, type Context } from '../converter.ts';
import { CALLS_ANTHROPIC, mentions } from './code.ts';

const READING_TOOLS = ['Read', 'Grep', 'Glob'];
const WEB_TOOLS = ['WebSearch', 'WebFetch'];
const TODO_TOOLS = ['TodoWrite', 'TaskCreate', 'TaskUpdate'];

/** The tools whose calls the runtime makes out of Codex's, besides MCP tools. */
const REPORTED_TOOLS = [
  ['Bash', 'PowerShell', 'Edit', 'Write', 'Skill', 'Agent', 'ExitPlanMode', 'AskUserQuestion'],
  ['ListMcpResourcesTool', 'ReadMcpResourceTool', ...READING_TOOLS, ...WEB_TOOLS, ...TODO_TOOLS],
].flat();

/** Tools that Codex lacks, or has only with some models, each with the tool through which it does the same work. */
const MISSING_TOOLS: [tool: string, standIn?: string][] = [
  ['NotebookEdit', 'Edit'],
  ['AskUserQuestion'],
  ['EnterPlanMode'],
];

const STEERING_ADVICE = /\b(?:Read|Grep|Glob)\W{0,3}tool|\b[Uu]se\b.{0,20}\b(?:Read|Grep|Glob)\b/;

const READS_THE_TASK = /tool_input\W{1,12}(?:get\W{1,2})?prompt\b|\bget\(["']prompt["']|\.prompt\b/;

/** Codex's to-do list, the `update_plan` tool, is off unless this switches it on. */
export const TODO_LIST_KEY = ['tools', 'update_plan', 'enabled'];
/** Claude's is off too, unless this variable switches it on. */
export const TODO_VARIABLE = 'CLAUDE_CODE_ENABLE_TODO_TOOLS';

const NAMES_A_TOOL = /\b(?:Todo(?:Write|Read)|Task(?:Create|Update|List|Get))\b/;

/** A text written for several agents asks for the list without naming the tool. */
const ASKS_FOR_LIST = /\b[Cc]reate (?:a )?(?:to-?dos\b|to-?do (?:list with|per|for)\b)/;

/** What differs for a hook that the runtime runs. A `manual` note among them means that it would never be called. */
export function differencesOf(hook: Hook, { existing }: Context): Note[] {
  const { event, matcher, handler } = hook;
  if (HOOK_EVENTS[event].matchedValues?.some((value) => matches(matcher, value)) === false) {
    return [note('hook-matcher-unused', matcher)];
  }
  const isAroundTool = event === 'PreToolUse' || event.startsWith('PostTool');
  const applicable: [NoteCode, boolean | undefined][] = [
    [
      'permission-ask-relay',
      event === 'PreToolUse' &&
        isGuardHook(hook) &&
        mentions(hook, /permissionDecision/) &&
        mentions(hook, /\b(?:ask|defer)\b/),
    ],
    ['hook-asks-a-model', isJudged(handler)],
    ['hook-cannot-end-turn', isJudged(handler) && rejectionEndsTurn(event, handler)],
    ['hook-cannot-end-turn', isAroundTool && mentions(hook, /\bcontinue\\?["']?\s*:\s*false\b/i)],
    ['hook-agent-result', event === 'PostToolUse' && !matches(matcher, 'Bash') && matchesTool(matcher, 'Agent')],
    ['hook-task-text', /^Task(Created|Completed)$/.test(event) && mentions(hook, /task_description/)],
    ['hook-powershell', handler.type === 'command' && handler.shell === 'powershell' && !handler.args],
    ['hook-no-rewake', handler.asyncRewake],
    ['hook-calls-anthropic', mentions(hook, CALLS_ANTHROPIC)],
    ['hook-prints-async', mentions(hook, /\{\s*\\?["']?async\\?["']?\s*:\s*true\b/i)],
    ['hook-todo-list-off', watchesTodoList(hook) && valueAt(existing.config, TODO_LIST_KEY) === false],
  ];
  return [
    ...eventNotes(hook),
    ...(isToolEvent(event) && event !== 'PreSkillShellCommand' ? toolNotes(hook) : []),
    ...applicable.filter(([, applies]) => applies).map(([code]) => note(code)),
  ];
}

function eventNotes(hook: Hook): Note[] {
  const { event } = hook;
  const { outcome, remark } = HOOK_EVENTS[event];
  if (outcome === 'partial') return [note('hook-nearest-event', remark)];
  if (event === 'SessionEnd' || (event === 'PostCompact' && mentions(hook, /compact_summary/))) {
    return [note(event === 'SessionEnd' ? 'hook-event-differs' : 'hook-nearest-event', remark)];
  }
  const answers = /\b(?:echo|printf?|cat|console\.log)\b(?![^\n]*>)|exit\W{1,2}2\b|"block"/;
  return event === 'PreCompact' && mentions(hook, answers) ? [note('hook-compact-output')] : [];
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
  // A PermissionRequest hook has its event's note, which says that most calls pass it by.
  const isGuard = isGuardHook(hook) && event !== 'PermissionRequest';

  const applicable: [code: NoteCode, applies: boolean, detail?: string][] = [
    ['hook-matcher-unused', !isCalled, handler.if ?? matcher],
    ['hook-shell-failures-only', isCalled && failsOnly && (sees('Edit') || sees('Write') || /mcp/.test(matcher))],
    ['hook-tool-missing', isCalled && !isGuard && web.length + missing.length > 0, [...web, ...missing].join(', ')],
    ['hook-plan-exit', isCalled && singlesOut(hook, ['ExitPlanMode'])],
    ['hook-agent-task', singlesOut(hook, ['Agent']) && mentions(hook, READS_THE_TASK)],
    ['guard-typed-input', isGuard && sees('Bash')],
    ['guard-powershell', isGuard && singlesOut(hook, ['PowerShell'])],
    [
      'hook-steers-reading',
      isGuard && sees('Bash') && mentions(hook, STEERING_ADVICE) && mentions(hook, /\b(?:cat|head|sed|find|rg)\b/),
    ],
    ['hook-read-guard', isGuard && !sees('Bash') && READING_TOOLS.some(sees)],
    ['hook-mcp-spelling', isGuard && /mcp.*[*+]/.test(matcher) && mentions(hook, /tool_name/)],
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

function usesTodoList({ hooks, permissions, instructions, skills, agents, outputStyles }: ScopeSetup): boolean {
  const texts = [
    ...permissions.filter(({ list }) => list !== 'deny').map(({ rule }) => rule),
    ...instructions.map(({ text }) => text),
    ...skills.map(({ body }) => body),
    ...agents.map(({ prompt }) => prompt),
    ...outputStyles.map(({ body }) => body),
    ...skills.map(({ frontmatter }) => JSON.stringify(frontmatter['allowed-tools'] ?? '')),
    ...agents.map(({ frontmatter }) => JSON.stringify(frontmatter.tools ?? '')),
  ];
  return hooks.some(watchesTodoList) || texts.some((text) => NAMES_A_TOOL.test(text) || ASKS_FOR_LIST.test(text));
}
