// How single settings are converted: to a key of the config, to a sentence for the model, or to a note.
import { applying } from '../../base/collections.ts';
import { isJsonObject } from '../../base/json.ts';
import { isClaudeOnlyVariable, isSignInVariable } from '../../claude/rules/variables.ts';
import { valueAt } from '../../codex/toml.ts';
import type { ConfigKey } from '../../model/converted.ts';
import { type Result, itemOf, type Item } from '../../model/item.ts';
import { note, type NoteCode, type Note } from '../../model/notes/index.ts';
import { type Setting, settingValue, type OutputStyle, type ScopeSetup } from '../../model/setup.ts';
import { listNote, type Context, type Converted, earlierScopes, alongside, setupsFor } from '../converter.ts';
import { SET_KEY, isKeptFromConfig, shellEnvNote, isFilteredOut } from '../environment.ts';
import { guidanceResult } from '../instructions.ts';
import { variablesOf } from '../mcp/server.ts';
import picomatch from 'picomatch';

export type ConvertedSetting = Result & Pick<Converted, 'config' | 'guidance'>;

const MCP_TIMEOUTS = ['MCP_TIMEOUT', 'MCP_TOOL_TIMEOUT'];

/** Claude's built-in styles have no file, so each gets a sentence in its spirit. */
const BUILT_IN_STYLES = new Map([
  ['concise', 'keep replies short: give the result first, and leave out preamble and narration.'],
  ['explanatory', 'explain the reasons for your choices and the patterns of the codebase as you work.'],
  ['learning', 'teach as you work: explain your choices, and ask the user to write small, telling parts of the code.'],
  ['proactive', 'act on reasonable assumptions for routine decisions, and do not stop to ask about them.'],
]);

/** A conversion that writes nothing. The note decides the outcome. */
export function noteOnly(code: NoteCode, detail?: string, snippet?: string): ConvertedSetting {
  return { outcome: 'native', notes: [note(code, detail, snippet)] };
}

/** One key of `config.toml`, unless the user has set it. A borrowed config would set it in every project. */
function asKey(wanted: ConfigKey & { value: string }, { target, existing }: Context): ConvertedSetting {
  const { key, value } = wanted;
  if (!target.hasOwnConfig) return noteOnly('setting-local-key', undefined, `codex -c ${key.join('.')}=${value}`);
  const theirs = valueAt(existing.config, key);
  if ((theirs ?? value) !== value) return noteOnly('setting-key-taken', key.join('.'));
  return { outcome: 'native', into: ['config'], config: theirs === undefined ? [wanted] : [] };
}

export function convertEffort({ id, value }: Setting, context: Context): ConvertedSetting {
  const effort = ['low', 'medium', 'high', 'xhigh'].find((one) => one === value);
  if (!effort) return noteOnly('setting-no-effect');
  return asKey({ key: ['model_reasoning_effort'], value: effort, item: id }, context);
}

/** A paragraph for the model, where Codex has no key. */
export function asGuidance(paragraph: string, context: Context): ConvertedSetting {
  return { ...guidanceResult(context), guidance: [paragraph] };
}

/** The model gets the paragraphs of every scope, so each says how far it reaches. */
function withReach({ target }: Context, sentence: string): string {
  if (target.isEverywhere) return `Unless a project says otherwise, ${sentence}`;
  return `${target.isShared ? 'In this project' : 'For me, in this project'}, ${sentence}`;
}

export function convertMode({ value }: Setting): ConvertedSetting {
  if (value === 'plan') return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"');
  if (value === 'dontAsk')
    return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"\napproval_policy = "never"');
  if (value === 'bypassPermissions' || value === 'auto') return noteOnly('setting-mode-looser', value);
  return noteOnly('setting-mode-ordinary');
}

export function convertSandbox({ value }: Setting): ConvertedSetting {
  if (!isJsonObject(value) || value.enabled === false) return noteOnly('setting-no-effect');
  // Without `enabled`, another scope may switch it on.
  const parts = Object.keys(value).filter((key) => key !== 'enabled');
  return noteOnly('setting-sandbox', parts.join(', ') || undefined);
}

/** The reader has applied it to its own scope. */
export function convertExcludes({ value }: Setting, context: Context): ConvertedSetting {
  const patterns = (Array.isArray(value) ? value : []).filter((pattern) => typeof pattern === 'string');
  const usable = patterns.filter((pattern) => pattern !== '' && pattern.length < 1000);
  const matches = picomatch(usable, { dot: true });
  const kept = earlierScopes(context)
    .flatMap(({ setup }) => setup.instructions.map(({ source }) => source.path))
    .filter((path) => matches(context.target.forTable(path)));
  return { outcome: 'native', notes: [listNote('setting-excludes-shared', kept)] };
}

export function convertDisabledServers({ key, value }: Setting, context: Context): ConvertedSetting {
  const entries = Array.isArray(value) ? value : [];
  const names = entries.map((entry) => (isJsonObject(entry) ? entry.serverName : entry));
  if (key[0] === 'deniedMcpServers' && names.includes(undefined)) return noteOnly('setting-policy');
  if (names.length === 0) return noteOnly('setting-no-effect');

  const rows = earlierScopes(context).flatMap(({ table }) => table.servers ?? []);
  const off = rows.filter(({ name }) => names.includes(name));
  const started = off.filter(({ launch }) => !launch).map(({ name }) => name);
  return { outcome: off.length > 0 ? 'wrapped' : 'native', notes: [listNote('setting-server-still-starts', started)] };
}

