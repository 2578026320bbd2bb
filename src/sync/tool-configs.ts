// Reads the configs and ignore lists of a project's formatters and linters.
import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { textAt, namesIn } from '../base/disk.ts';
import { relativePath, foldersUp } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { TOOL_CONFIG_NAME, TOOL_FILE_MARK, TOOL_FILES, type ToolConfigs } from '../model/existing.ts';
import { type OutputDisk, LIST_MARKERS } from '../model/output.ts';
import { fromOutside } from '../model/packages.ts';
import { asText } from './plan/content.ts';
import type { Ledger } from './plan/ledger.ts';

/** With the markers that a merge has left around it. */
const OUR_BLOCK = new RegExp(`^# cc2codex:start[^]*^${LIST_MARKERS.end}|^(?:[<|>]{7} .*|={7})$`, 'gm');

/** Only what git would commit counts, so that every clone gives the same output. */
export function readToolConfigs(
  { folder: way, places: { project }, unfinished }: Ledger,
  disk: OutputDisk,
): ToolConfigs {
  if (!project) return { files: [], unwritable: [], theirLines: {} };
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
  const theirLines = TOOL_FILES.lists.map((path) => [
    path,
    textAt(join(project.root, path))?.replace(OUR_BLOCK, '').trim(),
  ]);
  return { files, unwritable, theirLines: Object.fromEntries(theirLines) };
}
