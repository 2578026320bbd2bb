// A plugin that lies in the repository stays the source of its `--plugin` copy, so `apply` and `check` see its edits.
import { resolve } from 'node:path';
import { isWithin, relativePath } from '../../host/source-paths.ts';
import { repositoryOf } from '../../host/source-repository.ts';
import { ORIGINAL_FILE, originalOf } from '../../model/plugin-original.ts';
import type { TreeFile } from '../../model/setup.ts';
import type { Reading } from '../source/reading.ts';
import { packPlugin, textFile, type Packed } from './pack.ts';

/** The files of a project's new copy. */
export function withOriginal(reading: Reading, packed: Packed): TreeFile[] {
  const { project } = reading.places;
  const files = packed.files.filter(({ path }) => path !== ORIGINAL_FILE);
  if (!project || !isInRepository(reading, packed.folder)) return files;
  for (const [path, fingerprint] of packed.fingerprints) reading.fingerprints.project.set(path, fingerprint);
  const folder = relativePath(project.root, packed.folder);
  return [...files, textFile(ORIGINAL_FILE, JSON.stringify({ folder }, null, 2))];
}

/** The files of a project's copy, made anew where its original is still there. */
export function renewed(reading: Reading, name: string, files: TreeFile[]): TreeFile[] {
  const original = originalOf(files);
  const folder = original && resolve(reading.places.project?.root ?? '', original);
  const packed = folder && isInRepository(reading, folder) ? packPlugin(reading, folder) : undefined;
  return packed?.name === name ? withOriginal(reading, packed) : files;
}

function isInRepository({ places: { project }, generated }: Reading, folder: string): boolean {
  if (!project || isWithin(folder, resolve(project.root, generated.pluginCopies))) return false;
  return repositoryOf(project).has(folder);
}
