import type { Scope } from './scope.ts';

/**
 * A place for output, with `/` separators: relative to the project, or `~/…` for the home.
 * `~/.codex/…` always stands for `CODEX_HOME`, wherever that is.
 */
export type OutputPath = string;

export const CODEX_HOME = '~/.codex';
export const OPTIONS_FILE = '.codex/cc2codex.json';
/** Holds one folder of local output for each project, named by `localFolderName`. */
export const LOCAL_OUTPUTS = `${CODEX_HOME}/cc2codex/projects`;

/** Where one scope's output goes. Local scope shares the home's config, hook entries and programs with user scope. */
export interface Layout {
  config: OutputPath;
  hooks: OutputPath;
  runtime: OutputPath;
  mcpLauncher: OutputPath;
  /** The folder of this scope alone, which holds its table, lock and plugins. */
  own: OutputPath;
  table: OutputPath;
  lock: OutputPath;
  plugins: OutputPath;
  report: OutputPath;
  agents: OutputPath;
  /** Absent in local scope: Codex has neither file for one person in one project. */
  rules?: OutputPath;
  agentsMd?: OutputPath;
}

export function layoutOf(scope: Scope, projectRoot: string = ''): Layout {
  const codex = scope === 'project' ? '.codex' : CODEX_HOME;
  const own = scope === 'local' ? `${LOCAL_OUTPUTS}/${localFolderName(projectRoot)}` : `${codex}/cc2codex`;
  const common = {
    config: `${codex}/config.toml`,
    hooks: `${codex}/hooks.json`,
    runtime: `${codex}/cc2codex/runtime.mjs`,
    mcpLauncher: `${codex}/cc2codex/mcp-launcher.mjs`,
    own,
    table: `${own}/table.json`,
    lock: `${own}/lock.json`,
    plugins: `${own}/plugins`,
  };
  if (scope === 'local') return { ...common, report: `${own}/MIGRATION.md`, agents: '.codex/agents/cc2codex-local' };
  return {
    ...common,
    report: `${codex}/MIGRATION.md`,
    agents: `${codex}/agents`,
    rules: `${codex}/rules/cc2codex.rules`,
    agentsMd: scope === 'project' ? 'AGENTS.md' : `${CODEX_HOME}/AGENTS.md`,
  };
}

/** The project's folder name and a hash of its path. The runtime computes it too, so it cannot change. */
export function localFolderName(projectRoot: string): string {
  const name = (projectRoot.split(/[\\/]/).at(-1) ?? '').replace(/[^\w-]+/g, '-').slice(0, 40);
  return `${name}-${shortHash(projectRoot)}`;
}

/** Tells apart two things that would have one name. */
export function hashSuffix(text: string): string {
  return shortHash(text).slice(-6);
}

/** 64-bit FNV-1a. It names things and guards nothing, so the runtime need not load `node:crypto` for it. */
export function shortHash(text: string): string {
  // In two halves, since BigInt is many times slower. The prime is 2 ** 40 + 0x1b3.
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let index = 0; index < text.length; index++) {
    const mixed = (low ^ text.charCodeAt(index)) >>> 0;
    const product = mixed * 0x1b3;
    high = (high * 0x1b3 + (mixed << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return high.toString(16).padStart(8, '0') + low.toString(16).padStart(8, '0');
}
