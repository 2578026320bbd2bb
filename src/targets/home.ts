// The home: one person's `CODEX_HOME`, which holds in every project.
import { posix } from 'node:path';
import { launcherLine } from '../codex/launcher.ts';
import type { Existing } from '../model/existing.ts';
import { inHome, layoutOf, LOCAL_FOLDER, type Layout } from '../model/layout.ts';
import { isInHome, type FileOutput, type Output } from '../model/output.ts';
import type { Places } from '../model/places.ts';
import { spelling } from '../model/table/parts.ts';
import type { Target } from '../model/target.ts';
import { selfIgnoring, traitsOfLayout, type Place } from './files.ts';
import { hasPersonalSettings, renderScope, startsOrStops, type Site } from './runtime.ts';

export interface PersonalSite extends Site {
  places: Places;
}

export function homeTarget(site: PersonalSite, existing: Existing): Target {
  const layout = layoutOf('user');
  const absolute = absoluteIn(site.places);
  const place: Place = {
    ...traitsOfLayout(layout, existing.skillsRoot, absolute),
    isEverywhere: true,
    hasOwnConfig: true,
    skillPrefix: existing.skillPrefix,
    takenSkillFolders: [...existing.takenSkillFolders, LOCAL_FOLDER],
    forModel: absolute,
    launcherArguments: (server) => homeLauncher(server, ['user', server]),
  };
  return {
    ...place,
    render: (converted) =>
      renderScope(converted, place, site, startsOrStops(converted.table) || hasPersonalSettings(converted.table)),
    finish: (_converted, outputs) => ({ outputs: withFolderFiles(outputs, layout), hints: [] }),
  };
}

/** The home's entries run in every project, so personal output spells each path in full. */
export function absoluteIn(places: Places): (path: string) => string {
  return (path) => (isInHome(path) ? inHome(path, places) : posix.resolve(places.project?.root ?? places.home, path));
}

/** The launcher is also told which table of a project the server gives way to. */
export function homeLauncher(server: string, naming: string[]): string[] {
  return launcherLine('home', '.', server, [`--unless=mcp_servers.${spelling(server)}`, ...naming]);
}

/** Our folder in the home holds tokens and paths, so it hides itself from a dotfiles repository. */
export function withFolderFiles(outputs: Output[], layout: Layout, more: FileOutput[] = []): Output[] {
  return outputs.length === 0 ? outputs : [...outputs, selfIgnoring(layout.own), ...more];
}
