// What concerns this machine or this person alone, and so has no place in a committed report.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jsonAt, linkTarget, namesIn, realPathOf, textAt } from '../base/disk.ts';
import { objectAt } from '../base/json.ts';
import { relativePath, foldersUp, fromHome } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { CODEX_MANIFEST, MARKETPLACE_FILE } from '../model/bundle.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { layoutOf, LOCAL_OUTPUTS, localFolderName, localLayout } from '../model/layout.ts';
import { type Places, type Project, absolutePathOf, PROJECT_FILE } from '../model/places.ts';
import type { Change, Hint } from '../model/plan.ts';

const IN_A_SETUP = /(^|\/)(\.claude|\.agents|\.codex|\.mcp\.json|CLAUDE\.md|AGENTS\.md)(\/|$)/;

export function machineHints(places: Places, changes: Change[], quote: (word: string) => string): Hint[] {
  const { project } = places;
  return [
    ...movedProjectHints(places, quote),
    ...(project ? [...bundleHints(project), ...textLinkHints(project), ...runBitHints(project, changes, quote)] : []),
  ];
}

function bundleHints({ root }: Project): Hint[] {
  const kind = ['marketplace', 'plugin'].find((name) => existsSync(join(root, `.claude-plugin/${name}.json`)));
  const isInstallable = [CODEX_MANIFEST, MARKETPLACE_FILE].some((path) => existsSync(join(root, path)));
  if (kind === undefined || isInstallable) return [];
  const message = `This folder is a Claude Code ${kind}, and \`apply\` converts only the setup for working in it.`;
  return [{ message, fix: 'To make it installable with `codex plugin`, run `cc2codex bundle`.' }];
}

function textLinkHints(project: Project): Hint[] {
  const links = repositoryOf(project).textLinks.paths.map((path) => relativePath(project.root, path));
  const inSetup = links.filter((path) => IN_A_SETUP.test(path));
  if (inSetup.length === 0) return [];
  const message = `Git checked these links out as text files, which neither Codex nor Claude follows here: ${inSetup.join(', ')}.`;
  return [{ message, fix: 'Allow links (on Windows, Developer Mode), then clone again with `-c core.symlinks=true`.' }];
}

function runBitHints(project: Project, changes: Change[], quote: (word: string) => string): Hint[] {
  const programs = changes.filter(
    ({ scope, action, mode = 0 }) => scope === 'project' && action === 'create' && mode & 0o100,
  );
  if (programs.length === 0 || repositoryOf(project).tracksModes()) return [];
  const message = 'Git sees no run bits on this disk, so your teammates would get these scripts without them.';
  const snippet = `git add --chmod=+x ${programs.map(({ path }) => quote(path)).join(' ')}`;
  return [{ message, fix: 'Add them with:', snippet }];
}

interface MovedProject {
  /** Where it was. */
  root: string;
  /** The folder of its personal output. */
  folder: string;
  isEjected: boolean;
}

/** The projects that are gone. Personal output lies in the home under its project's path, so it stays behind. */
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
function movedProjectHints(places: Places, quote: (word: string) => string): Hint[] {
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
    const byHand =
      "Copy the rows that you need from its `table.json` to the project's new one, and delete that folder.";
    if (!here || existsSync(here)) return { message, fix: byHand };
    const fix =
      'Delete that folder if you need them no more. If this is that project in its new place, bring them here:';
    return { message, fix, snippet: `ln -s ${quote(folder)} ${quote(here)}` };
  });
}
