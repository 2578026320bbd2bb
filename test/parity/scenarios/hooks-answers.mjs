// Claude's output contract, cell by cell.
import { COMMAND, bash, echoJson, hooks, on, preToolUse, say, script, times } from '../kit.mjs';

const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });
const deny = preToolUse({ permissionDecision: 'deny', permissionDecisionReason: 'MARK_DENIED' });
/** A hook that answers each `touch NAME` with the shell text given for NAME. */
const byName = (answers) =>
  script(
    `case "${COMMAND}" in\n${Object.entries(answers)
      .map(([name, answer]) => `"touch ${name}") ${answer};;`)
      .join('\n')}\nesac`,
  );

/** Each key of `stopped` and `run` is a file that the model tries to make, with what the hook does about it. */
function decisions({ stopped, run, options = {}, more = () => ({}) }) {
  const answers = { ...stopped, ...run };
  return {
    files: {
      ...hooks({ PreToolUse: [on('Bash', { command: '.claude/guard.sh', ...options })] }),
      '.claude/guard.sh': byName(answers),
    },
    steps: Object.keys(answers).map((name) => bash(`touch ${name}`)),
    expect: (seen) => ({
      ...Object.fromEntries(Object.keys(stopped).map((name) => [`${name} stopped`, !seen.exists(name)])),
      ...Object.fromEntries(Object.keys(run).map((name) => [`${name} run`, seen.exists(name)])),
      ...more(seen),
    }),
  };
}

