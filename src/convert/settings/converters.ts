// How single settings are converted: to a key of the config, to a sentence for the model, or to a note.
import { isDeepStrictEqual } from 'node:util';
import { isJsonObject } from '../../base/json.ts';
import { variablesIn, isClaudeOnlyVariable, isSignInVariable } from '../../claude/rules/variables.ts';
import { valueAt } from '../../codex/toml.ts';
import type { ConfigKey, Values } from '../../model/converted.ts';
import { type Result, itemOf, type Item } from '../../model/item.ts';
import { note, type NoteCode, type Note } from '../../model/notes/index.ts';
import { type Setting, settingValue, type OutputStyle, type ScopeSetup } from '../../model/setup.ts';
import { type Context, type Converted, earlierScopes, alongside, setupsFor } from '../converter.ts';
import { isKeptFromConfig, shellEnvNote, isFilteredOut } from '../environment.ts';
import { guidanceResult } from '../instructions.ts';
import { serverTexts } from '../mcp/server.ts';

export type ConvertedSetting = Pick<Converted, 'config' | 'guidance'> & { result: Result };

export type SettingConverter = (setting: Setting, context: Context) => ConvertedSetting;

import picomatch from 'picomatch';

const STATUS_LINE = '[tui]\nstatus_line = ["model-with-reasoning", "current-dir", "git-branch", "context-remaining"]';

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
  return { result: { outcome: 'native', notes: [note(code, detail, snippet)] } };
}

