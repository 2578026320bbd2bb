// No hook guards a nested Codex, so the Read rules become entries of its sandbox.
import { existsSync } from 'node:fs';
import { unique } from '../../base/collections.ts';
import { realPathOf } from '../../base/disk.ts';
import { namedPath, sandboxGlobs } from '../../claude/rules/permissions/paths.ts';
import { parseRule, type Rule } from '../../claude/rules/permissions/rule.ts';
import type { Scope } from '../../model/scope.ts';
import { anchorsOf } from '../guards/paths.ts';
import type { Invocation } from '../open/invocation.ts';

/** Ask rules count too, since nobody can be asked there. */
function readRules({ all }: Invocation): (Rule & { scope: Scope })[] {
  return all.flatMap(({ scope, permissions = [] }) =>
    permissions.flatMap(({ list, rule: text }) => {
      const rule = list === 'allow' ? undefined : parseRule(text);
      return rule?.tool === 'Read' ? [{ ...rule, scope }] : [];
    }),
  );
}

export function mayReadAtAll(invocation: Invocation): boolean {
  return !invocation.isIncomplete && readRules(invocation).every(({ specifier }) => specifier !== undefined);
}

/** Absolute paths and globs. */
export function unreadablePaths(invocation: Invocation): string[] {
  const paths = readRules(invocation).flatMap(({ specifier, scope }) => {
    if (specifier === undefined) return [];
    const anchors = anchorsOf(invocation, scope);
    const named = namedPath(specifier, anchors);
    // The sandbox follows no link, and does not start if a glob matches thousands of files, as in a big folder.
    const literal = named !== undefined && existsSync(named) ? [realPathOf(named)] : [];
    const isPlain = literal.length > 0 && !/[*?[\]{}]/.test(literal.join());
    return [...(isPlain ? literal : []), ...sandboxGlobs(specifier, anchors, { isTopCovered: isPlain })];
  });
  return unique(paths);
}
