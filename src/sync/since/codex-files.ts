// What changed in Codex's own files, apart from the output that stands for an item.
import { applying, groupBy, unique } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { objectAt, parsedJson, type JsonObject } from '../../base/json.ts';
import { runsRuntime } from '../../codex/entries.ts';
import { handlersOf, parseHooksFile, rejectionOf, type PlacedHandler } from '../../codex/hooks-file.ts';
import { asReadBack, keyId, leavesOf, parseToml, valueAt, withoutKeys } from '../../codex/toml.ts';
import { ejectedRecordOf } from '../../model/ejection.ts';
import { TOOL_FILES } from '../../model/existing.ts';
import { layoutOf } from '../../model/layout.ts';
import { LIST_MARKERS, type Output } from '../../model/output.ts';
import { fromOutside } from '../../model/packages.ts';
import type { Detail, SinceCode, SinceRemark } from '../../model/since.ts';
import { withoutBlock } from '../plan/block.ts';
import { valueHash } from '../plan/content.ts';
import { handlerHash, handlersFor } from '../plan/hook-entries.ts';
import { leafKey } from '../plan/keys.ts';
import { parseLock, type Claim, type Lock } from '../plan/lock.ts';
import { hookSwitchAt } from '../trust/switches.ts';
import { detailsBetween, type Comparison } from './base.ts';

const LAYOUT = layoutOf('project');
/** With the folder that Codex loads it in. */
const CODEX_FILE = /^(?!\.\.\/)(?:(.*?)\/)??((?:\.codex|\.agents)(?:\/.*)?|AGENTS(?:\.override)?\.md)$/s;

/** One folder in which Codex may start. Its paths are its own. */
interface CodexFolder extends Pick<Comparison, 'before' | 'now'> {
  /** What this cc2codex writes there. */
  outputs: Output[];
  /** What the commit's lock says that we had written. */
  claims: Claim[];
}

type Found = [code: SinceCode, details: Detail[]];

/** `units` are the converted folders. Any other may have Codex files too. */
export function codexRemarks(
  comparison: Comparison,
  units: { folder: string; outputs: Output[]; lock?: Lock }[],
  told: Set<string>,
): SinceRemark[] {
  const changed = comparison.files.flatMap((file) =>
    unique([file.name, file.before ?? file.name]).flatMap((name) => {
      const [, folder = '.', path] = CODEX_FILE.exec(name) ?? [];
      return path === undefined ? [] : { folder, path, file };
    }),
  );
  return [...groupBy(changed, ({ folder }) => folder)].flatMap(([folder, files]) => {
    const at = (path: string): string => fromOutside(folder, path);
    const { outputs = [], lock } = units.find((unit) => unit.folder === folder) ?? {};
    const earlier = parseLock(comparison.before(at(LAYOUT.lock)) ?? '');
    const place: CodexFolder = {
      before: (path) => comparison.before(at(path)),
      now: (path) => comparison.now(at(path)),
      outputs,
      claims: earlier?.claims ?? [],
    };
    const about = (path: string, find: () => Found[]): SinceRemark[] =>
      (files.some((one) => one.path === path) ? (attempt(find) ?? [UNREADABLE]) : [])
        .filter(([code, details]) => details.length > 0 || code === 'ejected' || code === 'unreadable')
        .map(([code, details]) => ({ code, path: at(path), details }));
    const record = ejectedRecordOf(LAYOUT);
    const isEjected = place.now(record) !== undefined && place.before(record) === undefined;
    const isForeign = foreignTest(place, isEjected);
    const foreign = files.filter(({ path, file }) => !told.has(file.name) && isForeign(path)).map(({ file }) => file);
    const versions = earlier && lock ? detailsBetween({ version: earlier.version }, { version: lock.version }) : [];
    return [
      ...about(record, () => (isEjected ? [['ejected', []]] : [])),
      ...about(LAYOUT.config, () => [switchFound(comparison, folder), ...configFound(place)]),
      ...about(LAYOUT.hooks, () => entriesFound(place)),
      ...about(LAYOUT.options, () => (isEjected ? [] : [['options', optionDetails(place)]])),
      ...about(LAYOUT.lock, () => [['version', versions]]),
      ...applying<SinceRemark>(foreign.length > 0 && { code: 'foreign-file', path: folder, details: unique(foreign) }),
    ];
  });
}

const UNREADABLE: Found = ['unreadable', []];

/** An eject rewrites every file that it hands over, and has a remark of its own. */
function foreignTest({ before, now, outputs, claims }: CodexFolder, isEjected: boolean): (path: string) => boolean {
  const pathsOf = (all: (Output | Claim)[]): string[] => all.flatMap(({ type, path }) => (type === 'file' ? path : []));
  const ours = new Set([LAYOUT.config, LAYOUT.hooks, LAYOUT.options, LAYOUT.lock, ...pathsOf(outputs)]);
  const written = new Set(claims.map(({ path }) => path));
  return (path) => {
    if (ours.has(path) || (isEjected && (written.has(path) || path.startsWith(`${LAYOUT.own}/`)))) return false;
    const isList = TOOL_FILES.lists.includes(path);
    if (!isList && path !== LAYOUT.agentsMd) return !written.has(path) || now(path) !== undefined;
    // Where we want no block, whatever stands between our markers is somebody else's.
    const theirs = (text: string = '', hasOurs: boolean): string =>
      ((hasOurs ? attempt(() => withoutBlock(text, isList ? LIST_MARKERS : undefined)) : text) ?? text).trim();
    const isWanted = outputs.some((output) => output.path === path);
    return theirs(before(path), written.has(path)) !== theirs(now(path), isWanted);
  };
}

