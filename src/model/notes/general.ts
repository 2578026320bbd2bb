import type { NoteCatalog } from './definition.ts';

export const GENERAL_NOTES = {
  excluded: {
    outcome: 'skipped',
    message: 'Left out by `--exclude` or the options file.',
  },
  'excluded-guard': {
    outcome: 'skipped',
    concern: 'guard',
    message: 'Left out by `--exclude` or the options file, so it stops nothing in Codex.',
    fix: 'To convert it, take its pattern out of `exclude` in the options file and run `cc2codex apply`.',
  },
} satisfies NoteCatalog;
