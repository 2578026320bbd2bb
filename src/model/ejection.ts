import type { Item, Source } from './item.ts';
import { layoutOf, type Layout, type OutputPath } from './layout.ts';
import type { HookEntryOutput, KeyOutput } from './output.ts';
import type { Scope } from './scope.ts';

/** One step of `eject`, with absolute paths. Each can be repeated, so that an interrupted run can be finished. */
export type EjectStep =
  | { action: 'write'; path: string; text: string; mode?: number }
  | { action: 'copy'; path: string; from: string }
  | { action: 'remove'; path: string }
  /** Removes a link, and nothing that has since taken its place. */
  | { action: 'unlink'; path: string };

/** What `eject` tells the person. Paths are written like source paths. */
export interface Ejection {
  scopes: Scope[];
  /** The files that say what the runtime does. */
  tables: string[];
  copied: { from: string; to: string }[];
  /** Lines of copied scripts that now name a copy. */
  repointed: Source[];
  /** Lines that still name a Claude path. */
  mentions: (Source & { text: string })[];
  deletable: string[];
  /** Claude's files that those lines still need. */
  stillNeeded: string[];
  /** The allow rules of `--grant`, which stay in force. */
  granted: string[];
  /** Items with no Codex form, which go with their Claude files. */
  lost: Pick<Item, 'id' | 'scope' | 'source'>[];
}

export const EJECTED_FILE = 'ejected.json';
export const EJECTED_VERSION = 1;

/** `ejected.json`: it tells later runs to keep away from the scope, and `verify` what to ask about. */
export interface EjectedRecord {
  version: number;
  items: Pick<Item, 'id' | 'kind' | 'outcome' | 'targets'>[];
  /** Without the values of keys, which are the user's now. */
  outputs: (HookEntryOutput | Omit<KeyOutput, 'value'>)[];
  /** The packages that were ejected with the project. */
  packages?: string[];
  /** It stands for the project scope too, which has no file in the repository. */
  isPrivate?: boolean;
  /** A lock of what the scope shares with others in the home, so that their `undo` leaves it. */
  shared?: string;
}

export function ejectedRecordOf({ own }: Layout): OutputPath {
  return `${own}/${EJECTED_FILE}`;
}

/** The one test, for both programs. Each scope has its own record, but a private project's output is all local scope's. */
export function isEjected(
  scope: Scope,
  projectRoot: string | undefined,
  textOf: (path: OutputPath) => string | undefined,
): boolean {
  const recordOf = (own: Scope): string | undefined => textOf(ejectedRecordOf(layoutOf(own, projectRoot)));
  return recordOf(scope) !== undefined || (scope === 'project' && /"isPrivate":\s*true/.test(recordOf('local') ?? ''));
}
