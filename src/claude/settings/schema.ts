import type { JsonFile } from '../source/json.ts';
import type { Problem } from '../source/limits.ts';
import {
  FLAG,
  LIST,
  NUMBER,
  OBJECT,
  TEXT,
  TEXT_LIST,
  misfitOf,
  objectAt,
  oneOf,
  type Shape,
} from '../source/shapes.ts';

/** The keys whose wrong value makes Claude ignore the whole file. */
const SHAPES: Record<string, Shape> = {
  agent: TEXT,
  alwaysThinkingEnabled: FLAG,
  apiKeyHelper: TEXT,
  attribution: OBJECT,
  autoMemoryEnabled: FLAG,
  claudeMdExcludes: TEXT_LIST,
  cleanupPeriodDays: NUMBER,
  companyAnnouncements: TEXT_LIST,
  disableAllHooks: FLAG,
  disabledMcpjsonServers: TEXT_LIST,
  enableAllProjectMcpServers: FLAG,
  enabledMcpjsonServers: TEXT_LIST,
  enabledPlugins: OBJECT,
  env: OBJECT,
  extraKnownMarketplaces: OBJECT,
  hooks: OBJECT,
  includeCoAuthoredBy: FLAG,
  includeGitInstructions: FLAG,
  language: TEXT,
  model: TEXT,
  outputStyle: TEXT,
  permissions: OBJECT,
  plansDirectory: TEXT,
  respectGitignore: FLAG,
  sandbox: OBJECT,
  spinnerTipsEnabled: FLAG,
  statusLine: OBJECT,
};

const INNER_SHAPES: Record<string, Record<string, Shape>> = {
  permissions: {
    allow: LIST,
    ask: LIST,
    deny: LIST,
    additionalDirectories: TEXT_LIST,
    defaultMode: oneOf('default', 'manual', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'),
  },
  attribution: { commit: TEXT, pr: TEXT },
  sandbox: { enabled: FLAG },
  statusLine: { type: oneOf('command'), command: TEXT },
};

/** The keys whose wrong value costs only that key. */
export const LENIENT_SHAPES: Record<string, Shape> = {
  effortLevel: oneOf('low', 'medium', 'high', 'xhigh'),
};

export function voidingProblem({ value, lineOf }: JsonFile): Problem | undefined {
  const misfit = misfitOf(value, SHAPES);
  if (misfit) return { cause: misfit.cause, line: lineOf(misfit.key) };
  for (const [key, shapes] of Object.entries(INNER_SHAPES)) {
    const inner = misfitOf(objectAt(value, key), shapes);
    if (inner) return { cause: `in "${key}", ${inner.cause}`, line: lineOf(key, inner.key) };
  }
  return undefined;
}
