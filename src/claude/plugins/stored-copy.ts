import { objectAt, textsOf, type Json } from '../../base/json.ts';
import type { TreeFile } from '../../model/setup.ts';

/** In a copy made with `--plugin`. A project's copy that has one has passed the gate. */
export const RECORD_FILE = '.claude-plugin/copy.json';

/** Paths from the plugin's folder. */
export interface CopyRecord {
  /** What a project's copy was given. It tells them from what the plugin writes later, and shows what a clone lacks. */
  files?: string[];
  /** What a project's copy lacks of the original. */
  leftOut?: string[];
  /** What a personal copy has, and no project's may get. */
  personal?: string[];
}

/** Undefined when it is not JSON, as after a merge. */
export function parseRecord(bytes: Uint8Array | undefined): Required<CopyRecord> | undefined {
  try {
    const { files, leftOut, personal } = objectAt(JSON.parse(new TextDecoder().decode(bytes)) as Json);
    return { files: textsOf(files), leftOut: textsOf(leftOut), personal: textsOf(personal) };
  } catch {
    return undefined;
  }
}

export function recordIn(files: TreeFile[]): Required<CopyRecord> | undefined {
  return parseRecord(files.find(({ path }) => path === RECORD_FILE)?.bytes);
}
