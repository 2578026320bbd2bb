// Plans the records of trust in the user's `config.toml`, and reviews what trusting a project would switch on.
import { unique } from '../../base/collections.ts';
import type { JsonObject, Json } from '../../base/json.ts';
import { tomlKey } from '../../base/toml-line.ts';
import { handlersIn, type PlacedHandler, type Handler } from '../../codex/hooks-file.ts';
import { mayAllow } from '../../codex/rules.ts';
import { editToml } from '../../codex/toml-edit.ts';
import { keyId, type Leaf, leavesOf, parseToml, valueAt, asReadBack } from '../../codex/toml.ts';
import {
  hookStateKey,
  projectTrustKey,
  trustHash,
  whatRuns,
  HARMLESS_SERVER_KEYS,
  PERMISSION_KEYS,
} from '../../codex/trust.ts';
import type { Scope } from '../../model/layout.ts';
import { needsProjectTrust, type Output, type TomlValue, type HookEntryOutput } from '../../model/output.ts';
import type { HookObstacle, Trust, Wanted } from '../../model/plan.ts';
import { contentHash, valueHash } from './content.ts';
import { handlerHash, handlersFor } from './hook-entries.ts';

/** A `hooks.json` that Codex loads, before and after this run. */
export interface HooksFile {
  /** The units whose entries it holds. */
  served: Wanted[];
  /** Codex keys trust by the path as it was spelled, so each spelling needs its own record. */
  spellings: string[];
  before?: string;
  after?: string;
  /** There Codex runs, and trusts, `commandWindows`. */
  isOnWindows?: boolean;
  /** Trust in the entries that this run removes goes with them. */
  forgetsRemoved: boolean;
  /** Entries of ours that this run may give another text. This person's trust in them carries over. */
  migrating?: HookEntryOutput[];
  /** Why its entries must not be trusted from here. */
  objection?: string;
}

export interface TrustedProject {
  /** Of its own scopes. */
  outputs: Output[];
  /** The folders whose `trust_level` decides whether the project is trusted, strongest first. */
  folders: string[];
  /** The folder to trust, and what speaks against it. Finding out takes a look at the whole repository. */
  review(): { folder: string; risks: string[] };
}

interface TrustInput {
  /** The user's `config.toml` as the other changes of this run leave it. */
  config: string;
  hooksFiles: HooksFile[];
  /** Outermost first, since its trust may cover the others. */
  projects: TrustedProject[];
  isAsked: boolean;
}

interface Edits {
  set: Leaf<TomlValue>[];
  remove: string[][];
}

interface Granting {
  /** A value of the user's config, with the edits so far. */
  recordedAt: (key: string[]) => Json | undefined;
  isAsked: boolean;
  trust: Trust;
  edits: Edits;
}

export interface PlannedTrust {
  trust: Trust;
  /** The units whose entries this run trusts. */
  granted: Wanted[];
}

/** What Codex will trust after this run, and the user's config that says so. Throws when that cannot be edited. */
export function planTrust(input: TrustInput): PlannedTrust & { config: string } {
  const config = parseToml(input.config);
  const edits: Edits = { set: [], remove: [] };
  const trust = nothingToTrust();
  const granting = (): Granting => {
    const edited = new Map(edits.set.map(({ key, value }) => [keyId(key), value]));
    return {
      recordedAt: (key) => edited.get(keyId(key)) ?? valueAt(config, key),
      isAsked: input.isAsked,
      trust,
      edits,
    };
  };
  for (const project of input.projects) trustProject(project, granting());
  const granted = input.hooksFiles.flatMap((file) => {
    followHandlers(file, successorsIn(file), config, edits);
    const followed = granting();
    return file.served.filter((wanted) => trustHooks(wanted, file, followed));
  });
  trust.granted.hooks = unique(granted.map(({ scope }) => scope));
  const set = [...new Map(edits.set.map((leaf) => [keyId(leaf.key), leaf])).values()];
  const isEdited = set.length + edits.remove.length > 0;
  return {
    trust: { ...trust, untrustedHooks: unique(trust.untrustedHooks), withheld: unique(trust.withheld) },
    granted,
    config: isEdited ? editToml(input.config, { remove: edits.remove, set }) : input.config,
  };
}

