import type { Existing } from '../model/existing.ts';
import type { CodexEvent } from '../model/hook-events.ts';
import type { Item } from '../model/item.ts';
import type { Layout } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import type { Project } from '../model/places.ts';
import type { Yielded } from '../model/plan.ts';
import type { Scope } from '../model/scope.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { TableParts } from '../model/table/index.ts';

export type Converter = (setup: ScopeSetup, context: Context) => Converted;

export interface Context {
  layout: Layout;
  existing: Existing;
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** From the options file: somebody's Claude reads `AGENTS.md` beside `CLAUDE.md`, so it must get no block. */
  injectsInstructions?: boolean;
  /** The bundled programs that a setup may need. */
  programs: { runtime: string; mcpLauncher: string };
  /** Absent in project scope, whose output depends on committed input alone. */
  personal?: PersonalContext;
}

export interface PersonalContext {
  home: string;
  codexHome: string;
  claudeHome: string;
  project?: Project;
  /** This scope's source files with their hashes, for the table's `sources`. */
  fingerprints: Record<string, string>;
  /** The scopes converted before this one, whose names it must not take: the project, then the user. */
  before: Partial<Record<Scope, ConvertedScope>>;
  /** What the user scope yielded to other projects in earlier runs. */
  yieldedElsewhere: Yielded[];
}

export interface ConvertedScope extends Required<Converted> {
  setup: ScopeSetup;
  existing: Existing;
}

export interface Converted {
  items: Item[];
  outputs?: Output[];
  /** No two converters fill the same part. */
  table?: TableParts;
  /** The Codex events on which the runtime must run for these items. */
  events?: CodexEvent[];
  /** The ids of the user items that gave up their name to this project's. */
  yielded?: string[];
  /** Paragraphs of our own for the model, which go out with the instructions. */
  guidance?: string[];
}

/** The scopes whose settings hold wherever this scope's output does, weakest first. Only local scope has others. */
export function setupsFor(setup: ScopeSetup, { personal }: Pick<Context, 'personal'>): ScopeSetup[] {
  const { user, project } = (setup.scope === 'local' && personal?.before) || {};
  return [user?.setup, project?.setup, setup].filter((one) => one !== undefined);
}