/** One key of `config.toml`, unless the user has set it. A borrowed config would set it in every project. */
function asKey(
  setting: Setting,
  { target, existing }: Context,
  { key, value, isPrivate }: ConfigKey,
): ConvertedSetting {
  if (!target.hasOwnConfig)
    return noteOnly(
      'setting-local-key',
      undefined,
      `codex -c ${key.join('.')}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    );
  const theirs = valueAt(existing.config, key);
  const result: Result = { outcome: 'native', into: ['config'] };
  if (theirs === undefined) return { result, config: [{ key, value, isPrivate, item: setting.id }] };
  return isDeepStrictEqual(theirs, value) ? { result } : noteOnly('setting-key-taken', key.join('.'));
}

/** A setting whose few values a key of `config.toml` takes as they are. */
export function asSameValue(key: string, values: string[]): SettingConverter {
  return (setting, context) => {
    const value = values.find((one) => one === setting.value);
    return value ? asKey(setting, context, { key: [key], value }) : noteOnly('setting-no-effect');
  };
}

/** A paragraph for the model, where Codex has no key. */
export function asGuidance(paragraph: string, context: Context): ConvertedSetting {
  return { result: guidanceResult(context), guidance: [paragraph] };
}

/** The model gets the paragraphs of every scope, so each says how far it reaches. */
function withReach({ target }: Context, sentence: string): string {
  if (target.isEverywhere) return `Unless a project says otherwise, ${sentence}`;
  return `${target.isShared ? 'In this project' : 'For me, in this project'}, ${sentence}`;
}

export function convertStatusLine(): ConvertedSetting {
  return noteOnly('setting-status-line', undefined, STATUS_LINE);
}

export function convertMode({ value }: Setting): ConvertedSetting {
  if (value === 'plan') return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"');
  if (value === 'dontAsk')
    return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"\napproval_policy = "never"');
  if (value === 'bypassPermissions' || value === 'auto') return noteOnly('setting-mode-looser', value);
  return noteOnly('setting-mode-ordinary');
}

export function convertDirectories({ value }: Setting): ConvertedSetting {
  const count = Array.isArray(value) ? value.length : 0;
  return noteOnly(count > 0 ? 'setting-directories' : 'setting-no-effect');
}

export function convertSandbox({ value }: Setting): ConvertedSetting {
  if (!isJsonObject(value) || value.enabled === false) return noteOnly('setting-no-effect');
  // Without `enabled`, another scope may switch it on.
  const parts = Object.keys(value).filter((key) => key !== 'enabled');
  return noteOnly('setting-sandbox', parts.length > 0 ? parts.join(', ') : undefined);
}

/** The reader has applied it to its own scope. */
export function convertExcludes({ value }: Setting, context: Context): ConvertedSetting {
  const patterns = (Array.isArray(value) ? value : []).filter((pattern) => typeof pattern === 'string');
  const usable = patterns.filter((pattern) => pattern !== '' && pattern.length < 1000);
  const matches = picomatch(usable, { dot: true });
  const kept = earlierScopes(context)
    .flatMap(({ setup }) => setup.instructions.map(({ source }) => source.path))
    .filter((path) => matches(context.target.forTable(path)));
  return kept.length > 0 ? noteOnly('setting-excludes-shared', kept.join(', ')) : { result: { outcome: 'native' } };
}

export function convertDisabledServers({ key, value }: Setting, context: Context): ConvertedSetting {
  const entries = Array.isArray(value) ? value : [];
  const names = entries.map((entry) => (isJsonObject(entry) ? entry.serverName : entry));
  if (key[0] === 'deniedMcpServers' && names.includes(undefined)) return noteOnly('setting-policy');
  if (names.length === 0) return noteOnly('setting-no-effect');

  const rows = earlierScopes(context).flatMap(({ table }) => table.servers ?? []);
  const off = rows.filter(({ name }) => names.includes(name));
  const started = off.filter(({ launch }) => !launch).map(({ name }) => name);
  const notes = started.length > 0 ? [note('setting-server-still-starts', started.join(', '))] : [];
  return { result: { outcome: off.length > 0 ? 'wrapped' : 'native', notes } };
}

export function convertVariable(setting: Setting, context: Context): ConvertedSetting {
  const name = setting.key[1];
  if (name === undefined) return noteOnly('setting-no-effect');
  if (MCP_TIMEOUTS.includes(name) && context.setup.servers.length > 0)
    return { result: { outcome: 'native', into: ['config'], notes: [note('setting-mcp-timeout')] } };
  if (isSignInVariable(name)) return noteOnly('setting-sign-in');
  if (isClaudeOnlyVariable(name)) return noteOnly('setting-claude-only');

  const value = typeof setting.value === 'string' ? setting.value : JSON.stringify(setting.value);
  const key = ['shell_environment_policy', 'set', name];
  const conversion: ConvertedSetting =
    !context.target.hasOwnConfig || isKeptFromConfig(name, value, context)
      ? { result: { outcome: 'wrapped', into: ['table'], notes: [shellNote(name, context)] } }
      : asKey(setting, context, { key, value, isPrivate: !context.target.isShared });
  const unfed = serversWithout(name, context);
  const carrier = conversion.result.outcome === 'wrapped' ? 'BASH_ENV' : name;
  const { project } = alongside(context);
  const isFiltered = isFilteredOut(carrier, [context.existing.config, project?.existing.config ?? {}]);
  const notes = [
    ...(conversion.result.notes ?? []),
    ...(isFiltered ? [note('setting-env-filtered', carrier)] : []),
    ...(unfed.length > 0 ? [note('setting-token-for-server', unfed.join(', '))] : []),
  ];
  return { ...conversion, result: { ...conversion.result, notes } };
}

/** Codex has no config for one person in one project, so the runtime writes a file that bash reads. */
function shellNote(name: string, context: Context): Note {
  if (name.startsWith('CLAUDE_') || !/^[A-Za-z_]\w*$/.test(name)) return note('setting-env-not-in-shell');
  return note('setting-env-through-bash', undefined, shellEnvNote(context).snippet);
}

/** The other scopes' servers for which Codex reads this variable from its own environment. */
function serversWithout(name: string, context: Context): string[] {
  return earlierScopes(context).flatMap(({ setup, items }) => {
    const needy = setup.servers.filter((server) => serverTexts(server).flatMap(variablesIn).includes(name));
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
  const paragraphs = [
    attributionOf(texts.commit, 'commit message', context),
    attributionOf(texts.pr, 'pull request description', context),
  ].filter((paragraph) => paragraph !== undefined);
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
  const { result, guidance } = asGuidance(withReach(context, builtIn), context);
  return { result: { ...result, notes: [note('setting-style-built-in')] }, guidance };
}

/** The files of `output-styles/`. The chosen one's text goes out with the setting that names it. */
export function convertStyles(context: Context): Pick<Values, 'items' | 'guidance'> {
  const { setup } = context;
  const forced = forcedStyle(setup);
  const active = forced ?? styleIn(setupsFor(context), setup);
  const itemFor = (style: OutputStyle): Item => {
    if (style !== active) return itemOf(style, noteOnly('setting-style-unused').result);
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
