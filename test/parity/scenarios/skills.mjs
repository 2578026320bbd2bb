import { markdown, script, typed } from '../kit.mjs';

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
};
