import { posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { TableGrant } from '../../model/table/guards.ts';
import type { Context, Converted, WrittenSkill } from '../converter.ts';
import { allowedToolsOf, allowRulesOf, isGranted } from './snapshot.ts';

/** The rules that were granted and that the setup still has. `written` are this scope's skills. */
export function convertGrants(setup: ScopeSetup, { options, personal }: Context, written: WrittenSkill[]): Converted {
  if (!personal || !options.granted) return { items: [] };
  const project = setup.scope === 'local' ? personal.before.project : undefined;
  const granted = (rules: string[], skill?: string): string[] =>
    unique(rules).filter((rule) => isGranted(options.granted, rule, skill));

  const ofSkills = [...(project?.written ?? []), ...written].map(({ skill, row, description }): TableGrant => {
    const { name, codexName, plugin, file, folder = posix.dirname(file) } = row;
    const isOffered = description !== undefined;
    return { rules: granted(allowedToolsOf(skill), name), skill: { name, codexName, isOffered, folder, plugin } };
  });
  const always = { rules: granted([...(project ? allowRulesOf(project.setup) : []), ...allowRulesOf(setup)]) };
  const grants = [always, ...ofSkills].filter(({ rules }) => rules.length > 0);
  if (grants.length === 0) return { items: [] };
  return { items: [], table: { grants }, events: ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest'] };
}
