import type { Outcome } from '../outcome.ts';

/** What a note code means. Its texts are Markdown, and are shown once however many items carry the code. */
export interface NoteDefinition {
  /** The best outcome that an item with this note can have. Absent when the note only informs. */
  outcome?: Exclude<Outcome, 'native' | 'wrapped'>;
  /** `guard`: something that Claude would stop can get through. `person`: somebody must act, whatever the outcome. */
  concern?: 'guard' | 'person';
  message: string;
  /** Required for `partial`, `manual` and `invalid`, and with a concern. */
  fix?: string;
}

export type NoteCatalog = Record<string, NoteDefinition>;
