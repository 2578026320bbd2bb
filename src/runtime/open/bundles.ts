// The tables of installed bundles, and the entry of one.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt } from '../../base/errors.ts';
import { slashed } from '../../base/paths.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Table } from '../../model/table/table.ts';
import { entryOf, eventClaims, otherBundleRoots } from './entries.ts';
import type { CodexPayload, Invocation } from './invocation.ts';
import { openInvocation, type Start } from './open.ts';
import { readTable } from './tables.ts';

/** The bundle that a program lies in. */
export function bundleAround(program: string): string {
  return resolve(program, '../..');
}

/** Opens any entry with the tables of this conversation's bundles. `root` is given for a bundle's own entry. */
export function openWithBundles(payload: CodexPayload, start: Start, root?: string): Invocation {
  const opened = openInvocation(payload, { ...start, isBundle: root !== undefined });
  const { state } = opened;
  const own =
    root === undefined ? undefined : withRealPlace(withoutTakenRoles(readBundleTable(root), opened), root, opened);
  const others = otherBundleRoots(state, root)
    // It may have been updated or removed since. A damaged one is reported by its own entry.
    .flatMap((other) => attempt(() => readBundleTable(other)) ?? [])
    .filter(({ bundle }) => bundle?.name !== own?.bundle?.name)
    .map((table) => withoutTakenRoles(table, opened));
  const all = [...opened.all, ...others];
  if (!own) return { ...opened, all };
  const entry = entryOf(own);
  return { ...opened, entry, own: [own], all: [...all, own], claimForEvent: eventClaims(payload, entry, state) };
}

/** The table of the bundle that is installed in `root`, with absolute paths. */
export function readBundleTable(root: string): Table {
  const table = readTable(join(root, bundleLayout('.').table), 'user', () => 'Install the plugin again.');
  const inJson = (path: string): string => JSON.stringify(`${path}/`).slice(0, -1);
  const [expected, real] = [inJson(table.bundle?.root ?? root), inJson(slashed(root))];
  const placed = JSON.parse(JSON.stringify(table).replaceAll(expected, () => real)) as Table;
  return { ...placed, bundle: placed.bundle && { ...placed.bundle, installedIn: root } };
}

/** A bundle brings Claude's built-in agents along. Where the person or the project has a true role of that name, that counts. */
function withoutTakenRoles(table: Table, invocation: Invocation): Table {
  const { agents, bundle } = table;
  const isFree = (role: string): boolean =>
    role.includes(':') ||
    ![layoutOf('project'), layoutOf('user')].some((layout) =>
      existsSync(invocation.resolve(`${layout.agents}/${role}.toml`)),
    );
  return {
    ...table,
    agents: agents?.filter(({ name, role = name }) => isFree(role)),
    bundle: bundle && { ...bundle, agents: bundle.agents?.filter(({ role }) => isFree(role)) },
  };
}

/** The texts of its skills and agents name the folder that its own marketplace would have given it. */
function withRealPlace(table: Table, root: string, invocation: Invocation): Table {
  const expected = invocation.resolve(table.bundle?.root ?? root);
  if (existsSync(expected)) return table;
  const lines = [`Where a skill or an agent names a path in \`${expected}\`, that folder is \`${root}\` here.`];
  return { ...table, instructions: [...(table.instructions ?? []), { lines }] };
}
