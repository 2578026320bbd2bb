import { posix } from 'node:path';
import type { Source } from '../model/item.ts';
import type { Plan } from '../model/plan.ts';
import { findingsOf, messageOfNote } from './findings.ts';
import { code, document, table } from './markdown-text.ts';
import { staleItems } from './stale.ts';
import { visible } from './text.ts';

const FIX = 'Run `cc2codex apply` and commit the result.';

/** Workflow commands that mark the stale sources and outputs in a pull request. Their paths start at the git root. */
export function annotations(plan: Plan, fromGitRoot: string, isStrict: boolean): string[] {
  const annotation = (level: string, { path, line }: Source, message: string): string => {
    const file = escaped(posix.join(fromGitRoot, path)).replace(/[:,]/g, encodeURIComponent);
    return `::${level} file=${file}${line ? `,line=${line}` : ''},title=cc2codex::${escaped(message)}`;
  };
  return [
    ...staleItems(plan).flatMap(({ id, source }) =>
      source ? annotation('error', source, `The Codex output for ${id} is stale. ${FIX}`) : [],
    ),
    ...plan.changes.map(({ path, action, conflict }) =>
      annotation('error', { path }, conflict?.cause ?? `${path} is stale (${action}). ${FIX}`),
    ),
    ...findingsOf(plan.items, 'invalid', ...(isStrict ? (['person'] as const) : [])).map(({ item, note }) =>
      annotation(isStrict ? 'error' : 'warning', item.source, messageOfNote(note)),
    ),
  ];
}

export function jobSummary(plan: Plan): string {
  if (plan.changes.length === 0) return document([['## cc2codex: the Codex output is current']]);
  const items = staleItems(plan).map(({ id, source }) => [code(id), source ? code(source.path) : 'removed']);
  return document([
    ['## cc2codex: the Codex output is stale'],
    [FIX],
    items.length > 0 ? table(['Item', 'Source'], items) : [],
    table(
      ['File', 'Needs'],
      plan.changes.map(({ path, action }) => [code(path), action]),
    ),
  ]);
}

function escaped(text: string): string {
  return visible(text).replaceAll('%', '%25');
}
