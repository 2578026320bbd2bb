// The plugins that need no installing: those among the skills, and those that Claude syncs from claude.ai.
import { nonEmptyText, objectAt, type JsonObject } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import { SCOPES, type Scope } from '../../model/scope.ts';
import { syncedFolders } from '../rules/fingerprints.ts';
import { SKILLS_MARKETPLACE, SYNCED_MARKETPLACE } from '../rules/settings/plugin-switches.ts';
import { valuesOf, type SettingsFile } from '../settings.ts';
import { readJson } from '../source/files.ts';
import { recordUnloaded } from '../source/items.ts';
import { find, personalOrigin, type SourceFile } from '../source/origin.ts';
import type { Reading } from '../source/reading.ts';
import { subjectByPath } from '../source/walk.ts';
import type { State } from '../state.ts';
import { loadPlugin, loadWithFiles } from './load.ts';
import { MANIFEST } from './manifest.ts';
import { SWITCHED_OFF, allSwitchesOf, outranked, pluginSubject } from './switches.ts';

const OFF_BY_DEFAULT = note('source-turned-off', 'Its manifest has "defaultEnabled": false.');
const SYNC_IS_OFF = note('source-turned-off', 'By syncClaudeAiPlugins.');
const SIGNED_OUT = note('source-not-loaded', 'No claude.ai account is signed in.');

export function readSkillFolderPlugins(folders: SourceFile[], settings: SettingsFile[]): void {
  for (const folder of folders) {
    const origin = { ...folder.origin, isCommittedOnly: folder.scope === 'project' };
    const manifest = manifestOf({ ...folder, origin });
    if (manifest) readFound({ ...folder, origin }, { key: `${folder.name}@${SKILLS_MARKETPLACE}`, manifest }, settings);
  }
}

/** Those of the account that is signed in. They come last, since any other plugin of the same name takes their place. */
export function readSyncedPlugins(reading: Reading, { user }: State, settings: SettingsFile[]): void {
  const origin = personalOrigin(reading, 'user');
  const inSynced = (...parts: string[]): SourceFile | undefined =>
    find(origin, reading.places.claudePlugins, SYNCED_MARKETPLACE, ...parts);
  const { organizationUuid, accountUuid } = objectAt(user?.value, 'oauthAccount');
  if (typeof organizationUuid !== 'string' || typeof accountUuid !== 'string') {
    const left = inSynced();
    return left && recordUnloaded(left, subjectByPath('plugin', left), SIGNED_OUT);
  }
  const account = `${organizationUuid}_${accountUuid}`;
  const list = inSynced(account, 'manifest.json');
  const isOff = valuesOf(settings, 'syncClaudeAiPlugins', ['user']).includes(false);
  for (const name of syncedFolders(objectOf(list) ?? {})) {
    const folder = inSynced(account, name);
    const manifest = folder && manifestOf(folder);
    if (!manifest) continue;
    const key = `${nonEmptyText(manifest.name) ?? name.replace(/~g\d+$/, '')}@${SYNCED_MARKETPLACE}`;
    const isRequired = objectOf(inSynced(account, `${name}.meta.json`))?.installation_preference === 'required';
    if (isOff) recordUnloaded(folder, pluginSubject(key), SYNC_IS_OFF);
    else readFound(folder, { key, manifest, isRequired }, settings);
  }
}

/** In its own scope where that leaves it on, and otherwise in local scope where this project switches it on. */
function readFound(
  folder: SourceFile,
  { key, manifest, isRequired }: { key: string; manifest: JsonObject; isRequired?: boolean },
  settings: SettingsFile[],
): void {
  const { reading } = folder.origin;
  const tries: [Scope, readonly Scope[]][] = [[folder.scope, [folder.scope]]];
  if (reading.scopes.has('local')) tries.push(['local', SCOPES]);
  const isOnByDefault = manifest.defaultEnabled !== false;
  for (const [scope, deciding] of tries) {
    const choice = allSwitchesOf(settings, deciding).find((one) => one.key === key);
    const isOn = isRequired || (choice?.isOn ?? isOnByDefault);
    const ignoresSwitchIn = isRequired ? [...SCOPES] : choice && outranked(choice, scope);
    const plugin = { name: pluginSubject(key).slug, key, ignoresSwitchIn };
    if (isOn) {
      if (scope === 'project') return loadPlugin({ ...plugin, folder });
      return loadWithFiles({ ...plugin, folder: { ...folder, scope, origin: personalOrigin(reading, scope) } });
    }
    if (deciding !== SCOPES) recordUnloaded(folder, pluginSubject(key), choice ? SWITCHED_OFF : OFF_BY_DEFAULT);
  }
}

/** Empty where there is none. One that cannot be read is recorded, and gives nothing. */
function manifestOf({ origin, path, name }: SourceFile): JsonObject | undefined {
  const file = find(origin, path, MANIFEST);
  return file ? readJson(file, { kind: 'plugin', slug: name, label: name })?.value : {};
}

function objectOf(file: SourceFile | undefined): JsonObject | undefined {
  return file && readJson(file, subjectByPath('plugin', file))?.value;
}
