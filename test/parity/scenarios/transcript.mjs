// What hooks find in the transcript.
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
  replace,
  say,
  script,
  typed,
} from '../kit.mjs';
import { code, shell } from '../../support/codex-driver.mjs';

/** A hook with its input in $input and its transcript in $transcript. It waits, since Claude writes that file late. */
const reader = (event, matcher, body) => ({
  ...hooks({ [event]: [on(matcher, '"$CLAUDE_PROJECT_DIR"/.claude/hooks/reader.sh')] }),
  '.claude/hooks/reader.sh': script(`input=$(cat); transcript=$(jq -r .transcript_path <<<"$input"); sleep 1\n${body}`),
});
const copiedAtStop = reader('Stop', '', 'cp "$transcript" ~/copy.jsonl');
const inputsOf = (name) => `jq -c '.message.content[]? | objects | select(.name == "${name}") | .input'`;
const orRefuse = (reason) => `|| { echo '${reason}' >&2; exit 2; }`;

/** A tool in Claude Code, and a command in Codex. */
const toolOr = (tool, input, cmd) =>
  raw({
    claude: { tool, input },
    codex: (codeMode) => (codeMode ? code(`text(await tools.exec_command(${JSON.stringify({ cmd })}))`) : shell(cmd)),
  });

const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Each call of a tool, with its result. */
function callsIn(text, tool) {
  const lines = linesOf(text).filter(({ type }) => type === 'user' || type === 'assistant');
  const blockOf = ({ message }) => message.content[0];
  return lines
    .map(blockOf)
    .filter(({ name }) => name === tool)
    .map(({ id, input }) => {
      const line = lines.find((other) => blockOf(other).tool_use_id === id);
      return { input, result: line.toolUseResult, text: blockOf(line).content, isError: blockOf(line).is_error };
    });
}

const commandLine = (name, args) =>
  `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
const typing = (name, files, word = name) => ({
  files,
  prompt: typed(word, 'now "or never"'),
  expect: ({ text }) => ({
    'the command line': linesOf(text('~/copy.jsonl')).some(
      ({ message }) => message?.content === commandLine(name, 'now "or never"'),
    ),
    'its text': text('~/copy.jsonl').includes('MARK_BODY'),
  }),
});

export default {
  'transcript/first-read-at-stop': {
    files: { ...copiedAtStop, 'gone.txt': 'one\ntwo\n', 'old.txt': 'old\n' },
    steps: [
      read('gone.txt'),
      change(replace('gone.txt', 'two', 'deux')),
      read('old.txt'),
      change(create('old.txt', 'new\n')),
      change(create('fresh.txt', 'fresh\n')),
      toolOr('Grep', { pattern: 'fresh', output_mode: 'content' }, 'rg fresh fresh.txt'),
      bash('rm gone.txt; echo no; exit 3'),
      say('Done.'),
    ],
    claudeArgs: ['--allowedTools', 'Grep'],
    expect: ({ text, at }) => {
      const calls = (tool) => callsIn(text('~/copy.jsonl'), tool);
      const [[first], [edit], [search], failed] = [calls('Read'), calls('Edit'), calls('Grep'), calls('Bash').at(-1)];
      return {
        'a Read of the file that is gone': first.input.file_path === at('gone.txt'),
        'with what it held then': first.text === '1\tone\n2\ttwo\n3\t' && first.result.file.content === 'one\ntwo\n',
        'its Edit': edit.input.old_string === 'two' && edit.result.newString === 'deux',
        'a Write over a file, and a new one':
          calls('Write')
            .map(({ result }) => result.type)
            .join() === 'update,create',
        'the search': search.input.pattern === 'fresh' && search.text.includes('fresh'),
        'the failure': failed.isError && failed.text === 'Exit code 3\nno' && failed.result === `Error: ${failed.text}`,
      };
    },
  },

  'transcript/skill-before-editing': {
    files: {
      '.claude/skills/style/SKILL.md': markdown('name: style\ndescription: Style', 'MARK_BODY'),
      '.claude/skills/other/SKILL.md': markdown('name: other\ndescription: Other', 'Other.'),
      ...reader(
        'PreToolUse',
        'Write',
        `cp "$transcript" ~/copy.jsonl; ${inputsOf('Skill')} "$transcript" | grep -q '"style"' ${orRefuse('Load the skill.')}`,
      ),
    },
    steps: [
      toolOr('Skill', { skill: 'other' }, 'cat .agents/skills/other/SKILL.md'),
      change(create('early.txt', 'x\n')),
      toolOr('Skill', { skill: 'style' }, "sed -n '1,200p' .agents/skills/style/SKILL.md"),
      change(create('late.txt', 'x\n')),
    ],
    expect: ({ exists, text }) => ({
      'refused after another skill': !exists('early.txt'),
      'allowed after this one': exists('late.txt'),
      'the refusal is a result': linesOf(text('~/copy.jsonl')).some(({ toolUseResult }) =>
        /^Error: .*Load the skill/s.test(toolUseResult),
      ),
      "the skill's text follows": /Base directory for this skill: [^"]*style\\n\\nMARK_BODY/.test(text('~/copy.jsonl')),
    }),
  },

  'transcript/hook-speaks-once': {
    files: reader(
      'PostToolUse',
      'Bash',
      `if grep -q '"hook_additional_context".*MARK_ADVICE' "$transcript"; then echo quiet; else
${echoJson({ hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: 'MARK_ADVICE' } })} >&3; echo spoke
fi 3>&1 >> ~/log`,
    ),
    steps: [bash('echo one'), bash('echo two')],
    expect: ({ text }) => ({ 'it finds its own advice': text('~/log') === 'spoke\nquiet\n' }),
  },

  'transcript/typed-command-in-a-folder': typing('git:ship', {
    ...copiedAtStop,
    '.claude/commands/git/ship.md': 'MARK_BODY $ARGUMENTS\n',
  }),

  'transcript/typed-command-of-a-plugin': typing('kit:go', ({ home }) => ({
    ...copiedAtStop,
    ...installed(home, { kit: { 'commands/go.md': 'MARK_BODY $ARGUMENTS\n' } }),
  })),

  'transcript/inside-a-subagent': {
    files: {
      '.claude/agents/checker.md': markdown('name: checker\ndescription: Checks', 'Check.'),
      ...reader(
        'PreToolUse',
        'Write',
        `own="\${transcript%.jsonl}/subagents/agent-$(jq -r .agent_id <<<"$input")"
cp "$transcript" ~/parent.jsonl; cp "$own.meta.json" ~/meta.json
${inputsOf('Read')} "$own.jsonl" | grep -q notes.txt ${orRefuse('Read the notes.')}`,
      ),
      'notes.txt': 'Notes.\n',
    },
    prompt: 'MARK_PROMPT',
    steps: [
      delegate('checker', [
        change(create('early.txt', 'x\n')),
        read('notes.txt'),
        change(create('late.txt', 'x\n')),
        say('Fine.'),
      ]),
    ],
    expect: ({ exists, text }) => ({
      'refused before the read': !exists('early.txt'),
      'allowed after it': exists('late.txt'),
      "the parent's prompt and call": /"content":"MARK_PROMPT"[^]*"name":"Agent"/.test(text('~/parent.jsonl')),
      "none of the subagent's calls there": !text('~/parent.jsonl').includes('early.txt'),
      'its type beside its transcript': JSON.parse(text('~/meta.json')).agentType === 'checker',
    }),
  },
};
