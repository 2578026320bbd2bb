// A package is a folder of a monorepo with a Claude setup of its own. It is converted as a project in its own right.
import { posix } from 'node:path';
import { UserError } from '../base/errors.ts';
import type { SourceItem, Source } from './item.ts';

/** A path of the project in `folder`, as seen from where `folder` starts. One in the home is the same from anywhere. */
export function fromOutside(folder: string, path: string): string {
  if (folder === '.' || /^(?:~(?:\/|$)|\/|[A-Za-z]:[\\/])/.test(path)) return path;
  // A folder that is named `~` is not the home.
  return posix.join(folder, path).replace(/^~\//, './$&');
}

/** The id that a package's item has in a run at the root: `skill/ship` becomes `skill/packages/api/ship`. */
export function idFromOutside(folder: string, id: string): string {
  return folder === '.' ? id : id.replace('/', () => `/${folder}/`);
}

/** An item, or what is said of one, as a run at the root shows it. */
export function itemFromOutside<T extends { id: string; source?: Source }>(folder: string, item: T): T {
  const { id, source } = item;
  if (folder === '.') return item;
  return {
    ...item,
    id: idFromOutside(folder, id),
    ...(source && { source: { ...source, path: fromOutside(folder, source.path) } }),
  };
}

/** The same from every project that reads the item. `folder` is that project's. */
export function sourceKey(folder: string, { kind, source, label }: SourceItem): string {
  // The label of these is a path, which each project writes from its own folder.
  const isWholeFile = kind === 'instruction' || kind === 'rule' || kind === 'package';
  return [kind, fromOutside(folder, source.path), source.line, isWholeFile ? '' : label].join('\0');
}

/** The way from one folder of a project to another. */
export function wayBetween(from: string, to: string): string {
  return posix.relative(posix.join('/', from), posix.join('/', to)) || '.';
}

/** At the root, a package's ids hold its folder. A pattern with a wildcard may also reach past that, as `hook/*` does. */
export function patternsInPackage(patterns: string[], folder: string): string[] {
  if (folder === '.') return patterns;
  return patterns.flatMap((pattern) => {
    const [kind = '', rest] = pattern.split(/\/(.*)/s);
    if (rest?.startsWith(`${folder}/`)) return `${kind}/${rest.slice(folder.length + 1)}`;
    return (rest ?? kind).startsWith('*') ? pattern : [];
  });
}

/** A package's errors give paths from its own folder, so they must name it. */
export function inPackage<T>(folder: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof UserError) || folder === '.') throw error;
    throw new UserError(`In ${folder}: ${error.message}`, error.fix);
  }
}
