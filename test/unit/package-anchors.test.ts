import { expect, test } from 'vitest';
import { namedPath } from '../../src/claude/rules/permissions/paths.ts';
import { parseRule } from '../../src/claude/rules/permissions/rule.ts';
import { anchoredAt } from '../../src/runtime/current/scopes.ts';

test.each([
  ['/a/repo', '/a/repo/pkg/key'],
  ['D:/a/repo', String.raw`D:\a\repo\pkg\key`],
])("a package's Read(/key) names the file in the package, in %s", (root, file) => {
  const { permissions } = anchoredAt(`${root}/pkg`, { permissions: [{ list: 'deny', rule: 'Read(/key)' }] });
  expect(namedPath(parseRule(permissions[0].rule).specifier, { cwd: root, source: root, home: root })).toBe(file);
});
