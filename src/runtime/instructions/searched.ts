import { programOf, unwrapped } from '../../semantics/shell/index.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { statOf } from '../tools/disk.ts';
import { shellRun, touchedFiles } from '../tools/shell.ts';

/** To Claude, searching a named file is a read that brings in its instructions. Searching a folder is none. */
export function searchedFiles({ payload, home }: Invocation, calls: ToolCall[]): ToolCall[] {
  const command = calls.find(({ name }) => name === 'Bash')?.input.command;
  if (typeof command !== 'string') return [];
  const run = shellRun(command, payload.cwd, home);
  const commands = run.script.commands.filter(({ words }) => /^(?:[ef]?grep|rg)$/.test(programOf(unwrapped(words))));
  return touchedFiles({ ...run, script: { ...run.script, commands } })
    .filter(({ path, access }) => access === 'read' && statOf(path)?.isFile())
    .map(({ path }) => ({ name: 'Read', input: { file_path: path } }));
}
