import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { entriesAt, textAt } from '../base/disk.ts';
import { objectAt, type JsonObject } from '../base/json.ts';
import { foldersUp } from '../base/paths.ts';
import { LOCAL_OUTPUTS, localFolderName, localLayout } from '../model/layout.ts';
import { absolutePathOf, PROJECT_FILE, type Places } from '../model/places.ts';
import { parsedText } from './scan.ts';

/** The folders of projects that are gone, and whose personal output is still in the home. */
export function movedProjects(places: Places): string[] {
  return entriesAt(absolutePathOf(LOCAL_OUTPUTS, places)).flatMap(({ name }) => {
    const { own, lock, table } = localLayout(`${LOCAL_OUTPUTS}/${name}`);
    if (!existsSync(absolutePathOf(lock, places))) return [];
    const named = textAt(join(absolutePathOf(own, places), PROJECT_FILE))?.replace(/\n$/, '');
    // The first release named no project. It is above one of the table's sources, or among those that Claude knows.
    const candidates = named
      ? [named]
      : [
          ...keysIn(absolutePathOf(table, places), 'sources').flatMap((root) => foldersUp(root)),
          ...keysIn(places.claudeState, 'projects'),
        ];
    const root = candidates.find((folder) => localFolderName(folder) === name);
    return root === undefined || existsSync(root) ? [] : [root];
  });
}

function keysIn(file: string, key: string): string[] {
  return Object.keys(
    objectAt(
      parsedText(textAt(file), (text) => JSON.parse(text) as JsonObject),
      key,
    ),
  );
}
