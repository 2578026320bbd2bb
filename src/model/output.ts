import type { JsonObject } from './json.ts';
import type { OutputPath } from './layout.ts';

/** Something that a scope wants on disk. */
export type Output = FileOutput | BlockOutput | KeyOutput | HookEntryOutput;

interface Placed {
  path: OutputPath;
  /** The id of the item that it comes from, which a conflict names. */
  item?: string;
}

/** A whole file. */
export interface FileOutput extends Placed {
  type: 'file';
  content: string | Uint8Array;
  isExecutable?: boolean;
  /** It holds a literal personal value: only its owner may read it, and no view shows that value. */
  isPrivate?: boolean;
  /** Runtime, table and report: written again whatever is there, merge markers included. */
  isAlwaysRegenerated?: boolean;
  /** The options file, which people edit: never a conflict, and removed only if every byte of it came from us. */
  isEditable?: boolean;
}

/** The one marked block of an `AGENTS.md`; `text` is what stands between the markers. */
export interface BlockOutput extends Placed {
  type: 'block';
  text: string;
}

export type TomlValue = string | number | boolean | TomlValue[] | { [key: string]: TomlValue };

/** One key of a `config.toml`, owned with all below it: `['mcp_servers', 'db']`, `['features', 'x']`. */
export interface KeyOutput extends Placed {
  type: 'key';
  key: string[];
  value: TomlValue;
  /** It holds a literal personal value, so the file must be private. */
  isPrivate?: boolean;
}

/** One group appended to an event of a `hooks.json`. */
export interface HookEntryOutput extends Placed {
  type: 'hookEntry';
  event: string;
  /** Tells our entries of one event apart, so that a changed one is replaced where it stands. */
  name: string;
  group: { matcher?: string; hooks: JsonObject[] };
}

/** HTML comments, which Claude strips. */
export const BLOCK_START = '<!-- cc2codex:start (generated from the Claude setup; edit that instead) -->';
export const BLOCK_END = '<!-- cc2codex:end -->';
