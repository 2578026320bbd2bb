import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bareRepositoryAround } from '../base/checkout.ts';
import { groupBy, unique } from '../base/collections.ts';
import { IS_WINDOWS, entriesAt, textAt, realPathOf } from '../base/disk.ts';
import { messageOf } from '../base/errors.ts';
import { isWithin, relativePath } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { layoutOf, type OutputPath } from '../model/layout.ts';
import { fromOutside } from '../model/packages.ts';
import type { Places, Project } from '../model/places.ts';
import type { Change, Wanted } from '../model/plan.ts';
import { obstaclesTo, tooOldCodex } from './hook-obstacles.ts';
import type { DestinationDisk } from './output-disk.ts';
import { contentHash, asText } from './plan/content.ts';
import { NOT_TEXT, obstacleOf, PRIVATE_MODE } from './plan/decide.ts';
import { storedEntries } from './plan/hook-entries.ts';
import type { Destination } from './plan/ledger.ts';
import {
  type PlannedTrust,
  foreignRisks,
  type TrustedFile,
  type HooksFile,
  planTrust,
  type TrustedProject,
} from './plan/trust.ts';

const HOME = layoutOf('user');
const PROJECT = layoutOf('project');

interface TrustRun extends Destination<DestinationDisk> {
  places: Places;
  /** The project's folder as the user reached it, when that was through a link. */
  projectAlias?: string;
  units: Wanted[];
  /** What the repository's other units generate. The run does not write it. */
  unasked: Pick<Wanted, 'folder' | 'outputs'>[];
  changes: Change[];
}

/** The run's changes with those to the user's `config.toml` that trust needs, and the state that results. */
export function withTrust(run: TrustRun, isAsked: boolean): PlannedTrust & { changes: Change[] } {
  const byProject = [...groupBy(run.units, ({ folder }) => folder).values()];
  const { trust, ...rest } = recordTrust(run, byProject, isAsked);
  const inProjects = byProject.flatMap((units) => obstaclesTo(units, units[0]?.places ?? run.places));
  const obstacles = [...(isAsked ? tooOldCodex() : []), ...inProjects, ...trust.obstacles];
  return { ...rest, trust: { ...trust, obstacles: [...new Map(obstacles.map((one) => [one.cause, one])).values()] } };
}

function recordTrust(run: TrustRun, byProject: Wanted[][], isAsked: boolean): PlannedTrust & { changes: Change[] } {
  const { changes, disk } = run;
  const hooksFiles = [homeHooks(run), ...run.units.flatMap((unit) => projectHooks(run, unit) ?? [])];
  const input = {
    hooksFiles: hooksFiles.map((file) => ({ ...file, isOnWindows: IS_WINDOWS })),
    projects: byProject.flatMap((units) => trustedProject(run, units) ?? []),
  };
  const onDisk = disk.read(HOME.config);
  const config = plannedText(run, HOME.config) ?? '';
  let cause: string;
  try {
    if (onDisk.kind === 'absent' || (onDisk.kind === 'file' && isUtf8(onDisk.bytes))) {
      const { config: after, ...planned } = planTrust({ ...input, config, isAsked });
      return { ...planned, changes: after === config ? changes : withConfig(run, after) };
    }
    cause = onDisk.kind === 'file' ? NOT_TEXT : obstacleOf(onDisk);
  } catch (error) {
    cause = `It cannot be edited: ${messageOf(error)}.`;
  }
  const { trust, granted } = planTrust({ ...input, config: '', isAsked: false });
  const isNamed = changes.some(({ path, action }) => path === HOME.config && action === 'conflict');
  if (!isAsked || isNamed) return { changes, trust, granted };
  const conflict = { cause, canForce: false };
  return {
    changes: [...changes, { path: HOME.config, scope: 'user', action: 'conflict', items: [], conflict }],
    trust,
    granted,
  };
}

function writeAt({ changes }: TrustRun, path: OutputPath): Change | undefined {
  return changes.find((change) => change.path === path && change.action !== 'conflict');
}

function plannedText(run: TrustRun, path: OutputPath): string | undefined {
  const change = writeAt(run, path);
  if (!change) return textAt(run.disk.absolute(path));
  return change.after === undefined ? undefined : asText(change.after);
}

function withConfig(run: TrustRun, after: string): Change[] {
  const path = HOME.config;
  const earlier = writeAt(run, path);
  const rest = run.changes.filter((change) => change !== earlier);
  const common = { path, scope: earlier?.scope ?? 'user', items: earlier?.items ?? [] };
  const onDisk = run.disk.read(path);
  if (onDisk.kind !== 'file') return [...rest, { ...common, action: 'create', after, mode: PRIVATE_MODE }];
  const { bytes: before, mode } = onDisk;
  // One that we created is private; an empty one with another mode was there before.
  if (after === '' && (earlier?.mode ?? mode) === PRIVATE_MODE)
    return [...rest, { ...common, action: 'delete', before }];
  return [...rest, { ...common, action: 'update', before, after, mode: earlier?.mode ?? mode }];
}

function textsOfFile(run: TrustRun, path: OutputPath): Pick<HooksFile, 'before' | 'after'> {
  return { before: textAt(run.disk.absolute(path)), after: plannedText(run, path) };
}

