// Reads the plugins of one folder for `bundle`, each as a setup of its own.
import { basename, join, posix } from 'node:path';
import { applying } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isJsonObject } from '../../base/json.ts';
import { relativePath } from '../../base/paths.ts';
import {
  CODEX_MANIFEST,
  type CollectedPlugin,
  type PluginCollection,
  CLAUDE_MANIFEST,
  CLAUDE_MARKETPLACE,
} from '../../model/bundle.ts';
import type { KeptOut } from '../../model/kept-out.ts';
import { note } from '../../model/notes/index.ts';
import type { Places } from '../../model/places.ts';
import { sourceItemsOf } from '../../model/setup.ts';
import type { ExcludedHooks } from '../rules/item-ids.ts';
import { objectionToContent } from '../source/credentials.ts';
import { copyOf } from '../source/files.ts';
import { makeIdsUnique, namedSubject, recordLost } from '../source/items.ts';
import { Reading, find } from '../source/reading.ts';
import { offeredIn, type OfferedPlugin } from './catalog.ts';
import type { SharedPlace } from './ignore-file.ts';
import { packLocation, withIgnoreFile, type Packed } from './pack.ts';
import { jsonAmong, copyPlace, loadCopy } from './stored-copy.ts';

/** Each plugin is read as if it lay here, so that one at the collection's root has a folder like any other. */
const STAND_IN = 'plugin';

const LEFT_OUT_NOTES = [
  ['credential', 'bundle-secret-left-out'],
  ['linked', 'bundle-link-left-out'],
] as const;

/** Where the copy of the plugin with this name goes. */
type PlaceOf = (name: string) => SharedPlace;

/** `places.project` is the folder. Nothing of the person's own Claude setup is read. */
export function readCollection(
  places: Required<Places>,
  placeOf: PlaceOf,
  excludedHooks?: ExcludedHooks,
): PluginCollection {
  const { root } = places.project;
  const origin = new Reading(places).user;
  const { name, own, others } = offeredIn(origin, root);
  const isRemote = ({ marketplaceRecord }: OfferedPlugin): boolean => isJsonObject(marketplaceRecord.source);
  const local = others.filter((one) => !isRemote(one));
  if (!own && local.length === 0) {
    throw new UserError(
      `${CLAUDE_MARKETPLACE} lists no plugin whose files lie here.`,
      "Run it in each plugin's own repository.",
    );
  }
  const listing = copyOf(find(origin, root, CLAUDE_MARKETPLACE), CLAUDE_MARKETPLACE);
  const objection = listing && objectionToContent(CLAUDE_MARKETPLACE, listing.bytes);
  return {
    name: name ?? own?.name ?? basename(root),
    plugins: applying<OfferedPlugin>(own, ...local).map((one) => readOffered(places, one, placeOf, excludedHooks)),
    keptOut: objection ? [{ path: CLAUDE_MARKETPLACE, ...objection }] : [],
    remote: others.filter(isRemote).map(({ marketplaceRecord }) => marketplaceRecord),
  };
}

function readOffered(
  places: Required<Places>,
  offered: OfferedPlugin,
  placeOf: PlaceOf,
  excludedHooks?: ExcludedHooks,
): CollectedPlugin {
  const { root } = places.project;
  const { folder: absolute, marketplaceRecord } = offered;
  const name = offered.name ?? basename(absolute ?? root);
  const reading = new Reading(places, ['project']);
  const setup = reading.setup.project;
  const place = copyPlace(reading, 'project', name, join(root, STAND_IN));
  const packed = absolute && packLocation(places, { ...offered, name, folder: absolute }, () => true);
  if (!absolute || !packed) {
    const cause = `its source, ${JSON.stringify(marketplaceRecord.source)}, is no folder of this marketplace`;
    recordLost({ ...place, path: join(root, CLAUDE_MARKETPLACE) }, namedSubject('plugin', name), { cause });
    return { name, folder: '.', details: marketplaceRecord, setup, keptOut: [] };
  }

  // A file with a credential is read all the same, so that its other parts can be bundled once one is excluded.
  const secrets = packed.keptOut.filter(({ reason }) => reason === 'credential');
  const shipped = withIgnoreFile(packed, placeOf(name));
  const read = [...shipped, ...secrets.flatMap(packed.read).map((file) => ({ ...file, isPrivate: true }))];
  const plugin = loadCopy(place, read);
  if (plugin) plugin.files = plugin.files?.filter(({ isPrivate }) => !isPrivate);
  makeIdsUnique(setup, excludedHooks);
  const folder = relativePath(root, absolute);
  for (const item of sourceItemsOf(setup)) {
    item.source = { ...item.source, path: posix.join(folder, posix.relative(STAND_IN, item.source.path)) };
    item.scope = 'user';
  }

  const codexManifest = jsonAmong(read, CODEX_MANIFEST);
  for (const [reason, code] of LEFT_OUT_NOTES) {
    const paths = packed.keptOut.filter((one) => one.reason === reason).map(({ path }) => path);
    if (paths.length > 0) plugin?.notes.push(note(code, paths.join(', ')));
  }
  if (codexManifest) plugin?.notes.push(note('bundle-own-manifest'));
  return {
    name,
    folder,
    details: { ...marketplaceRecord, ...jsonAmong(read, CLAUDE_MANIFEST) },
    codexManifest,
    setup: { ...setup, scope: 'user' },
    // Where git keeps a file out, its credentials still tell which variables to write.
    keptOut: packed.keptOut.map((one) => ({ ...one, credentials: one.credentials ?? inEnvFile(packed, one) })),
  };
}

function inEnvFile({ read }: Packed, keptOut: KeptOut): KeptOut['credentials'] {
  const [file] = /\.env(?:\.|$)/.test(keptOut.path) ? read(keptOut) : [];
  return file?.path === keptOut.path ? objectionToContent(file.path, file.bytes)?.credentials : undefined;
}
