import { markdown, times, typed } from '../kit.mjs';

export default {
  'commands/in-a-subfolder-and-manual-only': {
    files: {
      '.claude/commands/db/migrate.md': markdown(
        'description: Write a migration\ndisable-model-invocation: true',
        'MARK_BODY',
      ),
      '.claude/commands/wipe-prod.md': markdown('description: Dangerous\ndisable-model-invocation: true', 'Wipe it.'),
    },
    prompt: typed('db:migrate'),
    expect: ({ first }) => ({
      'the body': first.includes('MARK_BODY'),
      'the other one not offered to the model': !first.includes('wipe-prod'),
    }),
  },
  'commands/arguments': {
    files: {
      '.claude/commands/fix.md': markdown(
        'description: Use when: a bug is filed\nargument-hint: [number] [mode]',
        'Fix issue #$ARGUMENTS now. MARK_BODY',
      ),
    },
    prompt: typed('fix', '4711'),
    expect: ({ first }) => ({
      'the body, once': times(first, 'MARK_BODY') === 1,
      'the placeholder filled in or explained':
        first.includes('MARK_BODY') && (!first.includes('#$ARGUMENTS') || times(first, '$ARGUMENTS') > 1),
    }),
  },
  'commands/inline-shell': {
    files: {
      '.claude/commands/ship.md': markdown(
        'description: Ship\nallowed-tools: Bash(git log:*)',
        'Last: !`git log --format=subject-%s $ARGUMENTS`\nMARK_BODY',
      ),
    },
    prompt: typed('ship', '-1'),
    expect: ({ first }) => ({
      'its output in the first request': first.includes('subject-setup'),
      'the body, once': times(first, 'MARK_BODY') === 1,
    }),
  },
};
