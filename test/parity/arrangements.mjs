// Ways to lay out instruction files. Each `MARK_` word must reach the model once, in both tools.
// `outcomes` is what `apply` claims, by source path.
const RULE = { '.claude/rules/style.md': 'MARK_RULE\n' };
const BLOCK = '<!-- cc2codex:start (generated from the Claude setup; edit that instead) -->';
const READS_BOTH = {
  pluginConfigs: { 'cc-plugin-agents-md@builtin': { options: { instructionFiles: 'claude-md-and-agents-md' } } },
};

export const ARRANGEMENTS = {
  'every-scope': {
    files: {
      '.gitignore': 'CLAUDE.local.md\n',
      'CLAUDE.md': 'MARK_ROOT\n',
      '.claude/CLAUDE.md': 'MARK_DOT\n',
      'CLAUDE.local.md': 'MARK_LOCAL\n',
      '~/work/CLAUDE.md': 'MARK_ANCESTOR\n',
      '~/.claude/CLAUDE.md': 'MARK_USER @~/notes.md\n',
      '~/notes.md': 'MARK_NOTES\n',
      '~/.claude/rules/mine.md': 'MARK_MINE\n',
      ...RULE,
    },
    outcomes: { 'CLAUDE.md': 'native', 'CLAUDE.local.md': 'wrapped', '~/notes.md': 'native' },
  },
  'agents-md-links-to-claude-md': {
    files: {
      'CLAUDE.md': 'MARK_ROOT @a.md\n<!-- x -->\n',
      'AGENTS.md': { link: 'CLAUDE.md' },
      'a.md': 'MARK_A\n',
      ...RULE,
    },
    outcomes: { 'CLAUDE.md': 'native', 'a.md': 'wrapped' },
  },
  'linked-to-agents-md': {
    files: { 'AGENTS.md': 'MARK_SHARED\n', 'CLAUDE.md': { link: 'AGENTS.md' }, ...RULE },
    outcomes: { 'CLAUDE.md': 'native', '.claude/rules/style.md': 'wrapped' },
  },
  'imports-agents-md': {
    files: { 'CLAUDE.md': '@AGENTS.md\n\nMARK_ROOT\n', 'AGENTS.md': 'MARK_SHARED\n', ...RULE },
    outcomes: { 'CLAUDE.md': 'wrapped', 'AGENTS.md': 'native' },
  },
  'imports-a-missing-agents-md': {
    files: { 'CLAUDE.md': '@AGENTS.md\n\nMARK_ROOT\n' },
    outcomes: { 'CLAUDE.md': 'wrapped' },
  },
  'rules-only': { files: RULE, outcomes: { '.claude/rules/style.md': 'wrapped' } },
  'no-claude-md': {
    files: { 'AGENTS.md': 'MARK_SHARED @a.md\n', 'a.md': 'MARK_A\n', '.claude/AGENTS.md': 'MARK_DOT\n', ...RULE },
    outcomes: { 'AGENTS.md': 'native', 'a.md': 'wrapped' },
  },
  'claude-reads-both': {
    files: { 'CLAUDE.md': 'MARK_ROOT\n', 'AGENTS.md': 'MARK_SHARED\n', '~/.claude/settings.json': READS_BOTH },
    outcomes: { 'CLAUDE.md': 'wrapped' },
  },
  'local-imports-agents-md': {
    files: {
      '.gitignore': 'CLAUDE.local.md\n',
      'CLAUDE.md': 'MARK_ROOT\n',
      'AGENTS.md': 'MARK_SHARED\n',
      'CLAUDE.local.md': 'MARK_LOCAL @AGENTS.md\n',
    },
    outcomes: { 'CLAUDE.md': 'wrapped' },
  },
  'override-files': {
    files: {
      'CLAUDE.md': 'MARK_ROOT @AGENTS.md\n',
      'AGENTS.md': 'MARK_SHARED\n',
      'AGENTS.override.md': '',
      '~/.claude/CLAUDE.md': 'MARK_USER\n',
      '~/.codex/AGENTS.override.md': 'Mine.\n',
    },
    outcomes: { 'AGENTS.md': 'wrapped', '~/.claude/CLAUDE.md': 'wrapped' },
  },
  'personal-override-file': {
    files: { '.gitignore': 'AGENTS.override.md\n', 'CLAUDE.md': 'MARK_ROOT\n', 'AGENTS.override.md': 'Mine.\n' },
    outcomes: { 'CLAUDE.md': 'native' },
  },
  'already-in-agents-md': {
    files: { 'CLAUDE.md': '# Shop\n\nMARK_ROOT\n', 'AGENTS.md': 'Intro.\r\n\r\n# Shop\r\n\r\nMARK_ROOT\r\n', ...RULE },
    outcomes: { 'CLAUDE.md': 'native', '.claude/rules/style.md': 'native' },
  },
  'claude-md-as-fallback': {
    files: { 'CLAUDE.md': 'MARK_ROOT\n', '.codex/config.toml': 'project_doc_fallback_filenames = ["CLAUDE.md"]\n' },
    outcomes: { 'CLAUDE.md': 'native' },
  },
  'claude-md-as-second-fallback': {
    files: {
      'CLAUDE.md': 'MARK_ROOT\n',
      '.codex/config.toml': 'project_doc_fallback_filenames = ["TEAM.md", "CLAUDE.md"]\n',
      ...RULE,
    },
    outcomes: { 'CLAUDE.md': 'wrapped' },
  },
  'user-files-linked': {
    files: {
      '~/.claude/CLAUDE.md': 'MARK_USER\n',
      '~/.codex/AGENTS.md': { link: '../.claude/CLAUDE.md' },
      '~/.claude/rules/mine.md': 'MARK_MINE\n',
    },
    outcomes: { '~/.claude/CLAUDE.md': 'native', '~/.claude/rules/mine.md': 'wrapped' },
  },
  'holds-our-markers': {
    files: { 'CLAUDE.md': `\`\`\`\n${BLOCK}\nMARK_INSIDE\n<!-- cc2codex:end -->\n\`\`\`\nMARK_AFTER\n`, ...RULE },
    outcomes: { 'CLAUDE.md': 'wrapped', '.claude/rules/style.md': 'native' },
  },
  'imports-a-rule': {
    files: { '.claude/CLAUDE.md': 'MARK_ROOT @rules/style.md\n', ...RULE },
    outcomes: { '.claude/rules/style.md': 'native' },
  },
  'own-size-limit': {
    files: {
      'CLAUDE.md': `${'Filler.\n'.repeat(200)}MARK_ROOT\n`,
      '.codex/config.toml': 'project_doc_max_bytes = 999\n',
    },
    outcomes: { 'CLAUDE.md': 'wrapped' },
  },
};

export const marksIn = (value) => JSON.stringify(value).match(/MARK_[A-Z]+/g) ?? [];
