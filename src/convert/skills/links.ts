// `--link-skills`. Codex follows a link to a skill's folder, and skips a `SKILL.md` that is itself a link. So a skill
// that needs no conversion is one link, and any other is a converted `SKILL.md` beside links to its files.
import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { skillRejectionOf, declaredSkillName, isPluginManifest } from '../../codex/skills.ts';
import type { CodexSkill, SkillFile, SkillFolder, SkillLink } from '../../model/converted.ts';
import type { Hint } from '../../model/plan.ts';
import type { Skill } from '../../model/setup.ts';
import type { Context } from '../converter.ts';

/** From this many copied files on, they crowd a pull request. */
const MANY_COPIES = 20;
/** Git does not read these through a link. */
const GIT_FILE = /^\.git(?:ignore|attributes)$/;

/** One of a skill's files by its path there, and the copy that Codex would get. */
export interface Copy {
  from: string;
  file: SkillFile;
}

/** Whether Codex makes of the original `SKILL.md` just what it would of ours. */
export function readsAlike(skill: Skill, ours: { name: string; description: string; body: string }): boolean {
  const { plainFile, folder, plugin, frontmatter, body, files } = skill;
  // Codex would prefix the name of a skill that it finds inside a plugin.
  if (plainFile === undefined || !folder || plugin !== undefined || files.some(({ path }) => isPluginManifest(path))) {
    return false;
  }
  const folderName = posix.basename(folder.path);
  return (
    ours.body === body &&
    ours.name === (declaredSkillName(plainFile) ?? folderName) &&
    ours.description === scalarText(frontmatter.description)?.trim() &&
    skillRejectionOf(plainFile, folderName) === undefined
  );
}

/** One link for each file or folder at the top of `source`, or for each file of a folder in which something is changed. */
export function linkedFiles(copies: Copy[], changed: string[], source: string): (SkillFile | SkillLink)[] {
  const topOf = (path: string): string => path.replace(/\/.*/s, '');
  const split = new Set(changed.map(topOf));
  return [...groupBy(copies, ({ from }) => topOf(from))].flatMap(([top, inside]): (SkillFile | SkillLink)[] => {
    if (!split.has(top) && !GIT_FILE.test(top)) return [{ path: top, leadsTo: posix.join(source, top) }];
    return inside.map(({ from, file }) =>
      GIT_FILE.test(posix.basename(from)) ? file : { path: file.path, leadsTo: posix.join(source, from) },
    );
  });
}

export function linkHints(skills: CodexSkill[], { target, options }: Context): Hint[] {
  const copies = skills.flatMap(({ folder }) => folder?.files ?? []).length;
  if (options.linkSkills || !target.isShared || copies < MANY_COPIES) return [];
  return [
    {
      message: `The skills bring ${copies} copied files into the repository.`,
      fix: '`--link-skills` keeps one copy of each. A Windows clone then needs Developer Mode and `core.symlinks=true`, or Codex misses what is linked.',
    },
  ];
}

export function hasLinks(folder: SkillFolder | undefined): boolean {
  return folder?.files.some((file) => 'leadsTo' in file) ?? false;
}
