import { existsSync } from 'node:fs';
import { textAt } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { EJECTED_VERSION, ejectedRecordOf, type EjectedRecord } from '../model/ejection.ts';
import { layoutOf, type Layout } from '../model/layout.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import type { Scope } from '../model/scope.ts';
import { parsedText } from './scan.ts';

export function isEjected(scope: Scope, places: Places): boolean {
  const layout = (own: Scope): Layout => layoutOf(own, places.project?.root);
  const has = (path: string): boolean => existsSync(absolutePathOf(path, places));
  if (has(ejectedRecordOf(layout(scope)))) return true;
  if (scope === 'project') return readEjected(layout('local'), places)?.isPrivate === true;
  // A teammate who still has local output can keep it current, or eject it too.
  return scope === 'local' && has(ejectedRecordOf(layout('project'))) && !has(layout('local').lock);
}

export function readEjected(layout: Layout, places: Places): EjectedRecord | undefined {
  const path = ejectedRecordOf(layout);
  const text = textAt(absolutePathOf(path, places));
  if (text === undefined) return undefined;
  const record = parsedText(text.replace(/^\uFEFF/, ''), (json) => JSON.parse(json) as JsonObject);
  if (record.version === EJECTED_VERSION && Array.isArray(record.items) && Array.isArray(record.outputs))
    return record as unknown as EjectedRecord;
  throw new UserError(`${path} is damaged, or from a newer cc2codex.`, 'Restore it, or upgrade cc2codex.');
}
