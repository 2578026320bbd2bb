// Codex has no Skill tool: the model takes up a skill by printing its `SKILL.md`.
import { basename, dirname } from 'node:path';
import { realPathOf } from '../../base/disk.ts';
import { slashed } from '../../base/paths.ts';
import { pathWithin } from '../../claude/rules/permissions/index.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { touchedText } from './paths.ts';

/** The Skill call for a file that is shown. Undefined for any other file, such as the source of a copied skill. */
export function skillCall(invocation: Invocation, file: string): ToolCall | undefined {
  if (basename(file) !== 'SKILL.md') return undefined;
  const real = realPathOf(file);
  const skills = invocation.all.flatMap((table) => table.skills ?? []);
  const listed = skills.findLast((skill) => realPathOf(invocation.resolve(skill.file)) === real);
  // A link of that name must not carry another file past the Read rules.
  if (!listed && !(isWhereCodexLooks(invocation, file) && /^skill\.md$/i.test(basename(real)))) return undefined;
  const skill =
    listed?.name ?? /^name: *["']?(.*?)["']?\r?$/m.exec(touchedText(file) ?? '')?.[1] ?? basename(dirname(file));
  return { name: 'Skill', input: { skill }, file, isPartOfShell: true };
}

function isWhereCodexLooks({ codexHome }: Invocation, file: string): boolean {
  const isInHome = /^(skills|plugins\/cache)\//.test(pathWithin(codexHome, file) ?? '');
  return isInHome || /\/\.(agents|codex)\/skills\//.test(slashed(file));
}
