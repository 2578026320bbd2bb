// Codex ties a bundle's trust to every file in its folder, and installs no packages. So the plugin runs from a working
// copy under `CODEX_HOME`, where it may write and has its npm packages. An update makes a new one, as in Claude Code.
import { constants, cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inStaging, namesIn, removeQuietly, stampOf } from '../../base/disk.ts';
import { attempt, messageOf } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { mapTexts, objectAt, textField, type Json } from '../../base/json.ts';
import { installPackages, lacksPackages, PACKAGES_FOLDER } from '../../base/npm-packages.ts';
import { slashed } from '../../base/paths.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { STATE_FOLDER } from '../../model/protocol.ts';
import type { Table } from '../../model/table/table.ts';
import { hideFromGit, type SessionState } from './state.ts';

/** A failed install can take long, so not every tool call tries again. */
const RETRY_MS = 60_000;

/** The table of an installed bundle, with its plugin in the working copy. `state` remembers a failed install. */
export function withWorkingCopy(table: Table, codexHome: string, state?: SessionState): Table {
  const [plugin] = table.plugins ?? [];
  const bundle = table.bundle?.installedIn;
  if (!plugin || bundle === undefined) return table;
  const { root: installedRoot } = plugin;
  const versions = join(codexHome, STATE_FOLDER, 'bundles', `${basename(installedRoot)}-${shortHash(dirname(bundle))}`);
  // Codex writes every file anew on an update, also at the same version.
  const root = slashed(join(versions, shortHash(stampOf([join(bundle, bundleLayout('.').table)]))));
  if (!existsSync(root)) attempt(() => makeCopy(installedRoot, root));
  // On a disk that takes no writes, a guard should still run.
  if (!existsSync(root)) return table;

  const packagesFault = existsSync(join(root, PACKAGES_FOLDER)) ? undefined : providePackages(root, state);
  const move = (text: string): string =>
    `${text}/`.startsWith(`${installedRoot}/`) ? root + text.slice(installedRoot.length) : text;
  const moved = mapTexts(table as unknown as Json, move) as unknown as Table;
  const lines = [
    `Where a skill or an agent names a script in \`${installedRoot}\`, run the one in \`${root}\`, which has its npm packages.`,
  ];
  const isNamed = table.skills !== undefined || table.agents !== undefined;
  return {
    ...moved,
    plugins: [{ ...plugin, root, installedRoot, packagesFault }],
    ...(isNamed &&
      existsSync(join(root, PACKAGES_FOLDER)) && { instructions: [...(moved.instructions ?? []), { lines }] }),
  };
}

function makeCopy(source: string, root: string): void {
  const versions = dirname(root);
  mkdirSync(versions, { recursive: true, mode: 0o700 });
  hideFromGit(dirname(versions));
  // A hook and a server may both be the first to start. The first rename counts.
  inStaging(root, (staging) => {
    cpSync(source, staging, { recursive: true, mode: constants.COPYFILE_FICLONE });
    renameSync(staging, root);
  });
  for (const name of namesIn(versions)) if (!name.startsWith(basename(root))) removeQuietly(join(versions, name));
}

/** Returns why they could not be installed. */
function providePackages(root: string, state?: SessionState): string | undefined {
  if (!lacksPackages(root)) return undefined;
  const key = `packages:${root}`;
  const last = objectAt(state?.read(key));
  if (Date.now() < Number(last.at) + RETRY_MS) return textField(last, 'cause');
  let cause: string | undefined;
  try {
    inStaging(root, (staging) => {
      cause = installPackages(root, staging);
      if (cause === undefined) renameSync(join(staging, PACKAGES_FOLDER), join(root, PACKAGES_FOLDER));
    });
  } catch (error) {
    cause = messageOf(error);
  }
  if (existsSync(join(root, PACKAGES_FOLDER))) return undefined;
  state?.write(key, { at: Date.now(), cause });
  return cause;
}
