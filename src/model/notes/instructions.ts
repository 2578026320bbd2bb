import type { NoteCatalog } from './definition.ts';

export const INSTRUCTION_NOTES = {
  'instruction-empty': {
    outcome: 'skipped',
    message: 'It holds no text for the model.',
  },
  'instruction-cut': {
    outcome: 'partial',
    concern: 'person',
    message: 'The `AGENTS.md` files are longer than your `project_doc_max_bytes`, so Codex cuts off their end.',
    fix: 'Raise that value in `.codex/config.toml`, or remove it and run `cc2codex apply`.',
  },
} satisfies NoteCatalog;
