import { markdown, raw, script, times, typed } from '../kit.mjs';
import { code, shell } from '../../support/codex-driver.mjs';

/** The model runs the command that the skill's text gives between RUN and END. */
const commandIn = (request) => JSON.parse(`"${/RUN (.*?) END/.exec(JSON.stringify(request))[1]}"`);
const runAsWritten = raw({
  claude: (request) => ({ tool: 'Bash', input: { command: commandIn(request) } }),
  codex: (codeMode) => (request) =>
    codeMode
      ? code(`text(await tools.exec_command(${JSON.stringify({ cmd: commandIn(request) })}))`)
      : shell(commandIn(request)),
});
const skill = (name, frontmatter, body = 'Text.') => ({
  [`.claude/skills/${name}/SKILL.md`]: markdown(frontmatter, body),
});

export default {
  'skills/description-and-files': {
    files: {
      '.claude/skills/release/SKILL.md': markdown(
        'name: release\ndescription: Cut a release',
        'Run ${CLAUDE_SKILL_DIR}/notes.sh. MARK_BODY',
      ),
      '.claude/skills/release/notes.sh': script('echo notes'),
      '.claude/skills/triage/SKILL.md': markdown('name: triage\ndescription: Use when MARK_TRIGGER', 'MARK_UNUSED'),
    },
    prompt: typed('release'),
    expect: ({ first }) => ({
      'the body, with its folder resolved':
        first.includes('MARK_BODY') && !first.includes('${CLAUDE_SKILL_DIR}/notes.sh'),
      "the other skill's description only": first.includes('MARK_TRIGGER') && !first.includes('MARK_UNUSED'),
    }),
  },
  'skills/paths-work-from-a-subfolder-without-hooks': {
    repoName: 'my shop',
    files: {
      ...skill(
        'tour',
        'description: Tour',
        'RUN "${CLAUDE_SKILL_DIR}/bin/say.sh" "${CLAUDE_PROJECT_DIR}/top.txt" "${CLAUDE_SESSION_ID}" END',
      ),
      '.claude/skills/tour/bin/say.sh': script('echo "$(cat "$1")_with_${#2}_characters"'),
      'top.txt': 'MARK_TOP',
      'deep/er/keep': '',
    },
    codexArgs: ['--disable', 'hooks'],
    codexStartsIn: 'deep/er',
    prompt: typed('tour'),
    steps: [runAsWritten],
    expect: ({ last }) => ({
      'its script found the file and had the id': last.includes('MARK_TOP_with_36_characters'),
      'with no word from the runtime': !last.includes('the user types `$name`'),
    }),
  },
  'skills/frontmatter-with-cr-line-ends': {
    files: {
      '.claude/skills/mark-old/SKILL.md': '---\rdescription: MARK_OLD\rdisable-model-invocation: true\r---\rText.\r',
      ...skill('mark-new', 'description: x\ndisable-model-invocation: true'),
    },
    expect: ({ first }) => ({
      'not applied with CR': first.includes('mark-old') && !first.includes('mark-old: MARK_OLD'),
      'applied with LF': !first.includes('mark-new'),
    }),
  },
  'skills/offers-what-claude-offers': {
    files: {
      '.claude/settings.json': {
        skillOverrides: { 'mark-off': 'off', 'mark-typed': 'user-invocable-only', 'mark-named': 'name-only' },
      },
      ...skill('mark-off', 'description: x'),
      ...skill('mark-typed', 'description: x'),
      ...skill('mark-named', 'description: MARK_UNSEEN'),
      ...skill('mark-manual', 'description: x\ndisable-model-invocation: yes'),
      '.claude/skills/mark-manual/agents/openai.yaml': 'interface:\n  display_name: Manual\n',
      ...skill('misspelt', 'description: MARK_MISSPELT\ndisableModelInvocation: true'),
      ...skill('quiet', 'description: Use when: a: MARK_QUIET\nwhen_to_use: MARK_WHEN\nuser-invocable: false'),
      '.claude/skills/quiet/templates/mark-inner/SKILL.md': markdown('name: mark-inner\ndescription: x', 'Template'),
      '.claude/commands/scoped.md': markdown('description: MARK_SCOPED\npaths: src/**', 'Text.'),
      '.claude/commands/bare.md': '# MARK_FIRST_LINE\n\nMore.\n',
      '~/.claude/skills/mine/SKILL.md': markdown('description: MARK_USER', 'Text.'),
      '.gitignore': '.claude/skills/private\n',
      ...skill('private', 'description: MARK_LOCAL'),
    },
    expect: ({ first, run }) => ({
      ...Object.fromEntries(
        [
          'mark-named',
          'MARK_MISSPELT',
          'MARK_QUIET',
          'MARK_WHEN',
          'scoped: MARK_SCOPED',
          'MARK_FIRST_LINE',
          'MARK_USER',
          'MARK_LOCAL',
        ].map((mark) => [`offers ${mark}`, first.includes(mark)]),
      ),
      ...Object.fromEntries(
        ['mark-off', 'mark-typed', 'mark-manual', 'mark-inner', 'MARK_UNSEEN'].map((mark) => [
          `hides ${mark}`,
          !first.includes(mark),
        ]),
      ),
      'git sees nothing of the ignored one': run('git', ['grep', '--untracked', 'MARK_LOCAL']).stdout === '',
    }),
  },
  'skills/typed-by-its-frontmatter-name': {
    files: skill('folder', 'name: other\ndescription: x', 'MARK_BODY'),
    prompt: typed('other'),
    expect: ({ first }) => ({ 'the body, once': times(first, 'MARK_BODY') === 1 }),
  },
  'skills/a-name-that-codex-cannot-type': {
    files: skill('next.js', 'description: x', 'MARK_BODY'),
    prompt: typed('next.js'),
    expect: ({ first }) => ({ 'the body, once': times(first, 'MARK_BODY') === 1 }),
  },
  'skills/in-a-repository-that-is-a-plugin': {
    files: { '.claude-plugin/plugin.json': { name: 'kit' }, ...skill('tidy', 'description: x', 'MARK_BODY') },
    prompt: typed('tidy'),
    expect: ({ first }) => ({ 'the body, once': times(first, 'MARK_BODY') === 1 }),
  },
  'skills/linked-from-the-codex-folder': {
    files: {
      '.agents/skills/shared/SKILL.md': markdown('name: shared\ndescription: x', 'MARK_SHARED'),
      '.claude/skills': { link: '../.agents/skills' },
      '.claude/commands/extra.md': markdown('description: MARK_EXTRA', 'Text.'),
    },
    prompt: typed('shared'),
    expect: ({ first, exists }) => ({
      'the body, once': times(first, 'MARK_SHARED') === 1,
      'the command offered once': times(first, 'MARK_EXTRA') === 1,
      'nothing written where Claude reads': !exists('.claude/skills/extra'),
    }),
  },
};
