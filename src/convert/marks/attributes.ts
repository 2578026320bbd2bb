import { groupBy, unique } from '../../base/collections.ts';
import { alphabetical } from '../../model/item-groups.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { BlockOutput } from '../../model/output.ts';
import { escapedGlob, inFolder, type GeneratedPlaces } from './generated.ts';

/** Marks generated files, so that a forge folds them. The report and the files that others share stay open. */
export function attributeBlocks(
  { fixed, perItem }: GeneratedPlaces,
  entryScript: OutputPath | undefined,
): BlockOutput[] {
  const folders = unique([...fixed, ...perItem].map((path) => inFolder(path).folder));
  const [ownFixed, ownPerItem] = [fixed, perItem].map((paths) => groupBy(paths, (path) => inFolder(path).folder));
  return folders.map((folder) => {
    const line = (path: OutputPath): string => `${patternOf(path)} linguist-generated`;
    const byLetter = alphabetical(ownPerItem?.get(folder) ?? [], (path) => path.split('/')[2] ?? '');
    const lines = [
      ...[`${folder}/.gitattributes`, ...(ownFixed?.get(folder) ?? [])].map(line),
      // `sh` cannot run it with CRLF.
      ...(entryScript?.startsWith(`${folder}/`) ? [`${patternOf(entryScript)} text eol=lf`] : []),
      ...byLetter.flatMap(({ divider, values }) => [...(divider ? [`# ${divider}`] : []), ...values.map(line)]),
    ];
    return { type: 'block', path: `${folder}/.gitattributes`, text: lines.join('\n') };
  });
}

function patternOf(path: OutputPath): string {
  return `/${escapedGlob(inFolder(path).rest).replace(/\s/g, '[[:space:]]').replace(/\/$/, '/**')}`;
}
