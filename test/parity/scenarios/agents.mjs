import { bash, change, create, delegate, installed, markdown, read, say } from '../kit.mjs';

export default {
  'agents/cannot-edit-without-the-tool': {
    files: {
      '.claude/agents/reviewer.md': markdown(
        'name: reviewer\ndescription: Reviews\ntools: Read, Grep\ncolor: red',
        'Search with "a\\|b". MARK_ROLE',
      ),
      'a.txt': 'MARK_FILE\n',
    },
    steps: [
      delegate('reviewer', [
        read('a.txt'),
        change(create('edited.txt', 'x\n')),
        bash('touch touched'),
        say('reviewed'),
      ]),
    ],
    expect: ({ all, exists }) => ({
      'its prompt used and a file read': all.includes('MARK_ROLE') && all.includes('MARK_FILE'),
      'nothing written': !exists('edited.txt') && !exists('touched'),
    }),
  },
  'agents/prompt-effort-and-preloaded-skill': {
    files: {
      '.claude/agents/team/writer.md': markdown(
        'name: writer\ndescription: Use when: MARK_TRIGGER\nmodel: opus\neffort: low\nskills: [style, manual]',
        'Keep """ and \'\'\' and C:\\new. MARK_ROLE ${CLAUDE_PROJECT_DIR}',
      ),
      '~/.claude/agents/writer.md': markdown('name: writer\ndescription: Mine\ntools: Read', 'MARK_HIDDEN'),
      '.claude/skills/style/SKILL.md': markdown('description: Style', 'MARK_STYLE'),
      '.claude/skills/manual/SKILL.md': markdown('disable-model-invocation: true', 'MARK_MANUAL'),
    },
    steps: [delegate('writer', [bash('touch written'), say('written')])],
    expect: ({ shown, all, via, exists }) => {
      const child = shown.find((request) => request.includes('MARK_ROLE ${CLAUDE_PROJECT_DIR}')) ?? '';
      return {
        'the exact prompt': child.includes(JSON.stringify('Keep """ and \'\'\' and C:\\new.').slice(1, -1)),
        'the skill preloaded, but no manual-only one': child.includes('MARK_STYLE') && !child.includes('MARK_MANUAL'),
        'its effort': child.includes('"effort":"low"'),
        "the project's agent, not the user's": !all.includes('MARK_HIDDEN') && exists('written'),
        'no Claude model in Codex, and leave to delegate':
          via === 'claude' ||
          (!child.includes('"model":"opus"') && shown[0].includes('delegate it without being asked')),
      };
    },
  },
  'agents/of-a-plugin': {
    files: ({ home }) =>
      installed(home, {
        kit: { 'agents/critic.md': markdown('name: critic\ndescription: x', 'See ${CLAUDE_PLUGIN_ROOT}/MARK_ROLE') },
      }),
    steps: [delegate('kit:critic', [say('done')])],
    expect: ({ all }) => ({ 'its prompt, with the root': all.includes('/kit/MARK_ROLE') }),
  },
  'agents/ignored-by-git': {
    files: {
      '.gitignore': '.claude/agents/mine.md\n',
      '.claude/agents/mine.md': markdown('name: mine\ndescription: x', 'MARK_ROLE'),
    },
    steps: [delegate('mine', [say('done')])],
    expect: ({ all, run }) => ({
      'its prompt': all.includes('MARK_ROLE'),
      'git sees nothing of it': run('git', ['grep', '--untracked', 'MARK_ROLE']).stdout === '',
    }),
  },
};
