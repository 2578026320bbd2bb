import { expect, test } from 'vitest';
import { patternsInPackage } from '../../src/model/packages.ts';
import { inTurn } from '../../src/sync/plan/packages.ts';

test.each([
  ['skill/apps/web/ship', ['skill/ship']],
  ['*/apps/web/*', ['*/*']],
  ['hook/*', ['hook/*']],
  ['*Notification*', ['*Notification*']],
  ['skill/ship', []],
  ['skill/apps/web-old/ship', []],
])('--exclude %s at the root means %j in apps/web', (pattern, inPackage) => {
  expect(patternsInPackage([pattern], 'apps/web')).toEqual(inPackage);
});

const change = (action, before, after) => ({
  path: '~/.codex/hooks.json',
  scope: 'local',
  items: [],
  action,
  before,
  after,
});

test.each([
  [change('create', undefined, 'a'), change('update', 'a', 'b'), [change('create', undefined, 'b')]],
  [change('update', 'a', 'b'), change('update', 'b', 'c'), [change('update', 'a', 'c')]],
  [change('update', 'a', 'b'), change('delete', 'b'), [change('delete', 'a')]],
  [change('delete', 'a'), change('create', undefined, 'b'), [change('update', 'a', 'b')]],
  [change('create', undefined, 'a'), change('delete', 'a'), []],
  [change('conflict'), change('update', 'a', 'b'), [change('update', 'a', 'b'), change('conflict')]],
])('two projects that change one file of the home make one change, case %#', (first, second, both) => {
  expect(inTurn([first, second])).toEqual(both);
});
