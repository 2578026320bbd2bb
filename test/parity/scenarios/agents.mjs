import { bash, change, create, delegate, markdown, read, say } from '../kit.mjs';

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
};
