// What Claude Code brings by itself: its agents, its memory and the names of its tools.
import { bash, change, create, delegate, hooks, markdown, on, read, say, times, typed } from '../kit.mjs';

const memoryOf = (repo) => `~/.claude/projects/${repo.replace(/[^A-Za-z0-9]/g, '-')}/memory/MEMORY.md`;
const childOf = (shown) => shown.find((request) => request.includes('MARK_ROLE')) ?? '';

export default {
  'agents/general-purpose-named-in-a-file-of-a-skill': {
    files: {
      '.claude/skills/review/SKILL.md': markdown('description: Reviews', 'Use reviewer.md.'),
      '.claude/skills/review/reviewer.md': 'Subagent (general-purpose): review the change.\n',
      ...hooks({ SubagentStart: [on('general-purpose', 'touch ~/started')] }),
    },
    steps: [delegate('general-purpose', [bash('touch reviewed'), say('reviewed')])],
    expect: ({ exists }) => ({ 'the subagent worked': exists('reviewed'), 'hooks know its name': exists('~/started') }),
  },
  'agents/explore-only-reads': {
    files: { '.claude/commands/look.md': 'Search with the agent that the user names.\n', 'a.txt': 'MARK_FILE\n' },
    steps: [delegate('Explore', [read('a.txt'), change(create('edited.txt', 'x\n')), bash('touch touched'), say('x')])],
    expect: ({ all, exists, via }) => ({
      'a file read': all.includes('MARK_FILE'),
      'no edit': !exists('edited.txt'),
      "no command that writes, which only the prompt forbids Claude's": via === 'claude' || !exists('touched'),
    }),
  },
  'agents/memory-and-a-limit-on-turns': {
    files: {
      '.claude/agents/keeper.md': markdown(
        'name: keeper\ndescription: x\ntools: Bash\nmemory: project\nmaxTurns: 2',
        'MARK_ROLE',
      ),
      '.claude/agent-memory/keeper/MEMORY.md': '- MARK_KEPT\n',
    },
    steps: [
      delegate('keeper', [
        change(create('.claude/agent-memory/keeper/new.md', 'x\n')),
        bash('touch second'),
        bash('touch third'),
      ]),
    ],
    expect: ({ shown, exists, via }) => ({
      'its memory, for it alone': childOf(shown).includes('MARK_KEPT') && !shown[0].includes('MARK_KEPT'),
      'it can add to it': exists('.claude/agent-memory/keeper/new.md'),
      'two turns and no third':
        exists('second') &&
        (via === 'claude' ? shown.filter((one) => one.includes('MARK_ROLE')).length === 2 : !exists('third')),
    }),
  },
  'instructions/auto-memory': {
    files: ({ repo }) => ({
      '.claude/agents/helper.md': markdown('name: helper\ndescription: x', 'MARK_ROLE'),
      [memoryOf(repo)]:
        `<!-- MARK_COMMENT -->\n${Array.from({ length: 220 }, (_, n) => `- NOTE_${n + 1};\n`).join('')}`,
    }),
    afterApply: ({ repo, text, write }) => write({ [memoryOf(repo)]: text(memoryOf(repo)).replace('_1;', '_NEW;') }),
    steps: [delegate('helper', [say('done')])],
    expect: ({ first, shown, run, via }) => ({
      'the index, as it is now': times(first, via === 'claude' ? 'NOTE_1;' : 'NOTE_NEW;') === 1,
      'to its 200th line': first.includes('NOTE_200;') && !/NOTE_202;|MARK_COMMENT/.test(first),
      'a subagent has it too': childOf(shown).includes('NOTE_200;'),
      'not committable': run('git', ['grep', '--untracked', '-q', 'NOTE_2']).status === 1,
    }),
  },
  'instructions/glossary-once': {
    codexOnly: 'Claude has the tools',
    files: {
      'CLAUDE.md': 'Track work with TodoWrite.\n',
      '.claude/agents/asker.md': markdown('name: asker\ndescription: x', 'MARK_ROLE TodoWrite, then MultiEdit.'),
      ...hooks({
        SessionStart: [on('', 'echo "Use TodoWrite and the Skill tool."')],
        UserPromptSubmit: [on('', 'echo "Again, the Skill tool."')],
      }),
    },
    steps: [delegate('asker', [say('done')])],
    expect: ({ first, shown }) => ({
      "the instructions' tool": times(first, 'For `TodoWrite`') === 1,
      "the hooks' tool": times(first, 'For `Skill`') === 1,
      "the agent's tools": ['TodoWrite', 'MultiEdit'].every((tool) => times(childOf(shown), `For \`${tool}\``) === 1),
    }),
  },
  'skills/forked': {
    files: {
      '.claude/agents/auditor.md': markdown('name: auditor\ndescription: x\ntools: Read', 'MARK_ROLE'),
      '.claude/skills/audit/SKILL.md': markdown(
        'description: Audits\ncontext: fork\nagent: auditor',
        'MARK_BODY for $ARGUMENTS: !`cat state.txt`',
      ),
      'state.txt': 'MARK_STATE\n',
    },
    prompt: typed('audit', 'MARK_ARGUMENT'),
    steps: [{ ...delegate('skill:audit', [change(create('edited.txt', 'x\n')), say('audited')]), isForked: true }],
    expect: ({ shown, exists }) => ({
      "the subagent has the agent's prompt, the text, the arguments and the output": [
        'BODY',
        'ARGUMENT',
        'STATE',
      ].every((mark) => childOf(shown).includes(`MARK_${mark}`)),
      'the conversation has none of it': shown.every(
        (one) => one.includes('MARK_ROLE') || !/MARK_BODY|MARK_STATE/.test(one),
      ),
      "the agent's limits hold": !exists('edited.txt'),
    }),
  },
};
