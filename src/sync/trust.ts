import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bareRepositoryAround } from '../base/checkout.ts';
import { unique } from '../base/collections.ts';
import { entriesAt, textAt, realPathOf } from '../base/disk.ts';
import { messageOf } from '../base/errors.ts';
import { isWithin, relativePath } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { layoutOf, type OutputPath } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import type { Project } from '../model/places.ts';
import type { Change, Trust, Wanted } from '../model/plan.ts';
import type { OutputState } from './destination.ts';
import { obstaclesTo, tooOldCodex } from './hook-obstacles.ts';
import { contentHash, asText } from './plan/content.ts';
import { NOT_TEXT, obstacleOf, PRIVATE_MODE } from './plan/decide.ts';
import { storedEntries } from './plan/hook-entries.ts';
import { foreignRisks, type TrustedFile, type HooksFile, planTrust, type TrustedProject } from './plan/trust.ts';

const HOME = layoutOf('user');
const PROJECT = layoutOf('project');

interface TrustRun extends OutputState {
  wanted: Wanted[];
  changes: Change[];
  /** What this run generates for other projects of the repository. */
  outputsBeside: Output[];
  /** The project's folder as the user reached it, when that was through a link. */
  projectAlias?: string;
}

/** The run's changes with those to the user's `config.toml` that trust needs, and the state that results. */
export function withTrust(run: TrustRun, isAsked: boolean): { changes: Change[]; trust: Trust } {
  const { changes, trust } = recordTrust(run, isAsked);
  const obstacles = [...(isAsked ? tooOldCodex() : []), ...obstaclesTo(run.wanted, run.places), ...trust.obstacles];
  return { changes, trust: { ...trust, obstacles } };
}

function recordTrust(run: TrustRun, isAsked: boolean): { changes: Change[]; trust: Trust } {
  const { wanted, changes, places, outputs } = run;
  const project = places.project && trustedProject(run, places.project);
  const input = {
    wanted,
    hooksFiles: hooksFilesOf(run).map((file) => ({ ...file, isOnWindows: process.platform === 'win32' })),
    project,
  };
  const onDisk = outputs.read(HOME.config);
  const config = textAfter(run, HOME.config) ?? '';
  let cause: string;
  try {
    if (onDisk.kind === 'absent' || (onDisk.kind === 'file' && isUtf8(onDisk.bytes))) {
      const planned = planTrust({ ...input, config, isAsked });
      return { changes: planned.config === config ? changes : withConfig(run, planned.config), trust: planned.trust };
    }
    cause = onDisk.kind === 'file' ? NOT_TEXT : obstacleOf(onDisk);
  } catch (error) {
    cause = `It cannot be edited: ${messageOf(error)}.`;
  }
  const { trust } = planTrust({ ...input, config: '', isAsked: false });
  const isNamed = changes.some(({ path, action }) => path === HOME.config && action === 'conflict');
  if (!isAsked || isNamed) return { changes, trust };
  const conflict = { cause, canForce: false };
  return {
    changes: [...changes, { path: HOME.config, scope: 'user', action: 'conflict', items: [], conflict }],
    trust,
  };
}

function writeAt({ changes }: TrustRun, path: OutputPath): Change | undefined {
  return changes.find((change) => change.path === path && change.action !== 'conflict');
}

function textAfter(run: TrustRun, path: OutputPath): string | undefined {
  const change = writeAt(run, path);
  if (!change) return run.outputs.text(path);
  return change.after === undefined ? undefined : asText(change.after);
}

function withConfig(run: TrustRun, after: string): Change[] {
  const path = HOME.config;
  const earlier = writeAt(run, path);
  const rest = run.changes.filter((change) => change !== earlier);
  const common = { path, scope: earlier?.scope ?? 'user', items: earlier?.items ?? [] };
  const onDisk = run.outputs.read(path);
  if (onDisk.kind !== 'file') return [...rest, { ...common, action: 'create', after, mode: PRIVATE_MODE }];
  const { bytes: before, mode } = onDisk;
  // One that we created is private; an empty one with another mode was there before.
  if (after === '' && (earlier?.mode ?? mode) === PRIVATE_MODE)
    return [...rest, { ...common, action: 'delete', before }];
  return [...rest, { ...common, action: 'update', before, after, mode: earlier?.mode ?? mode }];
}

