// What later runs know of a scope that was ejected.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../base/collections.ts';
import { jsonAt, statOf, textAt } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { objectAt } from '../base/json.ts';
import { EJECTED_VERSION, ejectedRecordOf, isEjected, type EjectedRecord } from '../model/ejection.ts';
import { isSafePath, layoutOf, type Layout, type Scope } from '../model/layout.ts';
import { absolutePathOf, shownPath, type Places } from '../model/places.ts';
import { LOCAL_SETTINGS } from '../model/table/follows.ts';

/** A linked worktree with no personal output of its own runs the main checkout's. */
export function rootInForce(scope: Scope, places: Places): string | undefined {
  const { root, mainCheckout = root } = places.project ?? {};
  const hasOwn = existsSync(absolutePathOf(layoutOf(scope, root).own, places));
  return scope === 'local' && !hasOwn ? mainCheckout : root;
}

export function ejectedAmong(scopes: Scope[], places: Places): Scope[] {
  const textOf = (path: string): string | undefined => textAt(absolutePathOf(path, places));
  return scopes.filter((scope) => isEjected(scope, rootInForce('local', places), textOf));
}

/** Claude goes on writing to a person's settings, and nothing converts them once their scope is ejected. */
export function unfollowedSettings(ejected: Scope[], places: Places): string[] {
  return ejected.flatMap((scope) => {
    const root = rootInForce(scope, places);
    const layout = layoutOf(scope, root);
    const file = scope === 'user' ? join(places.claudeHome, 'settings.json') : join(root ?? '', LOCAL_SETTINGS);
    const [written = 0, left = 0] = [file, absolutePathOf(ejectedRecordOf(layout), places)].map(
      (path) => statOf(path)?.mtimeMs,
    );
    const rest = scope === 'user' ? 'Its rules and hooks' : 'Its deny and ask rules hold. Its hooks';
    return layout.isShared || written <= left
      ? []
      : `${shownPath(file, places)} was written since, and is not converted. ${rest} count once they are rows of ${layout.table}.`;
  });
}

export function readEjected(layout: Layout, places: Places): EjectedRecord | undefined {
  const path = ejectedRecordOf(layout);
  if (!existsSync(absolutePathOf(path, places))) return undefined;
  const record = objectAt(jsonAt(absolutePathOf(path, places)));
  if (record.version === EJECTED_VERSION && Array.isArray(record.items) && Array.isArray(record.outputs))
    return record as unknown as EjectedRecord;
  throw new UserError(`${path} is damaged, or from a newer cc2codex.`, 'Restore it, or upgrade cc2codex.');
}

/** The folders of a project and of the packages that were ejected with it. */
export function ejectedFolders(scopes: Scope[], places: Places): string[] {
  const records = scopes.map((scope) => readEjected(layoutOf(scope, places.project?.root), places));
  return ['.', ...unique(records.flatMap((record) => record?.packages ?? [])).filter(isSafePath)];
}
