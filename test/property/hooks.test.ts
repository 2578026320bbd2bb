import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HOOK_EVENTS } from '../../src/model/hooks.ts';
import { codexAnswer } from '../../src/runtime/reply.ts';
import { readAnswer } from '../../src/claude/rules/hooks/answers.ts';
import { isValidMatcher, matches, matchesTool, namesNoTool } from '../../src/claude/rules/hooks/declared.ts';
import { mergeVerdicts } from '../../src/claude/rules/hooks/verdict.ts';

describe('matchers', () => {
  const name = fc.stringMatching(/^[A-Za-z_][\w-]{0,6}$/);

  test('a list matches exactly its names, however it is spaced', () => {
    const separator = fc.constantFrom('|', ',', ' | ', ', ');
    fc.assert(
      fc.property(fc.array(name, { minLength: 1 }), separator, name, (names, between, other) => {
        const matcher = names.join(between);
        expect(names.filter((one) => !matches(matcher, one))).toEqual([]);
        for (const value of [other, `${names[0]}x`, names[0].slice(1)]) {
          expect(matches(matcher, value)).toBe(names.includes(value));
        }
      }),
    );
  });

  test('a regular expression is not anchored', () => {
    fc.assert(
      fc.property(name, name, name, (a, b, c) => matches(`(${b})`, a + b + c) && !matches(`^${b}$`, a + b + c)),
    );
  });

  test('a matcher that is reported as dead matches no tool, and none throws', () => {
    const piece = fc.constantFrom(
      'Bash',
      'Edit',
      'Multi',
      'bash',
      'mcp__',
      'a',
      '__',
      '(',
      ')',
      '*',
      '.',
      '|',
      '?',
      ' ',
      '[',
    );
    const tools = ['Bash', 'Edit', 'Write', 'Read', 'Agent', 'mcp__a__a'];
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
        const matcher = pieces.join('');
        const isCalled = tools.some((tool) => matchesTool(matcher, tool));
        return !(isCalled && (!isValidMatcher(matcher) || namesNoTool(matcher)));
      }),
      { numRuns: 5000, examples: [[['Bash(a*)']], [['Bash(a?)']]] },
    );
  });
});

