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
  'instruction-memory-read-live': {
    isGeneral: true,
    message:
      "The model is given Claude's auto memory as it is at each start. It adds to it only when you ask, and with your approval, since the folder lies outside the sandbox. To bring over past conversations, use Codex's own `/import`.",
  },
  'instruction-claude-tools': {
    outcome: 'partial',
    fixEditsSource: true,
    message:
      'The text names tools of Claude Code that Codex has no counterpart for. The model is told the nearest thing.',
    fix: 'If the model goes astray, describe the step without naming the tool.',
  },
} satisfies NoteCatalog;
