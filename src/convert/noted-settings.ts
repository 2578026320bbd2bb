// The settings that write nothing, by the note that says why. Each key is spelt out, so that one which is new in Claude
// Code, or misspelt, is reported.
import type { NoteCode } from '../model/notes/index.ts';

/** Limits. Codex has the thing that each one limits, so none may be skipped. */
export const LIMITING_KEYS = `permissions.disableBypassPermissionsMode permissions.disableAutoMode
  permissions.blockReadsOutsideWorkingDirectories permissions.blockWritesOutsideWorkingDirectories allowedMcpServers
  allowManagedMcpServersOnly strictPluginOnlyCustomization disableAutoMode autoMode strictKnownMarketplaces
  allowedMarketplaces blockedMarketplaces disableCommandPluginSources disableSideloadFlags disableRemoteControl
  allowedProviders lockedEffortLevel maxEffortLevel forceRemoteSettingsRefresh wslInheritsWindowsSettings`;

export const NOTED_SETTINGS: [keys: string, becomes: string, note: NoteCode][] = [
  [
    'enableAllProjectMcpServers enabledMcpjsonServers',
    'Nothing: in Codex, trusting the project approves its servers',
    'setting-server-approval',
  ],
  [
    `agent includeGitInstructions showThinkingSummaries autoCompactEnabled autoCompactWindow plansDirectory defaultShell
    respondToBashCommands worktree preferredNotifChannel fileCheckpointingEnabled bashOutputMaxChars bashEditDiffEnabled
    askUserQuestionTimeout prependPlugins appendPlugins pluginRedirects permissions.webFetchAllowRulesSkipAsk`,
    "A note: Codex's own behaviour applies",
    'setting-no-counterpart',
  ],
  [
    'fileSuggestion subagentStatusLine processWrapper policyHelper',
    'A note: the program is not run',
    'setting-program',
  ],
  [
    `apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper customHeadersHelper proxyAuthHelper
    forceLoginMethod forceLoginGatewayUrl forceLoginOrgUUID allowNestedModelAccessUnderForceLogin gatewayInternalNetworks
    inferenceIdpOidc`,
    'Never copied',
    'setting-sign-in',
  ],
  [
    `model fallbackModel advisorModel availableModels availableModelsMatch enforceAvailableModels deniedModels
    modelOverrides modelSettings modelPicker modelPricing switchModelsOnFlag ultracode alwaysThinkingEnabled fastMode
    fastModePerSessionOptIn promptCacheTtl subagentPromptCacheTtl`,
    "Nothing: Codex's model stays as it is",
    'setting-model',
  ],
  [
    `theme tui verbose viewMode defaultView editorMode vimInsertModeRemaps spinnerTipsEnabled spinnerTipsOverride
    spinnerVerbs voice voiceEnabled showTurnDuration showMessageTimestamps timeFormat timeZone maxProseWidth spellcheck
    prefersReducedMotion axScreenReader respectGitignore companyAnnouncements promptSuggestionEnabled
    emojiCompletionEnabled terminalProgressBarEnabled terminalTitleFromRename syntaxHighlightingDisabled
    autoScrollEnabled wheelScrollAccelerationEnabled showClearContextOnPlanAccept awaySummaryEnabled todoFeatureEnabled
    prUrlTemplate footerLinksRegexes feedbackSurveyRate feedbackSurveyState pluginTrustMessage
    pluginSuggestionMarketplaces skipDangerousModePermissionPrompt skipAutoPermissionPrompt`,
    "Nothing: they are about Claude Code's own interface",
    'setting-claude-only',
  ],
  [
    `$schema cleanupPeriodDays desktopSessionCleanupPeriodDays autoUpdates autoUpdatesChannel minimumVersion
    requiredMinimumVersion requiredMaximumVersion downloadsMirrorUrl daemonColdStart disableDeepLinkRegistration
    disableWindowsBashCommandSplit parentSettingsBehavior skipWebFetchPreflight skillListingBudgetFraction
    skillListingMaxDescChars precomputeCompactionEnabled idleCompaction autoDreamEnabled useAutoModeDuringPlan
    disableBundledSkills disableDirectMcpSkills disableMcpEvents channelsEnabled allowedChannelPlugins teammateMode
    disableAgentView disableReplyCheck enableWorkflows disableWorkflows workflowSizeGuideline
    workflowKeywordTriggerEnabled enableArtifact disableArtifact`,
    'Nothing: they are about how Claude Code runs, or about features that only it has',
    'setting-claude-only',
  ],
  [
    `remote remoteControlAtStartup autoUploadSessions isolatePeerMachines crossSessionInbound dialogExpiry
    agentPushNotifEnabled inputNeededNotifEnabled sshConfigs sshHostCommands desktopMcpServersListScope
    disableClaudeAiConnectors allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp syncClaudeAiSkills
    attributionProject attributionProjectPolicy autoContinueAtUsageLimit`,
    "Nothing: they are about claude.ai and Claude's apps",
    'setting-claude-only',
  ],
  [
    `taskOutputMaxChars keybindingFlavor feedbackDrafts permissions.blockReadsExemptPaths
    permissions.workingDirectoriesAsGiven permissions.workingDirectoriesExclude`,
    'Nothing: in a settings file they do nothing in Claude either',
    'setting-no-effect',
  ],
];