function optionDetails({ before, now }: CodexFolder): Detail[] {
  const options = (text?: string): JsonObject => ({ ...objectAt(parsedJson(text)), excludedHooks: undefined });
  return detailsBetween(options(before(LAYOUT.options)), options(now(LAYOUT.options)));
}

function switchFound({ before, now }: Comparison, folder: string): Found {
  const off = hookSwitchAt(folder, now);
  const isNew = off !== undefined && hookSwitchAt(folder, before) === undefined;
  return ['hooks-off', isNew ? [{ name: off.key, change: 'added', after: 'false' }] : []];
}

/** Many keys can loosen what Codex does, so every one that is not ours is named. */
function configFound({ before, now, outputs, claims }: CodexFolder): Found[] {
  const [old, config] = [
    attempt(() => parseToml(before(LAYOUT.config) ?? '')) ?? {},
    parseToml(now(LAYOUT.config) ?? ''),
  ];
  const wanted = outputs.flatMap((one) => (one.type === 'key' ? leavesOf(asReadBack(one.value), one.key) : []));
  const wantedIds = new Set(wanted.map(({ key }) => keyId(key)));
  const current = wanted.filter(({ key, value }) => valueHash(valueAt(config, key) ?? null) === valueHash(value));
  const withdrawn = claims
    .flatMap((claim) => (claim.type === 'key' ? [leafKey(claim)] : []))
    .filter((key) => !wantedIds.has(keyId(key)) && valueAt(config, key) === undefined);
  const ours = new Set([...current.map(({ key }) => key), ...withdrawn, ['hooks']].map(keyId));
  const [olds, news] = [handlersOf(old), handlersOf(config)];
  return [
    ['foreign-key', detailsBetween(withoutKeys(old, ours), withoutKeys(config, ours))],
    ['foreign-entry', entryDetails(lacking(olds, news), lacking(news, olds))],
  ];
}

function entriesFound({ before, now, outputs, claims }: CodexFolder): Found[] {
  const file = parseHooksFile(now(LAYOUT.hooks) ?? '{}');
  if (rejectionOf(file)) return [UNREADABLE];
  const [olds, news] = [handlersOf(objectAt(parsedJson(before(LAYOUT.hooks)))), handlersOf(file)];
  const wanted = outputs.flatMap((output) =>
    output.type === 'hookEntry' && !output.isKept ? handlersFor(output) : [],
  );
  const [vouched, claimed] = [new Set(wanted.map(handlerHash)), new Set(claims.map(({ hash }) => hash))];
  const isVouched = (handler: PlacedHandler): boolean => vouched.has(handlerHash(handler));
  const isOurs = (handler: PlacedHandler): boolean =>
    isVouched(handler) || runsRuntime(handler) || claimed.has(handlerHash(handler));
  const [gone, fresh] = [lacking(olds, news), lacking(news, olds)];
  const isReplaced = ({ event, fields }: PlacedHandler): boolean =>
    fresh.some((other) => isOurs(other) && other.event === event && other.fields.type === fields.type);
  // Codex ties trust to an entry's text and to its position.
  const placeKey = (handler: PlacedHandler): string => `${handler.group} ${handler.index} ${handlerHash(handler)}`;
  const trusted = new Set(olds.map(placeKey));
  const events = (code: SinceCode, change: Detail['change'], handlers: PlacedHandler[]): Found => [
    code,
    unique(handlers.map(({ event }) => event)).map((name) => ({ name, change })),
  ];
  const theirs = (handlers: PlacedHandler[]): PlacedHandler[] => handlers.filter((one) => !isOurs(one));
  return [
    events(
      'entry-removed',
      'removed',
      gone.filter((one) => isOurs(one) && !isReplaced(one)),
    ),
    events(
      'entry-changed',
      'changed',
      fresh.filter((one) => isOurs(one) && !isVouched(one)),
    ),
    events(
      'entry-to-trust',
      'changed',
      news.filter((one) => isOurs(one) && !trusted.has(placeKey(one))),
    ),
    ['foreign-entry', entryDetails(theirs(gone), theirs(fresh))],
  ];
}

/** Those of `handlers` that `others` does not have. */
function lacking(handlers: PlacedHandler[], others: PlacedHandler[]): PlacedHandler[] {
  const hashes = new Set(others.map(handlerHash));
  return handlers.filter((handler) => !hashes.has(handlerHash(handler)));
}

function entryDetails(gone: PlacedHandler[], fresh: PlacedHandler[]): Detail[] {
  const nameOf = ({ event, matcher }: PlacedHandler): string => (matcher ? `${event}(${matcher})` : event);
  const textOf = ({ fields }: PlacedHandler): string => {
    const { type, command, ...rest } = fields;
    const isPlain = type === 'command' && Object.keys(rest).length === 0;
    return isPlain && typeof command === 'string' ? command : JSON.stringify(fields);
  };
  return [
    ...gone.map((one): Detail => ({ name: nameOf(one), change: 'removed', before: textOf(one) })),
    ...fresh.map((one): Detail => ({ name: nameOf(one), change: 'added', after: textOf(one) })),
  ];
}
