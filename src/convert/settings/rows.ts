import type { NoteCode } from '../../model/notes/index.ts';
import type { Outcome } from '../../model/outcome.ts';
import { switchNotes } from '../skills/switches.ts';
import { noted, type Convert } from './conversion.ts';
import { convertVariable } from './env.ts';
import {
  convertDirectories,
  convertDisabledServers,
  convertEffort,
  convertExcludes,
  convertMode,
  convertSandbox,
  convertStatusLine,
} from './keys.ts';
import { convertAttribution, convertLanguage, convertStyleChoice } from './voice.ts';

interface SettingRow {
  /** Dotted keys, in which `*` stands for any text. */
  keys: string[];
  /** What they become, as Markdown for the guide. */
  becomes: string;
  convert: Convert;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

function row(keys: string, becomes: string, how: Convert | NoteCode): SettingRow {
  return { keys: words(keys), becomes, convert: typeof how === 'string' ? () => noted(how) : how };
}

/** For a key that the reader or another converter has acted on. */
function applied(outcome: Outcome): Convert {
  return () => ({ result: { outcome } });
}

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
  row('statusLine', 'A note with the nearest `tui.status_line`', convertStatusLine),
  row('permissions.defaultMode', 'Reported, never granted', convertMode),
  row('permissions.additionalDirectories', 'Reported, never granted', convertDirectories),
  row('claudeMdExcludes', 'The files that it names are left out of its own scope', convertExcludes),
  row('sandbox', "Reported; Codex's own sandbox stays as it is", convertSandbox),
  row(
    'disableAllHooks allowedHttpHookUrls httpHookAllowedEnvVars disableSkillShellExecution',
    'Applied by the runtime',
    applied('wrapped'),
  ),
  row(
    'enabledPlugins skillOverrides',
    'They decide which plugins and skills are converted',
    (setting, setup, context) => ({ result: { outcome: 'native', notes: switchNotes(setting, setup, context) } }),
  ),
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
    `agent claudeMd includeGitInstructions showThinkingSummaries autoCompactEnabled autoCompactWindow plansDirectory
     defaultShell worktree preferredNotifChannel fileCheckpointingEnabled autoMemoryEnabled autoMemoryDirectory`,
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
