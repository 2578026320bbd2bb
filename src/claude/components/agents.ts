import { nonEmptyText, scalarText } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import { addFrontmatterHooks } from '../hooks/index.ts';
import { readMarkdown } from '../source/files.ts';
import { claimName, qualified, recordLost, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import type { SourceFile } from '../source/origin.ts';
import { markdownFiles, subjectByPath, type MarkdownFile } from '../source/walk.ts';
import { frontmatterNotes } from './markdown.ts';

const IGNORED_IN_PLUGINS = ['hooks', 'mcpServers', 'permissionMode'];

export function readAgents(top: SourceFile): void {
  // Of two with one name, Claude keeps the later.
  for (const agent of markdownFiles(top, 'agent').reverse()) readAgent(agent);
}

export function readAgent({ file, names }: MarkdownFile): void {
  const byPath = subjectByPath('agent', file);
  const markdown = readMarkdown(file, byPath);
  if (!markdown) return;
  const { body, problem } = markdown;
  const { plugin } = file.origin;
  let { frontmatter } = markdown;
  let name = nonEmptyText(frontmatter.name);
  let description = nonEmptyText(frontmatter.description);
  if (plugin) {
    name = qualified(file, [...names.slice(0, -1), scalarText(frontmatter.name) ?? names.at(-1)].join(':'));
    description ??= `Agent from ${plugin.name} plugin`;
    frontmatter = Object.fromEntries(Object.entries(frontmatter).filter(([key]) => !IGNORED_IN_PLUGINS.includes(key)));
  } else if (problem) return recordLost(file, byPath, { ...problem, cause: `in its frontmatter: ${problem.cause}` });
  if (name === undefined) {
    if (description !== undefined)
      return recordLost(file, byPath, { cause: '"name" is missing, or is not text', line: 1 });
    return recordUnloaded(
      file,
      byPath,
      note('source-not-loaded', 'An agent needs a name and a description in its frontmatter.'),
    );
  }
  const subject = { kind: 'agent' as const, slug: name, label: name, line: problem?.line ?? 1 };
  if (description === undefined) return recordLost(file, subject, { cause: '"description" is missing', line: 1 });
  if (!plugin && /^-|:/.test(name)) {
    return recordLost(file, subject, { cause: 'its name has a colon or starts with a dash', line: 1 });
  }
  if (!claimName(file, subject)) return;

  const agent = sourceItem(file, subject, {
    notes: frontmatterNotes(markdown),
    name,
    description: description.replaceAll('\\n', '\n'),
    prompt: body.trim(),
    frontmatter,
  });
  setupOf(file).agents.push(agent);
  addFrontmatterHooks(file, frontmatter, markdown.hooksLine, { id: agent.id, kind: 'agent', name });
}
