import { resolve } from 'node:path';
import type { ToolCall } from '../invocation.ts';
import { textAt } from './disk.ts';
import { editMade, editToCome, type TextEdit } from './edits.ts';
import { parsePatch, type Section } from './patch.ts';

/** A Write or Edit call, with the part of a patch that it stands for. */
export interface PatchCall extends ToolCall {
  patch: { text: string; sections: Section[] };
  section: Section;
  /** The whole file on either side of an Edit, where that is known. */
  texts?: Pick<TextEdit, 'before' | 'after'>;
}

export function isPatchCall(call: ToolCall): call is PatchCall {
  return 'section' in call;
}

/**
 * A Write for each new file and an Edit for each changed one. A file that goes is an Edit that empties it.
 * Once the patch is applied that file is left out, since Claude never shows a formatter a file that is not there.
 */
export function patchCalls(text: string, folder: string, isApplied: boolean): PatchCall[] {
  const patch = { text, sections: parsePatch(text) };
  return patch.sections.flatMap((section): PatchCall[] => {
    const path = resolve(folder, section.path);
    const write = (file: string, content: string): PatchCall => ({
      name: 'Write',
      input: { file_path: file, content },
      patch,
      section,
    });
    const edit = ({ oldString, newString, ...texts }: TextEdit): PatchCall => ({
      name: 'Edit',
      input: { file_path: path, old_string: oldString, new_string: newString, replace_all: false },
      patch,
      section,
      texts,
    });
    if (section.type === 'add') return [write(path, section.content)];

    const current = textAt(path);
    const removal = isApplied ? [] : [edit({ oldString: current ?? '', newString: '' })];
    if (section.type === 'delete') return removal;
    const destination = resolve(folder, section.movesTo ?? section.path);
    if (destination === path) return [edit((isApplied ? editMade : editToCome)(current, section.chunks))];
    const change = editToCome(current, section.chunks);
    return [...removal, write(destination, (isApplied ? textAt(destination) : change.after) ?? change.newString)];
  });
}
