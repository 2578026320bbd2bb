// What `eject` does for one Claude folder: the copies out of it, and what is then left to delete.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { objectionTo } from '../../base/copy-gate.ts';
import { realPathOf } from '../../base/disk.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { realDisk } from '../../base/source-disk.ts';
import { repositoryOf } from '../../base/repository.ts';
import { EJECTED_FILE, type Ejection, type EjectStep } from '../../model/ejection.ts';
import { roleOf, type Role } from '../../model/output.ts';
import { absolutePathOf } from '../../model/places.ts';
import { copySteps, filesOf, ignoreSteps, ownTextAt, scriptMoves } from './copies.ts';
import { mentionsIn, sortOut } from './leftovers.ts';
import { linksIn, linkSteps, linksToClaude } from './links.ts';
import { isClaudeFile, movedPath, withPathsMoved, type Folders, type Move } from './moves.ts';
import { commandsOf, instructionSteps, pluginMoves, scopeSteps, skillMoves, type Leaving } from './scope.ts';

/** What Codex reads or runs, and a person may have to change. */
const READ_BY_CODEX = new Set<Role>(['skill', 'skillFile', 'agent', 'pluginFile', 'block', 'key']);

interface FolderPlan extends Pick<Ejection, 'repointed' | 'mentions' | 'deletable' | 'stillNeeded'> {
  steps: EjectStep[];
  copies: Move[];
  obstacles: string[];
}

/** For the scopes whose sources lie in one Claude folder. */
export function planFolder(scopes: Leaving[]): FolderPlan {
  const [{ folders, places }] = scopes as [Leaving];
  const [skills, plugins] = [scopes.flatMap(skillMoves), scopes.flatMap(pluginMoves)];
  const scripts = scriptMoves(scopes.map(commandsOf).join('\n'), folders, [...plugins, ...skills]);
  const moves = [...plugins, ...skills, ...scripts];
  const repoint = (text: string): string => withPathsMoved(text, folders, moves);
  const copies = [
    ...scripts.flatMap((move) => copySteps(move, repoint)),
    ...plugins.flatMap((move) => copySteps(move)),
  ];
  const linkPlaces = [...scopes.flatMap(placesWithLinks), ...linksIn(folders.codex), ...scripts.map(({ to }) => to)];
  const project = folders.isHome ? undefined : places.project;
  const isInProject = (path: string): boolean => project !== undefined && isWithin(path, project.root);
  const isCommitted = (path: string): boolean => {
    const file = realDisk.find(path);
    return !project || (file !== undefined && !objectionTo(file, repositoryOf(project)));
  };
  const isPrivate = project?.isAllLocal === true || project?.hasTeamOutput === true;
  const isTeams = (path: string): boolean => isPrivate && repositoryOf(project).has(path);
  const links = unique(linkPlaces)
    .flatMap((path) => linksToClaude(path, isClaudesIn(scopes)))
    .filter(({ to }) => !isTeams(to));
  const steps = [
    // First, so that nothing is copied through a link onto its original.
    ...links.flatMap(linkSteps),
    ...copies,
    ...ignoreSteps(
      [...links, ...plugins].filter(({ to }) => isInProject(to)),
      isCommitted,
    ),
    ...ignoreSteps(scripts, (path) => !isPrivate && isCommitted(path)),
    ...scopes.flatMap((one) => scopeSteps(one, moves)),
  ];

  const backwards = moves.map(({ from, to }) => ({ from: to, to: from }));
  const isReplaced = (path: string): boolean =>
    links.some(({ to }) => isWithin(path, to)) &&
    (!existsSync(path) || realPathOf(path) === realPathOf(movedPath(path, backwards) ?? folders.claude));
  // As in `apply`, nothing new is written through a link in the project.
  const isBehindLink = (path: string): boolean => isInProject(path) && !existsSync(path) && realPathOf(path) !== path;
  const obstacles = [
    ...[...copies, ...scopes.flatMap(instructionSteps)].filter(
      (step) => !isReplaced(step.path) && (holdsSomethingElse(step) || isBehindLink(step.path)),
    ),
    ...steps.filter((step) => isTeams(step.path) && holdsSomethingElse(step)),
  ];

  const mentions = mentionsIn(textsAfter(steps, scopes));
  const carried = [...moves.map(({ from }) => from), ...scopes.flatMap(sourcesOf)].filter(
    (path) => isClaudesOwn(path, folders) && !isTeams(path),
  );
  // Teammates who have the key get these from git alone, since no committed output holds them.
  const encrypted = project ? carried.flatMap(filesOf).filter((path) => repositoryOf(project).isEncrypted(path)) : [];
  return {
    steps: steps.filter(({ path }) => !isTeams(path)),
    copies: [...scripts, ...plugins],
    obstacles: unique(obstacles.map(({ path }) => path)),
    repointed: scripts.flatMap(({ from, to }) =>
      filesOf(from).flatMap((file) =>
        (ownTextAt(file) ?? '')
          .split('\n')
          .flatMap((text, index) =>
            repoint(text) === text ? [] : { path: join(to, relativePath(from, file)), line: index + 1 },
          ),
      ),
    ),
    mentions,
    ...sortOut(
      carried,
      encrypted,
      mentions.map(({ text }) => text),
      folders,
    ),
  };
}

