import { scalarText } from '../../base/json.ts';
import { readMarkdown } from '../source/files.ts';
import { claimName, qualified, setupOf, sourceItem } from '../source/items.ts';
import type { SourceFile } from '../source/origin.ts';
import { markdownFiles, subjectByPath, type MarkdownFile } from '../source/walk.ts';
import { frontmatterNotes } from './markdown.ts';

export function readStyles(top: SourceFile): void {
  for (const style of markdownFiles(top, 'setting')) readStyle(style);
}

export function readStyle({ file, names }: MarkdownFile): void {
  const markdown = readMarkdown(file, subjectByPath('setting', file));
  if (!markdown) return;
  const { frontmatter, body } = markdown;
  const name = qualified(file, scalarText(frontmatter.name) ?? names.at(-1) ?? file.name);
  const subject = { kind: 'setting' as const, slug: `output-style/${name}`, label: `output style ${name}`, line: 1 };
  if (!claimName(file, subject)) return;
  const notes = frontmatterNotes(markdown);
  setupOf(file).outputStyles.push(sourceItem(file, subject, { notes, name, frontmatter, body: body.trim() }));
}
