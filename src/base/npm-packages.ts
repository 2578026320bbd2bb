// A plugin's locked npm packages, installed as Claude Code installs them: from the manifest and the lockfile alone,
// with no script. They lie in the plugin's folder and are no part of it: git, the reader and the lock pass them over.
import type * as ChildProcesses from 'node:child_process';
import { cpSync, existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inStaging, IS_WINDOWS, jsonAt, namesIn, realPathOf, removeQuietly, statOf, textAt } from './disk.ts';
import { codeOf, messageOf } from './errors.ts';
import { shortHash } from './hash.ts';
import { objectAt, pairsOf, textField } from './json.ts';
import { pathWithin } from './paths.ts';

export const PACKAGES_FOLDER = 'node_modules';
export const PACKAGES_MANIFEST = 'package.json';

/** Names the lockfile that they were installed from. */
const MARK = `${PACKAGES_FOLDER}/.cc2codex`;
const INSTALL_MS = 5 * 60_000;

/** A package from git would run its scripts all the same, so npm is given no git. */
const NPM = `npm ci --ignore-scripts --git=git-is-not-allowed --workspaces=false --prefer-offline --no-audit --no-fund
  --no-update-notifier --fetch-retry-mintimeout=1000 --fetch-retry-maxtimeout=5000`;

/** In Claude's order. Yarn and pnpm can run a plugin's code while they resolve, so their lockfiles do not count. */
const INSTALLERS: [lockfile: string, command: string][] = [
  ['bun.lock', 'bun install --frozen-lockfile --ignore-scripts'],
  ['npm-shrinkwrap.json', NPM],
  ['package-lock.json', NPM],
];

export const LOCKFILES: string[] = INSTALLERS.map(([lockfile]) => lockfile);

/** Tells one set of locked packages from another. Undefined for a plugin that locks none. */
function lockedIn(root: string): string | undefined {
  const lockfile = LOCKFILES.find((name) => existsSync(join(root, name)));
  if (lockfile === undefined) return undefined;
  const lists = pairsOf(jsonAt(join(root, PACKAGES_MANIFEST))).filter(([key]) =>
    /^(?:d|devD|optionalD)ependencies$/.test(key),
  );
  if (lists.every(([, list]) => pairsOf(list).length === 0)) return undefined;
  return shortHash(textAt(join(root, lockfile))?.replaceAll('\r\n', '\n') ?? '');
}

export function hasOurPackages(root: string): boolean {
  return existsSync(join(root, MARK));
}

/** The locked set, unless the plugin ships its packages itself. */
function neededBy(root: string): string | undefined {
  return !existsSync(join(root, PACKAGES_FOLDER)) || hasOurPackages(root) ? lockedIn(root) : undefined;
}

/** Whether the plugin in `root` locks packages, and does not ship them itself. */
export function needsPackages(root: string): boolean {
  return neededBy(root) !== undefined;
}

/** Whether it needs packages that `copy` does not have. */
export function lacksPackages(root: string, copy: string = root): boolean {
  const needed = neededBy(root);
  return needed !== undefined && needed !== textAt(join(copy, MARK));
}

/** Installs the packages of the plugin in `root` into the new folder `staging`. Returns the cause of a failure. */
export function installPackages(root: string, staging: string): string | undefined {
  // Loaded here, since the MCP launcher seldom installs, and may start no program at all.
  const { spawnSync } = require('node:child_process') as typeof ChildProcesses;
  const missing: string[] = [];
  for (const [lockfile, command] of INSTALLERS.filter(([name]) => existsSync(join(root, name)))) {
    const [program = '', ...args] = command.split(/\s+/);
    const fault = stage(root, lockfile, staging);
    if (fault) return fault;
    const options = {
      cwd: staging,
      encoding: 'utf8',
      shell: IS_WINDOWS,
      timeout: INSTALL_MS,
      windowsHide: true,
    } as const;
    const { status, stderr, error } = spawnSync(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    if (codeOf(error) === 'ENOENT') missing.push(program);
    else if (status !== 0)
      return `\`${program} ${args[0]}\` failed (${error ? messageOf(error) : complaintIn(stderr)})`;
    else {
      mkdirSync(join(staging, PACKAGES_FOLDER), { recursive: true });
      writeFileSync(join(staging, PACKAGES_FOLDER, '.gitignore'), '*\n');
      writeFileSync(join(staging, MARK), lockedIn(root) ?? '');
      return undefined;
    }
  }
  return `\`${missing.at(-1)}\` is not on PATH`;
}

/** The plugin's own `.npmrc` stays behind, since it could name a program, or send a token elsewhere. */
function stage(root: string, lockfile: string, staging: string): string | undefined {
  const sources = pairsOf(objectAt(jsonAt(join(root, lockfile))).packages).map(([, one]) =>
    textField(objectAt(one), 'resolved'),
  );
  const own = sources.filter((source) => source !== '' && !/^https?:\/\//.test(source));
  for (const source of [PACKAGES_MANIFEST, lockfile, ...own]) {
    const file = realPathOf(resolve(root, source.replace(/^file:/, '')));
    const path = pathWithin(realPathOf(root), file);
    if (path === undefined || path === '.npmrc' || !existsSync(file))
      return `${lockfile} names ${source}, which is neither in a registry nor in the plugin`;
    cpSync(file, join(staging, own.includes(source) ? path : source), { recursive: true });
  }
  return undefined;
}

function complaintIn(stderr: string): string {
  const lines = stderr.split('\n').map((line) => line.replace(/^npm (?:error|ERR!)/, '').trim());
  return (
    lines.find((line) => line !== '' && !/^(?:npm warn|code|errno|syscall)\b/i.test(line))?.slice(0, 200) ??
    'no cause given'
  );
}

/** Puts what was installed in `staging` into the plugin's copy, in place of any earlier packages of ours. */
export function placePackages(staging: string, copy: string): void {
  // The two folders may lie on different disks.
  arrive(copy, (folder) => cpSync(join(staging, PACKAGES_FOLDER), folder, { recursive: true, verbatimSymlinks: true }));
}

/** The same by links, from another copy. One link in their place would be a file that git does not ignore. */
export function lendPackages(lender: string, copy: string): void {
  arrive(copy, (folder) => {
    mkdirSync(folder);
    for (const name of namesIn(join(lender, PACKAGES_FOLDER))) {
      const source = join(lender, PACKAGES_FOLDER, name);
      if (statOf(source)?.isFile()) cpSync(source, join(folder, name));
      else symlinkSync(source, join(folder, name), 'junction');
    }
  });
}

/** Whether `other` has just the packages that the plugin in `copy` lacks. */
export function hasPackagesFor(other: string, copy: string): boolean {
  return hasOurPackages(other) && lacksPackages(copy) && !lacksPackages(copy, other);
}

function arrive(copy: string, fill: (folder: string) => void): void {
  inStaging(join(copy, `.${PACKAGES_FOLDER}`), (arriving) => {
    fill(arriving);
    dropPackages(copy);
    renameSync(arriving, join(copy, PACKAGES_FOLDER));
  });
}

export function dropPackages(copy: string): void {
  if (hasOurPackages(copy)) removeQuietly(join(copy, PACKAGES_FOLDER));
}
