import type { NoteCatalog } from './definition.ts';

export const LEFTOVER_NOTES = {
  'import-doubled-hook': {
    isUrgent: true,
    outcome: 'partial',
    concern: 'person',
    message: 'Codex has its own copy of this hook, as its `/import` leaves one, so the hook runs twice.',
    fix: 'Delete that entry from the file named, and its script under `.codex/hooks/` if it has one.',
  },
  'import-renamed-skill': {
    isUrgent: true,
    concern: 'person',
    message: "Codex's `/import` left a reworded copy of this command as a `source-command-…` skill.",
    fix: 'Delete the folder named; the command is converted under its own name.',
  },
  'import-reworded-instructions': {
    isUrgent: true,
    concern: 'person',
    message:
      '`AGENTS.md` holds a copy of this text with "Claude" reworded to "Codex", as Codex\'s `/import` writes it, so the model gets both.',
    fix: 'Delete the reworded copy from `AGENTS.md`, outside the cc2codex block, and run `cc2codex apply`.',
  },
  'import-leaked-value': {
    isUrgent: true,
    concern: 'person',
    message:
      "A personal value of this item stands in the project's `.codex/`, which git does not ignore. Codex's `/import` copies tokens there.",
    fix: 'Delete the key or hook named. If it is a token and was ever committed, replace the token.',
  },
} satisfies NoteCatalog;
