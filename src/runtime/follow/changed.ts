// Which sources have changed since `apply`. Committed output holds no hash of them, or branches would not merge. So a
// project is compared with what `apply` noted on this machine, or else with the commit that last changed its output.
import { basename, join, resolve } from 'node:path';
import { inMainCheckout, type Checkout } from '../../base/checkout.ts';
import { jsonAt, namesIn, statOf, textAt } from '../../base/disk.ts';
import { guardedGit, committedText } from '../../base/git.ts';
import { shortHash } from '../../base/hash.ts';
import {
  ABSENT,
  STATE_PART,
  fileFingerprint,
  isLitter,
  namesOf,
  withoutGuards,
} from '../../claude/rules/fingerprints.ts';
import type { Fingerprints } from '../../model/applied.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Invocation } from '../invocation.ts';
import { sourceText } from './disk.ts';
import { appliedRecords } from './git.ts';
import type { Following } from './sources.ts';

const MAX_STATE_BYTES = 48 * 1024 * 1024;
const COMMITTED_SOURCES = [
  '.mcp.json',
  ...['settings.json', 'commands', 'skills', 'agents', 'rules', 'output-styles'].map((name) => `.claude/${name}`),
];
const NESTED_SOURCES = [':(glob)**/CLAUDE.md', ':(glob)**/.claude/skills/**', ':(glob)**/.claude/rules/**'];

export interface ChangedSource {
  /** Absolute. */
  path: string;
  isNew: boolean;
}

export async function changedSources(invocation: Invocation, following: Following): Promise<ChangedSource[]> {
  const { table, root, reach } = following;
  if (reach === 'unconverted' || reach === 'ejected') return [];
  if (table.scope === 'project') return changedInProject(invocation, following);
  const roots = [root, inMainCheckout(root, invocation.checkout)];
  const noted = roots.map((one) => jsonAt(invocation.resolve(layoutOf(table.scope, one).sources))).find(Boolean);
  // A person who has only pulled the project's output has no local output at all.
  const isUnnoted = table.scope === 'local' && reach === 'whole' && !table.follows;
  const usual: Fingerprints =
    isUnnoted && !isProjects(invocation, 'CLAUDE.local.md') ? { 'CLAUDE.local.md': ABSENT } : {};
  return compare((noted as Fingerprints | undefined) ?? table.sources ?? usual, following);
}

function isProjects({ all }: Invocation, path: string): boolean {
  return all.some(
    ({ follows, instructions }) =>
      follows?.instructions?.includes(path) || instructions?.some(({ file }) => file === path),
  );
}

function compare(fingerprints: Fingerprints, following: Following): ChangedSource[] {
  return Object.entries(fingerprints).flatMap(([key, noted]): ChangedSource[] => {
    const path = resolve(following.root, key.replace(STATE_PART, ''));
    const names = namesOf(noted);
    if (names) {
      const now = namesIn(path).filter((name) => !isLitter(name));
      const differing = [
        ...now.filter((name) => !names.includes(name)),
        ...names.filter((name) => !now.includes(name)),
      ];
      return differing.map((name) => ({ path: join(path, name), isNew: now.includes(name) }));
    }
    if (statOf(path)?.isDirectory()) return compare({ [key]: '/' }, following);
    const text = textAt(path, MAX_STATE_BYTES);
    return isSame(key, text, noted, following) ? [] : [{ path, isNew: noted === ABSENT }];
  });
}

function isSame(path: string, text: string | undefined, noted: string, { sources, reach, root }: Following): boolean {
  // The first release noted a hash of the whole text for every kind of file.
  if (text !== undefined && shortHash(text) === noted) return true;
  const now = text === undefined ? ABSENT : fileFingerprint(path, text);
  const isFollowed = reach === 'whole' && sources.some(({ files }) => files.includes(resolve(root, path)));
  return isFollowed ? withoutGuards(now) === withoutGuards(noted) : now === noted;
}

async function changedInProject(invocation: Invocation, following: Following): Promise<ChangedSource[]> {
  const { checkout } = invocation;
  const { root } = following;
  const [record] = appliedRecords(invocation, root);
  const isAsApplied = record?.outputs.every(
    (path) => (statOf(join(root, path))?.mtimeMs ?? Infinity) <= record.writtenAt,
  );
  const sinceApply = record ? compare(record.sources, following) : [];
  // Git is started only in a project that the person trusts.
  if (isAsApplied || !checkout || !invocation.isProjectTrusted) return isAsApplied ? sinceApply : [];
  const sinceCommit = await changedSinceOutput(checkout, following);
  const applied = new Set(Object.keys(record?.sources ?? {}).map((path) => resolve(root, path)));
  const wasApplied = ({ path }: ChangedSource): boolean =>
    applied.has(path) && !sinceApply.some((one) => one.path === path);
  return sinceCommit?.filter((change) => !wasApplied(change)) ?? sinceApply;
}

/** Undefined when no commit holds the output. */
async function changedSinceOutput(checkout: Checkout, following: Following): Promise<ChangedSource[] | undefined> {
  const { root, table } = following;
  const { own, report, agents, skillRoots, agentsMd = report } = layoutOf('project');
  const outputs = [own, report, agents, agentsMd, ...skillRoots];
  const inProject = (args: string[]): string | undefined => guardedGit(checkout, ['-C', root, ...args]);
  const commit = inProject(['rev-list', '-1', 'HEAD', '--', ...outputs])?.trim();
  if (!commit) return undefined;

  const { instructions = [], plugins = [] } = table.follows ?? {};
  const named = [
    ...COMMITTED_SOURCES,
    ...instructions,
    ...plugins,
    ...(table.instructions ?? []).flatMap(({ file }) => file ?? []),
  ];
  const paths = [
    ...named.filter((path) => !/(^|\/)AGENTS\.md$/.test(path)).map((path) => `:(literal)${path}`),
    ...NESTED_SOURCES,
    ...outputs.map((path) => `:(exclude,literal)${path}`),
  ];
  const diff = ['diff', '--name-status', '-z', '--no-renames', '--no-ext-diff', '--no-relative', '--ignore-submodules'];
  const edited = inProject([...diff, commit, '--', ...paths]) ?? '';
  const added = inProject(['ls-files', '-z', '--full-name', '--others', '--exclude-standard', '--', ...paths]) ?? '';
  const changes = [
    ...[...edited.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, name = '']) => ({ name, isNew: status === 'A' })),
    ...added
      .split('\0')
      .filter(Boolean)
      .map((name) => ({ name, isNew: true })),
  ];
  const found: ChangedSource[] = [];
  for (const { name, isNew } of changes.filter(
    (change) => change.name.endsWith('.mcp.json') || !isLitter(basename(change.name)),
  )) {
    const path = join(checkout.root, name);
    const isSettings = following.sources.some(({ files }) => files.includes(path));
    const before = isSettings ? committedText(checkout, path, commit) : undefined;
    const noted = before === undefined ? ABSENT : fileFingerprint(path, before);
    if (!isSettings || !isSame(path, sourceText(path), noted, following)) found.push({ path, isNew });
  }
  return found;
}
