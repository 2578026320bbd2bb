import { posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import type { CodexSkill } from '../../model/converted.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { TableGrant } from '../../model/table/guards.ts';
import { type Context, type Converted, alongside } from '../converter.ts';
import { allowedToolsOf, allowRulesOf, isGranted } from './snapshot.ts';

/** The rules that were granted and that the setup still has. `skills` are this scope's. */
export function convertGrants(setup: ScopeSetup, context: Context, skills: CodexSkill[]): Converted {
  const { options, target } = context;
  if (target.isShared || !options.granted) return {};
  const { project } = alongside(context);
  const granted = (rules: string[], skill?: string): string[] =>
    unique(rules).filter((rule) => isGranted(options.granted, rule, skill));

  const ofSkills = [...(project?.skills ?? []), ...skills].map(({ source, row, description }): TableGrant => {
    const { name, codexName, plugin, file, folder = posix.dirname(file) } = row;
    const isOffered = description !== undefined;
    return { rules: granted(allowedToolsOf(source), name), skill: { name, codexName, isOffered, folder, plugin } };
  });
  const always = { rules: granted([...(project ? allowRulesOf(project.setup) : []), ...allowRulesOf(setup)]) };
  const grants = [always, ...ofSkills].filter(({ rules }) => rules.length > 0);
  if (grants.length === 0) return {};
  return { table: { grants }, events: ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest'] };
}
