// What `apply` and the runtime tell each other outside the output. None of it is committed, so that branches merge.
import type { Checkout } from '../base/checkout.ts';
import { shortHash } from '../base/hash.ts';
import { relativePath } from '../base/paths.ts';
import type { Stamps } from '../base/stamps.ts';
import { localFolderName } from './layout.ts';
import { STATE_FOLDER } from './protocol.ts';
import type { Scope } from './scope.ts';

/** What one scope's output on this machine was made from. */
export interface AppliedRecord {
  /** Of its sources, and of its lock. With another lock the output came by another road, such as a pull. */
  stamps?: Stamps;
  /**
   * For a table that was made from uncommitted settings: its `guardsKey`, and the commit that HEAD was at.
   * The table then stands until a commit changes those settings.
   */
  ahead?: { table: string; commit: string };
}

/** In git's folder or in `CODEX_HOME`. The model can write to neither. */
export function appliedRecordPath(
  scope: Scope,
  { root, checkout, codexHome }: { root: string; checkout: Checkout | undefined; codexHome: string },
): string {
  return scope !== 'user' && checkout
    ? `${checkout.gitDir}/cc2codex-applied-${scope}-${shortHash(relativePath(checkout.root, root))}.json`
    : `${codexHome}/${STATE_FOLDER}/applied-${scopeKey(scope, root)}.json`;
}

/** From `CODEX_HOME`: what the runtime remembers of one scope's settings. `apply` makes it forget. */
export function followedFolder(scope: Scope, projectRoot: string): string {
  return `${STATE_FOLDER}/followed/${scopeKey(scope, projectRoot)}`;
}

function scopeKey(scope: Scope, projectRoot: string): string {
  return scope === 'user' ? scope : `${scope}-${localFolderName(projectRoot)}`;
}
