// What becomes of each setting.
import { scalarText } from '../../base/json.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { allValues } from '../../model/converted.ts';
import { itemOf } from '../../model/item.ts';
import { MANAGED_SERVERS } from '../../model/places.ts';
import { note, type NoteCode } from '../../model/notes/index.ts';
import type { Outcome } from '../../model/outcome.ts';
import { isHeededIn, type Setting } from '../../model/setup.ts';
import { RUNTIME_FLAGS, RUNTIME_LISTS } from '../../model/table/guards.ts';
import type { Context, Converted } from '../converter.ts';
import { filterHints } from '../environment.ts';
import { switchNotes } from '../skills/catalog.ts';
import {
  asGuidance,
  asSameValue,
  noteOnly,
  type SettingConverter,
  type ConvertedSetting,
  convertVariable,
  convertDirectories,
  convertDisabledServers,
  convertExcludes,
  convertMode,
  convertSandbox,
  convertStatusLine,
  convertAttribution,
  convertLanguage,
  convertStyleChoice,
  convertStyles,
} from './converters.ts';

interface SettingRow {
  /** Dotted keys, in which `*` stands for any text. */
  keys: string[];
  /** What they become, as Markdown for the guide. */
  becomes: string;
  convert: SettingConverter;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Every key that we know. The first row that matches decides. */
export const SETTING_ROWS: SettingRow[] = [
  row(
    'env env.*',
    '`[shell_environment_policy.set]`, and the environment of hooks and MCP servers. Claude-only variables and sign-in keys stay out of the shell',
    convertVariable,
  ),
  row(
    'effortLevel',
    '`model_reasoning_effort`',
    asSameValue('model_reasoning_effort', ['low', 'medium', 'high', 'xhigh']),
  ),
  row('language', 'A sentence in the instructions', convertLanguage),
  row('outputStyle', "The style's text, in the instructions", convertStyleChoice),
  row('attribution includeCoAuthoredBy', 'A sentence in the instructions', convertAttribution),
  row('statusLine', 'A note with the nearest `tui.status_line`', convertStatusLine),
  row('permissions.defaultMode', 'Reported, never granted', convertMode),
  row(
    'permissions.denyInsteadOfPrompting',
    'In user and managed settings: the runtime refuses what Codex or an ask rule would put to you',
    ifHeeded(true, noteOnly('setting-never-asks')),
  ),
  row('permissions.additionalDirectories', 'Reported, never granted', convertDirectories),
  row('claudeMdExcludes', 'The files that it names are left out of its own scope', convertExcludes),
  row('sandbox', "Limits what a grant or a hook lets out of Codex's sandbox; the rest is reported", convertSandbox),
  row('allowManagedHooksOnly', 'In managed settings: the runtime runs no other hook', ifManaged(applied('wrapped'))),
  row(
    'allowManagedPermissionRulesOnly',
    'In managed settings: the runtime applies no other rule',
    ifManaged(() => ({ result: { outcome: 'wrapped', notes: [note('managed-rules-only')] } })),
  ),
  row(
    MANAGED_SERVERS,
    'That file leaves all other MCP servers out',
    ifManaged(() => noteOnly('managed-servers-only')),
  ),
  row(
    'claudeMd',
    'In managed settings: a paragraph in the instructions',
    ifManaged(({ value }, context) => asGuidance(scalarText(value) ?? '', context)),
  ),
  row([...RUNTIME_FLAGS, ...RUNTIME_LISTS].join(' '), 'Applied by the runtime', applied('wrapped')),
  row('enabledPlugins skillOverrides', 'They decide which plugins and skills are converted', (setting, context) => ({
    result: { outcome: 'native', notes: switchNotes(setting, context) },
  })),
  row(
    'syncClaudeAiPlugins',
    'With `false`, the plugins synced from claude.ai stay off',
    ifHeeded(false, { result: { outcome: 'wrapped' } }),
  ),
  row(
    'managedSourcesBehavior',
    "It says whether the server's settings and the managed files add up",
    ifManaged(applied('native')),
  ),
  row('autoMemoryEnabled autoMemoryDirectory', 'They say whether auto memory is read, and where', applied('native')),
  row(
    'extraKnownMarketplaces pluginConfigs',
    'They say where plugins are, and which options they get',
    applied('native'),
  ),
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

function row(keys: string, becomes: string, how: SettingConverter | NoteCode): SettingRow {
  return { keys: words(keys), becomes, convert: typeof how === 'string' ? () => noteOnly(how) : how };
}

/** For a key that the reader or another converter has acted on. */
function applied(outcome: Outcome): SettingConverter {
  return () => ({ result: { outcome } });
}

/** For a key that Claude heeds only in managed settings. */
function ifManaged(convert: SettingConverter): SettingConverter {
  return (setting, ...rest) =>
    setting.isManaged && setting.value ? convert(setting, ...rest) : noteOnly('setting-no-effect');
}

/** For a switch that does something with one value only, and that Claude does not heed in every scope. */
function ifHeeded(active: boolean, conversion: ConvertedSetting): SettingConverter {
  return ({ key, value }, { setup }) =>
    value === active && isHeededIn(setup, key.join('.')) ? conversion : noteOnly('setting-no-effect');
}

export function convertSettings(context: Context): Converted {
  const rows = SETTING_ROWS.map(({ keys, convert }) => ({ matches: idMatcher(keys), convert }));
  const strongest = new Map(context.setup.settings.map((setting) => [setting.key.join('.'), setting]));
  const convert = (setting: Setting): ConvertedSetting => {
    const key = setting.key.join('.');
    if (strongest.get(key) !== setting && !MERGED.test(key)) return noteOnly('setting-overridden');
    return rows.find(({ matches }) => matches(key))?.convert(setting, context) ?? noteOnly('setting-unknown');
  };
  const converted = context.setup.settings.map((setting) => {
    const { result, ...values } = convert(setting);
    return { ...values, items: [itemOf(setting, result)] };
  });
  return allValues([...converted, convertStyles(context), { hints: filterHints(context) }]);
}
