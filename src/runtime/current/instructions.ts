// The instruction files that reach the model without a row in a table: edited ones of an `AGENTS.md`, and new ones.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { textAt, statOf, namesIn } from '../../base/disk.ts';
import { pathWithin } from '../../base/paths.ts';
import type { ChangedFile } from '../../base/stamps.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { layoutOf } from '../../model/layout.ts';
import { filesWithSection, type TableInstruction } from '../../model/table/instructions.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import type { Invocation } from '../open/invocation.ts';
import { changedSources } from './changed.ts';
import type { Following } from './scopes.ts';
import { shownSource } from './versions.ts';

const MAX_RULE_DEPTH = 8;
/** The folder that holds it, if any, and a rule's name. */
const INSTRUCTION_FILE = /^(?:(.+?)\/)??(?:(?:\.claude\/)?CLAUDE\.md|CLAUDE\.local\.md|\.claude\/rules\/(.+)\.md)$/;

export function untabledInstructions(invocation: Invocation, scopes: Following[]): TableInstruction[] {
  const rows: TableInstruction[] = [];
  for (const following of scopes.filter((one) => answersFor(invocation, one))) {
    const { table } = following;
    const changes = changedSources(invocation, following);
    const { agentsMd } = layoutOf(table.scope);
    const inBlock = agentsMd ? filesWithSection(textAt(invocation.resolve(agentsMd)) ?? '') : [];
    const known = table.follows ? (table.follows.instructions ?? []) : inBlock;
    const tabled = (table.instructions ?? []).flatMap(({ file }) => file ?? []);
    const isKnown = (path: string): boolean => [...known, ...tabled].some((file) => invocation.resolve(file) === path);
    const isChanged = (file: string): boolean => changes.some(({ path }) => path === invocation.resolve(file));
    rows.push(
      // Codex reads an AGENTS.md by itself.
      ...known
        .filter((file) => !/(^|\/)AGENTS\.md$/.test(file))
        .map((file): TableInstruction => ({ file, live: isChanged(file) ? 'edited' : 'held' })),
      ...newFiles(changes)
        .filter((path) => !isKnown(path))
        .flatMap((path) => newRow(invocation, following, path)),
    );
  }
  return rows;
}

/** The home's entry stands in for a trusted project that has none. */
function answersFor(invocation: Invocation, { table, reach, isPackage }: Following): boolean {
  if (isPackage) return false;
  const hasEntry = (scope: 'project' | 'user'): boolean => existsSync(invocation.resolve(layoutOf(scope).runtime));
  if (invocation.own.some(({ scope }) => scope === table.scope)) return true;
  if (table.scope !== 'project') return !hasEntry('user');
  return reach !== 'unconverted' && invocation.isProjectTrusted && !hasEntry('project');
}

function newFiles(changes: ChangedFile[]): string[] {
  const below = (path: string, depth: number): string[] =>
    statOf(path)?.isDirectory() && depth < MAX_RULE_DEPTH
      ? namesIn(path).flatMap((name) => below(join(path, name), depth + 1))
      : [path];
  return unique(
    changes.filter(({ path, isNew }) => isNew && /CLAUDE|rules/.test(path)).flatMap(({ path }) => below(path, 0)),
  );
}

function newRow(invocation: Invocation, following: Following, path: string): TableInstruction[] {
  const { table, root, sources } = following;
  const isUsers = table.scope === 'user';
  const name = isUsers ? `.claude/${pathWithin(claudeHomeOf(invocation), path)}` : pathWithin(root, path);
  const [match, folder, rule] = INSTRUCTION_FILE.exec(name ?? '') ?? [];
  if (!match || /(^|\/)\.claude\//.test(`${folder}/`)) return [];
  const id =
    rule === undefined || folder ? `${rule ? 'rule' : 'instruction'}/${isUsers ? 'CLAUDE.md' : name}` : `rule/${rule}`;
  // Only `apply` can match those patterns.
  const mayBeExcluded = sources
    .flatMap(({ files }) => files)
    .some((file) => textAt(file)?.includes('claudeMdExcludes'));
  if (mayBeExcluded || idMatcher(sources[0]?.exclusions.exclude ?? [])(id)) return [];
  const file = shownSource(path, invocation.home, isUsers ? undefined : root);
  return [{ file, folder, live: 'new' }];
}
