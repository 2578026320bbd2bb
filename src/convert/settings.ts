// What becomes of each setting: a key of the config, a sentence for the model, or a note.
import picomatch from 'picomatch';
import { applying } from '../base/collections.ts';
import { textsOf, scalarText, isJsonObject, objectAt, textOrJson } from '../base/json.ts';
import { idMatcher } from '../claude/rules/item-ids.ts';
import { isShellVariable } from '../claude/rules/shell/words.ts';
import { isClaudeOnlyVariable, isSignInVariable } from '../claude/rules/variables.ts';
import { valueAt } from '../codex/toml.ts';
import { allValues, type ConfigKey } from '../model/converted.ts';
import { itemOf, type Result, type Item } from '../model/item.ts';
import { note, type NoteCode, type Note } from '../model/notes/index.ts';
import { MANAGED_SERVERS } from '../model/places.ts';
import { READ_OUR_BASH_ENV } from '../model/protocol.ts';
import {
  isHeededIn,
  type Setting,
  settingValue,
  valuesOfSetting,
  type OutputStyle,
  type ScopeSetup,
} from '../model/setup.ts';
import { RUNTIME_FLAGS, RUNTIME_LISTS } from '../model/table/guards.ts';
import { usersChoice, flagOf, type Context, type Converted, listNote, earlierScopes, setupsFor } from './converter.ts';
import { filterHints, SET_KEY, isKeptFromConfig, filterNote } from './environment.ts';
import { TODO_VARIABLE, TODO_LIST_KEY } from './hooks/differences.ts';
import { guidanceResult } from './instructions.ts';
import { serverVariables } from './mcp/server.ts';
import { LIMITING_KEYS, NOTED_SETTINGS } from './noted-settings.ts';
import { switchNote } from './skills/catalog.ts';

type ConvertedSetting = Result & Pick<Converted, 'config' | 'guidance'>;
type SettingConverter = (setting: Setting, context: Context) => ConvertedSetting;

/** A converter, or what all values of the key become, or their one note. */
type Treatment = SettingConverter | ConvertedSetting | NoteCode;

interface SettingRow {
  /** Dotted keys, in which `*` stands for any text. */
  keys: string[];
  /** What they become, as Markdown for the guide. */
  becomes: string;
  how: Treatment;
}

const STATUS_LINE = '[tui]\nstatus_line = ["model-with-reasoning", "current-dir", "git-branch", "context-remaining"]';

/** For a key that the reader or another converter has acted on. */
const NATIVE: ConvertedSetting = { outcome: 'native' };
const WRAPPED: ConvertedSetting = { outcome: 'wrapped' };

