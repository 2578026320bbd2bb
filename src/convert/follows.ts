// Tells the runtime what a table was made from. It holds no hash of a file, so two branches that change one still merge.
import { join } from 'node:path';
import { sortedBy, unique } from '../base/collections.ts';
import { runtimeSettings } from '../claude/rules/settings/values.ts';
import type { SourceItem } from '../model/item.ts';
import type { Hook, PermissionRule, ScopeSetup } from '../model/setup.ts';
import {
  LOCAL_SETTINGS,
  SHARED_SETTINGS,
  isFromSettings,
  managedSettings,
  rowKey,
  type FollowedSettings,
  type Follows,
} from '../model/table/follows.ts';
import { isGuardRule } from '../model/table/guards.ts';
import type { TableParts } from '../model/table/table.ts';
import { sortedList, type Context, alongside } from './converter.ts';

export function followsOf(table: TableParts, context: Context): Follows {
  const { setup } = context;
  const rows = new Set([...(table.hooks ?? []).filter(isFromSettings), ...(table.permissions ?? [])].map(rowKey));
  const keyed = sortedBy(guardsOf(setup), ({ id }) => id).map((item) => [item.id, rowKey(item)] as const);
  const unconverted = keyed.filter(([, key]) => !rows.has(key));
  const injected = new Set(table.instructions?.map(({ file }) => file));
  const instructions = setup.instructions.map(({ realPath }) => realPath).filter((path) => !injected.has(path));
  const plugins = setup.plugins.flatMap(({ files, folder, original }) => (files ? (original ?? []) : folder));
  return {
    settings: followedSettings(context),
    exclude: sortedList(context.options.exclude ?? []),
    excludedHooks: context.options.excludedHooks,
    unconverted: unconverted.length > 0 ? Object.fromEntries(unconverted) : undefined,
    withdrawn: sortedList(withdrawnRows(context)),
    instructions: sortedList(instructions),
    plugins: sortedList(plugins),
  };
}

function withdrawnRows(context: Context): string[] {
  const project = alongside(context).project?.setup;
  if (!project) return [];
  const kept = new Set(guardsOf(context.setup).map(rowKey));
  const edited = guardsOf(project).filter(({ source }) => context.person?.hiddenEdits.includes(source.path));
  return edited.map(rowKey).filter((key) => !kept.has(key));
}

function followedSettings({ setup, target, person }: Context): FollowedSettings[] {
  const paths = unique([...guardsOf(setup), ...setup.settings].map(({ source }) => source.path));
  if (!person) return [{ paths: unique([SHARED_SETTINGS, ...paths]), trust: 'committed' }];
  const shareOf = (isIn: (item: SourceItem) => boolean): Pick<FollowedSettings, 'rows' | 'values'> => ({
    rows: guardsOf(setup).filter(isIn).map(rowKey),
    values: runtimeSettings(setup.settings.filter(isIn)),
  });
  if (target.isEverywhere) {
    const own: FollowedSettings = { paths: [join(person.claudeHome, 'settings.json')], trust: 'always' };
    const share = shareOf(({ isManaged }) => isManaged === true);
    const managed = { ...managedSettings(person.managed, person.claudeHome), ...share };
    const hasManagedValues = setup.settings.some(({ isManaged }) => isManaged);
    return [hasManagedValues ? { ...own, values: shareOf(({ isManaged }) => !isManaged).values } : own, managed];
  }

  const { project } = person;
  const local: FollowedSettings = { paths: [LOCAL_SETTINGS], trust: 'never' };
  const isHidden = person.hiddenEdits.includes(SHARED_SETTINGS);
  if (!paths.includes(SHARED_SETTINGS) && !isHidden) return [local];
  // Git does not commit the project's settings as they are, or the whole project is converted for this person alone.
  const isShared = ({ source }: SourceItem): boolean => source.path === SHARED_SETTINGS;
  const trust = project?.gitRoot && !isHidden ? 'committed' : 'never';
  return [
    { paths: [SHARED_SETTINGS], trust, fromGitRoot: project?.fromGitRoot, ...shareOf(isShared) },
    { ...local, values: shareOf((item) => !isShared(item)).values },
  ];
}

function guardsOf({ hooks, permissions }: ScopeSetup): (Hook | PermissionRule)[] {
  return [...hooks.filter(isFromSettings), ...permissions.filter(isGuardRule)];
}
