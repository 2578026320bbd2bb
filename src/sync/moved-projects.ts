// Personal output lies in the home under its project's path, so it stays behind when the project moves.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jsonAt, linkTarget, namesIn, realPathOf, textAt } from '../base/disk.ts';
import { objectAt } from '../base/json.ts';
import { foldersUp, fromHome } from '../base/paths.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { layoutOf, LOCAL_OUTPUTS, localFolderName, localLayout } from '../model/layout.ts';
import { absolutePathOf, PROJECT_FILE, type Places } from '../model/places.ts';
import type { Hint } from '../model/plan.ts';

interface MovedProject {
  /** Where it was. */
  root: string;
  /** The folder of its personal output. */
  folder: string;
  isEjected: boolean;
}

/** The projects that are gone, and whose personal output is still in the home. */
export function movedProjects(places: Places): MovedProject[] {
  const at = (path: string): string => absolutePathOf(path, places);
  const names = namesIn(at(LOCAL_OUTPUTS));
  const links = names.map((name) => at(`${LOCAL_OUTPUTS}/${name}`)).filter(linkTarget);
  const inUse = new Set(links.map(realPathOf));
  return names.flatMap((name) => {
    const layout = localLayout(`${LOCAL_OUTPUTS}/${name}`);
    const folder = at(layout.own);
    const isEjected = existsSync(at(ejectedRecordOf(layout)));
    if (isEjected ? inUse.has(realPathOf(folder)) : !existsSync(at(layout.lock))) return [];
    const named = textAt(join(folder, PROJECT_FILE))?.replace(/\n$/, '');
    // The first release named no project. It is above one of the table's sources, or among those that Claude knows.
    const candidates = named
      ? [named]
      : [
          ...Object.keys(objectAt(jsonAt(at(layout.table)), 'sources')).flatMap((source) => foldersUp(source)),
          ...Object.keys(objectAt(jsonAt(places.claudeState), 'projects')),
        ];
    const root = candidates.find((candidate) => localFolderName(candidate) === name);
    return root === undefined || existsSync(root) ? [] : [{ root, folder, isEjected }];
  });
}

/** An ejected table names files in its own folder, so the folder gets a second name and is not moved. */
export function movedProjectHints(places: Places, quote: (word: string) => string): Hint[] {
  const { project, home } = places;
  const here = project && absolutePathOf(layoutOf('local', project.root).own, places);
  return movedProjects(places).map(({ root, folder, isEjected }) => {
    if (!isEjected) {
      return {
        message: `${fromHome(root, home)} is gone, and its personal output, servers included, is still in your Codex folder.`,
        fix: 'If the project has moved, run `cc2codex apply` in its new place. To remove the old output:',
        snippet: `cc2codex undo -C ${quote(root)}`,
      };
    }
    const message = `${fromHome(root, home)} is gone. The personal rules, hooks and instructions that you ejected there hold nowhere now, and their only copy is in ${fromHome(folder, home)}.`;
    if (!here || existsSync(here))
      return {
        message,
        fix: "Copy the rows that you need from its `table.json` to the project's new one, and delete that folder.",
      };
    return {
      message,
      fix: 'Delete that folder if you need them no more. If this is that project in its new place, bring them here:',
      snippet: `ln -s ${quote(folder)} ${quote(here)}`,
    };
  });
}
