import type { ClaudeEvent } from '../../model/hook-events.ts';
import { EVENT_SUPPORT } from '../../model/hook-support.ts';
import { note, type Note, type NoteCode } from '../../model/notes/index.ts';
import type { Hook } from '../../model/setup.ts';
import { isToolEvent, listedNames, matches, matchesTool } from '../../semantics/hook-matcher.ts';
import { parseRule } from '../../semantics/permissions/index.ts';

/** The tools whose calls the runtime makes out of Codex's, besides MCP tools. */
const REPORTED_TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'Agent', 'ListMcpResourcesTool', 'ReadMcpResourceTool'];
/** Codex has a twin of these, but not with every model or configuration. */
const OCCASIONAL_TOOLS = ['TodoWrite', 'AskUserQuestion'];
const WEB_TOOLS = ['WebSearch', 'WebFetch'];
/** Claude's other tools, each with the tool through which Codex does the same work, if it does. */
const MISSING_TOOLS: [tool: string, standIn?: string][] = [
  ['Grep', 'Bash'],
  ['Glob', 'Bash'],
  ['PowerShell', 'Bash'],
  ['NotebookEdit', 'Edit'],
  ['Skill'],
  ['TodoWrite'],
  ['TaskCreate'],
  ['TaskUpdate'],
  ['AskUserQuestion'],
  ['EnterPlanMode'],
  ['ExitPlanMode'],
];
/** For events whose other cases never come: the values that a matcher can meet under Codex. */
const REPORTED_CASES: Partial<Record<ClaudeEvent, string[]>> = {
  SessionEnd: ['other'],
  Notification: ['permission_prompt', 'idle_prompt'],
};

/** A hook whose answer can stop a tool call. */
export function isGuard({ event, handler }: Hook): boolean {
  return event === 'PreToolUse' && !handler.async && !handler.asyncRewake;
}

/** Its command, and the scripts that the command names. */
export function textsOf({ handler, scripts }: Hook): string[] {
  const own = handler.type === 'command' ? [handler.command, ...(handler.args ?? [])] : [];
  return [...own, ...scripts.map(({ text }) => text ?? '')];
}

export function mentions(hook: Hook, pattern: RegExp): boolean {
  return textsOf(hook).some((text) => pattern.test(text));
}

/** What differs for a hook that the runtime runs. A `manual` note among them means that it would never be called. */
export function differencesOf(hook: Hook): Note[] {
  const { event, matcher, handler } = hook;
  if (REPORTED_CASES[event]?.some((value) => matches(matcher, value)) === false) {
    return [note('hook-matcher-unused', matcher)];
  }
  const isAroundTool = event === 'PreToolUse' || event.startsWith('PostTool');
  const applicable: [NoteCode, boolean | undefined][] = [
    ['hook-ask', isGuard(hook) && mentions(hook, /permissionDecision/) && mentions(hook, /["'`](?:ask|defer)\\?["'`]/)],
    ['hook-cannot-end-turn', isAroundTool && mentions(hook, /\bcontinue\\?["']?\s*:\s*false\b/i)],
    ['hook-agent-result', event === 'PostToolUse' && !matches(matcher, 'Bash') && matchesTool(matcher, 'Agent')],
    ['hook-no-rewake', handler.asyncRewake],
    ['hook-prints-async', mentions(hook, /\{\s*\\?["']?async\\?["']?\s*:\s*true\b/i)],
  ];
  return [
    ...eventNotes(hook),
    ...(isToolEvent(event) && event !== 'PreSkillShellCommand' ? toolNotes(hook) : []),
    ...applicable.filter(([, applies]) => applies).map(([code]) => note(code)),
  ];
}

function eventNotes(hook: Hook): Note[] {
  const { event } = hook;
  const { outcome, remark } = EVENT_SUPPORT[event];
  if (outcome === 'partial') return [note('hook-nearest-event', remark)];
  if (event === 'SessionEnd' || (event === 'PostCompact' && mentions(hook, /compact_summary/))) {
    return [note(event === 'SessionEnd' ? 'hook-event-differs' : 'hook-nearest-event', remark)];
  }
  const answers = /\b(?:echo|printf?|cat|console\.log)\b(?![^\n]*>)|exit\W{1,2}2\b|"block"/;
  return event === 'PreCompact' && mentions(hook, answers) ? [note('hook-compact-output')] : [];
}

function toolNotes(hook: Hook): Note[] {
  const { event, matcher = '', handler } = hook;
  const condition = handler.if === undefined ? undefined : parseRule(handler.if)?.tool;
  const sees = (tool: string): boolean => matchesTool(matcher, tool) && (condition ?? tool) === tool;
  const guard = isGuard(hook);
  const isForAll = [...REPORTED_TOOLS, ...WEB_TOOLS].every(sees);
  const web = isForAll ? [] : WEB_TOOLS.filter(sees);
  const missing = MISSING_TOOLS.filter(([tool, standIn]) => !isForAll && sees(tool) && !(standIn && sees(standIn))).map(
    ([tool]) => tool,
  );
  const mayBeMcp =
    /mcp/.test(condition ?? matcher) || (!condition && !listedNames(matcher) && web.length + missing.length === 0);
  const failsOnly = event === 'PostToolUseFailure';
  const isCalled = failsOnly
    ? sees('Bash') || sees('Read')
    : [...REPORTED_TOOLS, ...OCCASIONAL_TOOLS].some(sees) || mayBeMcp;

  const notes: Note[] = [];
  if (!isCalled) notes.push(note('hook-matcher-unused', handler.if ?? matcher));
  else if (failsOnly && (sees('Edit') || sees('Write') || /mcp/.test(matcher)))
    notes.push(note('hook-shell-failures-only'));
  if (!guard) {
    const unseen = [...web, ...missing];
    return isCalled && unseen.length > 0 ? [...notes, note('hook-tool-missing', unseen.join(', '))] : notes;
  }
  if (sees('Bash')) notes.push(note('guard-typed-input'));
  else if (sees('Read')) notes.push(note('hook-read-guard'));
  if (/mcp.*[*+]/.test(matcher) && mentions(hook, /tool_name/)) notes.push(note('hook-mcp-spelling'));
  if (isForAll) notes.push(note('hook-sees-no-search'));
  if (web.length > 0) notes.push(note('hook-web-guard', web.join(', ')));
  if (missing.length > 0) notes.push(note('hook-tool-guard', missing.join(', ')));
  return notes;
}
