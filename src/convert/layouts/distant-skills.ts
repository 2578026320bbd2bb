// Codex lists only the skills of the folders from the git root down to where it starts. The runtime offers the others.
import { fromOutside } from '../../model/packages.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import type { WrittenSkill } from '../converter.ts';

/** A row of the project in `folder`, for the table of the one that sees it from there. */
export function rowFromOutside(folder: string, row: TableSkill): TableSkill {
  return { ...row, file: fromOutside(folder, row.file), folder: row.folder && fromOutside(folder, row.folder) };
}

/** What the model is told in place of Codex's own list. `pathOf` spells a skill's file for it. */
export function skillList(lead: string, skills: WrittenSkill[], pathOf: (file: string) => string): string[] {
  const lines = skills.flatMap(({ row: { name, file }, description }) =>
    description === undefined ? [] : [`- ${name}: ${description.replace(/\s+/g, ' ')} (file: ${pathOf(file)})`],
  );
  return lines.length === 0 ? [] : [`${lead} To use one, read its file and follow it.`, '', ...lines];
}
