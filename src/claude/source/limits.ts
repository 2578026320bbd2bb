// How much the reader takes in, and how it says that something cannot be used.
import type { Fault } from '../rules/hooks/declared.ts';

/** Why some text cannot be used. */
export interface ReadProblem extends Fault {
  /** Claude may well read it: it is past one of our limits. */
  isOverLimit?: boolean;
}

const MIB = 1024 * 1024;

/** Far above real use. They keep bad input from taking minutes or all memory. */
export const LIMITS = {
  textFileBytes: 4 * MIB,
  json: { bytes: 4 * MIB, values: 50_000 },
  /** `.claude.json` holds Claude's history too. */
  state: { bytes: 48 * MIB, values: 1_000_000 },
  textBytesPerScope: 64 * MIB,
  textFilesPerScope: 25_000,
  /** They are joined into one file. The model could not take a tenth of this. */
  instructionLengthPerScope: 6 * MIB,
  frontmatterLength: 64 * 1024,
  /** Of JSON and YAML values. */
  nesting: 64,
  folderDepth: 32,
  /** Below one `commands`, `skills`, `agents`, `rules` or `output-styles`. */
  folderFiles: 25_000,
  /** Of one skill or plugin. */
  treeFiles: 20_000,
  treeBytes: 256 * MIB,
  treeBytesPerScope: 1024 * MIB,
  /** Of one pattern in `claudeMdExcludes`. */
  globLength: 500,
  globWildcards: 6,
};

export const TOO_MANY_ENTRIES = overLimit(`it holds more than ${LIMITS.folderFiles} entries`);

export function megabytes(bytes: number): string {
  return `${bytes / MIB} MB`;
}

export function overLimit(cause: string): ReadProblem {
  return { cause, isOverLimit: true };
}
