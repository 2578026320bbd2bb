import { parseDocument } from 'yaml';

/** The `name` in the frontmatter of a `SKILL.md`. A fault elsewhere in the block does not hide it. */
export function declaredSkillName(text: string): string | undefined {
  const block = /^\uFEFF?---[ \t]*\r?\n(.*?)^---/ms.exec(text);
  const name: unknown = block?.index === 0 ? parseDocument(block[1] ?? '').get('name') : undefined;
  return (typeof name === 'string' && name.trim()) || undefined;
}
