import type { Scope } from '../scope.ts';
import type { TableAgent, TablePermission } from './guards.ts';
import type { TableHook, TableSettings } from './hooks.ts';
import type { TableInstruction } from './instructions.ts';
import type { TablePlugin, TablePluginOptions } from './plugins.ts';
import type { TableServer } from './servers.ts';
import type { TableSkill } from './skills.ts';

export const TABLE_VERSION = 1;

/** `table.json`: all that the runtime knows of one scope. Users store it, so a change of format needs a new version. */
export interface Table extends TableParts {
  version: typeof TABLE_VERSION;
  scope: Scope;
}

export interface TableParts {
  hooks?: TableHook[];
  settings?: TableSettings;
  plugins?: TablePlugin[];
  pluginOptions?: TablePluginOptions[];
  permissions?: TablePermission[];
  /** The scripts that hooks run, which the model may not change. */
  protectedFiles?: string[];
  agents?: TableAgent[];
  skills?: TableSkill[];
  instructions?: TableInstruction[];
  servers?: TableServer[];
  /** Personal tables only: the source files, as absolute paths, with `shortHash` of their text when it was read. */
  sources?: Record<string, string>;
}
