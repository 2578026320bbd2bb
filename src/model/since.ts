// What `check --since` found. Paths are from the project that the command line names.
import type { ChangedItem } from './plan.ts';

export interface Since {
  revision: string;
  items: ComparedItem[];
  remarks: SinceRemark[];
}

export interface ComparedItem extends ChangedItem {
  details: Detail[];
}

/** One field or file that differs. */
export interface Detail {
  name: string;
  change: 'added' | 'changed' | 'removed' | 'renamed' | 'made executable' | 'no longer executable';
  /** Of a field that is no prose, and the old path of a file. */
  before?: string;
  after?: string;
  /** In their place, for a list that both sides have. */
  gained?: string[];
  lost?: string[];
}

/** The gravest first. */
export const SINCE_CODES = [
  'ejected',
  'hooks-off',
  'unreadable',
  'entry-removed',
  'entry-changed',
  'foreign-entry',
  'beside-guard',
  'foreign-key',
  'foreign-file',
  'beside-hook',
  'entry-to-trust',
  'options',
  'version',
] as const;
export type SinceCode = (typeof SINCE_CODES)[number];

/** A change that belongs to no one item. */
export interface SinceRemark {
  code: SinceCode;
  /** A file, or the folder of the files in `details`. */
  path: string;
  details: Detail[];
  /** The ids of the hooks that it may bear on. */
  items?: string[];
}