/** Every key that we know. The first row that matches decides. */
export const SETTING_ROWS: SettingRow[] = [
  row(`env.${TODO_VARIABLE}`, "`[tools.update_plan]`, which is Codex's to-do list", convertTodoSwitch),
  row(
    'env env.*',
    '`[shell_environment_policy.set]`, and the environment of hooks and MCP servers. Claude-only variables and sign-in keys stay out of the shell',
    convertVariable,
  ),
  row('effortLevel', '`model_reasoning_effort`, no higher than `maxEffortLevel`', convertEffort),
  row('language', 'A sentence in the instructions', convertLanguage),
  row('outputStyle', "The style's text, in the instructions", convertStyleChoice),
  row('attribution includeCoAuthoredBy', 'A sentence in the instructions', convertAttribution),
  row(
    'statusLine',
    'A note with the nearest `tui.status_line`',
    noteOnly('setting-status-line', undefined, STATUS_LINE),
  ),
  row('permissions.defaultMode', 'Reported, never granted', convertMode),
  row(
    'permissions.denyInsteadOfPrompting',
    'In user and managed settings: the runtime refuses what Codex or an ask rule would put to you',
    ifHeeded(true, 'setting-never-asks'),
  ),
  row('permissions.additionalDirectories', 'Reported, never granted', ({ value }) =>
    noteOnly(Array.isArray(value) && value.length > 0 ? 'setting-directories' : 'setting-no-effect'),
  ),
  row('claudeMdExcludes', 'The files that it names are left out of its own scope', convertExcludes),
  row('sandbox', "Limits what a grant or a hook lets out of Codex's sandbox; the rest is reported", convertSandbox),
  row('allowManagedHooksOnly', 'In managed settings: the runtime runs no other hook', ifManaged(WRAPPED)),
  row(
    'allowManagedPermissionRulesOnly',
    'In managed settings: the runtime applies no other rule',
    ifManaged({ ...WRAPPED, notes: [note('managed-rules-only')] }),
  ),
  row(MANAGED_SERVERS, 'That file leaves all other MCP servers out', ifManaged('managed-servers-only')),
  row(
    'claudeMd',
    'In managed settings: a paragraph in the instructions',
    ifManaged(({ value }, context) => asGuidance(scalarText(value) ?? '', context)),
  ),
  row([...RUNTIME_FLAGS, ...RUNTIME_LISTS].join(' '), 'Applied by the runtime', WRAPPED),
  row('enabledPlugins skillOverrides', 'They decide which plugins and skills are converted', (setting, context) => ({
    outcome: 'native',
    notes: [switchNote(setting, context)],
  })),
  row('syncClaudeAiPlugins', 'With `false`, the plugins synced from claude.ai stay off', ifHeeded(false, WRAPPED)),
  row(
    'managedSourcesBehavior',
    "It says whether the server's settings and the managed files add up",
    ifManaged(NATIVE),
  ),
  row('autoMemoryEnabled autoMemoryDirectory', 'They say whether auto memory is read, and where', NATIVE),
  row(
    'extraKnownMarketplaces additionalMarketplaces pluginConfigs',
    'They say where plugins are, and which options they get',
    NATIVE,
  ),
  row(
    'disabledMcpServers disabledMcpjsonServers deniedMcpServers',
    'The named servers stay off',
    convertDisabledServers,
  ),
  row(
    'managedMcpServers',
    'In managed settings: a note, since each server must be added to Codex',
    ifManaged(({ value }) => noteOnly('setting-managed-servers', Object.keys(objectAt(value)).join(', '))),
  ),
  row(LIMITING_KEYS, 'A note: the limit is not enforced', ({ value }) =>
    noteOnly(value === false ? 'setting-no-effect' : 'setting-policy'),
  ),
  ...NOTED_SETTINGS.map((noted) => row(...noted)),
];

/** Keys whose lists and maps add up over several files. Of any other, the strongest file's value counts. */
const MERGED =
  /^(enabled|disabled|denied|allowed|extra|additional|plugin|skillOverrides|claudeMdExcludes|http|sandbox|syncClaude|permissions\.(add|denyInstead))/;

const MCP_TIMEOUTS = ['MCP_TIMEOUT', 'MCP_TOOL_TIMEOUT'];

/** Claude's built-in styles have no file, so each gets a sentence in its spirit. */
const BUILT_IN_STYLES = new Map([
  ['concise', 'keep replies short: give the result first, and leave out preamble and narration.'],
  ['explanatory', 'explain the reasons for your choices and the patterns of the codebase as you work.'],
  ['learning', 'teach as you work: explain your choices, and ask the user to write small, telling parts of the code.'],
  ['proactive', 'act on reasonable assumptions for routine decisions, and do not stop to ask about them.'],
]);

export function convertSettings(context: Context): Converted {
  const { settings } = context.setup;
  const rows = SETTING_ROWS.map(({ keys, how }) => ({ matches: idMatcher(keys), how }));
  const strongest = new Map(settings.map((setting) => [setting.key.join('.'), setting]));
  const parts = settings.map((setting): Converted => {
    const key = setting.key.join('.');
    const isOverridden = strongest.get(key) !== setting && !MERGED.test(key);
    const how = isOverridden ? 'setting-overridden' : rows.find(({ matches }) => matches(key))?.how;
    const { config, guidance, ...result } = convertBy(how ?? 'setting-unknown', setting, context);
    return { items: [itemOf(setting, result)], config, guidance };
  });
  return allValues([...parts, convertStyles(context), { hints: filterHints(context) }]);
}

