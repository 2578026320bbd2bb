import type { ScopeOutput } from './converted.ts';
import type { Item, Source } from './item.ts';
import { layoutOf, type Layout, type OutputPath, type Scope } from './layout.ts';
import type { HookEntryOutput, KeyOutput } from './output.ts';
import type { Change, Unit } from './plan.ts';

/** A unit as `eject` leaves it. Its paths are from its own folder. */
export interface Leaving extends Unit, Pick<ScopeOutput, 'setup' | 'items' | 'outputs' | 'table'> {
  /** A conflict stands for a file that stays as somebody edited it. */
  changes: Change[];
}

/** What `eject` tells the person. Paths are written like source paths. */
export interface Ejection {
  scopes: Scope[];
  /** The files that say what the runtime does. */
  tables: string[];
  /** The plugins that ran from Claude's folder until now. */
  copied: { from: string; to: string }[];
  /** Always empty, since no script is rewritten. Programs read the field. */
  repointed: Source[];
  /** Lines that still name a Claude path. */
  mentions: (Source & { text: string })[];
  deletable: string[];
  /** Claude's files that those lines, a command or a link still need. */
  stillNeeded: string[];
  /** The allow rules of `--grant`, which stay in force. */
  granted: string[];
  /** Items of which Codex has nothing, or not all. Their Claude files are not deletable. */
  lost: Pick<Item, 'id' | 'scope' | 'source'>[];
}

const EJECTED_FILE = 'ejected.json';
export const EJECTED_VERSION = 1;

/** `ejected.json`: it tells later runs to keep away from the scope, and `verify` what to ask about. */
export interface EjectedRecord {
  version: number;
  items: Pick<Item, 'id' | 'kind' | 'outcome' | 'targets'>[];
  /** Without the values of keys, which are the user's now. */
  outputs: (HookEntryOutput | Omit<KeyOutput, 'value' | 'reason'>)[];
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

/** For a source path: whether only Claude looks for a file there. */
export function isClaudeFile(path: string): boolean {
  return /(^|\/)(\.claude(\/|$)|CLAUDE(\.local)?\.md$|\.mcp\.json$)/.test(path);
}
