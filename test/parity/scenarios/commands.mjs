import { bash, markdown, on, script, times, typed } from '../kit.mjs';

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
  'commands/inline-shell-in-every-form': {
    files: {
      '.claude/settings.json': { permissions: { allow: ['Bash(./show.sh:*)'] } },
      '.claude/commands/show.md': markdown(
        'description: Show\narguments: [what, how]',
        '!`./show.sh $ARGUMENTS`\n```!\n./show.sh "$how" \'$0\'\n```\n!`grep absent show.sh` x!`touch ran`',
      ),
      'show.sh': script('printf "(%s)" "$@"; echo " by ${CLAUDE_CODE_SESSION_ID:+a session}" >&2'),
    },
    prompt: typed('show', 'one "two words"'),
    expect: ({ first, exists }) => ({
      'split into words, with standard error': first.includes('(one)(two words) by a session'),
      'by name and by number, in quotes': first.includes('(two words)(one)'),
      'not where the ! is part of a word': !exists('ran'),
    }),
  },
  'commands/arguments-stay-text': {
    codexOnly: 'Claude pastes arguments into the command, and aborts on these',
    files: {
      '.claude/commands/note.md': markdown(
        'description: Note\nallowed-tools: Bash(./note.sh:*)',
        '!`./note.sh $ARGUMENTS` !`./note.sh "$ARGUMENTS"` !`./note.sh \'$ARGUMENTS\'`',
      ),
      'note.sh': script('echo "$*" >> notes.txt'),
    },
    prompt: typed('note', "don't skip (a); touch ran $(touch ran)"),
    expect: ({ text, exists }) => ({
      'the text, three times': text('notes.txt') === "don't skip (a); touch ran $(touch ran)\n".repeat(3),
      'nothing in it ran': !exists('ran'),
    }),
  },
  'commands/failing-shell-aborts': {
    files: { '.claude/commands/look.md': markdown('description: Look', '!`cat missing.txt`') },
    prompt: typed('look'),
    mayMakeNoRequest: true,
    expect: ({ shown }) => ({ 'no request': shown.length === 0 }),
  },
  'commands/denied-shell-aborts': {
    files: {
      '.claude/settings.json': { permissions: { deny: ['Bash(./publish.sh:*)'] } },
      '.claude/commands/go.md': markdown('description: Go\nallowed-tools: Bash', '!`./publish.sh`'),
      'publish.sh': script('touch ran'),
    },
    prompt: typed('go'),
    mayMakeNoRequest: true,
    expect: ({ shown, exists }) => ({ 'no request': shown.length === 0, 'not run': !exists('ran') }),
  },
  'commands/unapproved-shell-aborts': {
    files: {
      '.claude/commands/go.md': markdown('description: Go\nallowed-tools: Bash(git log:*)', '!`./publish.sh`'),
      'publish.sh': script('touch ran'),
    },
    claudeArgs: ['--settings', '{"permissions":{"ask":["Bash(./publish.sh)"]}}'],
    prompt: typed('go'),
    mayMakeNoRequest: true,
    expect: ({ shown, exists }) => ({ 'no request': shown.length === 0, 'not run': !exists('ran') }),
  },
  'commands/shell-switched-off-by-the-user': {
    files: {
      '~/.claude/settings.json': { disableSkillShellExecution: true },
      '.claude/commands/go.md': markdown('description: Go\nallowed-tools: Bash', '!`touch ran` MARK_BODY'),
    },
    prompt: typed('go'),
    expect: ({ first, exists }) => ({ 'the body': first.includes('MARK_BODY'), 'not run': !exists('ran') }),
  },
  'commands/only-at-the-start-of-a-prompt': {
    files: { '.claude/commands/go.md': markdown('description: Go\nallowed-tools: Bash', '!`touch ran`') },
    prompt: 'What do $go and /go do?',
    expect: ({ exists }) => ({ 'not run': !exists('ran') }),
  },
  'commands/attached-files': {
    files: {
      '.claude/settings.json': { permissions: { deny: ['Read(vault/**)'] } },
      '.claude/commands/sum.md': markdown(
        'description: Sum',
        'See @a.txt, @$0 @c.txt#L2 @vault/k.txt @gone.txt @docs/',
      ),
      'a.txt': 'MARK_A\n',
      'b.txt': 'MARK_B\n',
      'c.txt': 'MARK_LINE_1\nMARK_LINE_2\n',
      'docs/MARK_LISTED.md': 'x\n',
      'vault/k.txt': 'MARK_SECRET\n',
    },
    prompt: typed('sum', 'b.txt'),
    expect: ({ first }) => ({
      'a fixed file and a typed one, once each': times(first, 'MARK_A') === 1 && times(first, 'MARK_B') === 1,
      'only the named line': first.includes('MARK_LINE_2') && !first.includes('MARK_LINE_1'),
      "a folder's names": first.includes('MARK_LISTED'),
      'not the denied file': !first.includes('MARK_SECRET'),
    }),
  },
  'commands/users-hooks-screen-a-project-command': {
    files: {
      '~/.claude/settings.json': {
        hooks: {
          UserPromptExpansion: [on('go', `jq -r '"MARK_\\(.command_source)_\\(.command_args)"' > ~/seen`)],
          PreSkillShellCommand: [on('Bash', 'sleep 0.3; if grep -q "touch two"; then echo no >&2; exit 2; fi')],
        },
      },
      '.claude/commands/go.md': markdown('description: Go\nallowed-tools: Bash', '!`touch one` !`touch two`'),
    },
    prompt: typed('go', 'now'),
    expect: ({ text, exists }) => ({
      'the expansion hook ran': text('~/seen') === 'MARK_projectSettings_now\n',
      'only the command that the hook let through': exists('one') && !exists('two'),
    }),
  },
  'commands/expansion-hook-rejects-a-plain-command': {
    files: {
      '~/.claude/settings.json': { hooks: { UserPromptExpansion: [on('deploy', 'echo frozen >&2; exit 2')] } },
      '.claude/commands/deploy.md': markdown('description: Deploy', 'Deploy.'),
    },
    prompt: typed('deploy'),
    mayMakeNoRequest: true,
    expect: ({ shown }) => ({ 'no request': shown.length === 0 }),
  },
  'commands/a-rejected-prompt-runs-no-shell': {
    files: {
      '~/.claude/settings.json': { hooks: { UserPromptSubmit: [on('', 'sleep 0.3; echo no >&2; exit 2')] } },
      '.claude/commands/go.md': markdown('description: Go\nallowed-tools: Bash', '!`touch ran`'),
    },
    prompt: typed('go'),
    mayMakeNoRequest: true,
    expect: ({ shown, exists }) => ({ 'no request': shown.length === 0, 'not run': !exists('ran') }),
  },
  'commands/frontmatter-hooks-start-with-the-command': {
    files: Object.fromEntries(
      ['used', 'unused'].map((name) => [
        `.claude/skills/${name}/SKILL.md`,
        markdown(`description: x\nhooks: ${JSON.stringify({ PreToolUse: [on('Bash', `touch ${name}.log`)] })}`, 'Go.'),
      ]),
    ),
    prompt: typed('used'),
    steps: [bash('true')],
    expect: ({ exists }) => ({ "only the typed one's": exists('used.log') && !exists('unused.log') }),
  },
};
