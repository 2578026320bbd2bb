// Who took a hook's script away. Git does so in ordinary work, and the model could do so to be rid of a guard. The model
// cannot write to git's folder, so what git holds tells the two apart.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { findCheckout, headFiles, type Checkout } from '../../base/checkout.ts';
import { namesIn, stampOf } from '../../base/disk.ts';
import { isSubmodule, indexTag, isInHistory } from '../../base/git.ts';
import { textsOf } from '../../base/json.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';
import { followedFolder } from '../../model/protocol.ts';
import type { Invocation } from '../open/invocation.ts';
import { openState, type SessionState } from '../open/state.ts';

/** `git`: it is on another branch, or in a stash. `unknown`: git has never had it, and it was not seen here. */
export type Loss = 'git' | 'deleted' | 'unknown';

/** If the script is gone before git has done anything more, git did not take it. */
export function noteScriptSeen(invocation: Invocation, path: string): void {
  const checkout = checkoutWith(invocation, path);
  if (!checkout) return;
  const [memory, seen] = [memoryOf(invocation), ['seen', gitStamp(checkout)]];
  if (textsOf(memory.read(path)).join() !== seen.join()) memory.write(path, seen);
}

export function lossOf(invocation: Invocation, path: string): Loss {
  const checkout = checkoutWith(invocation, path);
  if (!checkout) return 'unknown';
  const [memory, stamp] = [memoryOf(invocation), gitStamp(checkout)];
  const [known, knownAt, knownTag] = textsOf(memory.read(path));
  if (known !== 'seen' && knownAt === stamp) return known as Loss;
  const tag = indexTag(checkout, path);
  // A deletion stands until a commit or the index takes it over.
  const isDeleted = knownAt === stamp || (known === 'deleted' && knownTag === tag) || !['', 'S'].includes(tag);
  const isGits = !isDeleted && (tag === 'S' || isInHistory(checkout, path) || awaitsSubmodule(checkout, path));
  const loss = isGits ? 'git' : isDeleted || known === 'seen' ? 'deleted' : 'unknown';
  memory.write(path, [loss, stamp, tag]);
  return loss;
}

/** A submodule that is not checked out is an empty folder. */
function awaitsSubmodule(checkout: Checkout, path: string): boolean {
  const folder = foldersUp(path).find(existsSync) ?? path;
  return namesIn(folder).length === 0 && isSubmodule(checkout, folder);
}

/** The model can make a repository in any folder below the one where it works, and that one proves nothing. */
function checkoutWith({ checkout, startDir }: Invocation, path: string): Checkout | undefined {
  if (checkout && isWithin(path, checkout.root)) return checkout;
  return isWithin(path, startDir) ? undefined : findCheckout(dirname(path));
}

function gitStamp(checkout: Checkout): string {
  const { gitDir, commonDir } = checkout;
  return stampOf([...headFiles(checkout), `${gitDir}/index`, `${commonDir}/refs/stash`, `${commonDir}/config`]);
}

function memoryOf({ codexHome, projectDir }: Invocation): SessionState {
  return openState(`${codexHome}/${followedFolder('project', projectDir)}/scripts`);
}
