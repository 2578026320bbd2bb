// What concerns this machine or this person alone, and so has no place in a committed report.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { relativePath } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import type { Places, Project } from '../model/places.ts';
import type { Change, Hint } from '../model/plan.ts';
import { movedProjectHints } from './moved-projects.ts';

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
  if (kind === undefined) return [];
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
