// Events, handler kinds and where hooks come from.
import * as codex from '../../support/codex-driver.mjs';
import {
  bash,
  change,
  create,
  delegate,
  echoJson,
  hooks,
  installed,
  markdown,
  on,
  raw,
  read,
  say,
  script,
  times,
  typed,
} from '../kit.mjs';

const SLOW = 'echo one; sleep 1; echo two';
const LOG = 'cat >> "$CLAUDE_PROJECT_DIR/events.log"';
const logged = (text) =>
  text('events.log')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const waitFor = (file) => `for i in $(seq 200); do [ -s ${file} ] && break; sleep 0.05; done`;
const frontmatterHook = (event, command, more = '') =>
  `  ${event}:\n    - matcher: ${event === 'Stop' ? "''" : 'Bash'}\n      hooks:\n        - type: command\n          command: ${command}\n${more}`;

export default {
  'hooks/input-and-environment': {
    files: {
      '.claude/settings.json': {
        env: { STAGE: '$HOME' },
        hooks: {
          PreToolUse: [on('Write,Bash', `${LOG}; echo "$STAGE $CLAUDECODE $CLAUDE_CODE_SESSION_ID $PWD" > env.txt`)],
          PostToolUse: [on('Ba.', LOG)],
          PostToolUseFailure: [on('Bash', LOG)],
          Stop: [on('', LOG)],
        },
      },
    },
    steps: [bash('echo out'), bash('echo a | grep b'), bash('echo oops; exit 3'), say('All done.')],
    expect: ({ text, repo }) => {
      const [before, after, , noMatch, , failure, stop] = logged(text);
      return {
        'one id before and after': before.tool_use_id === after.tool_use_id && before.cwd === repo,
        'the result': after.tool_response.stdout === 'out' && after.tool_response.interrupted === false,
        'grep without a match succeeds': noMatch.hook_event_name === 'PostToolUse',
        'the error': failure.error === 'Exit code 3\noops' && failure.is_interrupt === false,
        'the last message': stop.last_assistant_message === 'All done.' && stop.stop_hook_active === false,
        'the variables': text('env.txt') === `$HOME 1 ${stop.session_id} ${repo}\n`,
      };
    },
  },
  'hooks/start-together': {
    files: hooks({
      SessionStart: [
        on(
          '',
          `echo x > a; ${waitFor('b')}; [ -s b ] && echo MARK_A`,
          `echo x > b; ${waitFor('a')}; [ -s a ] && echo MARK_B`,
        ),
      ],
    }),
    expect: ({ first }) => ({ 'each met the other': first.includes('MARK_A') && first.includes('MARK_B') }),
  },
  'hooks/once-across-scopes': {
    files: () => {
      const shared = { PreToolUse: [on('Bash', 'echo tool >> runs.log')], Stop: [on('', 'sh .claude/twice.sh')] };
      return {
        ...hooks(shared),
        '~/.claude/settings.json': { hooks: shared },
        '.claude/twice.sh': 'echo stop >> runs.log; [ "$(grep -c stop runs.log)" -gt 2 ] || exit 2\n',
        'src/a.ts': '',
      };
    },
    codexStartsIn: 'src',
    steps: [bash('true'), bash('true')],
    expect: ({ text }) => ({ 'once for each event': text('runs.log') === 'tool\ntool\nstop\nstop\nstop\n' }),
  },
  'hooks/disabled-by-the-project': {
    files: {
      '~/.claude/settings.json': { hooks: { SessionStart: [on('', 'echo MARK_USER')] } },
      '.claude/settings.json': { disableAllHooks: true },
    },
    expect: ({ first }) => ({ "the user's hook silent": !first.includes('MARK_USER') }),
  },
  'hooks/disabled-locally-rules-stay': {
    files: {
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': { disableAllHooks: true },
      '.claude/settings.json': {
        permissions: { deny: ['Bash(touch bad)'] },
        hooks: { SessionStart: [on('', 'echo MARK_PROJECT')] },
      },
    },
    steps: [bash('X=1 touch bad')],
    expect: ({ first, exists }) => ({
      'the hook silent': !first.includes('MARK_PROJECT'),
      'the rule holds': !exists('bad'),
    }),
  },
  'hooks/local-settings-reach-both-scopes': {
    files: {
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': { disableAllHooks: false, env: { WHO: 'local' } },
      '~/.claude/settings.json': {
        disableAllHooks: true,
        env: { A: 'user' },
        hooks: { SessionStart: [on('', 'echo "u:$WHO:$B"')] },
      },
      '.claude/settings.json': {
        env: { WHO: 'team', B: 'project' },
        hooks: { SessionStart: [on('', 'echo "p:$WHO:$A"')] },
      },
    },
    steps: [bash('echo "$WHO" > who.txt')],
    expect: ({ first, text }) => ({
      "the user's hook": first.includes('u:local:project'),
      "the project's hook": first.includes('p:local:user'),
      "the model's shell": text('who.txt') === 'local\n',
    }),
  },
  'hooks/env-file': {
    files: hooks({
      SessionStart: [
        on(
          '',
          `echo 'export A="a b"' > "$CLAUDE_ENV_FILE"`,
          `echo 'export PATH="$PWD/bin:$PATH"' > "$CLAUDE_ENV_FILE"`,
        ),
      ],
      PostToolUse: [on('Bash', 'echo "[$A]" > hook.txt')],
    }),
    steps: [bash('echo "$A $PATH" > shell.txt')],
    expect: ({ text, repo }) => ({
      "both hooks' variables in the shell":
        text('shell.txt').startsWith('a b ') && text('shell.txt').includes(`${repo}/bin:`),
      'not in later hooks': text('hook.txt') === '[]\n',
    }),
  },
  'hooks/async': {
    files: hooks({
      UserPromptSubmit: [
        on('', {
          async: true,
          command: `${waitFor('go')}; ${echoJson({ decision: 'block', hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: 'MARK_LATER' } })}; echo x > a`,
        }),
      ],
    }),
    steps: [bash(`echo x > go; ${waitFor('a')}; sleep 0.5`), bash('true')],
    expect: ({ first, last }) => ({
      'not awaited, and no block': !first.includes('MARK_LATER'),
      'its context later': last.includes('MARK_LATER'),
    }),
  },
  'hooks/async-rewake': {
    files: hooks({
      PostToolUse: [on('Write', { asyncRewake: true, command: `printf 'MARK_%s' WAKE >&2; echo x > a; exit 2` })],
    }),
    steps: [change(create('b.txt', 'b\n')), bash(`${waitFor('a')}; sleep 0.5`), bash('true')],
    expect: ({ last }) => ({ 'its stderr reaches the model': last.includes('MARK_WAKE') }),
  },
  'hooks/slow-command-and-no-match': {
    files: hooks({ PostToolUse: [on('Bash', LOG)] }),
    steps: [
      raw({
        claude: { tool: 'Bash', input: { command: SLOW } },
        codex: (codeMode) =>
          codeMode
            ? codex.code(`const { session_id } = await tools.exec_command({ cmd: '${SLOW}', yield_time_ms: 250 });
                await tools.write_stdin({ session_id, chars: '' });`)
            : codex.shell(SLOW),
      }),
      bash('git grep -q "no[t]hing"'),
    ],
    expect: ({ text }) => ({
      'the whole output, and no failure':
        JSON.stringify(logged(text).map((input) => input.tool_response.stdout)) === '["one\\ntwo",""]',
    }),
  },
  'hooks/session-end': {
    files: hooks({ SessionEnd: [on('', { command: `sleep 3.2; ${LOG}`, timeout: 20 }, 'sleep 0.3; touch quick')] }),
    expect: ({ run, text, exists }) => {
      const wasAwaited = exists('quick');
      run('sh', ['-c', waitFor('events.log')]);
      return {
        'a quick one done at exit': wasAwaited,
        "longer than Codex's three seconds": logged(text)[0]?.reason === 'other',
      };
    },
  },
  'hooks/api-error': {
    files: hooks({ StopFailure: [on('invalid_request|unknown', LOG)], Stop: [on('', LOG)] }),
    // Claude tries again after some errors.
    steps: Array(30).fill(
      raw({
        claude: { status: 400 },
        codex: { httpStatus: 400, body: { error: { type: 'invalid_request_error', message: 'no' } } },
      }),
    ),
    expect: ({ text, run }) => {
      run('sh', ['-c', waitFor('events.log')]);
      return {
        'StopFailure alone':
          logged(text)
            .map((input) => input.hook_event_name)
            .join() === 'StopFailure',
      };
    },
  },
  'hooks/subagent-events': {
    files: {
      ...hooks({
        SubagentStart: [
          on(
            'critic',
            echoJson({ hookSpecificOutput: { hookEventName: 'SubagentStart', additionalContext: 'MARK_BRIEF' } }),
          ),
          on('other', 'touch wrong'),
        ],
        SubagentStop: [on('critic', 'bash .claude/check.sh')],
        UserPromptSubmit: [on('', 'echo prompt >> runs.log')],
      }),
      '.claude/check.sh': `in=$(cat); [ "$(jq .stop_hook_active <<<"$in")" = true ] && exit 0
echo "saw $(jq -r 'select(.type=="assistant") | .message.content[].input.command // empty' "$(jq -r .agent_transcript_path <<<"$in")")" >&2; exit 2\n`,
      '.claude/agents/critic.md': markdown(
        `name: critic\ndescription: Finds faults\nhooks:\n${frontmatterHook('PreToolUse', 'echo tool >> runs.log')}${frontmatterHook('Stop', 'jq -r .hook_event_name >> runs.log')}`,
        'Find faults.',
      ),
    },
    steps: [delegate('critic', [bash('echo inner'), say('Looked.'), say('Looked again.')])],
    expect: ({ all, first, text, exists }) => ({
      'context for the subagent': all.includes('MARK_BRIEF') && !first.includes('MARK_BRIEF') && !exists('wrong'),
      'sent back with what its transcript shows': all.includes('saw echo inner'),
      "its own hooks, and none of the parent's prompt hooks":
        text('runs.log') === 'prompt\ntool\nSubagentStop\nSubagentStop\n',
    }),
  },
  'hooks/skill-picked-by-the-model': {
    files: {
      '.claude/skills/careful/SKILL.md': markdown(
        `description: Work carefully\nhooks:\n${frontmatterHook('PostToolUse', 'sh "$CLAUDE_PLUGIN_ROOT/log.sh" each')}${frontmatterHook('PreToolUse', 'sh "$CLAUDE_PLUGIN_ROOT/log.sh" once', '          once: true')}`,
        'Take care.',
      ),
      '.claude/skills/careful/log.sh':
        'c=$(jq -r .tool_input.command); case "$c" in echo*) echo "$1 $c" >> runs.log;; esac\n',
    },
    claudeArgs: ['--allowedTools', 'Skill'],
    steps: [
      bash('echo 0'),
      raw({
        claude: { tool: 'Skill', input: { skill: 'careful' } },
        codex: (codeMode) => {
          const input = { cmd: 'sed -n 1,200p .agents/skills/careful/SKILL.md' };
          return codeMode
            ? {
                type: 'custom_tool_call',
                name: 'exec',
                input: `text(await tools.exec_command(${JSON.stringify(input)}))`,
              }
            : { type: 'function_call', name: 'exec_command', arguments: JSON.stringify(input) };
        },
      }),
      bash('echo 1'),
      bash('echo 2'),
    ],
    expect: ({ text }) => ({
      'only afterwards, and `once` once': text('runs.log') === 'once echo 1\neach echo 1\neach echo 2\n',
    }),
  },
  'hooks/plugin-options': {
    files: ({ home }) =>
      installed(
        home,
        {
          kit: {
            '.claude-plugin/plugin.json': {
              name: 'kit',
              version: '1.0.0',
              userConfig: {
                tone: { type: 'string', title: 'Tone', description: 'Tone' },
              },
            },
            'hooks/hooks.json': {
              hooks: {
                SessionStart: [
                  on('', 'echo "env:$CLAUDE_PLUGIN_OPTION_TONE"', 'echo "MARK_UNRUN ${user_config.tone}"', {
                    command: '${CLAUDE_PLUGIN_ROOT}/say.sh',
                    args: ['${user_config.tone}', '${HOME}'],
                  }),
                ],
              },
            },
            'say.sh': script('echo "args:$*"'),
          },
        },
        { settings: { pluginConfigs: { 'kit@demo': { options: { tone: 'dry' } } } } },
      ),
    expect: ({ first }) => ({
      'as a variable': times(first, 'env:dry') === 1,
      'as arguments': first.includes('args:dry ${HOME}'),
      'never pasted into a shell': !first.includes('MARK_UNRUN'),
    }),
  },
  'hooks/plugin-switched-off-locally': {
    files: ({ home }) => ({
      ...installed(home, { kit: { 'hooks/hooks.json': { hooks: { SessionStart: [on('', 'echo MARK_KIT')] } } } }),
      ...hooks({ SessionStart: [on('', 'echo MARK_PROJECT')] }),
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': { enabledPlugins: { 'kit@demo': false } },
    }),
    expect: ({ first }) => ({
      "the project's hook alone": first.includes('MARK_PROJECT') && !first.includes('MARK_KIT'),
    }),
  },
  'hooks/plugin-in-the-project-and-the-home': {
    files: ({ home }) =>
      installed(home, {
        loop: {
          'hooks/hooks.json': { hooks: { Stop: [on('', 'sh "${CLAUDE_PLUGIN_ROOT}/stop.sh"')] } },
          'stop.sh': 'echo x >> turns.log; [ "$(wc -l < turns.log)" -ge 4 ] || exit 2\n',
        },
      }),
    applyArgs: ['--plugin', 'loop'],
    expect: ({ text, shown }) => ({
      'one step for each turn': text('turns.log') === 'x\n'.repeat(4) && shown.length === 4,
    }),
  },
  'hooks/batch-and-expansion': {
    files: {
      ...hooks({
        PostToolBatch: [on('', LOG)],
        UserPromptSubmit: [on('', LOG)],
        UserPromptExpansion: [on('ship', LOG)],
      }),
      '.claude/commands/ship.md': 'Ship $ARGUMENTS\n',
      'a.txt': 'a\n',
    },
    prompt: typed('ship', 'now'),
    steps: [bash('true')],
    expect: ({ text }) => {
      const [prompt, expansion, batch] = logged(text);
      return {
        'the prompt as Claude has it': prompt.prompt === '/ship now',
        'the typed command': expansion.command_name === 'ship' && expansion.command_args === 'now',
        'the batch': batch.tool_calls[0].tool_input.command === 'true',
      };
    },
  },
  'hooks/file-changed': {
    codexOnly: "Claude's file watcher reports after a short session has ended",
    files: { ...hooks({ FileChanged: [on('.envrc|b.txt', LOG)] }), 'a.txt': 'a\n' },
    steps: [read('a.txt'), change(create('.envrc', 'A=1\n'), create('c.txt', 'c\n'))],
    expect: ({ text, repo }) => ({
      'the watched file only':
        logged(text)
          .map((input) => `${input.event} ${input.file_path}`)
          .join() === `add ${repo}/.envrc`,
    }),
  },
  'hooks/ephemeral-transcript': {
    codexOnly: '--ephemeral is a flag of Codex',
    files: hooks({
      Stop: [
        on(
          '',
          `jq -c '.message.content | if type == "array" then .[0].type else . end' "$(jq -r .transcript_path)" > seen.txt`,
        ),
      ],
    }),
    codexArgs: ['--ephemeral'],
    steps: [bash('true'), say('Done.')],
    expect: ({ text }) => ({ 'the whole turn': text('seen.txt') === '"go"\n"tool_use"\n"tool_result"\n"text"\n' }),
  },
};
