// Going private, or back, moves the project's setup to another scope, and what was remembered about it must follow.
import { existsSync } from 'node:fs';
import { textAt } from '../../base/disk.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Options } from '../../model/options.ts';
import { absolutePathOf } from '../../model/places.ts';
import type { RememberedScope, RunRequest } from '../../model/request.ts';
import { SCOPES, type Scope } from '../../model/scope.ts';
import { parseLock } from '../plan/lock.ts';
import { readOptions, type StoredOptions } from './stored.ts';

interface ScopeMove {
  from: Scope;
  to: Scope;
}

export type StoredScope = StoredOptions & RememberedScope;

/** The requested scopes, and those before them in any case: later output must not take their names. */
export function readRemembered(request: RunRequest): StoredScope[] {
  const { places, scopes } = request;
  const isNeeded = (scope: Scope): boolean =>
    scope === 'project' ? places.project !== undefined : scope === 'user' && scopes.includes('local');
  const stored = SCOPES.filter((scope) => scopes.includes(scope) || isNeeded(scope)).map((scope) => ({
    scope,
    ...readOptions(scope, places),
  }));
  const move = scopes.includes('project') ? moveOf(request) : undefined;
  const leaving = stored.find(({ scope }) => scope === move?.from)?.options ?? {};
  return stored.map((one) => ({
    ...one,
    isLeft: one.scope === move?.from || (one.scope === 'project' && places.project?.isAllLocal === true),
    arriving: one.scope === move?.to ? leaving : {},
    earlierIds: earlierIds(one.options, one.scope, request),
  }));
}

function earlierIds(
  { exclude = [], excludedHooks = {} }: Options,
  scope: Scope,
  { places }: RunRequest,
): string[] | undefined {
  if (exclude.every((id) => !/^hook\/[^*?]+$/.test(id) || Object.hasOwn(excludedHooks, id))) return undefined;
  const lock = textAt(absolutePathOf(layoutOf(scope, places.project?.root).lock, places));
  return parseLock(lock ?? '')?.items.map(({ id }) => id);
}

/** A project's options count only with a lock that git does not track: a clone's must not switch off a person's guards. */
export function moveOf({ places, isPrivate, wasPrivate }: RunRequest): ScopeMove | undefined {
  if (!places.project?.isAllLocal) return wasPrivate && !isPrivate ? { from: 'local', to: 'project' } : undefined;
  return existsSync(absolutePathOf(layoutOf('project').lock, places)) ? { from: 'project', to: 'local' } : undefined;
}

/** The copies of plugins that one scope keeps, and the names or folders from which this run makes new ones. */
export function pluginCopiesOf(
  scope: Scope,
  remembered: RememberedScope[],
  request: RunRequest,
): { plugins: string[]; refresh: string[] } {
  const own = remembered.find((one) => one.scope === scope);
  if (!own) return { plugins: [], refresh: [] };
  const projectScope = request.isPrivate ? 'local' : 'project';
  const flagScope = request.scopes.includes(projectScope) ? projectScope : 'user';
  const named = scope === flagScope ? (request.flags.plugin ?? []) : [];
  return {
    plugins: own.isLeft ? [] : (own.options.plugins ?? []),
    refresh: [...arrivingCopies(scope, own.arriving, request), ...named],
  };
}

function arrivingCopies(scope: Scope, { plugins = [] }: Options, { places }: RunRequest): string[] {
  const { plugins: folder } = layoutOf(scope === 'local' ? 'project' : 'local', places.project?.root);
  return plugins.map((name) => absolutePathOf(`${folder}/${name}`, places)).filter((copy) => existsSync(copy));
}
