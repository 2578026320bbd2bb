import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { layoutOf } from '../../model/layout.ts';
import type { Table } from '../../model/table/table.ts';
import type { CodexPayload, Invocation } from '../invocation.ts';
import { eventClaims } from '../once.ts';
import { openInvocation, type Start } from '../open.ts';
import { otherBundles, readBundleTable } from './tables.ts';

/** The bundle that a program lies in. */
export function bundleAround(program: string): string {
  return resolve(program, '../..');
}

/** Opens any entry with the tables of this conversation's bundles. `root` is given for a bundle's own entry. */
export function openWithBundles(payload: CodexPayload, start: Start, root?: string): Invocation {
  const opened = openInvocation(payload, root === undefined ? start : { ...start, isBundle: true });
  const { state } = opened;
  const own =
    root === undefined ? undefined : withRealPlace(withoutTakenRoles(readBundleTable(root), opened), root, opened);
  const others = otherBundles(state, root)
    .filter(({ bundle }) => bundle?.name !== own?.bundle?.name)
    .map((table) => withoutTakenRoles(table, opened));
  if (!own) return { ...opened, all: [...opened.all, ...others] };
  const entry = `bundle:${own.bundle?.name}`;
  const all = [...opened.all, ...others, own];
  return { ...opened, entry, own: [own], all, claimForEvent: eventClaims(payload, entry, state) };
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
