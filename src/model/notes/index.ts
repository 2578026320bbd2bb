import type { NoteDefinition } from './definition.ts';
import { HOOK_NOTES } from './hooks.ts';
import { PERMISSION_NOTES } from './permissions.ts';
import { SETTING_NOTES } from './settings.ts';
import { SKILL_NOTES } from './skills.ts';
import { SOURCE_NOTES } from './source.ts';
import { TARGET_NOTES } from './targets.ts';

/** Codes are public: a program may rely on one, so none is renamed or given another meaning. */
export const NOTES = {
  ...SOURCE_NOTES,
  ...HOOK_NOTES,
  ...PERMISSION_NOTES,
  ...SKILL_NOTES,
  ...SETTING_NOTES,
  ...TARGET_NOTES,
};

export type NoteCode = keyof typeof NOTES;

export interface Note {
  code: NoteCode;
  /** What is particular to this item, as one line of plain text with no line number. It may hold the user's words. */
  detail?: string;
  /** Text to paste or run, which completes the code's fix. */
  snippet?: string;
}

export function note(code: NoteCode, detail?: string, snippet?: string): Note {
  return { code, detail, snippet };
}

export function definitionOf(code: NoteCode): NoteDefinition {
  return NOTES[code];
}
