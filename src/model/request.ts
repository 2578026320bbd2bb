import type { PluginChange } from './added-plugins.ts';
import type { Withheld } from './kept-out.ts';
import type { OptionFlags, Options } from './options.ts';
import type { FileOutput } from './output.ts';
import type { Places, Project } from './places.ts';
import type { Hint } from './plan.ts';
import type { Scope } from './layout.ts';
import type { ScopeSetup } from './setup.ts';

/** The flags that shape a plan. */
export interface RunFlags extends OptionFlags {
  force?: boolean;
  trust?: boolean;
  'renew-entries'?: boolean;
}

/** What a run is asked to do in one project. */
export interface RunRequest {
  flags: RunFlags;
  places: Places;
  scopes: Scope[];
  /** `--report`, from the project's root. */
  reportPath?: string;
  /** The project's folder as the user reached it through a link. Codex trusts each spelling apart. */
  projectAlias?: string;
  /** The project that has converted this one as a package. */
  coveredBy?: Project;
  /** `--private`, given or remembered. */
  isPrivate?: boolean;
  wasPrivate?: boolean;
  /** Project scope is left out in each project that `hasTeamOutput`. */
  skipsTeamOutput?: boolean;
  /** Its scopes are planned for the ejected target. */
  isEjecting?: boolean;
  /** `plugin update`: trust in a scope's hook entries extends to those that the new version needs. */
  carriesTrust?: boolean;
  pluginChanges?: Partial<Record<Scope, PluginChange>>;
}

/** One scope's Claude setup, and the options by which to convert it: what it remembered, with this run's flags. */
export interface ScopeReading {
  options: Options;
  /** The patterns of `--exclude` that name something here. */
  patterns: string[];
  /** The folders of its packages that are not excluded. */
  packages: string[];
  /** Of exclusions that have ended. */
  hints: Hint[];
  setup: ScopeSetup;
  /** The files and folders that were read, or looked for. */
  sourcePaths: string[];
  optionsFile: FileOutput[];
  /** The same for all scopes of a project. */
  withheld: Withheld;
}

/** The project that a command line names, or one around or below it in a monorepo. */
export interface RunProject {
  /** The way to it from the project that the command line names. */
  folder: string;
  /** Its output is to be written. The others are only read, for what they mean to these. */
  isAsked: boolean;
  request: RunRequest;
  /** Absent where all output is to be removed, as for a package that is gone or left out. */
  readings?: ScopeReading[];
}
