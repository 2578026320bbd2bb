import { textField } from '../../base/json.ts';
import { statOf } from '../../base/disk.ts';
import type { ToolCall } from '../invocation.ts';
import type { Action } from '../tools/action.ts';

/** To Claude, searching a named file is a read that brings in its instructions. Searching a folder is none. */
export function searchedFiles({ calls }: Action): ToolCall[] {
  return calls
    .filter(({ name, input }) => name === 'Grep' && statOf(textField(input, 'path'))?.isFile())
    .map(({ input }) => ({ name: 'Read', input: { file_path: input.path } }));
}