function convertBy(how: Treatment, setting: Setting, context: Context): ConvertedSetting {
  if (typeof how === 'string') return noteOnly(how);
  return typeof how === 'function' ? how(setting, context) : how;
}

function row(keys: string, becomes: string, how: Treatment): SettingRow {
  return { keys: keys.trim().split(/\s+/), becomes, how };
}

/** For a key that Claude heeds only in managed settings. */
function ifManaged(how: Treatment): SettingConverter {
  return (setting, context) =>
    convertBy(setting.isManaged && setting.value ? how : 'setting-no-effect', setting, context);
}

/** For a switch that does something with one value only, and that Claude does not heed in every scope. */
function ifHeeded(active: boolean, how: Treatment): SettingConverter {
  return (setting, context) => {
    const isActive = setting.value === active && isHeededIn(context.setup, setting.key.join('.'));
    return convertBy(isActive ? how : 'setting-no-effect', setting, context);
  };
}

/** A conversion that writes nothing. The note decides the outcome. */
function noteOnly(code: NoteCode, detail?: string, snippet?: string): ConvertedSetting {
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

function convertEffort({ id, value }: Setting, context: Context): ConvertedSetting {
  const limits = [value, ...valuesOfSetting(setupsFor(context), 'maxEffortLevel')];
  const effort = ['low', 'medium', 'high', 'xhigh'].find((one) => limits.includes(one));
  if (!effort) return noteOnly('setting-no-effect');
  return asKey({ key: ['model_reasoning_effort'], value: effort, item: id }, context);
}

/** `convertTodoList` writes the key, since hooks and lists of tools call for it too. */
function convertTodoSwitch({ value }: Setting, context: Context): ConvertedSetting {
  if (!flagOf(value)) return noteOnly('setting-claude-only');
  const isOff = usersChoice(TODO_LIST_KEY, context) === false;
  return isOff ? noteOnly('setting-key-taken', TODO_LIST_KEY.join('.')) : { outcome: 'native', into: ['config'] };
}

function convertMode({ value }: Setting): ConvertedSetting {
  if (value === 'plan') return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"');
  if (value === 'dontAsk')
    return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"\napproval_policy = "never"');
  if (value === 'bypassPermissions' || value === 'auto') return noteOnly('setting-mode-looser', value);
  return noteOnly('setting-mode-ordinary');
}

function convertSandbox({ value }: Setting): ConvertedSetting {
  if (!isJsonObject(value) || value.enabled === false) return noteOnly('setting-no-effect');
  // Without `enabled`, another scope may switch it on.
  const parts = Object.keys(value).filter((key) => key !== 'enabled');
  return noteOnly('setting-sandbox', parts.join(', ') || undefined);
}

/** The reader has applied it to its own scope. */
function convertExcludes({ value }: Setting, context: Context): ConvertedSetting {
  const usable = (Array.isArray(value) ? textsOf(value) : []).filter(
    (pattern) => pattern !== '' && pattern.length < 1000,
  );
  const matches = picomatch(usable, { dot: true });
  const kept = earlierScopes(context)
    .flatMap(({ setup }) => setup.instructions.map(({ source }) => source.path))
    .filter((path) => matches(context.target.forTable(path)));
  return { outcome: 'native', notes: [listNote('setting-excludes-shared', kept)] };
}

function convertDisabledServers({ key, value }: Setting, context: Context): ConvertedSetting {
  const entries = Array.isArray(value) ? value : [];
  const names = entries.map((entry) => (isJsonObject(entry) ? entry.serverName : entry));
  if (key[0] === 'deniedMcpServers' && names.includes(undefined)) return noteOnly('setting-policy');
  if (names.length === 0) return noteOnly('setting-no-effect');

  const rows = earlierScopes(context).flatMap(({ table }) => table.servers ?? []);
  const off = rows.filter(({ name }) => names.includes(name));
  const started = off.filter(({ launch }) => !launch).map(({ name }) => name);
  return { outcome: off.length > 0 ? 'wrapped' : 'native', notes: [listNote('setting-server-still-starts', started)] };
}

function convertVariable(setting: Setting, context: Context): ConvertedSetting {
  const name = setting.key[1];
  if (name === undefined) return noteOnly('setting-no-effect');
  if (MCP_TIMEOUTS.includes(name) && context.setup.servers.length > 0)
    return { ...noteOnly('setting-mcp-timeout'), into: ['config'] };
  if (isSignInVariable(name)) return noteOnly('setting-sign-in');
  if (isClaudeOnlyVariable(name)) return noteOnly('setting-claude-only');

  const value = textOrJson(setting.value);
  const { target } = context;
  const isByRuntime = !target.hasOwnConfig || isKeptFromConfig(name, value, context);
  const { notes = [], ...conversion }: ConvertedSetting = isByRuntime
    ? { outcome: 'wrapped', into: ['table'], notes: [shellNote(name)] }
    : asKey({ key: [...SET_KEY, name], value, isPrivate: !target.isShared, item: setting.id }, context);
  const unfed = listNote('setting-token-for-server', serversWithout(name, context));
  return { ...conversion, notes: [...notes, filterNote(context, isByRuntime ? undefined : name), unfed] };
}

/** Codex has no config for one person in one project, so the runtime writes a file that bash reads. */
function shellNote(name: string): Note {
  if (name.startsWith('CLAUDE_') || !isShellVariable(name)) return note('setting-env-not-in-shell');
  return note('setting-env-through-bash', undefined, READ_OUR_BASH_ENV);
}

/** The other scopes' servers for which Codex reads this variable from its own environment. */
function serversWithout(name: string, context: Context): string[] {
  return earlierScopes(context).flatMap(({ setup, items }) => {
    const needy = setup.servers.filter((server) => serverVariables(server).includes(name));
    const isNative = (id: string): boolean => items.find((item) => item.id === id)?.outcome === 'native';
    return needy.filter(({ id }) => isNative(id)).map((server) => server.name);
  });
}

/** A paragraph for the model, where Codex has no key. */
function asGuidance(paragraph: string, context: Context): ConvertedSetting {
  return { ...guidanceResult(context), guidance: [paragraph] };
}

/** The model gets the paragraphs of every scope, so each says how far it reaches. */
function withReach({ target }: Context, sentence: string): string {
  if (target.isEverywhere) return `Unless a project says otherwise, ${sentence}`;
  return `${target.isShared ? 'In this project' : 'For me, in this project'}, ${sentence}`;
}

function convertLanguage({ value }: Setting, context: Context): ConvertedSetting {
  if (typeof value !== 'string' || !value.trim()) return noteOnly('setting-no-effect');
  return asGuidance(withReach(context, `always respond in ${value.trim()}.`), context);
}

function convertAttribution({ key, value }: Setting, context: Context): ConvertedSetting {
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

function convertStyleChoice({ value }: Setting, context: Context): ConvertedSetting {
  if (typeof value !== 'string' || value.toLowerCase() === 'default') return noteOnly('setting-no-effect');
  if (forcedStyle(context.setup)) return noteOnly('setting-overridden');
  const style = styleIn(setupsFor(context), context.setup);
  const builtIn = BUILT_IN_STYLES.get(value.toLowerCase());
  if (style) return asGuidance(styleParagraph(style, context), context);
  if (!builtIn) return noteOnly('setting-style-missing', value);
  return { ...asGuidance(withReach(context, builtIn), context), notes: [note('setting-style-built-in')] };
}

/** The files of `output-styles/`. The chosen one's text goes out with the setting that names it. */
function convertStyles(context: Context): Converted {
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
