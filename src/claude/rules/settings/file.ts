// The one reading of a Claude settings file. The CLI makes items of it, and the runtime follows it between two runs of
// `apply`.
import {
  isJsonObject,
  listOf,
  pairsOf,
  type Json,
  type JsonObject,
  type LineFinder,
  objectAt,
} from '../../../base/json.ts';
import { isGuardEvent } from '../../../model/hooks.ts';
import type { Setting } from '../../../model/setup.ts';
import {
  firstSchemaError,
  FLAG,
  LIST,
  NUMBER,
  OBJECT,
  POSITIVE,
  TEXT,
  TEXT_LIST,
  mapOf,
  either,
  type FieldShapes,
  oneOf,
  type Shape,
} from '../../../model/shape.ts';
import { MANAGED_FLAGS, RUNTIME_FLAGS, RUNTIME_LISTS } from '../../../model/table/guards.ts';
import { fatalProblem, parseHooks, type DeclaredHooks, type Fault } from '../hooks/declared.ts';
import { declareRule, type DeclaredRule } from '../permissions/rule.ts';

export interface DeclaredSetting extends Pick<Setting, 'key' | 'value'> {
  line?: number;
  /** Why Claude drops it. */
  fault?: string;
}

export interface DeclaredSettings {
  hooks: DeclaredHooks;
  rules: DeclaredRule[];
  /** All other keys; those of `env` and `permissions` one by one. */
  settings: DeclaredSetting[];
}

/** The keys whose wrong value makes Claude ignore the whole file. Where it takes one of a few words, newer ones pass. */
const STRICT_KEYS: FieldShapes = {
  ...allOf(
    TEXT,
    `$schema advisorModel agent apiKeyHelper autoMemoryDirectory autoUpdatesChannel awsAuthRefresh awsCredentialExport
    defaultShell gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory tui`,
  ),
  ...allOf(
    FLAG,
    `alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled ${RUNTIME_FLAGS.join(' ')}
    enableAllProjectMcpServers fastMode fileCheckpointingEnabled includeCoAuthoredBy includeGitInstructions
    prefersReducedMotion promptSuggestionEnabled respectGitignore showThinkingSummaries showTurnDuration
    skipDangerousModePermissionPrompt spinnerTipsEnabled verbose voiceEnabled`,
  ),
  ...allOf(
    TEXT_LIST,
    `${RUNTIME_LISTS.join(' ')} availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
    enabledMcpjsonServers fallbackModel`,
  ),
  ...allOf(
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

const INNER_KEYS: Record<string, { shapes: FieldShapes; required?: string[] }> = {
  permissions: {
    shapes: {
      ...allOf(LIST, 'allow ask deny'),
      additionalDirectories: TEXT_LIST,
      denyInsteadOfPrompting: FLAG,
      defaultMode: oneOf('default', 'manual', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'),
    },
  },
  attribution: { shapes: allOf(TEXT, 'commit pr') },
  sandbox: { shapes: { enabled: FLAG, ...allOf(OBJECT, 'network filesystem') } },
  statusLine: { shapes: { type: oneOf('command'), command: TEXT, padding: NUMBER }, required: ['type', 'command'] },
};

/** The keys whose wrong value costs only that key. */
const LENIENT_KEYS: FieldShapes = {
  ...allOf(OBJECT, 'hooks extraKnownMarketplaces additionalMarketplaces'),
  ...allOf(LIST, 'allowedMcpServers deniedMcpServers'),
  effortLevel: oneOf('low', 'medium', 'high', 'xhigh'),
};

/** What a settings file declares, or why Claude ignores all of it. In a managed one a fault costs only its key. */
export function parseSettings(
  file: JsonObject,
  { lineOf = () => undefined, isManaged }: { lineOf?: LineFinder; isManaged?: boolean },
): DeclaredSettings | Fault {
  const hooks = parseHooks(file.hooks, (...path) => lineOf('hooks', ...path));
  const problem = voidingProblem(file, lineOf) ?? fatalProblem(hooks);
  if (problem && !isManaged) return problem;

  const declared: DeclaredSettings = { hooks, rules: [], settings: [] };
  const add = (key: Setting['key'], value: Json): void => {
    const [name, inner] = key;
    const alone = { [name]: inner === undefined ? value : { [inner]: value } };
    const error = firstSchemaError(alone, LENIENT_KEYS) ?? (isManaged ? voidingProblem(alone, lineOf) : undefined);
    declared.settings.push({ key, value, line: lineOf(...key), fault: error?.cause });
  };
  for (const [key, value] of pairsOf(file)) {
    if (key === 'hooks' && isJsonObject(value)) continue;
    if ((key !== 'env' && key !== 'permissions') || !isJsonObject(value)) {
      add([key], value);
      continue;
    }
    for (const [name, inner] of pairsOf(value)) {
      if (key === 'permissions' && (name === 'allow' || name === 'ask' || name === 'deny')) {
        listOf(inner).forEach((rule, index) => declared.rules.push(declareRule(name, rule, lineOf(key, name, index))));
      } else add([key, name], inner);
    }
  }
  return declared;
}

function allOf(shape: Shape, keys: string): FieldShapes {
  return Object.fromEntries(keys.split(/\s+/).map((key) => [key, shape]));
}

/**
 * Whether the server's settings take the place of the machine's managed files. Claude asks that they hold a key which it
 * knows. With only keys that we do not know, both count.
 */
export function replacesManagedFiles(remote: JsonObject): boolean {
  const known = [...Object.keys({ ...STRICT_KEYS, ...LENIENT_KEYS }), ...MANAGED_FLAGS];
  const hasKnownKey = known.some((key) => key !== '$schema' && Object.hasOwn(remote, key));
  return hasKnownKey && remote.managedSourcesBehavior !== 'merge';
}

function voidingProblem(value: JsonObject, lineOf: LineFinder): Fault | undefined {
  const error = firstSchemaError(value, STRICT_KEYS);
  if (error) return { cause: error.cause, line: lineOf(error.key) };
  for (const [key, { shapes, required }] of Object.entries(INNER_KEYS)) {
    const inner = value[key] === undefined ? undefined : firstSchemaError(objectAt(value, key), shapes, required);
    if (inner) return { cause: `in "${key}", ${inner.cause}`, line: lineOf(key, inner.key) };
  }
  const stray = strayGuard(value, []);
  return stray && { cause: `"${stray.at(-1)}" must stand directly in "hooks"`, line: lineOf(...stray) };
}

/** The path of guard hooks that would never run where they stand, such as beside `hooks` or under `disabledHooks`. */
function strayGuard(value: Json, above: string[]): string[] | undefined {
  for (const [key, inner] of pairsOf(value)) {
    const isGuard = isGuardEvent(key) && Array.isArray(inner) && inner.length > 0;
    if (isGuard && above.join() !== 'hooks') return [...above, key];
    const below = above.length < 2 ? strayGuard(inner, [...above, key]) : undefined;
    if (below) return below;
  }
  return undefined;
}
