// Path rules against the real disk: where they start, and the links through which a file can be reached.
import { join } from 'node:path';
import { unique, uniqueBy } from '../../base/collections.ts';
import { realPathOf, statOf } from '../../base/disk.ts';
import { isWithin } from '../../base/paths.ts';
import { type Anchors, namedPath, pathMatcher } from '../../claude/rules/permissions/paths.ts';
import type { Rule } from '../../claude/rules/permissions/rule.ts';
import type { Scope } from '../../model/layout.ts';
import type { Invocation } from '../open/invocation.ts';

export function claudeHomeOf({ home }: Invocation): string {
  return process.env.CLAUDE_CONFIG_DIR || join(home, '.claude');
}

export function anchorsOf(invocation: Invocation, scope: Scope): Anchors {
  const { projectDir, settingsDir = projectDir, home } = invocation;
  if (scope === 'user') return { cwd: projectDir, source: claudeHomeOf(invocation), home };
  return { cwd: settingsDir, source: settingsDir, home };
}

/** Returns a function that finds the path rule of one scope that covers a file, by its name or through links. */
export function fileMatcher(rules: Rule[], invocation: Invocation, scope: Scope): (path: string) => Rule | undefined {
  const anchors = anchorsOf(invocation, scope);
  // Claude reads a relative pattern from the folder that it starts in.
  const starts = unique([invocation.projectDir, invocation.startDir]).map((cwd) => ({ ...anchors, cwd }));
  const places = starts.flatMap((start) => [start, realAnchors(start)]);
  const matchers = uniqueBy(places, (place) => JSON.stringify(place)).map((place) => pathMatcher(rules, place));
  const links = rules.flatMap((rule) => {
    const named = namedPath(rule.specifier ?? '', anchors);
    const target = named && realPathOf(named);
    return target && target !== named ? [{ rule, target }] : [];
  });

  return (path) => {
    const isFolder = statOf(path)?.isDirectory() ?? false;
    const real = realPathOf(path);
    const [rule] = unique([path, real]).flatMap((each) => matchers.flatMap((covers) => covers(each, isFolder) ?? []));
    return rule ?? links.find(({ target }) => isWithin(real, target))?.rule;
  };
}

function realAnchors({ cwd, source, home }: Anchors): Anchors {
  return { cwd: realPathOf(cwd), source: realPathOf(source), home: realPathOf(home) };
}
