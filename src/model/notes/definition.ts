import type { Outcome } from '../outcome.ts';

/**
 * What a note code means. Its texts are Markdown, and are shown once however many items carry the code.
 * They end up in the user's repository, so they name no page of our manual.
 * The views place a note by these properties alone, so a new code needs no change in them.
 */
export interface NoteDefinition {
  /** The best outcome that an item with this note can have. Absent when the note only informs. */
  outcome?: Exclude<Outcome, 'native' | 'wrapped'>;
  /** `guard`: something that Claude would stop can get through. `person`: somebody must act, whatever the outcome. */
  concern?: 'guard' | 'person';
  message: string;
  /** A note with a concern needs one too. */
  fix?: string;
  /** It is true of every setup that has such an item, so it is said once and names no item. */
  isGeneral?: true;
  /** The fault is in the Claude setup, and Claude Code has it too. Every `invalid` note counts as one. */
  isSourceFault?: true;
  /** The item stands for content that was not read, and so may hold guards that were not seen. */
  isUnread?: true;
  /** Something that was written for Codex takes the item's place, and may do otherwise. */
  isUncompared?: true;
  /** It cannot wait, as a leaked token cannot: it comes first in its section and is never cut. */
  isUrgent?: true;
  /** The fix is an edit of the item's own Claude files, so it is not offered for a part of somebody else's plugin. */
  fixEditsSource?: true;
}

type NoteTraits = Omit<NoteDefinition, 'outcome' | 'message'>;

/** It only informs. */
export function remark(message: string, traits?: NoteTraits): NoteDefinition {
  return { message, ...traits };
}

export function skipped(message: string, traits?: NoteTraits): NoteDefinition {
  return { outcome: 'skipped', message, ...traits };
}

/** It leaves the outcome as it is, and says what to do. */
export const advice = withFix();
export const partial = withFix('partial');
export const manual = withFix('manual');
export const invalid = withFix('invalid');

/** A note that tells of a loss cannot be written without its fix. */
function withFix(
  outcome?: NoteDefinition['outcome'],
): (message: string, fix: string, traits?: NoteTraits) => NoteDefinition {
  return (message, fix, traits) => ({ outcome, message, fix, ...traits });
}
