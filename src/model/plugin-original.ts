import { nonEmptyText, objectAt, type Json } from '../base/json.ts';
import type { TreeFile } from './setup.ts';

/** In a project's copy of a plugin that lies in the repository: `folder` names the original, from the project's root. */
export const ORIGINAL_FILE = '.claude-plugin/original.json';

export function originalOf(files: TreeFile[]): string | undefined {
  const bytes = files.find(({ path }) => path === ORIGINAL_FILE)?.bytes;
  try {
    return bytes && nonEmptyText(objectAt(JSON.parse(new TextDecoder().decode(bytes)) as Json).folder);
  } catch {
    return undefined;
  }
}
