// Our part of an `AGENTS.md`, and the room that Codex has for it.
import { posix } from 'node:path';
import type { AgentsMdText } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import { BLOCK_END, BLOCK_START } from '../model/output.ts';
import { sectionOf } from '../model/table/instructions.ts';

const LATER_LEAD =
  'More instructions appear when you first read or change the files below. If they do not, read them yourself.';

export function agentsMdText({ sections, later, paragraphs }: AgentsMdText): string {
  const rows = later.map(({ file, reach }) => `- \`${file}\`, for ${reach}`);
  return [
    ...sections.map((section) => sectionOf(section, section.text)),
    ...(rows.length > 0 ? [`${LATER_LEAD}\n\n${rows.join('\n')}`] : []),
    ...paragraphs,
  ].join('\n\n');
}

/** Such a text would end our block early. */
export function holdsMarker(text: string): boolean {
  return /cc2codex:(start|end)/.test(text);
}

/** What a text adds to the file, with the markers around it. */
export function blockBytes(text: string): number {
  return Buffer.byteLength(`\n\n${BLOCK_START}\n\n${text}\n\n${BLOCK_END}\n`);
}

export const SIZE_KEY = 'project_doc_max_bytes';
const DEFAULT_LIMIT = 32 * 1024;
/** A project's value replaces the one in each person's home, so it starts high enough to lower nobody's. */
const RAISED_LIMIT = 1024 * 1024;

export interface Room {
  fits: boolean;
  /** The limit that it takes, where the one in force is too low. */
  limit?: number;
}

/** Codex gives all `AGENTS.md` files from the git root to the start folder one budget, and cuts off the rest. */
export function roomFor(ownBytes: number, { config, otherAgentsMdSizes }: Existing): Room {
  const needed = ownBytes + longestChain(new Map(Object.entries(otherAgentsMdSizes)));
  const chosen = config[SIZE_KEY];
  if (needed <= (typeof chosen === 'number' ? chosen : DEFAULT_LIMIT)) return { fits: true };
  return { fits: chosen === undefined, limit: Math.max(RAISED_LIMIT, 2 ** Math.ceil(Math.log2(needed))) };
}

function longestChain(sizes: Map<string, number>): number {
  let above = 0;
  let below = 0;
  for (const [path, size] of sizes) {
    if (path.startsWith('../')) above += size;
    else below = Math.max(below, size + sizeAbove(posix.dirname(path), sizes));
  }
  return above + below;
}

/** Of the files between a nested folder and the project's own. */
function sizeAbove(folder: string, sizes: Map<string, number>): number {
  const parent = posix.dirname(folder);
  return parent === '.' || parent === folder ? 0 : (sizes.get(`${parent}/AGENTS.md`) ?? 0) + sizeAbove(parent, sizes);
}
