import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { namesIn, textAt } from '../base/disk.ts';
import { foldersUp, relativePath } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { TOOL_CONFIG_NAME, TOOL_FILE_MARK, TOOL_FILES, type ToolConfigs } from '../model/existing.ts';
import { type OutputDisk, LIST_MARKERS } from '../model/output.ts';
import { fromOutside } from '../model/packages.ts';
import { asText } from './plan/content.ts';
import type { Ledger } from './plan/ledger.ts';

const OUR_BLOCK = new RegExp(`^# cc2codex:start[^]*^${LIST_MARKERS.end}`, 'm');

/** Only what git would commit counts, so that every clone gives the same output. */
export function readToolConfigs(
  { folder: way, places: { project }, unfinished }: Ledger,
  disk: OutputDisk,
): ToolConfigs {
  if (!project) return { files: [], unwritable: [] };
  const repository = repositoryOf(project);
  const folders = foldersUp(project.root, repository.top);
  const files = folders.flatMap((folder) =>
    namesIn(folder)
      .filter((name) => TOOL_CONFIG_NAME.test(name) && repository.has(join(folder, name)))
      .flatMap((name) => {
        const text = textAt(join(folder, name))?.replace(OUR_BLOCK, '');
        const toProject = folder === project.root ? '' : `${relativePath(folder, project.root)}/`;
        // A list that holds our block alone is no sign that the tool is in use.
        return text === undefined || (TOOL_FILES.lists.includes(name) && text.trim() === '')
          ? []
          : { name, text, toProject };
      }),
  );
  const isFree = (path: string): boolean => disk.read(fromOutside(way, path)).kind === 'absent';
  const holds = (path: string, test: (bytes: Uint8Array) => boolean): boolean => {
    const onDisk = disk.read(fromOutside(way, path));
    return onDisk.kind === 'absent' || (onDisk.kind === 'file' && test(onDisk.bytes));
  };
  // An eject that stopped may have taken the mark out already.
  const isOurs = (path: string): boolean =>
    unfinished.includes(path) || holds(path, (bytes) => asText(bytes).includes(TOOL_FILE_MARK));
  const unwritable = [
    ...TOOL_FILES.lists.filter((path) => !holds(path, isUtf8)),
    ...TOOL_FILES.configs.filter((path) => !isOurs(path) || !isFree(path.replace(/\.jsonc$/, '.json'))),
  ];
  return { files, unwritable };
}
