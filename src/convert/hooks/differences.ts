// What differs under Codex for a hook that the runtime runs.
import { rejectionEndsTurn } from '../../claude/rules/hooks/answers.ts';
import { isToolEvent, matches, matchesTool } from '../../claude/rules/hooks/matchers.ts';
import { HOOK_EVENTS, isJudged } from '../../model/hooks.ts';
import { note, type Note, type NoteCode } from '../../model/notes/index.ts';
import type { Hook } from '../../model/setup.ts';
import { CALLS_ANTHROPIC, mentions, saysAsk } from './code.ts';
import { toolNotes } from './tools.ts';

/** What differs for a hook that the runtime runs. A `manual` note among them means that it would never be called. */
export function differencesOf(hook: Hook): Note[] {
  const { event, matcher, handler } = hook;
  if (HOOK_EVENTS[event].matchedValues?.some((value) => matches(matcher, value)) === false) {
    return [note('hook-matcher-unused', matcher)];
  }
  const isAroundTool = event === 'PreToolUse' || event.startsWith('PostTool');
  const applicable: [NoteCode, boolean | undefined][] = [
    ['permission-ask-relay', saysAsk(hook)],
    ['hook-asks-a-model', isJudged(handler)],
    ['hook-cannot-end-turn', isJudged(handler) && rejectionEndsTurn(event, handler)],
    ['hook-cannot-end-turn', isAroundTool && mentions(hook, /\bcontinue\\?["']?\s*:\s*false\b/i)],
    ['hook-agent-result', event === 'PostToolUse' && !matches(matcher, 'Bash') && matchesTool(matcher, 'Agent')],
    ['hook-task-text', /^Task(Created|Completed)$/.test(event) && mentions(hook, /task_description/)],
    ['hook-powershell', handler.type === 'command' && handler.shell === 'powershell' && !handler.args],
    ['hook-no-rewake', handler.asyncRewake],
    ['hook-calls-anthropic', mentions(hook, CALLS_ANTHROPIC)],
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
  const { outcome, remark } = HOOK_EVENTS[event];
  if (outcome === 'partial') return [note('hook-nearest-event', remark)];
  if (event === 'SessionEnd' || (event === 'PostCompact' && mentions(hook, /compact_summary/))) {
    return [note(event === 'SessionEnd' ? 'hook-event-differs' : 'hook-nearest-event', remark)];
  }
  const answers = /\b(?:echo|printf?|cat|console\.log)\b(?![^\n]*>)|exit\W{1,2}2\b|"block"/;
  return event === 'PreCompact' && mentions(hook, answers) ? [note('hook-compact-output')] : [];
}
