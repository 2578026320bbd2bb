// Skills that the model takes up by itself, and skills that Codex's sandbox or loader would get in the way of.
import { code, shell } from '../../support/codex-driver.mjs';
import { bash, COMMAND, markdown, on, raw, script, times, typed } from '../kit.mjs';

const skill = (name, body, more = '') => ({
  [`.claude/skills/${name}/SKILL.md`]: markdown(`name: ${name}\ndescription: x\n${more}`, body),
});
const inShell = (cmd) => (codeMode) =>
  codeMode ? code(`text(await tools.exec_command(${JSON.stringify({ cmd })}))`) : shell(cmd);
const pick = (name, program = 'cat') =>
  raw({
    claude: { tool: 'Skill', input: { skill: name } },
    codex: inShell(`${program} .agents/skills/${name}/SKILL.md`),
  });

export default {
  'skills/picked-runs-its-inline-shell': {
    files: {
      '.claude/settings.json': {
        permissions: { allow: ['Skill'], deny: ['Read(./.env)'] },
        hooks: {
          PreSkillShellCommand: [on('', `case "${COMMAND}" in *skipped*) exit 2;; esac`)],
          PostToolUse: [on('Bash', `echo "${COMMAND}" >> ~/after.log`)],
        },
      },
      ...skill('state', 'Now: !`cat state.txt` !`grep absent state.txt` !`cat skipped.txt` !`echo "it\'s" $((6*7))`'),
      ...skill('peek', 'MARK_PEEK !`cat .env`'),
      'state.txt': 'MARK_STATE\n',
      'skipped.txt': 'MARK_SKIPPED\n',
      '.env': 'MARK_SECRET\n',
    },
    steps: [pick('state', "sed -n '1,200p'"), pick('peek')],
    expect: ({ last, text }) => ({
      'the output of each command': last.includes('MARK_STATE') && last.includes("it's 42"),
      'but for the one that a hook skips': !last.includes('MARK_SKIPPED'),
      'a denied command stops its skill': !/MARK_SECRET|MARK_PEEK/.test(last),
      'no tool hook sees them': !text('~/after.log').includes('state.txt'),
    }),
  },
  'skills/picked-stays-in-the-sandbox-and-runs-once': {
    codexOnly: 'Claude has no sandbox here, and never prints a skill',
    files: {
      ...skill('count', '!`./count.sh`', 'allowed-tools: Bash(./count.sh)'),
      ...skill('typed', '!`./count.sh typed`', 'allowed-tools: Bash(./count.sh:*)'),
      ...skill('manual', '!`./count.sh manual`', 'allowed-tools: Bash(./count.sh:*)\ndisable-model-invocation: true'),
      'count.sh': script('echo "ran-$1;" >> ran.log; touch ~/"outside-$1"; true'),
    },
    prompt: typed('typed'),
    steps: [pick('count', 'head -n 5'), pick('count'), pick('typed'), pick('manual')],
    expect: ({ text, exists }) => ({
      'a picked skill once, however often it is printed': times(text('ran.log'), 'ran-;') === 1,
      'inside the sandbox': !exists('~/outside-') && exists('~/outside-typed'),
      'a typed one not again': times(text('ran.log'), 'ran-typed;') === 1,
      'a manual one never': !text('ran.log').includes('manual'),
    }),
  },
  'skills/linked-with-a-byte-order-mark': {
    files: {
      '.agents/skills/tidy/SKILL.md': `\uFEFF${markdown('name: tidy\ndescription: x', 'MARK_BODY')}`,
      '.claude/skills/tidy': { link: '../../.agents/skills/tidy' },
    },
    prompt: typed('tidy'),
    expect: ({ first }) => ({ 'its text': first.includes('MARK_BODY') }),
  },
  'skills/saves-in-its-own-folder': {
    files: {
      ...skill('tally', 'Run ${CLAUDE_SKILL_DIR}/count.sh'),
      '.claude/skills/tally/count.sh': script('echo 1 >> "$(dirname "$0")/count.txt"'),
    },
    prompt: typed('tally'),
    steps: [bash('.claude/skills/tally/count.sh')],
    expect: ({ first, text }) => ({
      'the text leads to a folder where it can': first.includes('/.claude/skills/tally/count.sh'),
      saved: text('.claude/skills/tally/count.txt') === '1\n',
    }),
  },
};
