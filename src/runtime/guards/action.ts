import type { Invocation, ToolCall } from '../invocation.ts';
import { shellRun, touchedFiles, type ShellRun, type TouchedFile } from '../tools/shell.ts';
import { textField } from '../tools/twins.ts';

/** All that one Codex call does, as far as a guard can tell beforehand. */
export interface Action {
  calls: ToolCall[];
  shell?: ShellRun;
  files: (TouchedFile & { isPatched?: boolean })[];
}

export function actionOf({ payload, home }: Invocation, calls: ToolCall[], cwd: string = payload.cwd): Action {
  const bash = calls.find(({ name }) => name === 'Bash');
  const shell = bash && shellRun(textField(bash.input, 'command'), cwd, home);
  const ofTools = calls.flatMap(({ name, input, isPartOfShell }): Action['files'] => {
    const path = textField(input, 'file_path');
    if (name === 'Write' || name === 'Edit') return [{ path, access: 'write', isPatched: true }];
    return name === 'Read' && !isPartOfShell ? [{ path, access: 'show' }] : [];
  });
  return { calls, shell, files: [...ofTools, ...(shell ? touchedFiles(shell) : [])] };
}
