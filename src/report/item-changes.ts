import type { GuardChange } from '../model/changed-item.ts';

export const GUARD_CHANGE_WORDS: Record<GuardChange, string> = {
  removed: 'removed',
  weakened: 'weakened',
  unenforced: 'added, but not enforced',
  changed: 'changed',
  added: 'added',
};
