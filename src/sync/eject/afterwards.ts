// An ejected scope as `verify` sees it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { textAt } from '../../base/disk.ts';
import { messageOf, UserError } from '../../base/errors.ts';
import { parseToml, valueAt } from '../../codex/toml.ts';
import type { ScopeOutput } from '../../model/converted.ts';
import { ruleId } from '../../model/item-ids.ts';
import { layoutOf, type Layout, type Scope } from '../../model/layout.ts';
import type { Output } from '../../model/output.ts';
import { absolutePathOf, type Places } from '../../model/places.ts';
import type { Plan } from '../../model/plan.ts';
import { emptyScopeSetup } from '../../model/setup.ts';
import { type TableParts, parseTable } from '../../model/table/table.ts';
import { ejectedFolders, readEjected, rootInForce } from '../ejected.ts';
import { parsedText } from '../plan/merge-markers.ts';
import { projectAt } from '../projects.ts';

/** What Codex is asked about in one folder. */
export interface ProjectOutput {
  folder: string;
  places: Places;
  converted: ScopeOutput[];
  plan: Pick<Plan, 'scopes' | 'items' | 'changes' | 'reports'>;
}

/** The ejected scopes of a project, and of the packages that went with it. */
export function ejectedProjects(scopes: Scope[], places: Places): ProjectOutput[] {
  const { project } = places;
  return (scopes.length > 0 ? ejectedFolders(scopes, places) : []).map((folder) => {
    const own = { ...places, project: project && projectAt(project, join(project.root, folder)) };
    const converted = scopes
      .filter((scope) => folder === '.' || scope !== 'user')
      .map((scope) => ejectedOutput(scope, own));
    const plan = { scopes, items: converted.flatMap(({ items }) => items), changes: [], reports: [] };
    return { folder, places: own, converted, plan };
  });
}

/** What the person has since removed is no longer asked about, and what they have added to the table is. */
function ejectedOutput(scope: Scope, places: Places): ScopeOutput {
  const layout = layoutOf(scope, rootInForce(scope, places));
  const record = readEjected(layout, places);
  const table = editedTable(scope, layout, places);
  const config = parsedText(textAt(absolutePathOf(layout.config, places)), parseToml);
  const outputs = (record?.outputs ?? []).flatMap((output): Output[] => {
    if (output.type === 'hookEntry') return [output];
    return valueAt(config, output.key) === undefined ? [] : [{ ...output, value: '', reason: '' }];
  });
  const inTable = [
    ...(table.hooks ?? []).map(({ id }) => ({ id, kind: 'hook' as const })),
    ...(table.permissions ?? [])
      .filter(({ list }) => list !== 'allow')
      .map(({ list, rule }) => ({ id: ruleId(list, rule), kind: 'permission' as const })),
  ];
  const items = [
    ...inTable.map((row) => ({ ...row, outcome: 'wrapped' as const, targets: [layout.table] })),
    ...(record?.items ?? []).filter(({ targets }) => targets.every((path) => existsSync(absolutePathOf(path, places)))),
  ].map((item) => ({ ...item, scope, source: { path: item.targets[0] ?? layout.own }, label: item.id, notes: [] }));
  return { setup: emptyScopeSetup(scope), options: {}, items, outputs, table };
}

function editedTable(scope: Scope, layout: Layout, places: Places): TableParts {
  try {
    const text = textAt(absolutePathOf(layout.table, places));
    return text === undefined ? {} : parseTable(text, scope);
  } catch (error) {
    throw new UserError(
      `${layout.table} is damaged: ${messageOf(error)}.`,
      'Mend it. Until then Codex refuses tool calls.',
    );
  }
}
