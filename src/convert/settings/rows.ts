// What becomes of each setting.
import { scalarText } from '../../base/json.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { allValues } from '../../model/converted.ts';
import { itemOf } from '../../model/item.ts';
import { note, type NoteCode } from '../../model/notes/index.ts';
import { MANAGED_SERVERS } from '../../model/places.ts';
import { isHeededIn, type Setting } from '../../model/setup.ts';
import { RUNTIME_FLAGS, RUNTIME_LISTS } from '../../model/table/guards.ts';
import type { Context, Converted } from '../converter.ts';
import { filterHints } from '../environment.ts';
import { switchNote } from '../skills/catalog.ts';
import {
  asGuidance,
  noteOnly,
  type ConvertedSetting,
  convertEffort,
  convertVariable,
  convertDisabledServers,
  convertExcludes,
  convertMode,
  convertSandbox,
  convertAttribution,
  convertLanguage,
  convertStyleChoice,
  convertStyles,
} from './converters.ts';

type SettingConverter = (setting: Setting, context: Context) => ConvertedSetting;

/** A converter, or what all values of the key become, or their one note. */
type Conversion = SettingConverter | ConvertedSetting | NoteCode;

interface SettingRow {
  /** Dotted keys, in which `*` stands for any text. */
  keys: string[];
  /** What they become, as Markdown for the guide. */
  becomes: string;
  how: Conversion;
}

const STATUS_LINE = '[tui]\nstatus_line = ["model-with-reasoning", "current-dir", "git-branch", "context-remaining"]';

/** For a key that the reader or another converter has acted on. */
const NATIVE: ConvertedSetting = { outcome: 'native' };
const WRAPPED: ConvertedSetting = { outcome: 'wrapped' };

/** Every key that we know. The first row that matches decides. */
export const SETTING_ROWS: SettingRow[] = [
  row(
    'env env.*',
    '`[shell_environment_policy.set]`, and the environment of hooks and MCP servers. Claude-only variables and sign-in keys stay out of the shell',
    convertVariable,
  ),
  row('effortLevel', '`model_reasoning_effort`', convertEffort),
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
  row('extraKnownMarketplaces pluginConfigs', 'They say where plugins are, and which options they get', NATIVE),
  row(
    'disabledMcpServers disabledMcpjsonServers deniedMcpServers',
    'The named servers stay off',
    convertDisabledServers,
  ),
  row(
    'enableAllProjectMcpServers enabledMcpjsonServers',
    'Nothing: in Codex, trusting the project approves its servers',
    'setting-server-approval',
  ),
  row(
    `permissions.disable* permissions.block* allowedMcpServers allowManaged*Only strictPluginOnlyCustomization disableAutoMode autoMode`,
    'A note: the limit is not enforced',
    'setting-policy',
  ),
  row(
    `agent includeGitInstructions showThinkingSummaries autoCompactEnabled autoCompactWindow plansDirectory
     defaultShell worktree preferredNotifChannel fileCheckpointingEnabled`,
    "A note: Codex's own behaviour applies",
    'setting-no-counterpart',
  ),
  row(
    'fileSuggestion subagentStatusLine processWrapper policyHelper',
    'A note: the program is not run',
    'setting-program',
  ),
  row(
    'apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper forceLogin*',
    'Never copied',
    'setting-sign-in',
  ),
  row(
    'model fallbackModel advisorModel availableModels modelOverrides modelSettings ultracode alwaysThinkingEnabled fastMode*',
    "Nothing: Codex's model stays as it is",
    'setting-model',
  ),
  row(
    `$schema theme tui verbose viewMode editorMode spinner* voice* showTurnDuration prefersReducedMotion respectGitignore
     companyAnnouncements promptSuggestionEnabled terminal* syntaxHighlightingDisabled autoScrollEnabled
     showClearContextOnPlanAccept awaySummaryEnabled *NotifEnabled todoFeatureEnabled prUrlTemplate cleanupPeriodDays
     autoUpdates* minimumVersion required*Version feedbackSurvey* skip*Prompt skipWebFetchPreflight skillListing*
     teammateMode *Workflows remote* sshConfigs *Artifact channelsEnabled disableBundledSkills disableClaudeAiConnectors
     strictKnownMarketplaces blockedMarketplaces`,
    "Nothing: they are about Claude Code's own interface and features",
    'setting-claude-only',
  ),
];

/** Keys whose lists and maps add up over several files. Of any other, the strongest file's value counts. */
const MERGED =
  /^(enabled|disabled|denied|allowed|extra|plugin|skillOverrides|claudeMdExcludes|http|sandbox|syncClaude|permissions\.(add|denyInstead))/;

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

function convertBy(how: Conversion, setting: Setting, context: Context): ConvertedSetting {
  if (typeof how === 'string') return noteOnly(how);
  return typeof how === 'function' ? how(setting, context) : how;
}

function row(keys: string, becomes: string, how: Conversion): SettingRow {
  return { keys: keys.trim().split(/\s+/), becomes, how };
}

/** For a key that Claude heeds only in managed settings. */
function ifManaged(how: Conversion): SettingConverter {
  return (setting, context) =>
    convertBy(setting.isManaged && setting.value ? how : 'setting-no-effect', setting, context);
}

/** For a switch that does something with one value only, and that Claude does not heed in every scope. */
function ifHeeded(active: boolean, how: Conversion): SettingConverter {
  return (setting, context) => {
    const isActive = setting.value === active && isHeededIn(context.setup, setting.key.join('.'));
    return convertBy(isActive ? how : 'setting-no-effect', setting, context);
  };
}