function homeHooks(run: TrustRun): HooksFile {
  const homes = [run.places.codexHomeAsSpelled, realPathOf(run.places.codexHome)];
  const spellings = unique(homes).map((folder) => join(folder, 'hooks.json'));
  const texts = textsOfFile(run, HOME.hooks);
  // Only what a lock of this person's vouches for: trust in an entry that they edited is not trust in ours.
  const claims = texts.before === texts.after ? [] : [...run.ledgers.values()].flatMap((ledger) => ledger.claims);
  const { found: migrating } = storedEntries(HOME.hooks, texts.before, claims, []);
  return {
    served: run.units.filter(({ scope }) => scope !== 'project'),
    spellings,
    ...texts,
    migrating,
    forgetsRemoved: true,
  };
}

function projectHooks(run: TrustRun, unit: Wanted): HooksFile | undefined {
  const { project } = unit.places;
  if (!project || unit.scope !== 'project') return undefined;
  if (project.gitRoot !== undefined && bareRepositoryAround(project.gitRoot) !== undefined) return undefined;
  if (project.mainCheckout !== undefined) return mainCheckoutHooks(run, project.mainCheckout, unit);
  const folders = unique([
    project.root,
    run.projectAlias === undefined ? project.root : join(run.projectAlias, unit.folder),
  ]);
  return {
    served: [unit],
    spellings: folders.map((folder) => join(folder, PROJECT.hooks)),
    ...textsOfFile(run, fromOutside(unit.folder, PROJECT.hooks)),
    // Another branch may still have an entry that this one drops, so only `undo` takes trust away.
    forgetsRemoved: unit.outputs.length === 0,
  };
}

/** A linked worktree runs the main checkout's entries and runtime, so those must be what this run generates. */
function mainCheckoutHooks(run: TrustRun, mainCheckout: string, unit: Wanted): HooksFile {
  const path = join(mainCheckout, PROJECT.hooks);
  const text = textAt(path);
  const rootOf = ({ folder }: { folder: string }): string => run.disk.absolute(folder);
  // A package's runtime may be that of a project around it.
  const around = [...run.units, ...run.unasked].filter((other) => isWithin(rootOf(unit), rootOf(other)));
  const isSame = around.every((other) => {
    const runtime = other.outputs.find((output) => output.path === PROJECT.runtime);
    const inMain = join(mainCheckout, relativePath(rootOf(unit), rootOf(other)), PROJECT.runtime);
    return runtime?.type !== 'file' || contentHash(runtime.content) === contentHash(textAt(inMain) ?? '');
  });
  const objection = `Codex takes a worktree's hooks from the main checkout, so run this in ${mainCheckout} too.`;
  return {
    served: [unit],
    spellings: [path],
    before: text,
    after: text,
    forgetsRemoved: false,
    ...(!isSame && { objection }),
  };
}

/** `units` are those of one folder. */
function trustedProject(run: TrustRun, units: Wanted[]): TrustedProject | undefined {
  const own = units.filter(({ scope }) => scope !== 'user');
  const [first] = own;
  const project = first?.places.project;
  // With no setup at all, this is the wrong folder.
  if (!project || units.every(({ outputs }) => outputs.length === 0)) return undefined;
  const { root, gitRoot = root, mainCheckout } = project;
  const mainRoot = mainCheckout && join(mainCheckout, relativePath(root, gitRoot));
  return {
    outputs: own.flatMap(({ outputs }) => outputs),
    folders: unique([root, gitRoot, mainRoot ?? gitRoot]),
    review() {
      const beside = [...run.units, ...run.unasked].filter(
        ({ folder, outputs }) => folder !== first.folder && outputs.length > 0,
      );
      const generated = [...units, ...beside].flatMap(({ folder, outputs }) =>
        outputs.map((output) => ({ ...output, path: fromOutside(folder, output.path) })),
      );
      const risksIn = (folder: string): string[] => foreignRisks(trustedFiles(run, folder), generated);
      const codex = fromOutside(first.folder, '.codex');
      const inOwn = risksIn(codex);
      if (isWithin(run.places.home, root)) {
        return { folder: root, risks: [`${root} holds your whole home, and trust would cover all that lies there.`] };
      }
      // A home that is a repository is the git root of every folder in it.
      if (isWithin(run.places.home, gitRoot)) return { folder: root, risks: inOwn };
      const others = codexFolders(run, project)
        .filter((folder) => folder !== codex)
        .flatMap(risksIn);
      // Trust in the git root, which Codex itself would record, covers every `.codex` in the repository.
      // A package of a converted monorepo needs the outer `.codex` too.
      if (others.length > 0 && root !== gitRoot && beside.length === 0) return { folder: root, risks: inOwn };
      return { folder: gitRoot, risks: [...inOwn, ...others] };
    },
  };
}

/** All of the repository's, from the folder of the run. */
function codexFolders({ disk }: TrustRun, project: Project): string[] {
  const { top, files } = repositoryOf(project);
  const folders = files.flatMap((file) => /^(?:.*?\/)??\.codex(?=\/|$)/.exec(file)?.[0] ?? []);
  return unique(['.codex', ...folders]).map((folder) => relativePath(disk.absolute('.'), join(top, folder)));
}

function trustedFiles(run: TrustRun, folder: string): TrustedFile[] {
  const rules = entriesAt(run.disk.absolute(`${folder}/rules`)).filter(({ name }) => name.endsWith('.rules'));
  return [`${folder}/config.toml`, ...rules.map(({ name }) => `${folder}/rules/${name}`)]
    .filter((path) => existsSync(run.disk.absolute(path)) && writeAt(run, path)?.action !== 'delete')
    .map((path) => ({ path, text: plannedText(run, path) }));
}
