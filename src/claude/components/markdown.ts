import { scalarText } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Markdown } from '../frontmatter.ts';

const MAX_FALLBACK_LENGTH = 100;

export function descriptionOf({ frontmatter, body }: Markdown): string {
  const description = scalarText(frontmatter.description);
  if (description !== undefined) return description;
  const line = (/\S.*/.exec(body)?.[0] ?? '').replace(/^#+\s+/, '').trim();
  if (line.length <= MAX_FALLBACK_LENGTH) return line;
  return `${line.slice(0, MAX_FALLBACK_LENGTH - 3).replace(/[\ud800-\udbff]$/, '')}...`;
}

export function frontmatterNotes({ problem }: Markdown): Note[] {
  return problem ? [note('source-frontmatter-ignored', problem.cause)] : [];
}
