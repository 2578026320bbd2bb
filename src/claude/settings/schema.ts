import type { Json } from '../../model/json.ts';
import { GUARD_EVENTS } from '../hooks/parse.ts';
import type { JsonFile } from '../source/json.ts';
import type { Problem } from '../source/limits.ts';
import { FLAG, LIST, NUMBER, OBJECT, POSITIVE, TEXT, TEXT_LIST } from '../source/shapes.ts';
import { either, mapOf, misfitOf, objectAt, oneOf, pairsOf, type Shape } from '../source/shapes.ts';

function all(shape: Shape, keys: string): Record<string, Shape> {
  return Object.fromEntries(keys.split(/\s+/).map((key) => [key, shape]));
}

/** The keys whose wrong value makes Claude ignore the whole file. Where it takes one of a few words, newer ones pass. */
const SHAPES: Record<string, Shape> = {
  ...all(
    TEXT,
    `$schema advisorModel agent apiKeyHelper autoMemoryDirectory autoUpdatesChannel awsAuthRefresh awsCredentialExport
    defaultShell gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory tui`,
  ),
  ...all(
    FLAG,
    `alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled disableAllHooks disableSkillShellExecution
    enableAllProjectMcpServers fastMode fileCheckpointingEnabled includeCoAuthoredBy includeGitInstructions
    prefersReducedMotion promptSuggestionEnabled respectGitignore showThinkingSummaries showTurnDuration
    skipDangerousModePermissionPrompt spinnerTipsEnabled verbose voiceEnabled`,
  ),
  ...all(
    TEXT_LIST,
    `allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
    enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars`,
  ),
  ...all(
    OBJECT,
    `autoMode env fileSuggestion modelOverrides permissions pluginConfigs sandbox spinnerVerbs
    statusLine worktree`,
  ),
  attribution: either(FLAG, OBJECT),
  cleanupPeriodDays: POSITIVE,
  enabledPlugins: mapOf(either(FLAG, TEXT_LIST)),
  feedbackSurveyRate: NUMBER,
  skillOverrides: mapOf(oneOf('on', 'name-only', 'user-invocable-only', 'off')),
};

const INNER_SHAPES: Record<string, { shapes: Record<string, Shape>; required?: string[] }> = {
  permissions: {
    shapes: {
      ...all(LIST, 'allow ask deny'),
      additionalDirectories: TEXT_LIST,
      defaultMode: oneOf('default', 'manual', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'),
    },
  },
  attribution: { shapes: all(TEXT, 'commit pr') },
  sandbox: { shapes: { enabled: FLAG, ...all(OBJECT, 'network filesystem') } },
  statusLine: { shapes: { type: oneOf('command'), command: TEXT, padding: NUMBER }, required: ['type', 'command'] },
};

/** The keys whose wrong value costs only that key. */
export const LENIENT_SHAPES: Record<string, Shape> = {
  ...all(OBJECT, 'hooks extraKnownMarketplaces'),
  ...all(LIST, 'allowedMcpServers deniedMcpServers'),
  effortLevel: oneOf('low', 'medium', 'high', 'xhigh'),
};

export function voidingProblem({ value, lineOf }: JsonFile): Problem | undefined {
  const misfit = misfitOf(value, SHAPES);
  if (misfit) return { cause: misfit.cause, line: lineOf(misfit.key) };
  for (const [key, { shapes, required }] of Object.entries(INNER_SHAPES)) {
    const inner = value[key] === undefined ? undefined : misfitOf(objectAt(value, key), shapes, required);
    if (inner) return { cause: `in "${key}", ${inner.cause}`, line: lineOf(key, inner.key) };
  }
  const stray = strayGuard(value, []);
  return stray && { cause: `"${stray.at(-1)}" must stand directly in "hooks"`, line: lineOf(...stray) };
}

/** The path of guard hooks that would never run where they stand, such as beside `hooks` or under `disabledHooks`. */
function strayGuard(value: Json, above: string[]): string[] | undefined {
  for (const [key, inner] of pairsOf(value)) {
    const isGuard = GUARD_EVENTS.includes(key) && Array.isArray(inner) && inner.length > 0;
    if (isGuard && above.join() !== 'hooks') return [...above, key];
    const below = above.length < 2 ? strayGuard(inner, [...above, key]) : undefined;
    if (below) return below;
  }
  return undefined;
}
