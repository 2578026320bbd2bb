import type { Existing } from '../model/existing.ts';
import type { CodexEvent } from '../model/codex-events.ts';
import type { Item } from '../model/item.ts';
import type { Layout } from '../model/layout.ts';
import type { Options } from '../model/options.ts';
import type { Output } from '../model/output.ts';
import type { Project } from '../model/places.ts';
import type { Hint, Yielded } from '../model/plan.ts';
import type { Scope } from '../model/scope.ts';
import type { ScopeSetup, Skill } from '../model/setup.ts';
import type { TableParts } from '../model/table/table.ts';
import type { TableSkill } from '../model/table/parts.ts';

export type Converter = (setup: ScopeSetup, context: Context) => Converted;

export interface Context {
  layout: Layout;
  existing: Existing;
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** This scope's, with the flags of this run. */
  options: Options;
  /** `--renew-entries`: entries of an earlier release get today's text. */
  renewsEntries?: boolean;
  /** The bundled programs that a setup may need. */
  programs: { runtime: string; entryScript: string; mcpLauncher: string; mcpRelay: string };
  /** Absent in project scope, whose output depends on committed input alone. */
  personal?: PersonalContext;
  /** In a monorepo: the projects around this one, outermost first, and the packages below it. */
  outer?: Neighbour[];
  packages?: Neighbour[];
}

/** One scope of another project of the same run. */
export interface Neighbour {
  /** The way to it from this project. */
  folder: string;
  scope: Scope;
  /** Every clone has it. */
  isCommitted: boolean;
  /** Absent while it is not converted yet. */
  converted?: ConvertedScope;
}

/** A skill that Codex can load. */
export interface WrittenSkill {
  skill: Skill;
  row: TableSkill;
  /** Absent when the model is not to pick it. */
  description?: string;
}

export interface PersonalContext {
  home: string;
  codexHome: string;
  claudeHome: string;
  /** The folder of the managed settings. */
  managed: string;
  project?: Project;
  /** The source paths of the project's files that this person has changed where git does not look. */
  hiddenEdits: string[];
  /** The scopes converted before this one, whose names it must not take: the project, then the user. */
  before: Partial<Record<Scope, ConvertedScope>>;
  /** What the user scope yielded to other projects in earlier runs. */
  yieldedElsewhere: Yielded[];
}

export interface ConvertedScope extends Required<Converted> {
  setup: ScopeSetup;
  existing: Existing;
  options: Options;
}

export interface Converted {
  items: Item[];
  outputs?: Output[];
  /** Where two converters fill one list, their rows are joined. */
  table?: TableParts;
  /** The Codex events on which the runtime must run for these items. */
  events?: CodexEvent[];
  /** What is typed after `$` for each of its skills. */
  skillNames?: string[];
  written?: WrittenSkill[];
  /** The ids of the user items that gave up their name to this project's. */
  yielded?: string[];
  /** For the person who runs the command, where no item of this scope could carry a note. */
  hints?: Hint[];
  /** Paragraphs of our own for the model, which go out with the instructions. */
  guidance?: string[];
}

/** The scopes whose settings hold wherever this scope's output does, weakest first. Only local scope has others. */
export function setupsFor(setup: ScopeSetup, { personal }: Pick<Context, 'personal'>): ScopeSetup[] {
  const { user, project } = (setup.scope === 'local' && personal?.before) || {};
  return [user?.setup, project?.setup, setup].filter((one) => one !== undefined);
}