export function nothingToTrust(): Trust {
  return {
    project: 'needless',
    untrustedHooks: [],
    granted: { project: false, hooks: [] },
    withheld: [],
    obstacles: [],
  };
}

/** The run counts as untrusted if any of its projects is. */
function trustProject(project: TrustedProject, { recordedAt, isAsked, trust, edits }: Granting): void {
  let level = project.folders.map((folder) => recordedAt(projectTrustKey(folder))).find(Boolean);
  if (isAsked && level === undefined) {
    const { folder, risks } = project.review();
    trust.withheld.push(...risks);
    if (risks.length === 0) {
      level = 'trusted';
      edits.set.push({ key: projectTrustKey(folder), value: level });
      trust.granted.project = true;
      trust.granted.folder ??= folder;
    }
  } else if (isAsked && level !== 'trusted') {
    trust.withheld.push('Your config.toml marks this project as untrusted, and cc2codex does not overrule that.');
  }
  if (level === 'trusted') trust.project = trust.project === 'untrusted' ? 'untrusted' : 'trusted';
  else if (project.outputs.some((output) => needsTrust(output, level !== undefined))) trust.project = 'untrusted';
}

/** Skills load in any project, and `AGENTS.md` in any that is not marked untrusted. */
function needsTrust(output: Output, isMarkedUntrusted: boolean): boolean {
  return needsProjectTrust(output) || (isMarkedUntrusted && output.type === 'block');
}

/** Whether it trusts any entry anew. */
function trustHooks(
  { scope, outputs }: Wanted,
  file: HooksFile,
  { recordedAt, isAsked, trust, edits }: Granting,
): boolean {
  const entries = outputs.filter((output) => output.type === 'hookEntry');
  const generated = entries.flatMap(handlersFor);
  if (generated.length === 0) return false;
  const onDisk = new Map(handlersIn(file.after).map((handler) => [handlerHash(handler), handler]));
  const placed = generated.flatMap((handler) => onDisk.get(handlerHash(handler)) ?? []);
  const states = placed.flatMap((handler) =>
    file.spellings.map((path, index) => ({
      key: hookStateKey(path, handler),
      hash: trustHash(handler, file.isOnWindows),
      index,
      handler,
    })),
  );
  const missing = states.filter(({ key, hash }) => recordedAt([...key, 'trusted_hash']) !== hash);
  const isGranted = isAsked && missing.length > 0 && file.objection === undefined;
  if (isGranted) {
    edits.set.push(...missing.map(({ key, hash }) => ({ key: [...key, 'trusted_hash'], value: hash })));
    const kept = entries.flatMap((entry) => (entry.isKept ? handlersFor(entry).map(handlerHash) : []));
    const unproven = missing.map(({ handler }) => handler).filter((handler) => kept.includes(handlerHash(handler)));
    const lines = unproven.map((handler) => `${handler.event}: ${whatRuns(handler, file.isOnWindows)}`);
    if (lines.length > 0) trust.granted.keptEntries = unique([...(trust.granted.keptEntries ?? []), ...lines]);
  }
  const isUnlisted = placed.length < generated.length;
  const isSkipped = isUnlisted || (!isGranted && missing.some(({ index }) => index === 0));
  const off = placed.filter((handler) =>
    file.spellings.some((path) => recordedAt([...hookStateKey(path, handler), 'enabled']) === false),
  );
  if (isSkipped || off.length > 0) trust.untrustedHooks.push(scope);
  if (off.length > 0) trust.obstacles.push(disabledEntries(scope, off));
  if (isAsked && isSkipped && file.objection !== undefined) trust.withheld.push(file.objection);
  return isGranted;
}

function disabledEntries(scope: Scope, handlers: PlacedHandler[]): HookObstacle {
  const events = unique(handlers.map(({ event }) => event)).join(', ');
  return {
    code: 'hook-disabled',
    scopes: [scope],
    cause: `Your config.toml switches off the ${scope} scope's hook entry for ${events}, and cc2codex does not overrule that.`,
    fix: 'Switch it on with `/hooks` in Codex.',
  };
}