function holdsSomethingElse(step: EjectStep): boolean {
  if (!existsSync(step.path) || (step.action !== 'copy' && step.action !== 'write')) return false;
  const wanted = step.action === 'copy' ? readFileSync(step.from) : Buffer.from(step.text);
  return filesOf(step.path)[0] !== step.path || !readFileSync(step.path).equals(wanted);
}

function placesWithLinks({ layout, places, items }: Leaving): string[] {
  const agentsMds = items.flatMap(({ targets }) => targets.filter((path) => basename(path) === 'AGENTS.md'));
  const roots = layout.skillRoots.flatMap((root) => (basename(dirname(root)) === '.agents' ? dirname(root) : root));
  return [...roots, layout.agents, layout.agentsMd ?? [], agentsMds].flat().map((path) => absolutePathOf(path, places));
}

function isClaudesIn(scopes: Leaving[]): (real: string) => boolean {
  const sources = scopes.flatMap(({ setup, places }) =>
    setup.plugins.map(({ folder }) => absolutePathOf(folder, places)),
  );
  const [{ folders, places }] = scopes as [Leaving];
  const base = folders.isHome ? places.home : dirname(folders.claude);
  return (real) =>
    isClaudeFile(relativePath(base, real)) || [folders.claude, ...sources].some((folder) => isWithin(real, folder));
}

function sourcesOf({ items, places }: Leaving): string[] {
  return items.map(({ source }) => absolutePathOf(source.path, places));
}

/** A project's scopes have no say over the home, where Claude also keeps conversations and sign-ins. */
function isClaudesOwn(path: string, { claude, isHome }: Folders): boolean {
  const root = dirname(claude);
  return (
    isWithin(path, claude) ||
    (!isHome && isWithin(path, root) && isClaudeFile(relativePath(root, path)) && !isWithin(path, join(root, '.codex')))
  );
}

function textsAfter(steps: EjectStep[], scopes: Leaving[]): Map<string, string> {
  const used = scopes.flatMap(({ outputs, places, layout }) =>
    [...outputs.filter((output) => READ_BY_CODEX.has(roleOf(output))).map(({ path }) => path), layout.agentsMd ?? []]
      .flat()
      .map((path) => absolutePathOf(path, places)),
  );
  const texts = new Map(used.filter((path) => filesOf(path)[0] === path).map((path) => [path, ownTextAt(path) ?? '']));
  for (const step of steps) {
    if (step.action === 'remove') texts.delete(step.path);
    if (step.action === 'write' && basename(step.path) !== EJECTED_FILE) texts.set(step.path, step.text);
    if (step.action === 'copy') texts.set(step.path, ownTextAt(step.from) ?? '');
  }
  return texts;
}
