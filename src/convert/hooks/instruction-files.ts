import type { ScopeSetup } from '../../model/setup.ts';
import type { InstructionFile } from '../../model/table/instructions.ts';
import { setupsFor, type Context } from '../converter.ts';

/** The files that InstructionsLoaded hooks are told of. Most are merged into `AGENTS.md`, which no longer shows them. */
export function instructionFilesOf(setup: ScopeSetup, context: Context): InstructionFile[] | undefined {
  const hooks = setupsFor(setup, context).flatMap((one) => one.hooks);
  if (!hooks.some(({ event }) => event === 'InstructionsLoaded')) return undefined;
  return setup.instructions.map(({ source, folder, paths, importedBy }) => ({
    file: source.path,
    folder,
    paths,
    importedBy: setup.instructions.find(({ id }) => id === importedBy)?.source.path,
  }));
}