/** By the hash of each migrating entry, the handler that is to take its place. */
function successorsIn({ migrating = [], served }: HooksFile): Map<string, Handler | undefined> {
  const entries = served.flatMap(({ outputs }) => outputs.filter((output) => output.type === 'hookEntry'));
  return new Map(
    migrating.flatMap((old) => {
      const next = entries.find(({ event, name }) => event === old.event && name === old.name);
      return handlersFor(old).map((handler) => [handlerHash(handler), next && handlersFor(next)[0]]);
    }),
  );
}

/** Trust goes with its handler: away with a removed one, up with one that moves, and on to a migrated one's successor. */
function followHandlers(
  file: HooksFile,
  successors: Map<string, Handler | undefined>,
  config: JsonObject,
  edits: Edits,
): void {
  if (file.before === file.after) return;
  const hashOf = (handler: Handler): string => trustHash(handler, file.isOnWindows);
  const after = handlersIn(file.after);
  for (const old of handlersIn(file.before)) {
    const hashes = [old, successors.get(handlerHash(old)) ?? old].map(hashOf);
    const heirs = after.filter((one) => one.group === old.group && hashes.includes(hashOf(one)));
    const heir = heirs.find(({ index }) => index === old.index) ?? heirs[0];
    if (!heir && !file.forgetsRemoved) continue;
    for (const path of file.spellings) {
      const key = hookStateKey(path, old);
      if (valueAt(config, [...key, 'trusted_hash']) !== hashOf(old)) continue;
      if (heir?.index !== old.index) {
        edits.remove.push(key);
        if (heir) edits.set.push(...leavesOf(valueAt(config, key) as TomlValue, hookStateKey(path, heir)));
      }
      if (heir && hashOf(heir) !== hashOf(old))
        edits.set.push({ key: [...hookStateKey(path, heir), 'trusted_hash'], value: hashOf(heir) });
    }
  }
}

/** A `config.toml` or a rules file that project trust switches on. `text` is absent when it cannot be read. */
export interface TrustedFile {
  path: string;
  text?: string;
}

/**
 * One sentence for each thing in the files that could widen what Codex does, and that this run did not generate.
 * The lock has no say here, since it comes with the clone.
 */
export function foreignRisks(files: TrustedFile[], outputs: Output[]): string[] {
  return files.flatMap(({ path, text }) => {
    const ours = outputs.filter((output) => output.path === path);
    if (text === undefined) return [`${path} cannot be read, so what it switches on is unknown.`];
    if (path.endsWith('.toml')) return configRisks(path, text, ours);
    const isOurs = ours.some((output) => output.type === 'file' && contentHash(output.content) === contentHash(text));
    return !isOurs && mayAllow(text) ? [`${path} has rules that may let commands run outside the sandbox.`] : [];
  });
}

function configRisks(path: string, text: string, outputs: Output[]): string[] {
  let leaves: Leaf[];
  try {
    leaves = leavesOf<Json>(parseToml(text));
  } catch {
    return [`${path} is not valid TOML, so what it switches on is unknown.`];
  }
  const generated = new Map(
    outputs
      .flatMap((output) => (output.type === 'key' ? leavesOf(asReadBack(output.value), output.key) : []))
      .map(({ key, value }) => [keyId(key), valueHash(value)]),
  );
  const risks = leaves.flatMap(({ key, value }) => {
    const [root = '', server = '', field = ''] = key;
    if (PERMISSION_KEYS.includes(root)) return [`${path} sets ${root}, which cc2codex did not write.`];
    if (root !== 'mcp_servers' || generated.get(keyId(key)) === valueHash(value)) return [];
    if (HARMLESS_SERVER_KEYS.has(field) || (field === 'enabled' && value === false)) return [];
    const isOurServer = ['command', 'url'].some((name) => generated.has(keyId([root, server, name])));
    const what = isOurServer ? `sets ${tomlKey(key)}` : `defines the MCP server ${tomlKey([server])}`;
    return [`${path} ${what}, which cc2codex did not write.`];
  });
  return unique(risks);
}