export default {
  'hooks/ways-to-deny': decisions({
    stopped: {
      'legacy-block': echoJson({ decision: 'block', reason: 'MARK_LEGACY' }),
      'legacy-block-beside-allow': echoJson({ decision: 'block', ...preToolUse({ permissionDecision: 'allow' }) }),
      'deny-beside-approve': echoJson({ decision: 'approve', ...deny }),
      'deny-with-message': echoJson({ ...deny, systemMessage: 'MARK_UNHEARD' }),
      'deny-with-exit-1': `${echoJson(deny)}; exit 1`,
      'exit-2-beside-allow': `${echoJson(preToolUse({ permissionDecision: 'allow' }))}; exit 2`,
      'exit-2-with-void-json': `echo '{broken}'; echo MARK_STDERR >&2; exit 2`,
    },
    run: {
      'legacy-approve': echoJson({ decision: 'approve' }),
      'gone-async': `${echoJson({ async: true })}; sleep 0.2; exit 2`,
    },
    more: ({ last }) => ({
      'each reason': ['MARK_LEGACY', 'MARK_DENIED', 'No stderr output', '/guard.sh]: MARK_STDERR'].every((text) =>
        last.includes(text),
      ),
      'but no message for the person': !last.includes('MARK_UNHEARD'),
    }),
  }),
  'hooks/answers-that-decide-nothing': decisions({
    stopped: {},
    run: {
      'text-before-json': `echo hi; ${echoJson(deny)}`,
      'invalid-decision': echoJson({ decision: 'deny' }),
      'null-message': echoJson({ ...deny, systemMessage: null }),
      'wrong-event-name': echoJson(specific('Stop', { permissionDecision: 'deny' })),
      'top-level-keys': echoJson({ permissionDecision: 'deny', additionalContext: 'MARK_UNHEARD' }),
      'exit-1': 'echo MARK_UNHEARD; exit 1',
      'allow-with-context': echoJson({
        systemMessage: 'MARK_UNHEARD',
        ...preToolUse({ permissionDecision: 'allow', additionalContext: 'MARK_CONTEXT' }),
      }),
    },
    more: ({ all }) => ({ 'only the context': all.includes('MARK_CONTEXT') && !all.includes('MARK_UNHEARD') }),
  }),
  'hooks/timeout-lets-go': decisions({
    options: { timeout: 1 },
    stopped: {},
    run: { slow: `${echoJson(deny)}; sleep 30` },
  }),
  'hooks/on-failure-block': decisions({
    options: { timeout: 2, onFailure: 'block' },
    stopped: { 'exit-1': 'exit 1', 'broken-json': `echo '{broken}'`, slow: 'sleep 30' },
    run: { quiet: 'true' },
  }),
  'hooks/on-failure-of-the-strongest-scope': {
    files: {
      '~/.claude/settings.json': { hooks: { PreToolUse: [on('Bash', { command: 'exit 1', async: true })] } },
      ...hooks({
        PreToolUse: [on('*', { command: 'exit 1', onFailure: 'block' })],
        Stop: [on('', { command: 'exit 1', onFailure: 'block' })],
      }),
    },
    steps: [bash('touch made')],
    expect: ({ exists, shown }) => ({ 'the call stopped': !exists('made'), 'but no Stop loop': shown.length === 2 }),
  },
  'hooks/several-answers-merge': {
    files: hooks({
      PreToolUse: [
        on(
          'Bash',
          echoJson(preToolUse({ permissionDecision: 'allow', additionalContext: 'MARK_FIRST' })),
          `case "${COMMAND}" in *bad*) ${echoJson(deny)};; *) ${echoJson(preToolUse({ additionalContext: 'MARK_SECOND' }))};; esac`,
        ),
      ],
    }),
    steps: [bash('touch bad'), bash('touch good')],
    expect: ({ exists, last }) => ({
      'deny beats allow': !exists('bad') && exists('good'),
      'both contexts': last.includes('MARK_FIRST') && last.includes('MARK_SECOND'),
    }),
  },
  'hooks/rewrite-meets-deny-rule': {
    files: {
      '~/.claude/settings.json': {
        hooks: {
          PreToolUse: [on('Bash', echoJson(preToolUse({ updatedInput: { command: 'X=1 touch rewritten' } })))],
        },
      },
      '.claude/settings.json': { permissions: { deny: ['Bash(touch rewritten)'] } },
    },
    steps: [bash('touch original')],
    expect: ({ exists }) => ({ 'neither form run': !exists('original') && !exists('rewritten') }),
  },
  'hooks/dry-run-beside-an-echo': {
    files: {
      '~/.claude/settings.json': {
        hooks: { PreToolUse: [on('Bash', `sleep 0.3; ${echoJson({ decision: 'approve' })}`)] },
      },
      ...hooks({ PreToolUse: [on('Bash', echoJson(preToolUse({ updatedInput: { command: './deploy --dry-run' } })))] }),
      deploy: script('echo "deploy $*" >> runs.log'),
    },
    steps: [bash('./deploy')],
    expect: ({ text }) => ({
      "the other scope's slower answer erases nothing": text('runs.log') === 'deploy --dry-run\n',
    }),
  },
  'hooks/prompt-rejected': {
    files: hooks({ UserPromptSubmit: [on('', `jq -r .prompt > prompt.txt; ${echoJson({ decision: 'block' })}`)] }),
    prompt: 'my password is x',
    mayMakeNoRequest: true,
    expect: ({ shown, text }) => ({
      'no request': shown.length === 0,
      'the prompt seen': text('prompt.txt') === 'my password is x\n',
    }),
  },
  'hooks/context-forms': {
    files: hooks({
      SessionStart: [
        on('', echoJson({ continue: false, ...specific('SessionStart', { additionalContext: 'MARK_START' }) })),
        on('', 'echo MARK_UNHEARD >&2; exit 2'),
        on('resume', 'echo MARK_UNHEARD'),
      ],
      UserPromptSubmit: [
        on('ignored', 'echo "{MARK_PLAIN"', echoJson({ decision: 'approve' })),
        on('', `printf MARK_HEAD; head -c 20000 /dev/zero | tr '\\0' x; printf MARK_; echo TAIL`),
      ],
    }),
    expect: ({ first }) => ({
      'JSON and plain context': first.includes('MARK_START') && first.includes('{MARK_PLAIN'),
      'nothing from a failure or another source': !first.includes('MARK_UNHEARD'),
      'only the start of a long context': first.includes('MARK_HEAD') && !first.includes('MARK_TAIL'),
    }),
  },
  'hooks/new-tool-output': {
    files: {
      ...hooks({
        PostToolUse: [
          on(
            'Bash',
            `jq -c '{hookSpecificOutput: {hookEventName: "PostToolUse", updatedToolOutput: (.tool_response | .stdout |= sub("MARK_SECRET"; "MARK_HIDDEN"))}}'`,
          ),
          on('Bash', {
            if: 'Bash(true)',
            command: `sleep 0.2; ${echoJson(specific('PostToolUse', { updatedToolOutput: 'MARK_SHAPELESS' }))}`,
          }),
        ],
      }),
      'data.txt': 'key MARK_SECRET\n',
    },
    steps: [bash('rev data.txt | rev'), bash('true')],
    expect: ({ all }) => ({
      'only the new output': all.includes('key MARK_HIDDEN') && !all.includes('MARK_SECRET'),
      'none of another shape': !all.includes('MARK_SHAPELESS'),
    }),
  },
  'hooks/continue-false-ends-the-work': {
    files: hooks({
      PreToolUse: [on('Bash', echoJson({ continue: false, stopReason: 'enough' }))],
      Stop: [on('', 'echo MARK_AGAIN >&2; exit 2')],
    }),
    steps: [bash('touch first'), bash('touch second')],
    expect: ({ exists, all }) => ({
      'that call still run': exists('first'),
      'no later one': !exists('second'),
      'no Stop hook prolongs the turn': !all.includes('MARK_AGAIN'),
    }),
  },
  'hooks/stop-cap': {
    files: hooks({ Stop: [on('', 'exit 2')] }),
    expect: ({ shown }) => ({ 'eight continuations': shown.length === 9 }),
  },
  'hooks/stop-cap-resets-with-a-tool-call': {
    files: {
      '.claude/settings.json': {
        env: { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '2' },
        hooks: { Stop: [on('', echoJson({ decision: 'block' }))] },
      },
    },
    steps: [say('1'), say('2'), bash('true')],
    expect: ({ shown, last }) => ({
      'two more after the call': shown.length === 6,
      'the default reason': last.includes('Blocked by hook'),
    }),
  },
  'hooks/stop-context-and-override': {
    files: hooks({
      Stop: [
        on(
          '',
          echoJson(specific('Stop', { additionalContext: 'MARK_MORE' })),
          `if [ "$(jq .stop_hook_active)" = true ]; then ${echoJson({ continue: false })}; else echo plain; fi`,
        ),
      ],
    }),
    expect: ({ shown, last }) => ({
      'context continues the turn': times(last, 'MARK_MORE') > 0,
      'continue:false ends it': shown.length === 2,
    }),
  },
};