function hooksFilesOf(run: TrustRun): HooksFile[] {
  const { places, outputs } = run;
  const texts = (path: OutputPath): Pick<HooksFile, 'before' | 'after'> => ({
    before: outputs.text(path),
    after: textAfter(run, path),
  });
  const homes = [places.codexHomeAsSpelled, realPathOf(places.codexHome)];
  const spellings = unique(homes).map((folder) => join(folder, 'hooks.json'));
  const inHome = texts(HOME.hooks);
  // Only what a lock of this person's vouches for: trust in an entry that they edited is not trust in ours.
  const records = inHome.before === inHome.after ? [] : [run.recordOf('user'), ...run.recordsBeside(['user'])];
  const claims = records.flatMap((record) => record.claims);
  const { found: migrating } = storedEntries(HOME.hooks, inHome.before, claims, []);
  const home: HooksFile = { scopes: ['user', 'local'], spellings, ...inHome, migrating, forgetsRemoved: true };
  const { project } = places;
  const wanted = run.wanted.find(({ scope }) => scope === 'project');
  if (!project || !wanted) return [home];
  if (project.gitRoot !== undefined && bareRepositoryAround(project.gitRoot) !== undefined) return [home];
  if (project.mainCheckout !== undefined) return [home, mainCheckoutHooks(project.mainCheckout, wanted)];
  const folders = unique([project.root, run.projectAlias ?? project.root]);
  // Another branch may still have an entry that this one drops, so only `undo` takes trust away.
  const forgetsRemoved = wanted.outputs.length === 0;
  const paths = folders.map((folder) => join(folder, PROJECT.hooks));
  return [home, { scopes: ['project'], spellings: paths, ...texts(PROJECT.hooks), forgetsRemoved }];
}

/** A linked worktree runs the main checkout's entries and runtime, so those must be what this run generates. */
function mainCheckoutHooks(mainCheckout: string, { outputs }: Wanted): HooksFile {
  const path = join(mainCheckout, PROJECT.hooks);
  const text = textAt(path);
  const runtime = contentHash(textAt(join(mainCheckout, PROJECT.runtime)) ?? '');
  const isSame = outputs.every(
    (output) => output.path !== PROJECT.runtime || (output.type === 'file' && contentHash(output.content) === runtime),
  );
  const objection = `Codex takes a worktree's hooks from the main checkout, so run this in ${mainCheckout} too.`;
  return {
    scopes: ['project'],
    spellings: [path],
    before: text,
    after: text,
    forgetsRemoved: false,
    ...(!isSame && { objection }),
  };
}

function trustedProject(run: TrustRun, project: Project): TrustedProject {
  const { root, gitRoot = root, mainCheckout } = project;
  const mainRoot = mainCheckout && join(mainCheckout, relativePath(root, gitRoot));
  return {
    folders: unique([root, gitRoot, mainRoot ?? gitRoot]),
    review() {
      const generated = [...run.wanted.flatMap(({ outputs }) => outputs), ...run.outputsBeside];
      const risksIn = (folder: string): string[] => foreignRisks(trustedFiles(run, folder), generated);
      const own = risksIn('.codex');
      if (isWithin(run.places.home, root)) {
        return { folder: root, risks: [`${root} holds your whole home, and trust would cover all that lies there.`] };
      }
      // A home that is a repository is the git root of every folder in it.
      if (isWithin(run.places.home, gitRoot)) return { folder: root, risks: own };
      const others = otherCodexFolders(project).flatMap(risksIn);
      // Trust in the git root, which Codex itself would record, covers every `.codex` in the repository.
      // A package of a converted monorepo needs the outer `.codex` too.
      if (others.length > 0 && root !== gitRoot && run.outputsBeside.length === 0) return { folder: root, risks: own };
      return { folder: gitRoot, risks: [...own, ...others] };
    },
  };
}

function otherCodexFolders(project: Project): string[] {
  const { top, files } = repositoryOf(project);
  const folders = files.flatMap((file) => /^(?:.*?\/)??\.codex(?=\/|$)/.exec(file)?.[0] ?? []);
  return unique(['.codex', ...folders])
    .map((folder) => relativePath(project.root, join(top, folder)))
    .filter((folder) => folder !== '.codex');
}

function trustedFiles(run: TrustRun, folder: string): TrustedFile[] {
  const rules = entriesAt(run.outputs.absolute(`${folder}/rules`)).filter(({ name }) => name.endsWith('.rules'));
  return [`${folder}/config.toml`, ...rules.map(({ name }) => `${folder}/rules/${name}`)]
    .filter((path) => existsSync(run.outputs.absolute(path)) && writeAt(run, path)?.action !== 'delete')
    .map((path) => ({ path, text: textAfter(run, path) }));
}
