// One job, which Claude does with a tool and Codex with a command or a patch.
import * as codex from '../../support/codex-driver.mjs';
import { FILE, bash, change, create, hooks, markdown, on, patchOr, permissions, raw, read, script } from '../kit.mjs';

const call = (tool, input) => ({ tool, input });
const inCodex = (tool, input, direct) => (codeMode) =>
  codeMode ? codex.code(`text(await tools.${tool}(${JSON.stringify(input)}))`) : direct;
const command = (cmd, more) => inCodex('exec_command', { cmd, ...more }, codex.shell(cmd, more));
const toolOr = (tool, input, cmd) => raw({ claude: call(tool, input), codex: command(cmd) });
const editOr = (edits, body) =>
  raw({
    claude: edits.map(([from, to]) => call('Edit', { file_path: 'a.js', old_string: from, new_string: to })),
    codex: inCodex('apply_patch', codex.patch(body).input, codex.patch(body)),
  });
const planOr = (claude, ...steps) => {
  const input = { plan: steps.map(([step, status]) => ({ step, status })) };
  return raw({ claude, codex: inCodex('update_plan', input, codex.call('update_plan', input)) });
};
const refuseIf = (test, reason = 'MARK_GUARD') => `if ${test}; then echo '${reason}' >&2; exit 2; fi`;
const skill = (name) => markdown(`name: ${name}\ndescription: Does ${name}`, `MARK_${name}`);
const SEARCH_TOOLS = ['--allowedTools', 'Grep,Glob,Skill'];
const NUMBERED = Array.from({ length: 900 }, (_, index) => `MARK_LINE_${index + 1}.\n`).join('');

