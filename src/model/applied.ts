// Where `apply` and the runtime leave word for each other, outside the output. None of it is committed, so that branches merge.
import { shortHash } from '../base/hash.ts';
import { relativePath } from '../base/paths.ts';
import { localFolderName, type Scope } from './layout.ts';
import { STATE_FOLDER } from './protocol.ts';

interface RecordPlace {
  /** The project's root. */
  root: string;
  checkout: { root: string; gitDir: string } | undefined;
  codexHome: string;
}

/** Where a scope's `AppliedRecord` lies: in git's folder or in `CODEX_HOME`. The model can write to neither. */
export function appliedRecordPath(scope: Scope, { root, checkout, codexHome }: RecordPlace): string {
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
