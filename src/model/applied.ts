// What `apply` and the runtime tell each other outside the output. None of it is committed.
import { shortHash } from '../base/hash.ts';
import { STATE_FOLDER } from './protocol.ts';
import { localFolderName } from './layout.ts';
import type { Scope } from './scope.ts';

/** Each source with what `fingerprintOf` made of it. Paths are absolute, or in a project's record from its root. */
export type Fingerprints = Record<string, string>;

/** What the last `apply` of a project saw on this machine. It lies in the git folder, where the model cannot write. */
export interface AppliedRecord {
  sources: Fingerprints;
  /** The project's output files. One that is newer than the record came by another road, such as a pull. */
  outputs: string[];
  /**
   * For each scope whose table was made from uncommitted settings: the table's `guardsKey`, and the commit that HEAD was at.
   * The table then stands until a commit changes those settings.
   */
  aheadOf: Partial<Record<Scope, { table: string; commit: string }>>;
}

/** From the checkout's git folder. */
export function appliedRecordName(fromGitRoot: string): string {
  return `cc2codex-applied-${shortHash(fromGitRoot)}.json`;
}

/** From `CODEX_HOME`, for a project outside git. */
export function appliedRecordInHome(projectRoot: string): string {
  return `${STATE_FOLDER}/applied-${localFolderName(projectRoot)}.json`;
}

/** From `CODEX_HOME`: what the runtime remembers of one scope's settings. `apply` makes it forget. */
export function followedFolder(scope: Scope, projectRoot: string): string {
  return `${STATE_FOLDER}/followed/${scope === 'user' ? scope : `${scope}-${localFolderName(projectRoot)}`}`;
}