describe('answers', () => {
  const text = fc.oneof(fc.constantFrom('', ' ', '\n', '\u0085', '\ud83d', 'why'), fc.string());
  const orJunk = (valid) => fc.oneof({ weight: 12, arbitrary: valid }, { weight: 1, arbitrary: fc.jsonValue() });
  const some = (fields) =>
    fc.record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, orJunk(value)])), {
      requiredKeys: [],
    });
  const input = fc.record({ command: fc.string() });
  const json = (event) =>
    some({
      continue: fc.boolean(),
      suppressOutput: fc.boolean(),
      stopReason: text,
      systemMessage: text,
      decision: fc.constantFrom('approve', 'block'),
      reason: text,
      invented: text,
      hookSpecificOutput: some({
        additionalContext: text,
        permissionDecision: fc.constantFrom('allow', 'deny', 'ask', 'defer'),
        permissionDecisionReason: text,
        updatedInput: input,
        updatedToolOutput: text,
        decision: some({ behavior: fc.constantFrom('allow', 'deny'), message: text, interrupt: fc.boolean() }),
      }).map((fields) => ({ hookEventName: event, ...fields })),
    });
  const result = (event) =>
    fc.record({
      code: fc.constantFrom(0, 0, 0, 1, 2, 127),
      stdout: fc.oneof(
        { weight: 5, arbitrary: json(event).map((value) => JSON.stringify(value)) },
        { weight: 1, arbitrary: text },
      ),
      stderr: text,
    });
  const answerTo = (codexEvent, event, results) => {
    const verdict = mergeVerdicts(results.map((one) => readAnswer({ event, label: 'hook' }, one)));
    return JSON.parse(JSON.stringify(codexAnswer(codexEvent, verdict)));
  };

  /** The fields that Codex takes on each event, at the top and in `hookSpecificOutput`. */
  const STOP = ['continue', 'stopReason'];
  const BLOCK = ['decision', 'reason'];
  const ACCEPTED = {
    PreToolUse: [[], ['additionalContext', 'permissionDecision', 'permissionDecisionReason', 'updatedInput']],
    PermissionRequest: [[], ['decision']],
    PostToolUse: [BLOCK, ['additionalContext']],
    UserPromptSubmit: [[...BLOCK, ...STOP], ['additionalContext']],
    SessionStart: [[], ['additionalContext']],
    SubagentStart: [[], ['additionalContext']],
    Stop: [[...BLOCK, ...STOP]],
    SubagentStop: [[...BLOCK, ...STOP]],
    PreCompact: [STOP],
  };
  const isReason = (value) => typeof value === 'string' && /[^\s\u0085]/.test(value);
  const extra = (object, allowed) => Object.keys(object).filter((key) => !allowed.includes(key));
  const pairs = Object.keys(HOOK_EVENTS).flatMap((event) => (HOOK_EVENTS[event].on ?? []).map((on) => [event, on]));

  test.each(pairs)('Codex accepts whatever %s hooks answer on %s', (event, codexEvent) => {
    const [top = [], inner] = ACCEPTED[codexEvent] ?? [];
    fc.assert(
      fc.property(fc.array(result(event), { maxLength: 3 }), (results) => {
        const answer = answerTo(codexEvent, event, results);
        const { hookSpecificOutput: specific } = answer;
        expect(extra(answer, ['systemMessage', ...top, ...(inner ? ['hookSpecificOutput'] : [])])).toEqual([]);
        expect(JSON.stringify({ ...answer, hookSpecificOutput: { ...specific, updatedInput: null } })).not.toMatch(
          /(?<!\\)\\ud[89a-f]/,
        );
        expect(isReason(answer.reason)).toBe(answer.decision === 'block');
        if (!specific) return;
        expect(specific.hookEventName).toBe(codexEvent);
        expect(extra(specific, ['hookEventName', ...inner])).toEqual([]);
        expect(['allow', 'deny', undefined]).toContain(specific.permissionDecision);
        expect(isReason(specific.permissionDecisionReason)).toBe(specific.permissionDecision === 'deny');
        expect('updatedInput' in specific).toBe(specific.permissionDecision === 'allow');
        expect(extra(specific.decision ?? {}, ['behavior', 'message'])).toEqual([]);
      }),
    );
  });

  const printed = (value) => ({ code: 0, stdout: JSON.stringify(value), stderr: '' });
  const among = (event, one) =>
    fc
      .tuple(fc.array(result(event), { maxLength: 2 }), one, fc.array(result(event), { maxLength: 2 }))
      .map((parts) => parts.flat());

  test('no other answer turns a deny or an exit 2 into an allow', () => {
    const refusal = fc.oneof(
      result('PreToolUse').map((one) => ({ ...one, code: 2 })),
      text.map((reason) => printed({ decision: 'block', reason, suppressOutput: true })),
      fc
        .record({
          permissionDecision: fc.constant('deny'),
          permissionDecisionReason: text,
          updatedInput: input,
        })
        .map((fields) =>
          printed({ decision: 'approve', hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } }),
        ),
    );
    fc.assert(
      fc.property(among('PreToolUse', refusal), (results) => {
        expect(answerTo('PreToolUse', 'PreToolUse', results).hookSpecificOutput.permissionDecision).toBe('deny');
      }),
    );
  });

  test('no other answer silences an ask', () => {
    const ask = fc
      .record({ permissionDecision: fc.constantFrom('ask', 'defer'), permissionDecisionReason: text })
      .map((fields) =>
        printed({ decision: 'approve', hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } }),
      );
    fc.assert(
      fc.property(among('PreToolUse', ask), (results) => {
        const verdicts = results.map((one) => readAnswer({ event: 'PreToolUse', label: 'hook' }, one));
        expect(mergeVerdicts(verdicts).ask).toBeTypeOf('string');
      }),
    );
  });

  test('a denied permission request stays denied', () => {
    const denied = printed({
      hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'deny' } },
    });
    fc.assert(
      fc.property(among('PermissionRequest', fc.constant(denied)), (results) => {
        const answer = answerTo('PermissionRequest', 'PermissionRequest', results);
        expect(answer.hookSpecificOutput.decision.behavior).toBe('deny');
      }),
    );
  });
});