export function convertVariable(setting: Setting, context: Context): ConvertedSetting {
  const name = setting.key[1];
  if (name === undefined) return noteOnly('setting-no-effect');
  if (MCP_TIMEOUTS.includes(name) && context.setup.servers.length > 0)
    return { ...noteOnly('setting-mcp-timeout'), into: ['config'] };
  if (isSignInVariable(name)) return noteOnly('setting-sign-in');
  if (isClaudeOnlyVariable(name)) return noteOnly('setting-claude-only');

  const value = typeof setting.value === 'string' ? setting.value : JSON.stringify(setting.value);
  const { target, existing } = context;
  const isByRuntime = !target.hasOwnConfig || isKeptFromConfig(name, value, context);
  const { notes = [], ...conversion }: ConvertedSetting = isByRuntime
    ? { outcome: 'wrapped', into: ['table'], notes: [shellNote(name, context)] }
    : asKey({ key: [...SET_KEY, name], value, isPrivate: !target.isShared, item: setting.id }, context);
  const carrier = isByRuntime ? 'BASH_ENV' : name;
  const isFiltered = isFilteredOut(carrier, applying(existing.config, alongside(context).project?.existing.config));
  const unfed = listNote('setting-token-for-server', serversWithout(name, context));
  return { ...conversion, notes: [...notes, isFiltered && note('setting-env-filtered', carrier), unfed] };
}

/** Codex has no config for one person in one project, so the runtime writes a file that bash reads. */
function shellNote(name: string, context: Context): Note {
  if (name.startsWith('CLAUDE_') || !/^[A-Za-z_]\w*$/.test(name)) return note('setting-env-not-in-shell');
  return note('setting-env-through-bash', undefined, shellEnvNote(context).snippet);
}

/** The other scopes' servers for which Codex reads this variable from its own environment. */
function serversWithout(name: string, context: Context): string[] {
  return earlierScopes(context).flatMap(({ setup, items }) => {
    const needy = setup.servers.filter((server) => variablesOf(server).includes(name));
    const isNative = (id: string): boolean => items.find((item) => item.id === id)?.outcome === 'native';
    return needy.filter(({ id }) => isNative(id)).map((server) => server.name);
  });
}

export function convertLanguage({ value }: Setting, context: Context): ConvertedSetting {
  if (typeof value !== 'string' || !value.trim()) return noteOnly('setting-no-effect');
  return asGuidance(withReach(context, `always respond in ${value.trim()}.`), context);
}

export function convertAttribution({ key, value }: Setting, context: Context): ConvertedSetting {
  if (key[0] === 'includeCoAuthoredBy' && settingValue(context.setup, 'attribution') !== undefined)
    return noteOnly('setting-overridden');
  const texts = isJsonObject(value) ? value : { commit: value ? null : '', pr: value ? null : '' };
  const paragraphs = applying(
    attributionOf(texts.commit, 'commit message', context),
    attributionOf(texts.pr, 'pull request description', context),
  );
  return paragraphs.length > 0 ? asGuidance(paragraphs.join('\n\n'), context) : noteOnly('setting-claude-only');
}

function attributionOf(text: unknown, place: string, context: Context): string | undefined {
  if (typeof text !== 'string') return undefined;
  const sentence = text.trim()
    ? `end each ${place} with:\n\n${text}`
    : `put no AI attribution or co-author line in a ${place}.`;
  return withReach(context, sentence);
}

export function convertStyleChoice({ value }: Setting, context: Context): ConvertedSetting {
  if (typeof value !== 'string' || value.toLowerCase() === 'default') return noteOnly('setting-no-effect');
  if (forcedStyle(context.setup)) return noteOnly('setting-overridden');
  const style = styleIn(setupsFor(context), context.setup);
  const builtIn = BUILT_IN_STYLES.get(value.toLowerCase());
  if (style) return asGuidance(styleParagraph(style, context), context);
  if (!builtIn) return noteOnly('setting-style-missing', value);
  return { ...asGuidance(withReach(context, builtIn), context), notes: [note('setting-style-built-in')] };
}

/** The files of `output-styles/`. The chosen one's text goes out with the setting that names it. */
export function convertStyles(context: Context): Converted {
  const { setup } = context;
  const forced = forcedStyle(setup);
  const active = forced ?? styleIn(setupsFor(context), setup);
  const itemFor = (style: OutputStyle): Item => {
    if (style !== active) return itemOf(style, noteOnly('setting-style-unused'));
    const notes = style.frontmatter['keep-coding-instructions'] === true ? [] : [note('setting-style-adds')];
    return itemOf(style, { ...guidanceResult(context), notes });
  };
  const unsaid = forced ?? styleAcrossScopes(context);
  return { items: setup.outputStyles.map(itemFor), guidance: unsaid ? [styleParagraph(unsaid, context)] : [] };
}

/** The style that the project or the home selects but does not hold. Only local scope sees both sides. */
function styleAcrossScopes(context: Context): OutputStyle | undefined {
  const setups = setupsFor(context);
  const chooser = setups.findLast((setup) => settingValue(setup, 'outputStyle') !== undefined);
  if (!chooser || chooser === context.setup || setups.some(forcedStyle) || styleIn([chooser], chooser))
    return undefined;
  return styleIn(setups, chooser);
}

function forcedStyle({ outputStyles }: ScopeSetup): OutputStyle | undefined {
  return outputStyles.find(({ plugin, frontmatter }) => plugin && frontmatter['force-for-plugin'] === true);
}

/** The style of the strongest of `setups` that has the name which `chooser` selects. */
function styleIn(setups: ScopeSetup[], chooser: ScopeSetup): OutputStyle | undefined {
  const chosen = settingValue(chooser, 'outputStyle');
  return setups.flatMap(({ outputStyles }) => outputStyles).findLast(({ name }) => name === chosen);
}

function styleParagraph({ body }: OutputStyle, context: Context): string {
  return withReach(context, `write in this style:\n\n${body.trim()}`);
}
