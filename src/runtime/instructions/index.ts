import type { Invocation, ToolCall } from '../invocation.ts';

/** The instructions that fall due with this event and that the model does not have yet. */
export function instructionContext(invocation: Invocation, _calls: ToolCall[]): string[] {
  return invocation.own
    .flatMap((table) => table.instructions ?? [])
    .filter(({ folder, paths }) => !folder && !paths)
    .map(({ lines = [] }) => lines.join('\n'))
    .filter((text) => invocation.state.claim(text));
}
