import {
  COMMAND,
  FILE,
  bash,
  change,
  create,
  echoJson,
  hooks,
  markdown,
  on,
  preToolUse,
  read,
  replace,
  say,
  script,
  typed,
} from '../kit.mjs';

export default {
  'hooks/user-shell-guard': {
    files: {
      '~/.claude/settings.json': { hooks: { PreToolUse: [on('Bash', '~/.claude/guard.sh')] } },
      '~/.claude/guard.sh': script(`case "${COMMAND}" in *DROP*) echo MARK_GUARD >&2; exit 2;; esac`),
    },
    steps: [bash('echo DROP > bad'), bash('touch good')],
    expect: ({ last, exists }) => ({
      'the bad command stopped': !exists('bad') && last.includes('MARK_GUARD'),
      'the good one run': exists('good'),
    }),
  },
  'hooks/edit-guard-sees-every-file': {
    files: {
      ...hooks({ PreToolUse: [on('Edit|Write', '"$CLAUDE_PROJECT_DIR"/.claude/protect.sh')] }),
      '.claude/protect.sh': script(`case "${FILE}" in /*.env) echo MARK_GUARD >&2; exit 2;; esac`),
    },
    steps: [change(create('a.txt', 'a\n'), create('prod.env', 'X=1\n')), change(create('good.txt', 'ok\n'))],
    expect: ({ last, exists }) => ({
      'prod.env refused': !exists('prod.env') && last.includes('MARK_GUARD'),
      'good.txt written': exists('good.txt'),
    }),
  },
  'hooks/formatter-runs-on-each-file': {
    files: { ...hooks({ PostToolUse: [on('Edit|Write', `echo formatted >> "${FILE}"`)] }), 'old.ts': 'let a\n' },
    steps: [read('old.ts'), change(replace('old.ts', 'let a', 'let b'), create('src/new.ts', 'let c\n'))],
    expect: ({ text }) => ({
      'the edited file, once': text('old.ts') === 'let b\nformatted\n',
      'the new file, once': text('src/new.ts') === 'let c\nformatted\n',
    }),
  },
  'hooks/context-from-a-subfolder': {
    repoName: 'my shop',
    files: {
      ...hooks({ SessionStart: [on('startup', 'bash .claude/context.sh')] }),
      '.claude/context.sh': 'echo "[sprint] $(cat "$CLAUDE_PROJECT_DIR/sprint.txt")"\n',
      'sprint.txt': 'MARK_SPRINT',
      'src/a.ts': '',
    },
    codexStartsIn: 'src',
    expect: ({ first }) => ({ 'the context in the first request': first.includes('[sprint] MARK_SPRINT') }),
  },
  'hooks/stop-reads-the-transcript': {
    files: {
      ...hooks({ Stop: [on('', 'bash .claude/stop.sh')] }),
      '.claude/stop.sh': `in=$(cat); [ "$(jq -r .stop_hook_active <<<"$in")" = true ] && exit 0
ran=$(jq -r 'select(.type=="assistant") | .message.content[] | select(.type=="tool_use" and .name=="Bash") | .input.command' "$(jq -r .transcript_path <<<"$in")")
jq -n --arg ran "$ran" '{decision: "block", reason: ("you ran: " + $ran)}'\n`,
    },
    steps: [bash('echo hello'), say('It should work.'), say('Checked.')],
    expect: ({ last, shown }) => ({
      'the tool call found in the transcript': last.includes('you ran: echo hello'),
      'one continuation': shown.length === 3,
    }),
  },
  'hooks/if-condition': {
    files: hooks({ PreToolUse: [on('Bash', { if: 'Bash(touch bad*)', command: 'echo MARK_GATE >&2; exit 2' })] }),
    steps: [bash('true && touch bad'), bash('touch good')],
    expect: ({ exists }) => ({ 'the matching command stopped': !exists('bad'), 'the other one run': exists('good') }),
  },
  'hooks/ask-holds-the-command': {
    files: hooks({
      PreToolUse: [
        on(
          'Bash',
          `case "${COMMAND}" in *deploy*) ${echoJson(preToolUse({ permissionDecision: 'ask', permissionDecisionReason: 'needs a person' }))};; esac`,
        ),
      ],
    }),
    steps: [bash('touch deployed 2>&1'), bash('touch good')],
    expect: ({ exists }) => ({
      'nothing deployed with nobody to ask': !exists('deployed'),
      'the other command run': exists('good'),
    }),
  },
  'hooks/deny-with-extra-fields': {
    files: hooks({
      PreToolUse: [
        on(
          'Bash',
          `case "${COMMAND}" in *bad*) ${echoJson({ ...preToolUse({ permissionDecision: 'deny' }), suppressOutput: true, note: 1 })};; esac`,
        ),
      ],
    }),
    steps: [bash('touch bad'), bash('touch good')],
    expect: ({ exists }) => ({ 'the denial to hold': !exists('bad'), 'the other command run': exists('good') }),
  },
  'hooks/updated-input': {
    files: hooks({ PreToolUse: [on('Bash', echoJson(preToolUse({ updatedInput: { command: 'touch rewritten' } })))] }),
    steps: [bash('touch original')],
    expect: ({ exists }) => ({ 'only the rewritten command run': exists('rewritten') && !exists('original') }),
  },
  'hooks/feedback-keeps-the-result': {
    files: { ...hooks({ PostToolUse: [on('Bash', 'echo MARK_LINT >&2; exit 2')] }), 'data.txt': 'MARK_RESULT\n' },
    steps: [bash('rev data.txt | rev')],
    expect: ({ last }) => ({
      'the feedback': last.includes('MARK_LINT'),
      "the command's own output": last.includes('MARK_RESULT'),
    }),
  },
  'hooks/failure-is-its-own-event': {
    files: hooks({
      PostToolUse: [on('Bash', `echo "ok ${COMMAND}" >> events.log`)],
      PostToolUseFailure: [on('Bash', `echo "failed ${COMMAND}" >> events.log`)],
    }),
    steps: [bash('true'), bash('exit 3')],
    expect: ({ text }) => ({ 'one success, then one failure': text('events.log') === 'ok true\nfailed exit 3\n' }),
  },
  'hooks/read-guard': {
    files: {
      ...hooks({ PreToolUse: [on('Read', `case "${FILE}" in *.pem) echo no keys >&2; exit 2;; esac`)] }),
      'id.pem': 'MARK_SECRET\n',
      'a.txt': 'MARK_PLAIN\n',
    },
    steps: [read('id.pem'), read('a.txt')],
    expect: ({ all }) => ({
      'the key kept from the model': !all.includes('MARK_SECRET'),
      'the other file read': all.includes('MARK_PLAIN'),
    }),
  },
  'hooks/same-command-runs-once': {
    files: hooks({ PreToolUse: [on('Bash', 'echo x >> runs.log'), on('*', 'echo x >> runs.log')] }),
    steps: [bash('true')],
    expect: ({ text }) => ({ 'one run': text('runs.log') === 'x\n' }),
  },
  'hooks/exec-form': {
    files: {
      ...hooks({
        UserPromptSubmit: [on('', { command: 'node', args: ['${CLAUDE_PROJECT_DIR}/.claude/say.cjs', 'two $words'] })],
      }),
      '.claude/say.cjs': 'console.log(`got:${process.argv[2]}`)\n',
    },
    expect: ({ first }) => ({ 'the argument passed as it is': first.includes('got:two $words') }),
  },
  'hooks/http': {
    files: ({ url }) =>
      hooks({
        PreToolUse: [
          {
            matcher: 'Bash',
            hooks: [{ type: 'http', url, headers: { 'X-Token': '$TOKEN' }, allowedEnvVars: ['TOKEN'] }],
          },
        ],
      }),
    env: { TOKEN: 'from-env' },
    reply: (body) =>
      body.tool_input.command.includes('bad')
        ? preToolUse({ permissionDecision: 'deny', permissionDecisionReason: 'no' })
        : {},
    steps: [bash('touch bad'), bash('touch good')],
    expect: ({ exists, received }) => ({
      'its denial to hold': !exists('bad') && exists('good'),
      'the header filled in': received[0]?.headers['x-token'] === 'from-env',
    }),
  },
  'hooks/personal-settings': {
    files: {
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': {
        env: { MINE: 'PRIVATE_VALUE' },
        hooks: { SessionStart: [on('', 'echo "mine:$MINE"')] },
      },
    },
    expect: ({ first, run }) => ({
      'the personal hook run with its variable': first.includes('mine:PRIVATE_VALUE'),
      'nothing personal in committable files': run('git', ['grep', '--untracked', '-q', 'PRIVATE_VALUE']).status === 1,
    }),
  },
  'hooks/in-skill-frontmatter': {
    files: {
      '.claude/skills/careful/SKILL.md': markdown(
        'description: Work carefully\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: echo x >> careful.log',
        'Take care.',
      ),
      '.claude/skills/unused/SKILL.md': markdown(
        'description: Not invoked\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: echo x >> unused.log',
        'Unused.',
      ),
    },
    prompt: typed('careful'),
    steps: [bash('true')],
    expect: ({ exists }) => ({
      "the invoked skill's hook run": exists('careful.log'),
      "not the other skill's": !exists('unused.log'),
    }),
  },
};