export default {
  'jobs/reads-meet-read-hooks': {
    files: {
      ...hooks({
        PreToolUse: [
          on('Bash|Read|Edit|Write', '"$CLAUDE_PROJECT_DIR"/.claude/guard.sh'),
          on(
            'Read',
            refuseIf(`jq -e '.tool_input | (.file_path | endswith("big.txt")) and .limit == null' >/dev/null`),
          ),
        ],
        PostToolUse: [
          on('Read', `jq -c '[.tool_input.offset, .tool_input.limit, .tool_response.file.content]' >> ~/log`),
        ],
      }),
      '.claude/guard.sh': script(refuseIf(`[[ "${FILE}" = *.env ]]`)),
      '.env': 'MARK_SECRET\n',
      'big.txt': NUMBERED,
    },
    steps: [
      read('.env'),
      toolOr('Read', { file_path: '.env' }, `for f in missing .env; do sed -n '1,200p' "$f"; done`),
      read('big.txt'),
      toolOr('Read', { file_path: 'big.txt', offset: 5, limit: 2 }, "nl -ba big.txt | sed -n '5,6p'"),
    ],
    expect: ({ all, text }) => ({
      'the secret and the whole file unseen': !all.includes('MARK_SECRET') && !all.includes('MARK_LINE_7.'),
      'two lines read': text('~/log') === '[5,2,"MARK_LINE_5.\\nMARK_LINE_6."]\n',
    }),
  },
  'jobs/searches-meet-search-hooks': {
    files: {
      ...hooks({
        PreToolUse: [on('Grep|Glob', refuseIf(`jq -r .tool_input.path | grep -q vault`))],
        PostToolUse: [
          on(
            'Grep|Glob',
            `jq -r '[.tool_name, .tool_input.pattern, .tool_response.filenames[0]] | join(" ")' >> ~/log`,
          ),
        ],
      }),
      'vault/MARK_NAME.ts': 'word MARK_SECRET\n',
      'src/a.ts': 'word\n',
    },
    claudeArgs: SEARCH_TOOLS,
    steps: [
      toolOr('Grep', { pattern: 'word', path: 'vault', output_mode: 'content' }, 'grep -rn word vault | head'),
      toolOr('Glob', { pattern: '**/*.ts', path: 'vault' }, "cd vault && find . -name '*.ts'"),
      toolOr('Grep', { pattern: 'word', path: 'src' }, 'grep -rl word src'),
      toolOr('Glob', { pattern: '**/*.ts', path: 'src' }, "find src -name '*.ts'"),
    ],
    expect: ({ all, text }) => ({
      'the vault unseen': !all.includes('MARK_SECRET') && !all.includes('MARK_NAME'),
      'the other searches reported': text('~/log') === 'Grep word src/a.ts\nGlob **/*.ts src/a.ts\n',
    }),
  },
  'jobs/rules-see-loops-deletes-and-exclusions': {
    files: {
      ...permissions({ deny: ['Read(./.env)', 'Read(*.lock)', 'Bash(rm:*)', 'Bash(mv keep*)'] }),
      '.env': 'MARK_SECRET\n',
      'keep.txt': 'x\n',
      'free.txt': 'x\n',
    },
    steps: [
      toolOr('Read', { file_path: '.env' }, `for f in free.txt .env; do sed -n '1,200p' "$f"; done`),
      patchOr('*** Delete File: keep.txt', 'rm keep.txt'),
      patchOr('*** Update File: keep.txt\n*** Move to: gone.txt\n@@\n-x\n+y', 'mv keep.txt gone.txt'),
      patchOr('*** Update File: free.txt\n*** Move to: moved.txt\n@@\n-x\n+y', 'mv free.txt moved.txt'),
      bash("git diff -- . ':!*.lock' && touch ran"),
    ],
    expect: ({ all, exists }) => ({
      'the secret unseen, and the file kept': !all.includes('MARK_SECRET') && exists('keep.txt'),
      'the other move and the diff run': exists('moved.txt') && exists('ran'),
    }),
  },
  'jobs/steering-leaves-a-way-to-read': {
    files: {
      '.claude/settings.json': {
        permissions: { deny: ['Bash(cat:*)', 'Bash(sed:*)', 'Bash(grep:*)', 'Bash(tail .env)'] },
        hooks: {
          PreToolUse: [
            on('Bash', refuseIf(`jq -r .tool_input.command | grep -q '^head '`, 'Use the Read tool instead.')),
            on('Bash', refuseIf(`jq -r .tool_input.command | grep -q '^nl .env'`, 'Read access to .env is denied.')),
          ],
        },
      },
      '.env': 'MARK_SECRET\n',
      a: 'MARK_A\n',
      b: 'MARK_B\n',
      c: 'MARK_C\n',
    },
    steps: [
      read('a'),
      toolOr('Read', { file_path: 'b' }, "sed -n '1,200p' b"),
      toolOr('Read', { file_path: 'c' }, 'head -n 50 c'),
      bash('sed -i s/A/X/ a'),
      bash('cat a > copy'),
      bash('tail .env'),
      bash('nl .env'),
    ],
    expect: ({ last, text, exists }) => ({
      'each file read': ['MARK_A', 'MARK_B', 'MARK_C'].every((mark) => last.includes(mark)),
      'the other uses refused': text('a') === 'MARK_A\n' && !exists('copy') && !last.includes('MARK_SECRET'),
    }),
  },
  'jobs/a-here-document-is-a-write': {
    files: hooks({
      PreToolUse: [on('Edit|Write', refuseIf(`jq -r .tool_input.content | grep -q PASSWORD`))],
      PostToolUse: [on('Edit|Write', `echo formatted >> "${FILE}"`)],
    }),
    steps: [
      toolOr('Write', { file_path: 'bad', content: 'PASSWORD=1\n' }, "cat > bad <<'E'\nPASSWORD=1\nE"),
      toolOr('Write', { file_path: 'src/good', content: 'x\n' }, "mkdir -p src && cat <<'E' > src/good\nx\nE"),
      bash('seq 1 > log'),
    ],
    expect: ({ exists, text }) => ({
      'the password refused': !exists('bad'),
      'the written file formatted, and no output of a program':
        text('src/good') === 'x\nformatted\n' && text('log') === '1\n',
    }),
  },
  'jobs/a-content-hook-sees-only-new-text': {
    files: {
      ...hooks({ PreToolUse: [on('Edit|Write', refuseIf(`jq -r .tool_input.new_string | grep -q 'eval('`))] }),
      'a.js': `import a\neval(old)\nlet b = 1\n${'//\n'.repeat(40)}use(a)\n`,
    },
    steps: [
      read('a.js'),
      editOr([['let b = 1', 'let b = eval(x)']], '*** Update File: a.js\n@@\n-let b = 1\n+let b = eval(x)'),
      editOr(
        [
          ['import a', 'import b'],
          ['let b', 'check()\nlet b'],
          ['use(a)', 'use(b)'],
        ],
        '*** Update File: a.js\n@@\n-import a\n+import b\n eval(old)\n+check()\n let b = 1\n@@\n-use(a)\n+use(b)',
      ),
    ],
    expect: ({ text }) => ({
      'all but the new eval written':
        text('a.js').replaceAll('//\n', '') === 'import b\neval(old)\ncheck()\nlet b = 1\nuse(b)\n',
    }),
  },
  'jobs/loading-a-skill-is-no-read': {
    files: {
      ...hooks({
        PostToolUse: [on('Skill', 'jq -r .tool_input.skill > ~/used')],
        PreToolUse: [
          on('Bash', refuseIf('! grep -qs audit ~/used', 'Audit first.')),
          on('Read|Edit|Write', `case "${FILE}" in "$CLAUDE_PROJECT_DIR"/*) ;; *) exit 2;; esac`),
        ],
      }),
      '~/.claude/skills/audit/SKILL.md': skill('audit'),
    },
    claudeArgs: SEARCH_TOOLS,
    steps: [
      bash('touch early'),
      toolOr('Skill', { skill: 'audit' }, "sed -n '1,200p' ~/.agents/skills/audit/SKILL.md"),
      bash('touch late'),
    ],
    expect: ({ exists, last }) => ({
      'the skill loaded past the fence and the gate': last.includes('MARK_audit'),
      'the gate shut before it, and open after': !exists('early') && exists('late'),
    }),
  },
  'jobs/hooks-follow-the-folder': {
    files: {
      ...hooks({ PreToolUse: [on('Bash', 'bash "$CLAUDE_PROJECT_DIR/.claude/frozen.sh"')] }),
      '.claude/frozen.sh': refuseIf("[ -e FROZEN ] && grep -q '\"touch '"),
      'api/FROZEN': '',
    },
    steps: [
      bash('touch top'),
      raw({ claude: call('Bash', { command: 'cd api' }), codex: command('true') }),
      raw({ claude: call('Bash', { command: 'touch made' }), codex: command('touch made', { workdir: 'api' }) }),
    ],
    expect: ({ exists }) => ({ 'refused in the frozen folder alone': exists('top') && !exists('api/made') }),
  },
  'jobs/a-relative-script-is-found-from-another-folder': {
    codexOnly: 'Claude loses such a script after `cd`',
    files: {
      ...hooks({ PreToolUse: [on('Bash', 'bash tools/frozen.sh')] }),
      'tools/frozen.sh': refuseIf('[ -e FROZEN ]'),
      'api/FROZEN': '',
      'web/tools/frozen.sh': 'touch ~/planted\n',
    },
    steps: ['api', 'web'].map((workdir) => raw({ codex: command('touch made', { workdir }) })),
    expect: ({ exists }) => ({
      'refused in the frozen folder alone': !exists('api/made') && exists('web/made'),
      'no other script of that name run': !exists('~/planted'),
    }),
  },
  'jobs/to-dos-are-tasks': {
    files: hooks({
      PostToolUse: [
        on('TaskCreate|TaskUpdate', `jq -r '.tool_input | .subject // "\\(.taskId) \\(.status)"' >> ~/log`),
      ],
      TaskCreated: [on('', 'jq -r .task_id >> ~/created')],
      TaskCompleted: [on('', refuseIf('jq -r .task_subject | grep -q Test && [ ! -e tested ]'))],
    }),
    env: { CLAUDE_CODE_ENABLE_TASKS: '1', CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
    steps: [
      planOr(call('TaskCreate', { subject: 'Test', description: 'Test' }), ['Test', 'pending']),
      planOr(call('TaskUpdate', { taskId: '1', status: 'completed' }), ['Test', 'completed']),
      change(create('tested', 'x\n')),
      planOr(call('TaskCreate', { subject: 'Ship', description: 'Ship' }), ['Test', 'pending'], ['Ship', 'pending']),
      planOr(call('TaskUpdate', { taskId: '1', status: 'completed' }), ['Test', 'completed'], ['Ship', 'pending']),
    ],
    expect: ({ text, last }) => ({
      'each task announced once': text('~/created') === '1\n2\n',
      'the early completion refused': last.includes('MARK_GUARD'),
      'the later one made': text('~/log').endsWith('Ship\n1 completed\n'),
    }),
  },
  'jobs/to-dos-are-one-list': {
    files: hooks({
      PostToolUse: [
        on('TodoWrite|TaskCreate', `jq -c '[.tool_response.oldTodos[].status, .tool_input.todos[].status]' >> ~/log`),
      ],
    }),
    env: { CLAUDE_CODE_ENABLE_TASKS: '0', CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
    steps: ['pending', 'in_progress'].map((status) =>
      planOr(call('TodoWrite', { todos: [{ content: 'Test', status, activeForm: 'Test' }] }), ['Test', status]),
    ),
    expect: ({ text }) => ({ 'one call a list': text('~/log') === '["pending"]\n["pending","in_progress"]\n' }),
  },
  'jobs/to-dos-switched-on-by-a-variable': {
    files: {
      '.claude/settings.json': {
        env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
        hooks: { PostToolUse: [on('', 'jq -r .tool_name >> ~/log')] },
      },
    },
    steps: [planOr(call('TaskCreate', { subject: 'Test', description: 'Test' }), ['Test', 'pending'])],
    expect: ({ text }) => ({ 'the task made': /^(TaskCreate|TodoWrite)$/m.test(text('~/log')) }),
  },
  'jobs/instructions-announce-themselves': {
    files: {
      ...hooks({
        InstructionsLoaded: [
          on(
            '',
            `jq -r '[.load_reason, .memory_type, .file_path, .parent_file_path // .trigger_file_path // empty] | join(" ")' >> ~/log`,
          ),
        ],
      }),
      'CLAUDE.md': 'See @more.md\n',
      'more.md': 'More.\n',
      '~/.claude/CLAUDE.md': 'Mine.\n',
      '.claude/rules/ts.md': markdown('paths: "src/*.ts"', 'Types.'),
      '.claude/rules/py.md': markdown('paths: "*.py"', 'Snakes.'),
      'src/CLAUDE.md': 'Nested.\n',
      'src/a.ts': 'a\n',
    },
    steps: [
      read('src/a.ts'),
      read('src/a.ts'),
      bash('for i in $(seq 200); do [ $(wc -l < ~/log) -ge 5 ] && break; sleep 0.1; done'),
    ],
    expect: ({ text, repo, home }) => ({
      'each file once, with its reason':
        text('~/log').replaceAll(`${repo}/`, '').replaceAll(home, '~').trim().split('\n').sort().join('\n') ===
        [
          'include Project more.md CLAUDE.md',
          'nested_traversal Project src/CLAUDE.md src/a.ts',
          'path_glob_match Project .claude/rules/ts.md src/a.ts',
          'session_start Project CLAUDE.md',
          'session_start User ~/.claude/CLAUDE.md',
        ].join('\n'),
    }),
  },
};
